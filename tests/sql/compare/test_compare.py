import csv
import json
from dataclasses import replace

import openpyxl
import pytest
from support import build, copy, listing, rows, run, tracelake

from tracelake.simulation import Fault, Job, simulate

JOB = Job(tp=1, pp=2, dp=2, steps=4, layers=1, microbatches=2, dump_format="db", counters=False, marks=False)


def compare(lake, *arguments, status=0):
    return json.loads(tracelake("compare", *arguments, "--lake", lake, "--format", "json", status=status).stdout)


def by_name(section, *keys):
    return {tuple(row[key] for key in keys) if keys else row["name"]: row for row in section}


@pytest.fixture(scope="module")
def ranks(torch_lake):
    return compare(torch_lake, "torch-text-level1", "--base-rank", 0, "--new-rank", 1)


@pytest.fixture(scope="module")
def peer(golden):
    def read(name):
        with (golden / f"torch-text-level1/compare/{name}.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    return read


def agrees(ours, theirs, column, scale, tolerance):
    expected = [float(theirs[f"{side}_{column}"]) * scale for side in ("base", "new")]
    return [ours["base"], ours["new"]] == pytest.approx(expected, abs=tolerance)


def test_kernels_match_the_peer(ranks, peer):
    for section, file, key in [("kernels", "kernel_type", "core"), ("shapes", "kernel", "input_shapes")]:
        ours = by_name(ranks[section], "name", "detail")
        compute = [row for row in peer(file) if not row["type"].startswith("hcom_")]
        assert len(ours) == len(compute)
        for theirs in compute:
            found = ours[theirs["type"], None if theirs[key] == "N/A" else theirs[key]]
            assert agrees(found, theirs, "total_us", 1000, 10), theirs
            assert found["base_calls"] == int(theirs["base_calls"])


def test_operators_and_their_memory_match_the_peer(ranks, peer):
    operators, memory = by_name(ranks["top_operators"]), by_name(ranks["memory"])
    for theirs in peer("operator"):
        ours = operators[theirs["operator"]]
        assert ours["base_calls"] == int(theirs["base_calls"]), theirs
        if theirs["operator"].endswith("AccumulateGrad"):
            # The peer leaves out its allReduce here, and has it with other flags.
            assert ours["base"] == pytest.approx(106_250_000, abs=10_000)
        elif theirs["operator"].endswith("ConvolutionBackward0"):
            # Five calls each launch two copies of 2 to 3 µs, and the peer counts one of each pair.
            assert ours["base"] - float(theirs["base_device_ms"]) * 1e6 == pytest.approx(5 * 2700, rel=0.1)
        else:
            assert agrees(ours, theirs, "device_ms", 1e6, 250), (ours, theirs)
    for theirs in peer("memory"):
        assert agrees(memory[theirs["operator"]], theirs, "allocated_mb", 2**20, 2), theirs


def test_host_calls_match_the_peer_within_its_rounding(ranks, peer):
    total, own = (by_name(ranks[section], "name", "detail") for section in ("apis", "api_self"))
    for theirs in peer("api"):
        key = (theirs["api"], "operator")
        assert agrees(total[key], theirs, "total_ms", 1e6, 5100), theirs
        assert agrees(own[key], theirs, "self_ms", 1e6, 5100), theirs


def test_modules_communication_and_categories_match_the_peer(ranks, peer):
    modules = by_name(ranks["modules"], "name", "detail")
    for theirs in (row for row in peer("module") if row["operator"] == "[ TOTAL ]" and row["class"].startswith("nn.")):
        path = theirs["module"].replace("/[ BACKWARD ]", "").replace("/ ", "/").lstrip("/")
        if float(theirs["base_total_ms"]) and "BACKWARD" not in theirs["module"]:
            # The peer adds the two copies that Dropout makes; ours is kernels alone.
            copies = 5000 if path.count("/") < 2 or "Dropout" in path or path.endswith("Sequential_1") else 0
            assert agrees(modules[path, "forward"], theirs, "total_ms", 1e6, 250 + copies), theirs
    whole, *tasks = peer("communication")
    assert agrees(by_name(ranks["communication"], "name", "detail")["allReduce", "all"], whole, "total_us", 1000, 250)
    for theirs in tasks:
        assert agrees(
            by_name(ranks["communication_tasks"], "detail")[(theirs["base_task"],)], theirs, "total_us", 1000, 250
        )
    overall, categories = {row["item"]: row for row in peer("overall")}, by_name(ranks["categories"])
    names = {"Conv (Forward)": "convolution, forward", "Conv (Backward)": "convolution, backward", "Matmul": "matmul"}
    for item, category in (names | {"SDMA (Tensor Move)": "tensor move"}).items():
        assert agrees(categories[category], overall[item], "ms", 1e6, 250), item
    # The peer finds "cast" in BroadcastTo.
    conversions = categories["conversion"]["base"] + by_name(ranks["kernels"])["BroadcastTo"]["base"]
    assert conversions == pytest.approx(float(overall["Vector (Trans)"]["base_ms"]) * 1e6, abs=250)


def test_waiting_is_not_called_transfer_and_one_step_shows_no_noise(ranks):
    [summary], first = ranks["summary"], ranks["causes"][0]
    assert summary["verdict"] == "cannot_tell"
    assert (first["cause"], first["change_ns"]) == ("waiting", pytest.approx(-5_600_000, rel=0.05))
    assert sum(cause["change_ns"] for cause in ranks["causes"]) == summary["change_ns"]


def test_the_peers_flags_take_two_rank_folders(corpus, tmp_path):
    job = copy(corpus / "torch-text-level1", tmp_path / "job")
    kernels = job / "rank1_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv"
    kernels.write_bytes(kernels.read_bytes().replace(b",TransData,", b",=1+1,").replace(b",Conv2D,", b",{=2},"))
    before = listing(job)
    folders = [
        "-bp",
        job / "rank0_ascend_pt",
        "-d",
        job / "rank1_ascend_pt/ASCEND_PROFILER_OUTPUT",
        "-o",
        tmp_path / "out",
    ]
    found = compare(
        tmp_path / "lake",
        *folders,
        "--enable_kernel_compare",
        "--use_kernel_type",
        "--op_name_map",
        "{'{=2}': 'Conv2D'}",
    )
    assert list(found) == ["summary", "causes", "kernels", "shapes"]
    presence = {row["name"]: row["presence"] for row in found["kernels"]}
    assert (presence["=1+1"], presence["TransData"], presence["Conv2D"]) == ("appeared", "vanished", "both")
    [book] = (tmp_path / "out").glob("performance_comparison_result_*.xlsx")
    cells = [cell for row in openpyxl.load_workbook(book)["shapes"] for cell in row if cell.value in ("=1+1", "{=2}")]
    assert {(cell.value, cell.data_type) for cell in cells} == {("=1+1", "s"), ("{=2}", "s")}
    assert listing(job) == before


def test_a_gpu_run_is_compared_by_category(corpus, tmp_path):
    found = compare(tmp_path / "lake", corpus / "kineto-nccl", corpus / "torch-db-level1")
    assert {cause["kind"] for cause in found["causes"]} == {"category", "communication", "idle"}
    assert by_name(found["categories"])["convolution, backward"]["presence"] == "both"
    assert by_name(found["communication"], "name", "detail")["allReduce", "all"]["presence"] == "both"
    assert sum(cause["change_ns"] for cause in found["causes"]) == found["summary"][0]["change_ns"]


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    slower = Fault("compute", rank=3, op_type="FlashAttentionScore", factor=4)
    for name, job in {"base": JOB, "again": replace(JOB, seed=1), "slower": replace(JOB, faults=(slower,))}.items():
        simulate(job, folder / name)
        run(folder / name, folder / "lake")
    return folder / "lake"


def test_a_type_slowed_on_one_rank_is_the_first_cause_and_fails_the_gate(simulated):
    found = compare(simulated, "base", "slower", "--fail-above", 2, status=1)
    [summary], first = found["summary"], found["causes"][0]
    assert (summary["verdict"], first["cause"]) == ("slower", "FlashAttentionScore")
    assert first["change_ns"] == pytest.approx(summary["change_ns"], rel=0.1)
    assert sum(cause["change_ns"] for cause in found["causes"]) == summary["change_ns"]
    back = compare(simulated, "slower", "base", "--fail-above", 2)
    assert (back["summary"][0]["verdict"], back["causes"][0]["cause"]) == ("faster", "FlashAttentionScore")


def test_the_same_job_again_is_noise(simulated):
    screen = tracelake("compare", "base", "again", "--lake", simulated, "--fail-above", 2).stdout
    assert "No real change" in screen.partition("Causes")[0]


@pytest.mark.parametrize(("new", "verdict"), [((97, 105), "noise"), ((102, 114), "cannot_tell")])
def test_a_large_change_within_the_scatter_is_not_called_no_change(new, verdict):
    steps = [
        {"side": side, "rank": 0, "job_step": step, "step_ns": ms * 1_000_000, "weight": 0.5}
        for side, times in {"base": (100, 100), "new": new}.items()
        for step, ms in enumerate(times)
    ]
    assert [row["verdict"] for row in build("compare_summary", _side_times=steps, comparison_gaps=[])] == [verdict]


def test_two_steps_of_one_run(simulated):
    [summary] = compare(simulated, "base", "--base-step", 2, "--new-step", 3, "--base-rank", 1, "--new-rank", 1)[
        "summary"
    ]
    query = "SELECT step_ns FROM step_times WHERE run = 'base' AND rank = 1 AND step IN (2, 3) ORDER BY step"
    assert [(summary["base_ns"],), (summary["new_ns"],)] == rows(simulated, query)
    assert "no step 9" in tracelake("compare", "base", "again", "--new-step", 9, "--lake", simulated, status=2).stderr


def test_export_writes_findings_or_a_comparison(simulated, tmp_path):
    tracelake("export", "slower", "--to", "xlsx", "-o", tmp_path / "run.xlsx", "--lake", simulated)
    header, first, *_ = openpyxl.load_workbook(tmp_path / "run.xlsx")["step_times"].values
    query = "SELECT start_ns::VARCHAR FROM step_times WHERE run = 'slower' AND rank = 0 AND step = 1"
    assert [(first[header.index("start_ns")],)] == rows(simulated, query)
    tracelake("export", "slower", "--base", "base", "--to", "xlsx", "-o", tmp_path / "pair.xlsx", "--lake", simulated)
    assert openpyxl.load_workbook(tmp_path / "pair.xlsx")["causes"]["B2"].value == "FlashAttentionScore"
