"""One simulated job as text and as SQLite."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import duckdb
import pytest
from reading import read
from support import rows, run

from tracelake.lake.lake import Lake
from tracelake.readers.cann import timeline
from tracelake.readers.common import kernels
from tracelake.readers.conversion import spool
from tracelake.readers.files import csv_file, database, trace_file
from tracelake.simulation import Fault, Job, simulate

JOB = Job(tp=2, pp=2, dp=2, steps=3, layers=1, microbatches=2, faults=(Fault("compute", rank=5, factor=1.5),))
# What only one form records, or records more exactly.
ONE_FORM_ONLY = {
    "kernels": ["cube_utilization"],
    "framework_calls": ["queue_id"],
    "communication_tasks": ["rdma_type"],
    "reported_communication": ["start_ns"],
}


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    for form in ("text", "db"):
        simulate(replace(JOB, dump_format=form), folder / form)
        run(folder / form, folder / "lake")
    return folder


def contents(lake, name, table, skipped=()):
    columns = {
        c: kind for c, kind in Lake(lake).version(name).tables[table].columns.items() if c not in ("run", *skipped)
    }
    values = ", ".join(f'round("{c}", 6)' if kind == "DOUBLE" else f'"{c}"::VARCHAR' for c, kind in columns.items())
    return Counter(rows(lake, f"SELECT {values} FROM {table} WHERE run = '{name}'"))


@pytest.mark.parametrize(
    "table",
    """kernels steps framework_calls api_calls communication_tasks device_tasks marks memory_blocks declared_groups
    reported_communication reported_transfers reported_links activity step_times link_transfers communication_ops groups
    layout collectives collective_members communication_matrix operator_ranking operators_by_rank operators_by_step
    operators_by_shape slow_ranks run_health""".split(),  # noqa: SIM905
)
def test_text_and_database_give_equal_tables(jobs, table):
    text, db = (contents(jobs / "lake", name, table, ONE_FORM_ONLY.get(table, ())) for name in ("text", "db"))
    assert text or table == "device_tasks"
    assert text == db


def test_a_lagging_device_keeps_its_kernels_in_their_step(jobs):
    late = (
        "SELECT count(*) FROM kernels JOIN steps USING (run, rank, step) WHERE run = 'db' AND kernels.start_ns > end_ns"
    )
    assert rows(jobs / "lake", late)[0][0] > 0
    per_step = "SELECT count(DISTINCT calls) FROM (SELECT rank, count(*) AS calls FROM kernels WHERE run = 'db' GROUP BY rank, step) GROUP BY rank"
    assert set(rows(jobs / "lake", per_step)) == {(1,)}


def read_in_small_pieces(monkeypatch):
    for module, name, value in [
        (spool, "MEMORY_BYTES", 20_000),
        (kernels, "SLICE_ROWS", 70),
        (timeline, "_JOINED_FLOWS", 50),
        (csv_file, "BLOCK_BYTES", 20_000),
        (database, "BATCH_ROWS", 300),
        (trace_file, "BATCH_EVENTS", 500),
    ]:
        monkeypatch.setattr(module, name, value)


@pytest.mark.parametrize("form", ["text", "db"])
def test_reading_in_many_small_pieces_changes_nothing(jobs, tmp_path, monkeypatch, form):
    read_in_small_pieces(monkeypatch)
    run(next((jobs / form).glob("*")), tmp_path / "lake", "--name", form)
    version = Lake(tmp_path / "lake").version(form)
    assert len(version.tables["framework_calls"].files) > 1
    for table in ("kernels", "framework_calls", "communication_tasks", "marks", "system_samples", "step_times"):
        whole = {
            row: n for row, n in contents(jobs / "lake", form, table).items() if row[0] == str(version.parts[0].rank)
        }
        assert contents(tmp_path / "lake", form, table) == whole, table


def names_first(events):
    return sorted(events, key=lambda event: event["ph"] != "M")


def names_amid(events):
    names, others = [event for event in events if event["ph"] == "M"], [e for e in events if e["ph"] != "M"]
    return [*others[: len(others) // 2], *names, *others[len(others) // 2 :]]


def moved_to_0(events):
    return [event | {"ts": event["ts"][7:]} if isinstance(event.get("ts"), str) else event for event in events]


def assert_same(pieces, whole):
    assert whole["framework_calls"].height
    for table in whole.keys() | pieces.keys():
        assert Counter(map(str, pieces[table].rows())) == Counter(map(str, whole[table].rows())), table


@pytest.mark.parametrize("change", [list, names_first, names_amid, moved_to_0])
def test_a_trace_that_is_sorted_while_it_is_read_gives_the_same_rows(jobs, tmp_path, monkeypatch, change):
    dump = shutil.copytree(next((jobs / "text").glob("*")), tmp_path / "job" / "rank_ascend_pt")
    [file] = dump.rglob("trace_view.json")
    file.write_text(json.dumps(change(json.loads(file.read_text()))))
    whole = read(dump)
    read_in_small_pieces(monkeypatch)
    assert_same(read(dump), whole)


@pytest.mark.parametrize("failures", [1, 2])
def test_a_trace_that_fails_late_gives_each_row_once_or_none(jobs, monkeypatch, failures):
    dump, batches = next((jobs / "text").glob("*")), trace_file._batches

    def failing_at_the_end(conversion, query, path):
        yield from batches(conversion, query, path)
        if path.name == "trace_view.json" or failures > 1:
            raise duckdb.InvalidInputException("a damaged event")

    whole = read(dump)
    read_in_small_pieces(monkeypatch)
    monkeypatch.setattr(trace_file, "_batches", failing_at_the_end)
    tables = read(dump)
    if failures == 1:
        assert_same(tables, whole)
    else:
        assert (tables["framework_calls"].height, tables.keys_of("error")) == (0, {"unreadable"})
