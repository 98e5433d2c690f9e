"""`tracelake cluster` on a simulated job with planted faults."""

import json
import sqlite3
from contextlib import closing

import polars as pl
import pytest
from support import rows, tracelake

from tracelake.errors import UsageError
from tracelake.exports.files import write_csv
from tracelake.exports.msprof_analyze.dual_pipe import dual_pipe_labels, labelled
from tracelake.exports.msprof_analyze.output import Request, write_output
from tracelake.exports.msprof_analyze.recipes import RECIPES
from tracelake.lake.lake import Lake
from tracelake.lake.pairs import PairSession, Side
from tracelake.simulation import Fault, Job, simulate

SHAPE = {"tp": 1, "pp": 2, "steps": 2, "layers": 1, "microbatches": 2, "p2p": "send_receive", "ep": 2}
OUTPUT = "cluster_analysis_output"


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def query(path, text):
    with closing(sqlite3.connect(path / OUTPUT / "cluster_analysis.db" if path.is_dir() else path)) as database:
        return database.execute(text).fetchall()


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    """`job` has text and database ranks. Its baseline is half as large, and has a folder of the same name."""
    top = tmp_path_factory.mktemp("cluster")
    faults = (Fault("throttle", rank=5, factor=1.5), Fault("uneven_experts", rank=2))
    simulate(Job(dp=4, dump_format="mixed", faults=faults, **SHAPE), top / "job")
    simulate(Job(dp=2, dump_format="db", first_step=11, **SHAPE), top / "old" / "job")
    cluster(top, "cluster_time_compare_summary", top / "all", "--bp", top / "old" / "job", "--soc", "910B3")
    return top


def cluster(top, mode, output, *flags, status=0):
    common = ["-d", top / "job", "--lake", top / "lake", "--workers", 1]
    return tracelake("cluster", "-m", mode, "-o", output, *common, *flags, status=status)


def sides(top):
    lake = Lake(top / "lake")
    return lake, *(Side(lake.version(run)) for run in sorted(lake.runs()) if run.startswith("job"))


@pytest.fixture(scope="module")
def everything(top):
    lake, new, base = sides(top)
    before = stamps(top / "job")
    write_output(lake, Request(new, list(RECIPES), base), top / "all")
    assert stamps(top / "job") == before
    return top / "all"


def test_the_recipes_find_what_was_planted(everything):
    assert query(everything, "SELECT * FROM AbnormalFrequencyRanks") == [(5, "[1200]")]
    assert query(everything, "SELECT rankId FROM SlowRank WHERE slowAffectCount > 0") == [(5,)]
    # Of 4,096 tokens, rank 2 gets 5,320 and rank 3 gets 2,864, in 6 products of 2 microbatches in 2 steps.
    assert query(everything, "SELECT * FROM TopEPTokensInfo LIMIT 1") == [("2,3", (5320 - 2864) * 24)]
    assert query(everything, "SELECT name FROM sqlite_master WHERE name LIKE 'SlowLink%'") == []


def test_text_ranks_are_in_every_table(everything):
    for table, column in {"MSTXMarkStats": "Rank", "ModuleStatistic": "rankID", "CannApiSumRank": "rank"}.items():
        assert query(everything, f"SELECT count(DISTINCT {column}) FROM {table}") == [(8,)]


def test_mfu_is_the_simulators_rate_over_the_peak(everything):
    [(mfu,)] = query(everything, "SELECT avg(mfu) FROM OperatorMFU WHERE rank_id = 0 AND flops_op_name = 'MatMulV3'")
    assert mfu == pytest.approx(220 / 294.912, rel=0.02)
    backward = "SELECT count(*) FROM ModuleStatistic WHERE module = '[Backward]SelfAttention_0' AND rankID = 0"
    assert query(everything, backward)[0][0] > 0


def test_the_schedule_agrees_with_the_marks(top):
    passes = "SELECT rank, phase, start_ns, duration_ns FROM pipeline_schedule WHERE phase LIKE '%ward' AND run = 'job'"
    marks = "SELECT rank, name[:-6], device_start_ns, device_duration_ns FROM marked_regions WHERE run = 'job'"
    found, marked = (rows(top / "lake", f"{text} ORDER BY 1, 3") for text in (passes, marks))
    assert [row[:2] for row in found] == [row[:2] for row in marked]
    assert len(found) == 8 * 2 * 2 * 2
    assert [row[3] for row in found] == pytest.approx([row[3] for row in marked], rel=0.25)


def test_both_ends_of_a_transfer_share_an_id_in_copies_of_the_dumps(everything):
    first, last = (next(everything.rglob(f"PPChart/*/*/*profiler_{rank}.db")) for rank in (1, 5))
    ids = "SELECT opConnectionId FROM COMMUNICATION_OP WHERE opConnectionId NOT NULL ORDER BY 1"
    assert query(first, ids) == query(last, ids)
    assert len(set(query(first, ids))) == 8
    assert query(last, "SELECT name FROM StepTaskInfo") == [("FP",), ("BP",)] * 4
    assert len(list(everything.rglob("StepTaskInfo.csv"))) == 3


def test_runs_with_other_step_numbers_are_compared(everything, top):
    assert query(everything, "SELECT count(*), min(step) FROM ClusterTimeCompareSummary") == [(8, 1)]
    assert query(
        everything, "SELECT baseline_domain, current_domain FROM ClusterCompareBaseline WHERE op_type = 'allGather'"
    ) == [(2, 4)]
    lake, new, base = sides(top)
    with PairSession(lake, Side(base.version, step=12), Side(new.version, [0], 1)) as pair:
        assert pair.frame("SELECT DISTINCT rank, step, base_step FROM step_changes").rows() == [(0, 1, 12)]
    with pytest.raises(UsageError, match="has no step 1; it has 11, 12"):
        PairSession(lake, Side(base.version, step=1), new)


def test_layers_are_compared_with_a_kineto_run(top, tmp_path):
    def event(category, name, start, length, **args):
        place = {"pid": 0, "tid": 7} if category == "kernel" else {"pid": 9, "tid": 9}
        return {"ph": "X", "cat": category, "name": name, "ts": start, "dur": length, "args": args, **place}

    events = [
        event("user_annotation", "ProfilerStep#1", 0, 9000),
        event("python_function", "nn.Module: TransformerLayer_0", 10, 500),
        event("python_function", "nn.Module: GpuSelfAttention_0", 20, 400),
        event("cpu_op", "aten::mm", 30, 100, **{"External id": 1}),
        event("cuda_runtime", "cudaLaunchKernel", 40, 10, correlation=5, **{"External id": 1}),
        event("kernel", "gemm", 100, 2650, correlation=5, device=0, stream=7, **{"External id": 1}),
    ]
    (tmp_path / "gpu").mkdir()
    trace = {"schemaVersion": 1, "deviceProperties": [], "distributedInfo": {"rank": 0}, "traceEvents": events}
    (tmp_path / "gpu" / "rank0.pt.trace.json").write_text(json.dumps(trace))
    cluster(top, "calibrate_npu_gpu", tmp_path, "--baseline_profiling_path", tmp_path / "gpu")
    text = """SELECT "Match Type", "(NPU) Module", "(NPU/GPU) Module Time Ratio" FROM CompareProfileReportRank0
        WHERE "(GPU) Op Name" = 'aten::mm'"""
    [(match, module, ratio)] = query(tmp_path, text)
    # The simulated layer takes 2.65 ms for each of two microbatches.
    assert (match, module, float(ratio)) == ("fuzzy", "SelfAttention_0", pytest.approx(2, abs=0.05))


def test_a_text_job_gets_no_database_unless_a_recipe_asks_and_then_a_note(job, built, tmp_path):
    common = ["cluster", "-d", job, "--lake", built, "-o", tmp_path]
    tracelake(*common)
    assert {path.suffix for path in (tmp_path / OUTPUT).iterdir()} == {".csv", ".json"}
    assert "Insight" in tracelake(*common, "-m", "cluster_time_summary").stderr


def test_insight_is_made_to_parse_again_and_another_jobs_tables_go(top, tmp_path):
    names = "SELECT name FROM sqlite_master WHERE name IN ('status_info', 'SlowRank', 'mine') ORDER BY 1"
    cluster(top, "all", tmp_path)
    with closing(sqlite3.connect(tmp_path / OUTPUT / "cluster_analysis.db")) as database:
        database.executescript("PRAGMA user_version = 7; CREATE TABLE status_info (key); CREATE TABLE mine (x)")
    assert "note" not in cluster(top, "slow_rank", tmp_path).stderr
    assert query(tmp_path, names) == [("SlowRank",), ("mine",), ("status_info",)]
    cluster(top, "all", tmp_path)
    assert query(tmp_path, names) == [("SlowRank",), ("mine",)]
    lake, _, base = sides(top)
    write_output(lake, Request(base, ["all"]), tmp_path)
    assert query(tmp_path, names) == [("mine",)]


def test_a_second_recipe_reads_no_dump_and_keeps_the_firsts_tables(top, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = Lake(top / "lake").version("job").number
    monkeypatch.setattr("tracelake.build.convert._content", lambda *_: pytest.fail("a dump was read"))
    tracelake("cluster", "-d", top / "job", "--lake", top / "lake")
    result = cluster(top, "hccl_sum", ".", "--rank_list", "1,5", "--step_id", 2, "--top_num", 3, "--agent", "--force")
    assert Lake(top / "lake").version("job").number == before
    assert "HcclTopOpStats" in json.loads(result.stdout)["message"]["tables"]
    assert query(tmp_path, "SELECT Rank, Count FROM HcclPerRankStats WHERE OpType = 'hcom_send_'") == [(1, 2), (5, 2)]
    assert query(tmp_path, "SELECT count(*) FROM HcclTopOpStats") == [(3,)]
    assert query(tmp_path, "SELECT count(*) FROM ClusterStepTraceTime") == [(2 * (8 + 2),)]
    assert len(list((tmp_path / OUTPUT).iterdir())) == 5


def test_text_has_microseconds(top, tmp_path, everything):
    cluster(top, "compute_op_sum", tmp_path, "--export_type", "notebook", "--exclude_op_name")
    folder = tmp_path / OUTPUT / "ComputeOpSum"
    assert {path.name for path in folder.iterdir()} == {"all_stats.csv", "rank_stats_by_optype.csv", "stats.ipynb"}
    [(total,)] = query(everything, "SELECT sum(SumNs) FROM ComputeOpAllRankStats")
    assert pl.read_csv(folder / "all_stats.csv")["Sum(Us)"].sum() == pytest.approx(total / 1000)


def test_absent_input_is_no_failure(top, tmp_path):
    assert "mstx=True" in cluster(top, "mstx2commop", tmp_path).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--rank_list", "0,99"], "has no rank 99"),
        (["--rank_list", "0;1"], "--rank_list takes"),
        (["--step_id", 7], "has no step 7"),
        (["--rank_id", 8], "is not among the ranks 0-7"),
        (["-m", "calibrate_npu_gpu"], "needs a baseline"),
    ],
)
def test_a_failure_exits_non_zero_and_writes_nothing(top, tmp_path, flags, cause):
    assert cause in cluster(top, "all", tmp_path, *flags, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_the_dumps_are_never_the_output(top, tmp_path):
    (tmp_path / OUTPUT).symlink_to(top / "job")
    for output in (top / "job", tmp_path):
        assert "input is never written to" in cluster(top, "all", output, status=2).stderr
    result = tracelake("export", "job", "--to", "msprof-analyze", "-o", top / "job", "--lake", top / "lake", status=2)
    assert "input is never written to" in result.stderr


def test_a_damaged_database_is_named_and_left_alone(top, tmp_path):
    (tmp_path / OUTPUT).mkdir()
    (damaged := tmp_path / OUTPUT / "cluster_analysis.db").write_text("not a database" * 20)
    assert str(damaged) in cluster(top, "freq_analysis", tmp_path, status=2).stderr
    assert list(damaged.parent.iterdir()) == [damaged]


def test_a_name_is_no_formula(tmp_path):
    write_csv(pl.DataFrame({"name": ["=1+1", "a=b"], "change": [-1, 2]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "name,change\n'=1+1,-1\na=b,2\n"


def test_marks_become_operators_in_a_copy(tmp_path):
    simulate(Job(tp=1, pp=1, dp=1, steps=1, layers=1, microbatches=1, dump_format="db"), tmp_path / "job")
    with closing(sqlite3.connect(next(tmp_path.rglob("*profiler_0.db")))) as database, database:
        database.execute("DROP TABLE IF EXISTS COMMUNICATION_OP")
        database.execute(
            "UPDATE STRING_IDS SET value = 'comm:HcclAllGather,group_name_5,fp32,16' WHERE value = 'forward_step'"
        )
    next(tmp_path.rglob("*profiler_0.db")).chmod(0o600)
    cluster(tmp_path, "mstx2commop", tmp_path)
    assert next((tmp_path / OUTPUT).rglob("*.db")).stat().st_mode & 0o777 == 0o600
    text = """SELECT value, name, count, connectionId NOT NULL FROM COMMUNICATION_OP
        JOIN STRING_IDS ON STRING_IDS.id = opName JOIN ENUM_HCCL_DATA_TYPE AS types ON types.id = dataType"""
    assert query(next((tmp_path / OUTPUT).rglob("*.db")), text) == [("hcom_AllGather__097_0_1", "FP32", 16, 1)]


def test_dual_pipe_labels():
    # As msprof-analyze labels the second of two stages with four microbatches.
    labels = dual_pipe_labels(1, 2, 4)
    assert " ".join(name for name, _ in labels) == "0 4 1 5 2F 4B 6F+0B 3F+5B 7F+1B 6B 2B 7B 3B"
    passes = pl.DataFrame({"step": 1, "name": "FP", "startNs": [0, 1, 10], "endNs": [5, 2, 15], "type": 0})
    assert labelled(passes, [("a", 3), ("b", 4)]).select("name", "startNs").rows() == [("a", 0), ("b", 10)]
    assert labelled(passes, labels).equals(passes)
