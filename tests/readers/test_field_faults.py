"""One test for each of 27 kinds of input that have tripped tools of this kind."""

import json
import shutil
import sqlite3
from contextlib import closing

import polars as pl
import pytest
from invented import EPOCH_US, OUTPUT, lines, prof, put, summary
from reading import read, read_all
from support import build, rows, run, tracelake

from tracelake.readers.conversion import spool
from tracelake.readers.files import csv_file
from tracelake.simulation import Fault, Job, simulate

SLOW = (Fault("compute", rank=1, factor=1.6),)
EXPORT = "ASCEND_PROFILER_OUTPUT"


def simulated(folder, **options):
    """The folders of the job's ranks, by rank."""
    small = {"tp": 1, "pp": 1, "dp": 2, "steps": 2, "layers": 1, "microbatches": 1}
    simulate(Job(**small | options), folder)
    return {int(info.stem.rpartition("_")[2]): info.parent for info in folder.glob("*/profiler_info_*.json")}


@pytest.fixture
def job(tmp_path):
    return tmp_path / "job"


@pytest.fixture
def query(job, tmp_path):
    """Runs the job the first time that it is asked."""
    lake = tmp_path / "lake"

    def ask(text):
        if not lake.exists():
            run(job, lake, status=(0, 3))
        return rows(lake, text)

    return ask


def edit(path, change):
    path.write_text(change(path.read_text(encoding="utf-8")), encoding="utf-8")


def edit_kernels(rank, change):
    path = rank / EXPORT / "kernel_details.csv"
    change(pl.read_csv(path, infer_schema=False)).write_csv(path)


def test_01_a_rank_never_exported_is_named_with_the_command(job):
    ranks = simulated(job)
    shutil.rmtree(ranks[1] / EXPORT)
    (ranks[1] / "FRAMEWORK").mkdir(exist_ok=True)
    tables = read(job)
    assert tables["ranks"]["rank"].to_list() == [0]
    assert "torch_npu.profiler.profiler.analyse()" in tables.said("never_exported")


def test_02_text_beside_a_database_counts_once(job, tmp_path):
    text, databases = simulated(job), simulated(tmp_path / "db", dump_format="db")
    clean = read(job)["kernels"]["duration_ns"]
    shutil.copytree(databases[0], text[0], dirs_exist_ok=True)
    prof(text[0], exports={"op_summary.csv": summary((0, "nested", 1, 1))})
    tables = read(job)
    assert tables["kernels"]["duration_ns"].equals(clean)
    assert "database" in tables.said("both_forms")


def test_03_a_dump_without_a_rank_is_marked_as_assumed(job):
    rank = simulated(job, dp=1)[0]
    for path in rank.glob("profiler_*.json"):
        path.unlink()
    assert read(job)["ranks"].select("rank", "is_rank_assumed").rows() == [(0, True)]


def test_04_processes_on_one_device_stay_apart(job):
    for name in ("a", "b"):
        prof(job, f"PROF_{name}", exports={"op_summary.csv": summary((0, name, 1, 1))})
    captures = read_all(job)
    assert [tables["kernels"]["name"].to_list() for tables in captures] == [["a"], ["b"]]
    assert all("analyses apply" in tables.said("no_framework") for tables in captures)


def test_05_repeated_captures_are_separate(job, tmp_path):
    simulated(job)
    for rank, folder in simulated(tmp_path / "later", first_step=11).items():
        folder.rename(job / f"later_{rank}_ascend_pt")
    found = sorted(sorted(tables["steps"].select("step", "rank").rows()) for tables in read_all(job))
    assert found == [[(step, rank) for step in (first, first + 1) for rank in (0, 1)] for first in (1, 11)]


def test_06_conflicting_ids_are_reported_and_lose_no_rows(job):
    ranks = simulated(job, dump_format="db", devices_per_host=1)
    clean = read(job)["kernels"].height
    with closing(sqlite3.connect(next(ranks[1].glob("*/ascend_*.db")))) as database, database:
        database.execute("UPDATE RANK_DEVICE_MAP SET rankId = 0, deviceId = 5")
    tables = read(job)
    assert tables["ranks"].select("rank", "device").rows() == [(0, 0), (1, 0)]
    assert {"rank_conflict", "device_conflict"} <= tables.keys_of()
    assert tables["kernels"].height == clean


def test_07_level_0_gives_what_it_can_and_names_the_level_needed(job, query):
    simulated(job, level=0)
    assert query("SELECT count(*) FROM step_times WHERE computing_ns > 0") == [(4,)]
    assert query("SELECT count(*) > 0 FROM operator_ranking") == [(True,)]
    assert "Level1" in query("SELECT message FROM problems WHERE message_key = 'level_0'")[0][0]


def test_08_a_rank_without_kernels_is_neither_idle_nor_fast(job, query):
    output = simulated(job, dp=4)[2] / EXPORT
    for name in ("kernel_details.csv", "trace_view.json"):
        (output / name).unlink()
    assert query("SELECT DISTINCT source, computing_ns > 0 FROM step_times WHERE rank = 2") == [("summary", True)]
    assert query("SELECT rank FROM problems WHERE message_key = 'missing_kernels'") == [(2,)]
    assert query("FROM slow_ranks") == []


def test_09_the_culprit_may_not_be_among_the_captured(job, query):
    simulated(job, dp=4, faults=SLOW, missing_ranks=(1,))
    assert query("SELECT rank FROM missing_ranks") == [(1,)]
    assert query("SELECT verdict FROM run_health") == [("cannot_tell",)]


def test_10_without_step_marks_steps_are_inferred_and_links_still_judged(job, query):
    simulated(job, dp=4, step_marks=False, faults=(Fault("link", rank=1, factor=5),))
    assert query("SELECT DISTINCT step, is_inferred, is_counted FROM step_facts ORDER BY step") == [
        (1, True, True),
        (2, True, True),
    ]
    assert query("SELECT rank, cause, lost_ns > 0 FROM slow_ranks") == [(1, "link", True)]


def test_11_cut_steps_are_kept_and_marked(job, query):
    simulated(job, dp=4, steps=4, microbatches=2, cut_edges=True)
    assert query("SELECT count(*) FROM step_times") == [(16,)]
    assert query("SELECT DISTINCT step FROM rank_steps WHERE is_cut ORDER BY step") == [(1,), (4,)]
    assert query("FROM slow_ranks") == []


def test_12_unknown_names_and_shapes_keep_their_row(job):
    rank = simulated(job, dp=1)[0]
    clean = read(job)["kernels"]
    edit_kernels(rank, lambda kernels: kernels.with_columns(pl.lit("N/A").alias(c) for c in ("Name", "Input Shapes")))
    kernels = read(job)["kernels"]
    assert kernels["duration_ns"].equals(clean["duration_ns"])
    assert kernels["name"].count() == kernels["input_shapes"].count() == 0


def test_13_clocks_minutes_apart_change_no_verdict(job, query):
    truth = simulate(Job(tp=1, pp=1, dp=4, layers=1, devices_per_host=2, clock_skew_s=300, faults=SLOW), job)
    assert query("SELECT rank, cause FROM slow_ranks") == [(1, "compute")]
    offsets = [offset for (offset,) in query("SELECT offset_ns FROM clock_offsets ORDER BY host")]
    planted = truth.clock_offsets_ns
    assert offsets == pytest.approx([planted[0], planted[1]], abs=100_000)


def test_14_stray_stamps_are_set_aside(job):
    rank = simulated(job, dp=1)[0]
    clean = read(job)["kernels"]

    def with_strays(kernels):
        strays = kernels.head(2).with_columns(pl.Series("Start Time(us)", ["0", "1900000000000001.5"]))
        return pl.concat([kernels, strays])

    edit_kernels(rank, with_strays)
    tables = read(job)
    assert tables["kernels"].equals(clean)
    assert tables.said("events_set_aside").startswith("2 events")


def test_15_both_forms_agree_on_units(job, tmp_path):
    simulated(job)
    simulated(tmp_path / "db", dump_format="db")
    text, database = read(job), read(tmp_path / "db")
    for table, columns in {"kernels": ["start_ns", "duration_ns"], "memory_blocks": ["bytes"]}.items():
        assert sorted(text[table].select(columns).rows()) == sorted(database[table].select(columns).rows()) != []


def test_16_overlapping_and_crossing_intervals_add_up():
    spans = [(1, 0, 60, False), (1, 40, 40, False), (1, 70, 50, True), (2, 100, 50, False)]
    kernels = [
        dict(zip(("step", "start_ns", "duration_ns", "is_communication"), s, strict=True), rank=0) for s in spans
    ]
    parts = ("step_ns", "computing_ns", "overlapped_ns", "exposed_communication_ns", "free_ns")
    steps = build("step_times", kernels=kernels)
    assert [tuple(step[part] for part in parts) for step in steps] == [(100, 80, 10, 20, 0), (50, 50, 20, 0, 0)]


def test_17_disagreeing_durations_are_flagged_and_the_kernels_win(job, query):
    path = simulated(job)[0] / EXPORT / "communication.json"
    steps = json.loads(path.read_text())
    next(iter(steps["step1"]["collective"].values()))["Communication Time Info"]["Elapse Time(ms)"] = 9999
    path.write_text(json.dumps(steps))
    assert query("SELECT rank FROM problems WHERE message_key = 'durations_disagree'") == [(0,)]
    assert query("SELECT max(duration_ns) < 9e9 FROM communication_ops") == [(True,)]


def test_18_shifted_sequence_numbers_accuse_no_one_falsely(job, query):
    simulated(job, tp=2, dp=2, steps=3, microbatches=2, shifted_numbers=True, faults=SLOW)
    assert query("SELECT rank FROM slow_ranks") == [(1,)]
    assert query("SELECT bool_and(is_complete) FROM collectives") == [(True,)]


def test_19_positions_in_a_group_become_global_ranks(job, query):
    simulated(job, tp=2, dp=2)
    links = set(query("SELECT least(src_rank, dst_rank), greatest(src_rank, dst_rank) FROM communication_matrix"))
    assert links == {(0, 1), (2, 3), (0, 2), (1, 3)}


def test_20_nameless_groups_stay_distinct_with_their_members(job, query):
    simulated(job, tp=2, dp=2, metadata=False)
    members = [ranks for (ranks,) in query("SELECT members FROM groups")]
    assert all(group in members for group in ([0, 1], [2, 3], [0, 2], [1, 3]))
    assert query("SELECT count(DISTINCT group_key) FROM kernels") == [(len(members),)]


def test_21_the_recorded_type_goes_before_the_name(job, query):
    kernels = [
        ("renamed", "HCCL"),
        ("hcom_lookalike", "AI_CORE"),
        ("novel", "NEW_CORE"),
        ("allreduceAicpuKernel", "AI_CPU"),
    ]
    body = (f"{name},{core},{EPOCH_US + 10 * index + 1},5" for index, (name, core) in enumerate(kernels))
    put(
        job.with_name("typed") / "kernel_details.csv", lines("Name,Accelerator Core,Start Time(us),Duration(us)", *body)
    )
    cores = read(job.with_name("typed"))["kernels"]["core"].to_list()
    assert cores == ["COMMUNICATION", "AI_CORE", "NEW_CORE", "COMMUNICATION"]
    for rank in (0, 1):
        prof(job, f"PROF_{rank}", rank=rank, exports={"op_summary.csv": summary((0, "mm", 1, 1))})
    assert query("SELECT count(*) FROM problems WHERE message_key = 'no_communication'") == [(1,)]


@pytest.mark.parametrize(("encoding", "is_reported"), [("utf-8", False), ("gbk", True)])
def test_22_names_and_paths_outside_ascii(job, encoding, is_reported):
    prof(job / "训练 [1]", exports={"op_summary.csv": summary((0, "矩阵乘", 1, 1)).encode(encoding)})
    tables = read(job)
    assert tables["kernels"]["name"].to_list() == ["矩阵乘"]
    assert ("other_encoding" in tables.keys_of()) == is_reported


def test_23_broken_json_is_located_and_the_rest_loads(job):
    ranks = simulated(job)
    clean = read(job)
    edit(ranks[0] / EXPORT / "trace_view.json", lambda text: text.replace("aten::", 'at"en::', 1))
    edit(ranks[1] / EXPORT / "trace_view.json", lambda text: text[:5000])
    tables = read(job)
    assert tables["kernels"].height == clean["kernels"].height
    assert tables["framework_calls"].filter(rank=0).height == clean["framework_calls"].filter(rank=0).height - 1
    assert "the first is event" in tables.said("trace_broken")
    assert "byte 5,000" in tables.said("trace_cut_off")


def test_24_a_large_file_passes_through_in_bounded_pieces(job, monkeypatch):
    count, held, add = 20_000, [], spool.Spool.add
    put(prof(job) / OUTPUT / "op_summary_1.csv", summary(*((0, "mm", start, 1) for start in range(count))))
    monkeypatch.setattr(csv_file, "BLOCK_BYTES", 1 << 16)
    monkeypatch.setattr(spool, "MEMORY_BYTES", 1 << 16)
    monkeypatch.setattr("tracelake.readers.common.kernels.SLICE_ROWS", 2000)
    monkeypatch.setattr(
        spool.Spool, "add", lambda self, rows: (add(self, rows), held.append(sum(map(len, self._held))))
    )
    assert read(job)["kernels"].height == count
    assert max(held) <= count // 5


def test_25_a_run_that_dies_publishes_nothing_and_a_repeat_finishes(job, tmp_path, monkeypatch):
    simulated(job)
    lake, before = tmp_path / "lake", {path: path.stat().st_mtime_ns for path in job.rglob("*")}

    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("tracelake.lake.lake.Lake.publish", die)
        tracelake("run", job, "--lake", lake, "--workers", 1, status=(1, 130))
    assert not list(lake.glob("tables/kernels/run=job/**/*.parquet"))
    [outcome] = run(job, lake)
    assert (outcome["version"], outcome["ranks_reused"]) == (1, 2)
    assert {path: path.stat().st_mtime_ns for path in job.rglob("*")} == before


def test_26_a_rank_goes_only_when_dropped_and_the_old_one_stays(job, tmp_path):
    ranks, lake = simulated(job), tmp_path / "lake"
    run(job, lake)
    shutil.rmtree(ranks[1])
    assert run(job, lake)[0]["version"] == 1
    tracelake("drop", "job", "--ranks", 1, "--lake", lake)
    assert rows(lake, "SELECT count(*) FROM ranks") == [(1,)]
    earlier = tracelake("sql", "SELECT count(*) AS n FROM ranks", "--at", "job@1", "--lake", lake, "--format", "json")
    assert json.loads(earlier.stdout) == [{"n": 2}]


def test_27_a_verdict_with_cost_and_evidence_and_none_is_not_cannot_tell(job, query):
    truth = simulate(Job(tp=1, pp=1, dp=4, layers=1, faults=SLOW), job / "slow")
    simulated(job / "healthy", dp=4, steps=3, microbatches=4)
    simulated(job / "alone", dp=1)
    verdicts = dict(query("SELECT run, verdict FROM run_health"))
    assert verdicts == {"slow": "slow_rank", "healthy": "healthy", "alone": "cannot_tell"}
    [(rank, lost_ns, evidence)] = query("SELECT rank, lost_ns, evidence FROM slow_ranks")
    assert (rank, lost_ns) == (1, pytest.approx(truth.lost_ns, rel=0.2)) and evidence
