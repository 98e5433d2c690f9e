"""Real captures, against their published or plainly visible answers."""

import json
import sys
from pathlib import Path

import polars as pl
import pytest
import real_faults
from support import copy, records, rows, run, tracelake

import tracelake as api

sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))
import real_steps


def published(corpus, name, kind):
    return json.loads(next((corpus / name).glob(f"{kind}-*.json")).read_text())


def verdict(lake, name):
    [health] = records(lake, "FROM run_health WHERE run = $run", run=name)
    return health, rows(lake, "SELECT rank, cause FROM slow_ranks WHERE run = $run", run=name)


def test_a_slowed_worker_is_named_alone(study_lake, corpus):
    health, accused = verdict(study_lake, "stragglers-slow-worker")
    assert (health["verdict"], accused) == ("slow_rank", [(0, "compute")])
    slowdown = published(corpus, "stragglers-slow-worker", "result")["blocking_slowdown"]
    assert health["slowdown"] == pytest.approx(slowdown, rel=0.03)
    assert health["lost_ns"] / health["captured_ns"] == pytest.approx(0.5, abs=0.02)


def test_waiting_is_followed_back_through_the_pipeline(study_lake):
    query = """
        SELECT arg_max(root_rank, total) FROM (
          SELECT root_rank, sum(wait_ns) AS total FROM wait_chain
          WHERE run = 'stragglers-slow-worker' AND waited_for IN (16, 32, 48) GROUP BY ALL)"""
    assert rows(study_lake, query) == [(0,)]
    story = tracelake("explain", "stragglers-slow-worker", "--rank", 32, "--lake", study_lake, "--format", "csv").stdout
    assert "for rank 16, in a chain of waits that began at rank 0" in story


def test_a_heavy_last_stage_is_no_ranks_fault(study_lake, corpus):
    health, accused = verdict(study_lake, "stragglers-last-stage")
    assert (health["verdict"], accused) == ("slow_stage", [])
    slowdown = published(corpus, "stragglers-last-stage", "result")["blocking_slowdown"]
    assert health["slowdown"] == pytest.approx(slowdown, rel=0.03)
    assert rows(study_lake, "SELECT stage, ranks FROM slow_stages WHERE run = 'stragglers-last-stage'") == [(3, [6, 7])]


def test_ranks_with_only_summaries_are_not_fast_ranks(torch_lake):
    health, accused = verdict(torch_lake, "torch-4rank-partial")
    assert (health["verdict"], accused) == ("slow_stage", [])
    [(stage, loads)] = rows(torch_lake, "SELECT stage, stage_computing_ns FROM slow_stages")
    assert (stage, loads) == (1, pytest.approx([231.1e6, 400.8e6], rel=0.001))


@pytest.mark.parametrize("name", ["torch-text-level0", "torch-text-level1", "torch-db-level0", "torch-db-level1"])
def test_two_ranks_of_eight_cannot_tell(torch_lake, name):
    health, accused = verdict(torch_lake, name)
    assert (health["verdict"], accused) == ("cannot_tell", [])
    if name == "torch-text-level1":
        assert health["message"].count("Most of the step") == health["message"].count("the 6 ranks not captured") == 1
        assert "started profiling later" in health["message"]


@pytest.mark.parametrize(("damage", "cause"), [("column", "no column duration"), ("cut", "trace-ST.parquet")])
def test_a_damaged_operation_trace_is_named(corpus, tmp_path, damage, cause):
    trace = copy(corpus / "stragglers-last-stage", tmp_path / "job") / "trace-ST.parquet"
    if damage == "column":
        pl.read_parquet(trace).drop("duration").write_parquet(trace)
    else:
        trace.write_bytes(trace.read_bytes()[:5000])
    assert cause in tracelake("run", trace.parent, "--lake", tmp_path / "lake", "--workers", 1, status=2).stderr


@pytest.mark.parametrize("name", ["torch-text-level0", "torch-text-level1", "torch-db-level0", "torch-db-level1"])
def test_the_host_bounds_a_job_that_mostly_waits_for_absent_ranks(torch_lake, name):
    health, _ = verdict(torch_lake, name)
    [(path_ns,)] = rows(torch_lake, "SELECT sum(path_ns) FROM critical_path WHERE run = $run", run=name)
    assert (health["bottleneck"], path_ns) == ("host", health["captured_ns"])


def test_the_backward_thread_follows_the_main_one(torch_lake):
    """A prototype that chained them won 13% from a host twice as fast; one that did not, 0.3%."""
    found = api.open(torch_lake).run("torch-text-level1").whatif(host=0.5)
    assert 1 - found.predicted_ns / found.captured_ns == pytest.approx(0.13, abs=0.02)


def test_launches_at_level_0_show_that_kernels_do_not_bound_the_job(corpus, tmp_path):
    passes = api.run(corpus / "passes-910b-level0", lake=tmp_path / "lake")
    found = passes.whatif(kernels=0.5)
    assert 1 - found.predicted_ns / found.captured_ns < 0.01
    assert passes.table("run_health")["bottleneck"].item() == "host"


def test_a_real_step_is_predicted_from_anothers_graph(corpus, tmp_path):
    runs = [api.run(corpus / name, lake=tmp_path / "lake") for name in ("kineto-nccl", "kineto-2rank")]
    errors = [predicted for one in runs for predicted, _ in real_steps.errors(one)]
    assert len(errors) == 10 and sum(errors) / len(errors) < 0.02
    assert runs[1].table("slow_ranks").is_empty()


@pytest.mark.parametrize(
    ("plant", "found"),
    [
        (lambda events, rank: None, []),
        (real_faults.slower_kernels(3, 1.3), [(3, "compute")]),
        (real_faults.pause(7, 8_000), [(7, "host")]),
    ],
    ids=["nothing", "slower_kernels", "pause"],
)
def test_faults_planted_in_a_real_host_bound_job(corpus, tmp_path, plant, found):
    real_faults.copy_with(corpus / "hostbound-dlrm-8rank", tmp_path / "job", plant)
    run(tmp_path / "job", tmp_path / "lake")
    health, accused = verdict(tmp_path / "lake", "job")
    assert (accused, health["bottleneck"]) == (found, "host")
    if found == [(7, "host")]:
        assert health["lost_ns"] == pytest.approx(8e6, abs=0.015 * health["captured_ns"])


def test_half_of_a_real_job_accuses_nobody(corpus, tmp_path):
    """Ranks 1 and 3 begin with kernels of the step before, and rank 3's tiny kernels run back to back."""
    (tmp_path / "job").mkdir()
    for file in (corpus / "hostbound-dlrm-8rank").glob("worker[0-3]_*"):
        (tmp_path / "job" / file.name).write_bytes(file.read_bytes())
    assert api.run(tmp_path / "job", lake=tmp_path / "lake").table("slow_ranks").is_empty()
