"""Dumps that msProbe wrote, against the faults planted in them and msProbe's own results."""

import csv
import shutil

import pytest
from invented_dumps import compare
from support import copy, rows, run, tracelake

GELU = (1, 1, "Functional.gelu.1.forward", "blocks.1.mlp.act")
SOFTMAX = (1, 1, "Functional.softmax.2.forward", "blocks.2.attn")


@pytest.fixture(scope="module")
def lake(corpus, tmp_path_factory):
    lake = tmp_path_factory.mktemp("probe") / "lake"
    run(corpus / "probe-tp2", lake)
    return lake


def origins(tables):
    return [(row["rank"], row["step"], row["name"], row["module"]) for row in tables["first_divergence"]]


def beside_vendor(tables, file, **where):
    ours = {row["tensor"]: row for row in tables["tensor_differences"] if where.items() <= row.items()}
    with file.open() as lines:
        return [(ours[row["NPU Name"]], row) for row in csv.DictReader(lines) if row["NPU Dtype"].startswith("torch")]


@pytest.mark.parametrize(
    ("case", "truth"), [("scaled", [GELU]), ("subtle", [GELU]), ("run-nan", [SOFTMAX]), ("noise", [])]
)
def test_the_planted_fault_is_found_and_metrics_are_the_vendor_s(corpus, lake, case, truth):
    tables = compare(lake, "golden", case)
    assert origins(tables) == truth
    assert tables["accuracy_summary"][0]["verdict"] == ("diverged" if truth else "rounding")
    [file] = (corpus / "probe-tp2/vendor" / case.removeprefix("run-")).glob("compare_result_rank1*")
    pairs = beside_vendor(tables, file, rank=1, step=1)
    assert len(pairs) == 441
    assert [(theirs["NPU Name"], ours["result"]) for ours, theirs in pairs if ours["result"] != theirs["Result"]] == []
    for ours, theirs in pairs:
        if ours["mean_diff_share"] is not None:
            for column, header in ("max", "Max"), ("min", "Min"), ("mean", "Mean"), ("norm", "L2norm"):
                assert ours[f"{column}_diff"] == pytest.approx(float(theirs[f"{header} diff"]), abs=1e-12)
            assert ours["norm_diff_share"] == pytest.approx(float(theirs["NormRelativeErr"].rstrip("%")) / 100)


def test_one_run_alone_names_its_first_nan(lake):
    assert rows(lake, "SELECT run, rank, step, name, module FROM nan_origin") == [("run-nan", *SOFTMAX)]
    assert rows(lake, "SELECT source FROM nan_origin")[0][0].endswith("model.py:23")
    assert SOFTMAX[2] in tracelake("explain", "run-nan", "--lake", lake).stdout


def test_a_cluster_analysis_of_it_is_refused(lake, tmp_path):
    result = tracelake("export", "golden", "--to", "msprof-analyze", "-o", tmp_path, "--lake", lake, status=2)
    assert "accuracy dump" in result.stderr
    assert not list(tmp_path.iterdir())


def test_checksums(corpus, lake):
    tables = compare(lake, corpus / "probe-md5/golden", corpus / "probe-md5/subtle")
    assert origins(tables) == [(1, 0, "Functional.gelu.1.forward", None)]
    differing = [row["rank"] for row in tables["tensor_differences"] if row["has_same_checksum"] is False]
    assert (differing.count(0), differing.count(1)) == (151, 155)


def test_whole_tensors_are_compared_after_their_files_are_gone(corpus, tmp_path):
    run(copy(corpus / "probe-tensor", tmp_path / "dumps"), tmp_path / "lake")
    shutil.rmtree(tmp_path / "dumps")
    tables = compare(tmp_path / "lake", "golden", "subtle")
    assert origins(tables) == [(0, 0, "Module.blocks.1.mlp.act.GELU.forward.0", "blocks.1.mlp.act")]
    pairs = beside_vendor(tables, next((corpus / "probe-tensor/vendor").glob("*.csv")))
    assert len(pairs) == 68
    headers = {"cosine": "Cosine", "euclidean_distance": "EucDist", "max_absolute_error": "MaxAbsErr"}
    headers |= {"max_relative_error": "MaxRelativeErr", "one_thousandth_share": "One Thousandth Err Ratio"}
    for ours, theirs in pairs:
        assert ours["result"] == theirs["Result"]
        for column, header in (headers | {"five_thousandths_share": "Five Thousandths Err Ratio"}).items():
            assert ours[column] == pytest.approx(float(theirs[header]), rel=1e-5, abs=1e-6), (ours["tensor"], column)


@pytest.mark.parametrize(
    ("folder", "truth"),
    [
        ("probe-monitor-v1", ("spike", 12, 1, "blocks.1.mlp.act")),
        ("probe-monitor-v2", ("nan", 7, 0, "blocks.2.mlp.act")),
    ],
)
def test_the_monitor_gives_one_finding(corpus, tmp_path, folder, truth):
    said = tracelake("run", corpus / folder, "--lake", tmp_path, "--workers", 1).stdout
    assert rows(tmp_path, "SELECT kind, step, rank, module FROM training_anomalies") == [truth]
    assert rows(tmp_path, "SELECT rule, severity, rank, subject FROM findings") == [
        ("training_anomaly", "high", *truth[2:])
    ]
    assert f"began at step {truth[1]} on rank {truth[2]}" in said and "Verdict" not in said
