import pytest
from invented_dumps import Trace, compare
from support import build, rows, run, tracelake


def test_the_vendor_s_leaking_run_against_its_sound_one(corpus, tmp_path):
    tables = compare(tmp_path, corpus / "memscope-compare/baseline.csv", corpus / "memscope-compare/leaks.csv")
    assert [(row["event_id"], row["bytes"]) for row in tables["leaked_blocks"]] == [(63, 4_000_256), (127, 4_000_256)]
    query = "SELECT pool, peak_bytes, peak_reserved_bytes, end_bytes FROM memory_peaks ORDER BY 1, 2"
    assert rows(tmp_path, query) == [
        ("HAL", 25_884_340, None, 7_009_972),
        ("HAL", 44_758_708, None, 25_884_340),
        ("PTA", 16_781_824, 20_971_520, 3_072),
        ("PTA", 20_782_080, 39_845_888, 8_003_584),
    ]
    assert rows(tmp_path, "FROM memory_leaks") == []
    assert rows(tmp_path, "SELECT DISTINCT message_key FROM problems") == [("rank_assumed",)]


def test_a_database_of_pinned_memory(corpus, tmp_path):
    run(corpus / "memscope-host-pinned", tmp_path)
    query = "SELECT pool, peak_bytes, end_bytes, end_blocks FROM memory_peaks"
    assert rows(tmp_path, query) == [("HOST_PINNED", 22_683_648, 19_664_896, 5)]
    assert rows(tmp_path, "SELECT count(stack) FROM memory_lifetimes") == [(6,)]


def test_the_older_form_loads_with_its_oddities(corpus, tmp_path):
    run(corpus / "memscope-2025", tmp_path)
    assert rows(tmp_path, "SELECT count(*) FROM memory_events GROUP BY run ORDER BY run") == [(330,), (328,)]
    oddities = {"microseconds", "ids_repeat", "several_processes", "frees_unmatched", "used_disagrees"}
    assert {key for (key,) in rows(tmp_path, "SELECT message_key FROM problems")} >= {
        f"memory_{key}" for key in oddities
    }


def training(marks, leak):
    """1,000 bytes of weights, and four steps that each use 500 for a while and keep `leak` times their number."""
    trace = Trace()
    for step in range(1, 5):
        if marks == "ranges":
            trace.add("MSTX", "Range_start", "step start")
            trace.add("MSTX", "Range_start", "forward")
            trace.add("MSTX", "Range_end")
        if step == 1:
            trace.malloc(1000, "PTA@model@weight")
        scratch = trace.operator("mm", lambda: trace.malloc(500))
        if leak:
            trace.malloc(leak * step, stack="/lib/torch/_ops.py(1): call\ntrain.py(7): log\n")
        trace.free(scratch)
        trace.add(*(("MSTX", "Range_end") if marks == "ranges" else ("SYSTEM", "STEP", step)))
    trace.add("SNAPSHOT", "SNAPSHOT", attributes=f"{{reserved:10000,total:{20000 if leak else 40000},free:1}}")
    return trace


@pytest.mark.parametrize("marks", ["ranges", "events"])
def test_leaks_growth_owners_and_headroom(tmp_path, marks):
    for device, leak in (4, 0), (5, 10):
        training(marks, leak).write(
            tmp_path / f"job/msmemscope_{device}_1_ascend/device_{device}/dump/memscope_dump_1.csv"
        )
    # The second process touched the first's device before it moved to its own.
    Trace().write(tmp_path / "job/msmemscope_5_1_ascend/device_4/dump/memscope_dump_1.csv")
    lake = tmp_path / "lake"
    said = " ".join(tracelake("run", tmp_path / "job", "--lake", lake, "--workers", 1).stdout.split())
    assert "PTA leaks on rank 1: 2 blocks of 50 B" in said and "train.py(7)" in said and "Verdict" not in said
    # The first step makes what is kept, and the last has no step after it.
    assert rows(lake, "SELECT rank, step, bytes FROM memory_leaks") == [(1, 2, 20), (1, 3, 30)]
    assert rows(lake, "SELECT rule, rank, severity FROM findings") == [("memory_leak", 1, "high")]
    assert rows(lake, "SELECT list(growth_bytes ORDER BY step) FROM memory_steps WHERE rank = 1") == [
        ([1010, 20, 30, 40],)
    ]
    assert rows(lake, "SELECT owner, operator, bytes FROM memory_at_peak WHERE rank = 1") == [
        ("PTA@model@weight", None, 1000),
        ("PTA@ops", "mm", 500),
        ("PTA@ops", None, 100),
    ]
    owners = dict(rows(lake, "SELECT owner, peak_bytes FROM memory_owners WHERE rank = 1"))
    assert owners == {"PTA": 1600, "PTA@model": 1000, "PTA@model@weight": 1000, "PTA@ops": 600}
    assert rows(lake, "SELECT rank, share FROM memory_headroom ORDER BY position") == [(1, 0.5), (0, 0.25)]
    changes = compare(lake, "job", "--base-step", 2, "--new-step", 4)["memory_changes"]
    assert [(row["rank"], row["peak_change_bytes"]) for row in changes] == [(1, 70), (0, 0)]


def test_memory_held_without_use(tmp_path):
    trace = Trace()
    early, late, idle = (trace.malloc(size) for size in (1, 2, 3))

    def use(*blocks):
        trace.operator("use", lambda: [trace.add("ACCESS", "READ", block=block) for block in blocks])

    use(late, idle)
    trace.operator("scratch", lambda: trace.free(trace.malloc(9)))
    use(early)
    trace.free(early)
    trace.free(late)
    use(idle)
    trace.write(tmp_path / "job/renamed.csv")
    run(tmp_path / "job", tmp_path / "lake", "--set", "idle_operators=4")
    query = "SELECT bytes, kind FROM idle_memory ORDER BY 1"
    assert rows(tmp_path / "lake", query) == [(1, "allocated_early"), (2, "released_late"), (3, "idle")]


@pytest.mark.parametrize(("growth", "leaks"), [(8, [2]), (0, [])])
def test_a_profile_s_block_leaks_only_if_its_pool_grows(growth, leaks):
    steps = [{"rank": 0, "step": step, "start_ns": 100 * step, "end_ns": 100 * step + 99} for step in (1, 2, 3)]
    blocks = [{"rank": 0, "name": "aten::sum", "bytes": 8, "allocated_ns": 100 * step + 5} for step in (1, 2, 3)]
    level = {"rank": 0, "component": "PTA", "is_module": False}
    samples = [level | {"time_ns": 100 * step + 5, "allocated_bytes": 50 + growth * step} for step in (1, 2, 3)]
    assert [
        row["step"] for row in build("memory_leaks", steps=steps, memory_blocks=blocks, memory_samples=samples)
    ] == leaks


def test_a_profile_s_peak_is_the_profiler_s_own_and_its_parts_add_up(sample_lake):
    reported = rows(
        sample_lake,
        "SELECT rank, max(allocated_bytes) FROM memory_samples WHERE component = 'PTA' GROUP BY 1 ORDER BY 1",
    )
    assert (
        rows(sample_lake, "SELECT rank, sum(bytes) FROM memory_at_peak WHERE pool = 'PTA' GROUP BY 1 ORDER BY 1")
        == reported
    )
    assert len(reported) == 8 and rows(sample_lake, "FROM memory_leaks") == []
