"""`run --traces`: a verdict from the small files, which later runs complete."""

import re
import shutil
from pathlib import Path

import pytest
from support import copy, rows, run, small_job, tracelake

from tracelake.lake.lake import Lake
from tracelake.simulation import Fault

UNREAD = "SELECT rank FROM read_problems WHERE message_key = 'trace_unread' ORDER BY rank"
TRACED = "SELECT DISTINCT rank FROM api_calls ORDER BY rank"


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    """Rank 2 collects garbage, which only its trace names."""
    return small_job(tmp_path_factory.mktemp("traced") / "job", trace=True, steps=3, faults=(Fault("gc", rank=2),))


@pytest.fixture
def job(traced, tmp_path):
    return copy(traced, tmp_path / "dumps" / "job")


def trace_of(job, rank):
    return next(job.glob(f"*/profiler_info_{rank}.json")).parent / "ASCEND_PROFILER_OUTPUT" / "trace_view.json"


def keys(lake):
    """A piece's key stands for all that its rows are made from."""
    version = Lake(lake).version(Lake(lake).runs()[0])
    return {name: (table.rows, [piece.key for piece in table.pieces]) for name, table in version.tables.items()}


def test_a_first_look_names_the_rank_and_a_plain_run_completes_it(job, lake, tmp_path):
    shown = " ".join(tracelake("run", job, "--lake", lake, "--workers", 1, "--traces", "none").stdout.split())
    assert "Rank 2 holds the job back." in shown
    assert "This is a first look: the traces of ranks 0-3" in shown
    assert "run again with --traces 2." in shown
    for command in (["advisor"], ["whatif", "--kernels", 0.5]):
        assert "They can change the verdict" in " ".join(tracelake(*command, "job", "--lake", lake).stdout.split())
    assert rows(lake, "SELECT message_key FROM analyses WHERE analysis = 'host_calls'") == [("hint_read_traces",)]
    assert rows(lake, "SELECT message_key FROM problems WHERE message_key LIKE 'missing%'") == []
    manual = (Path(__file__).parents[2] / "docs/operations.md").read_text()
    still_needed = re.search(r'When dumps can be deleted.*?tracelake sql "(.*?)"', manual, re.S)[1]
    assert len(rows(lake, still_needed)) == 4

    [completed] = run(job, lake)
    run(job, tmp_path / "direct")
    assert (completed["run"], completed["version"]) == ("job", 2)
    assert rows(lake, "SELECT rank, detail FROM slow_ranks") == [(2, "garbage_collection")]
    assert rows(lake, still_needed) == []
    assert keys(lake) == keys(tmp_path / "direct")


@pytest.mark.usefixtures("no_models")
def test_chosen_traces_add_up_and_none_is_given_back(job, lake):
    looks = [run(job, lake, "--traces", ranks)[0] for ranks in ("1", "2-3")]
    assert [(look["ranks_converted"], look["unread_traces"]) for look in looks] == [(4, [0, 2, 3]), (2, [0])]
    again = tracelake("run", job, "--lake", lake, "--format", "csv", "--traces", "none")
    assert "keeps what was read" not in again.stderr
    assert Lake(lake).version("job").number == 2
    assert (rows(lake, UNREAD), rows(lake, TRACED)) == ([(0,)], [(1,), (2,), (3,)])


@pytest.mark.usefixtures("no_models")
def test_damage_in_a_trace_shows_only_once_it_is_read(job, lake, tmp_path):
    trace = trace_of(job, 1)
    trace.write_bytes(trace.read_bytes()[: trace.stat().st_size // 2])
    run(job, lake, "--traces", "none")
    run(job, lake, status=3)
    run(job, tmp_path / "direct", status=3)
    assert keys(lake) == keys(tmp_path / "direct")


@pytest.mark.usefixtures("no_models")
def test_a_trace_is_read_where_nothing_else_has_the_kernels_and_left_under_any_name(job, lake):
    trace_of(job, 0).with_name("kernel_details.csv").unlink()
    trace_of(job, 1).rename(trace_of(job, 1).with_name("timeline of node 1.json"))
    run(job, lake, "--traces", "none")
    assert (rows(lake, UNREAD), rows(lake, TRACED)) == ([(1,), (2,), (3,)], [(0,)])
    assert rows(lake, "SELECT count(DISTINCT rank) FROM kernels") == [(4,)]


@pytest.mark.usefixtures("no_models")
def test_a_database_is_left_only_where_text_has_the_kernels(job, lake, tmp_path):
    databases = small_job(tmp_path / "databases", dump_format="db", steps=3, faults=(Fault("gc", rank=2),))
    run(databases, tmp_path / "only", "--traces", "none")
    assert rows(tmp_path / "only", UNREAD) == []
    shutil.copytree(databases, job, dirs_exist_ok=True)
    run(job, lake, "--traces", "none")
    assert rows(lake, TRACED) == []
    run(job, lake)
    run(job, tmp_path / "direct")
    assert keys(lake) == keys(tmp_path / "direct")


@pytest.mark.usefixtures("no_models")
@pytest.mark.parametrize("name", ["torch-text-level1", "msprof-910b-mix"])
def test_real_dumps_give_the_same_kernels_without_their_traces(corpus, name, lake):
    kernels = "SELECT rank, count(*), sum(duration_ns) FROM kernels GROUP BY ALL ORDER BY ALL"
    run(corpus / name, lake, "--traces", "none")
    first = rows(lake, kernels)
    assert rows(lake, UNREAD) == [(rank,) for rank, *_ in first]
    run(corpus / name, lake)
    assert (rows(lake, kernels), rows(lake, UNREAD)) == (first, [])


def test_what_names_no_traces_is_refused(job, lake):
    assert "all, none, or those of ranks" in tracelake("run", job, "--lake", lake, "--traces", "few", status=2).stderr
