"""Simulated jobs with one hard thing each, and the story of one slow step."""

import json
import runpy
from pathlib import Path

import pytest
from support import records, rows, run, tracelake

from tracelake.simulation import Fault, Job, simulate

JOBS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "diagnosis_jobs.py"))
LEAN = dict.fromkeys(("counters", "memory", "modules", "marks"), False)


def test_a_delay_that_passes_through_a_rank_not_captured_is_still_charged(tmp_path):
    fault = Fault("compute", rank=5, factor=1.8)
    job = Job(tp=1, pp=3, dp=2, layers=1, microbatches=2, missing_ranks=(3,), faults=(fault,), **LEAN)
    truth = simulate(job, tmp_path / "job")
    run(tmp_path / "job", tmp_path / "lake")
    [(rank, lost)] = rows(tmp_path / "lake", "SELECT rank, lost_ns FROM slow_ranks")
    assert (rank, lost) == (5, pytest.approx(truth.lost_ns, abs=0.015 * truth.capture_ns))


def test_packet_loss_on_the_culprit_is_cited(tmp_path):
    job = Job(tp=1, pp=1, dp=4, layers=1, dump_format="text", faults=(Fault("link", rank=2, factor=3),), **LEAN)
    simulate(job, tmp_path / "job")
    output = next(tmp_path.glob("job/*/profiler_info_2.json")).parent / "ASCEND_PROFILER_OUTPUT"
    (output / "roce.csv").write_text("Device_id,Timestamp(us),rxDropped rate(%),funcId\n2,1767225600000000.000,4.0,0\n")
    run(tmp_path / "job", tmp_path / "lake")
    [(flag,)] = rows(tmp_path / "lake", "SELECT message FROM system_flags WHERE rank = 2 AND kind = 'packet_loss'")
    story = explain(tmp_path / "lake")
    assert "Rank 2 holds the job back" in story and flag in story


def test_a_stall_counts_in_steps_that_the_capture_cut(tmp_path):
    simulate(JOBS["trial"](14, 2).job, tmp_path / "job")
    run(tmp_path / "job", tmp_path / "lake")
    assert rows(tmp_path / "lake", "SELECT rank, cause, steps FROM slow_ranks") == [(1, "host", [1, 2, 3])]


@pytest.fixture(scope="module")
def paused(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paused")
    fault = Fault("gc", rank=1, delay_ms=20, steps=(2,))
    job = Job(
        tp=1,
        layers=1,
        devices_per_host=2,
        clock_skew_s=300,
        shifted_numbers=True,
        faults=(fault,),
        metadata=False,
        **LEAN,
    )
    truth = simulate(job, folder / "job")
    run(folder / "job", folder / "lake")
    return folder / "lake", truth


def explain(lake, *arguments):
    result = tracelake("explain", "job", "--lake", lake, "--format", "json", *arguments)
    return " ".join(row["sentence"] for row in json.loads(result.stdout))


def test_a_pause_in_one_step_is_traced_to_its_call(paused):
    lake, truth = paused
    [row] = records(lake, "FROM slow_ranks")
    assert (row["rank"], row["detail"], row["culprit"], row["steps"]) == (1, "garbage_collection", "GC", [2])
    assert row["lost_ns"] == pytest.approx(truth.lost_ns, abs=0.015 * truth.capture_ns)
    assert rows(lake, "SELECT step, cause, rank FROM slow_steps") == [(2, "host", 1)]
    grown = (
        "SELECT name FROM step_comparison WHERE rank = 1 AND step = 2 AND part = 'idle' AND total_ns > normal_ns + 1e7"
    )
    assert rows(lake, grown) == [("GC",)]


def test_stages_and_clocks_are_inferred(paused):
    lake, truth = paused
    assert rows(lake, "SELECT stage FROM layout ORDER BY rank") == [(0,), (0,), (1,), (1,)]
    assert rows(lake, "SELECT offset_ns FROM clock_offsets ORDER BY ranks") == [(ns,) for ns in truth.clock_offsets_ns]


def test_explain(paused):
    lake, _ = paused
    assert "Rank 1 holds the job back" in explain(lake)
    step = explain(lake, "--step", 2)
    assert all(words in step for words in ("Step 2 is slow", "It began on rank 1", "behind GC", "in a normal step"))
    assert "Rank 0 is not found at fault" in explain(lake, "--rank", 0)
    assert "垃圾回收" in explain(lake, "--lang", "zh")
    assert "no rank 9; it has 0-3" in tracelake("explain", "job", "--rank", 9, "--lake", lake, status=2).stderr
    assert "no step 7; it has 1-3" in tracelake("explain", "job", "--step", 7, "--lake", lake, status=2).stderr
