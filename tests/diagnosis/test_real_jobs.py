"""Real captures, against their published or plainly visible answers."""

import json

import polars as pl
import pytest
from support import copy, records, rows, run, tracelake


@pytest.fixture(scope="module")
def study_lake(corpus, tmp_path_factory):
    lake = tmp_path_factory.mktemp("study") / "lake"
    for name in ("stragglers-slow-worker", "stragglers-last-stage"):
        run(corpus / name, lake)
    return lake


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
        assert health["message"].count("Most of the step") == health["message"].count("the 6 rank(s) not captured") == 1
        assert "started profiling later" in health["message"]


@pytest.mark.parametrize(("damage", "cause"), [("column", "no column duration"), ("cut", "trace-ST.parquet")])
def test_a_damaged_operation_trace_is_named(corpus, tmp_path, damage, cause):
    trace = copy(corpus / "stragglers-last-stage", tmp_path / "job") / "trace-ST.parquet"
    if damage == "column":
        pl.read_parquet(trace).drop("duration").write_parquet(trace)
    else:
        trace.write_bytes(trace.read_bytes()[:5000])
    assert cause in tracelake("run", trace.parent, "--lake", tmp_path / "lake", "--workers", 1, status=2).stderr
