"""The true values of the corpus's msprof, Kineto and msMonitor samples."""

import shutil

import polars as pl
import pytest
from reading import read, read_all
from support import build, copy, rows, run

MIB = 2**20


def without(corpus, name, target, *patterns):
    folder = copy(corpus / name, target / name)
    for path in [path for pattern in patterns for path in folder.glob(f"*/{pattern}")]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return folder


@pytest.mark.parametrize(
    "removed", [(), ("*.db",), ("*.db", "*/op_summary*"), ("*.db", "*/op_summary*", "*/*[0-9].json")]
)
@pytest.mark.parametrize(
    ("name", "kernels", "total_ns", "tasks"),
    [("910b-small", 55, 4_419_269_000, 68), ("910b-aclnn", 700, 3_807_800, 713), ("310b-shapes", 1, 11_167, 5)],
)
def test_each_exported_form_gives_the_same_kernels(corpus, tmp_path, name, kernels, total_ns, tasks, removed):
    tables = read(without(corpus, f"msprof-{name}", tmp_path, *removed))
    assert tables["kernels"].height == kernels
    assert tables["kernels"]["duration_ns"].sum() == pytest.approx(total_ns, abs=1)
    assert tables["kernels"].height + tables["device_tasks"].height == tasks
    assert not tables.keys_of("error")


def test_exact_values(corpus):
    first = read(corpus / "msprof-910b-small")["kernels"].row(0, named=True)
    assert (first["start_ns"], first["duration_ns"], first["aiv_cycles"]) == (
        1784216647596110805,
        80_884_240,
        860_539_182,
    )
    assert read(corpus / "msprof-910b-aclnn")["api_calls"].height == 2983
    kernels = read(corpus / "msprof-910b-dbonly")["kernels"]
    assert (kernels.height, kernels["duration_ns"].sum()) == (510, 191_467_587)
    assert kernels.select("blocks", "aiv_cycles", "aiv_ns").row(0) == (20, 12_463_669, 377_687)
    database, text = read_all(corpus / "msprof-edited")
    assert sum(database[table].height for table in ("kernels", "device_tasks", "communication_tasks")) == 24
    assert (text["kernels"].height, text["kernels"]["duration_ns"].sum()) == (21, pytest.approx(37_370_965.5, abs=10))


def test_overlapping_streams_count_once(corpus):
    kernels = read(corpus / "msprof-910b-mix")["kernels"]
    assert (kernels.height, kernels["duration_ns"].sum()) == (300, 16_038_981)
    [step] = build(
        "step_times", kernels=kernels.select("rank", "start_ns", "duration_ns", "is_communication").to_dicts()
    )
    # The vendor's figure is a sum of 100 rounded intervals.
    assert step["computing_ns"] == pytest.approx(7_169_872, abs=100)


@pytest.mark.parametrize("name", ["910b-small", "910b-aclnn", "910b-mix", "910b-dbonly", "310b-shapes"])
def test_raw_decode_gives_the_vendors_kernels(corpus, tmp_path, name):
    exported = read(corpus / f"msprof-{name}")["kernels"]
    tables = read(without(corpus, f"msprof-{name}", tmp_path, "*.db", "mindstudio_profiler_output"))
    decoded = tables["kernels"]
    assert tables["ranks"]["format"].to_list() == ["msprof-raw"]
    exact = ["name", "op_type", "stream", "task_id", "context_id", "blocks", "op_state", "aic_cycles", "aiv_cycles"]
    exact += ["input_shapes", "input_types", "input_formats", "output_shapes"]
    assert decoded.select(exact).equals(exported.select(exact))
    # The export of 2024 places its tasks 2.5 us earlier.
    limits = {
        "start_ns": 2500 if "310b" in name else 1,
        "duration_ns": 1,
        "aic_mte2_ratio": 5e-4,
        "aiv_vec_ratio": 5e-4,
    }
    for column, limit in limits.items():
        assert decoded[column].null_count() == exported[column].null_count()
        assert (decoded[column] - exported[column]).abs().max() <= limit


def test_aborted_captures_say_so(corpus):
    captures = read_all(corpus / "msprof-310b-aborted")
    assert [tables.keys_of("error") for tables in captures] == [{"capture_aborted"}] * 2
    assert all(tables["api_calls"].height and not tables["kernels"].height for tables in captures)


def test_old_timelines(corpus):
    tables = read(corpus / "msprof-910-timeline")
    iterations = build("iterations", reported_iterations=tables["reported_iterations"].drop("run").to_dicts())
    lengths = {(row["rank"], row["iteration"]): row["iteration_ns"] for row in iterations}
    assert len(lengths) == 20
    assert [lengths[key] for key in [(0, 1), (1, 1), (0, 2), (1, 2)]] == [
        47_587_810,
        57_532_960,
        15_369_160,
        16_792_730,
    ]
    parts = [iterations[1][f"{part}_ns"] for part in ("data_augmentation", "forward_backward", "update")]
    assert parts == pytest.approx([32_134_950, 4_269_150, 11_095_070], abs=1)
    first = tables["kernels"].filter("is_communication", step=1)
    assert first["duration_ns"].to_list() == [41_534_300, 51_464_470]
    assert 0 < first["start_ns"][0] - 1692340024324979000 < 100 * 10**9
    assert tables["communication_tasks"]["kernel_id"].null_count() == 0


def test_job_of_2020(corpus):
    tables = read(corpus / "msprof-910-job2020")
    compute = tables["kernels"].filter(~pl.col("is_communication"))
    assert (compute.height, compute.height + tables["device_tasks"].height) == (2817, 31_385)
    iterations = tables["reported_iterations"]
    assert (iterations.height, iterations["backward_end_ns"][0] - iterations["forward_start_ns"][0]) == (
        322,
        193_781_150,
    )
    assert tables["preprocessing_events"].height == 966
    # 2,817 tasks, at 199 an iteration, end in the 15th. Later steps would seem to idle.
    assert tables["kernels"]["step"].max() == 15
    assert tables["iteration_reductions"].height == 322 * 11


@pytest.mark.parametrize("removed", [(), ("*/msprof_*.json",)])
def test_system_figures_from_series_and_from_csv(corpus, tmp_path, removed):
    samples = read(without(corpus, "msprof-sys-synthetic", tmp_path, *removed))["system_samples"]
    means = {
        (module, metric): mean
        for module, metric, mean in samples.group_by("module", "metric").agg(pl.mean("value")).rows()
    }
    expected = {
        ("hbm", "read_bandwidth"): 200 * MIB,
        ("hbm", "write_bandwidth"): 400 * MIB,
        ("llc", "read_hit_rate"): 0.75,
        ("hccs", "tx_bandwidth"): 23.842 * MIB,
        ("pcie", "tx_posted_bandwidth"): 19.073 * MIB,
        ("pcie", "tx_latency"): 80,
        ("roce", "rx_error_rate"): 0.001,
        ("ctrl_cpu", "utilization"): 0.4,
        ("ts_cpu", "cpu_cycles"): 1500,
    }
    assert {key: means[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "expected", "steps"),
    [
        ("2rank", [(1154, 606_519_000, 10, 396_199_000), (1104, 651_026_000, 10, 379_053_000)], {551, 552}),
        ("nccl", [(2700, 162_532_340, 21, 46_876_493)], {4, 5, 6}),
        ("amd", [(14, 110_881, 0, 0)], {1, 2}),
    ],
)
def test_kineto(corpus, name, expected, steps):
    tables = read(corpus / f"kineto-{name}")
    time, nccl = pl.col("duration_ns"), pl.col("is_communication")
    totals = tables["kernels"].group_by("rank").agg(pl.len(), time.sum(), nccl.sum(), nccl_ns=time.filter(nccl).sum())
    assert totals.sort("rank").drop("rank").rows() == expected
    assert set(tables["steps"]["step"]) == steps
    assert tables["kernels"].select("launched_by", "op_type", "step").null_count().row(0) == (0, 0, 0)


def test_both_forms_of_the_monitor_name_the_slow_rank(corpus, tmp_path):
    lake = tmp_path / "lake"
    run(corpus / "monitor-npu-synthetic", lake)
    for table in ("kernels", "api_calls", "marks", "steps"):
        # The database does not record the stream of a collective.
        skipped = "run, stream" if table == "kernels" else "run"
        database, lines = (
            rows(lake, f"SELECT * EXCLUDE ({skipped}) FROM {table} WHERE run = '{form}' ORDER BY ALL")
            for form in ("db", "jsonl")
        )
        assert database == lines
    totals = "SELECT sum(duration_ns) FROM kernels WHERE run = 'db' GROUP BY rank, is_communication ORDER BY is_communication, rank"
    assert rows(lake, totals) == [(10_000_000,), (14_000_000,), (8_000_000,), (4_000_000,)]
    assert rows(lake, "SELECT rank, cause FROM slow_ranks") == [(1, "compute")] * 2
