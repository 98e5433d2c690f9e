"""One simulated job as text and as SQLite."""

from collections import Counter
from dataclasses import replace

import pytest
from support import rows, run

from tracelake.lake.lake import Lake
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


@pytest.mark.parametrize("form", ["text", "db"])
def test_reading_in_many_small_pieces_changes_nothing(jobs, tmp_path, monkeypatch, form):
    for module, name, value in [
        (spool, "MEMORY_BYTES", 20_000),
        (kernels, "SLICE_ROWS", 70),
        (csv_file, "BLOCK_BYTES", 20_000),
        (database, "BATCH_ROWS", 300),
        (trace_file, "BATCH_EVENTS", 500),
    ]:
        monkeypatch.setattr(module, name, value)
    run(next((jobs / form).glob("*")), tmp_path / "lake", "--name", form)
    version = Lake(tmp_path / "lake").version(form)
    assert len(version.tables["framework_calls"].files) > 1
    for table in ("kernels", "framework_calls", "communication_tasks", "marks", "system_samples", "step_times"):
        whole = {
            row: n for row, n in contents(jobs / "lake", form, table).items() if row[0] == str(version.parts[0].rank)
        }
        assert contents(tmp_path / "lake", form, table) == whole, table
