import json
import os
import shutil
import sys

import msgspec
import pytest
from support import rows, small_job, tracelake

from tracelake.build.finding import find_dumps, name_captures
from tracelake.lake.lake import Lake
from tracelake.simulation import Fault
from tracelake.upkeep import watch
from tracelake.upkeep.changes import runs_of
from tracelake.upkeep.jobs import Root
from tracelake.upkeep.seen import mark_seen
from tracelake.upkeep.watch import Cursor, look

OPENED = []
sys.addaudithook(lambda event, arguments: OPENED and event == "open" and OPENED.append(str(arguments[0])))


def drop(root, job, *ranks):
    for rank in ranks:
        output = root / job / f"worker{rank}" / "ASCEND_PROFILER_OUTPUT"
        output.mkdir(parents=True)
        (output.parent / f"profiler_info_{rank}.json").write_text("{}")
        (output / "kernel_details.csv").write_text("Name")


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


def test_jobs_are_found_at_any_depth_and_hosts_are_joined(root):
    drop(root, "a", 0, 1)
    drop(root, "a/retry", 0)
    drop(root, "b", 2, 3)
    for host, ranks in [("node0", (0, 1)), ("node1", (2, 3))]:
        drop(root, f"team/wide/{host}", *ranks)
    drop(root, "team/wide/old/try", 0)
    drop(root, "team/2026 x", 0)
    drop(root, "team/y", 0)
    (root / "team" / "loop").symlink_to(root)
    found = {job.name: len(job.rank_folders) for job in Root(root).walk()}
    assert found == {
        "a": 2,
        "a-retry": 1,
        "b": 2,
        "team-wide": 4,
        "team-wide-old-try": 1,
        "team-2026-x": 1,
        "team-y": 1,
    }


def test_jobs_that_reduce_to_one_name_stay_apart(root, lake):
    for job in ("a/b", "a-b", "a b"):
        drop(root, job, 0)
    opened = Lake(lake, create=True)

    def named(name=None):
        return {capture.location: run for run, capture in name_captures(opened, find_dumps(root, lake), name)}

    first = named()
    assert len(set(first.values())) == len(set(named("x").values())) == 3
    assert named() == first
    assert {job.location: runs_of(job, opened, set(opened.names()))[0] for job in Root(root).walk()} == first


def test_what_cannot_be_read_hides_no_other_job(root, lake, monkeypatch):
    for job in ("", "team/a", "team/b", "team/locked"):
        drop(root, job, 0)
    (root / "team/b/worker0/ASCEND_PROFILER_OUTPUT/locked").mkdir()
    opened, cursor, scandir = Lake(lake, create=True), Cursor(), os.scandir
    for damaged in ("queue/x", "runs/team-a/source.json"):
        opened.store.create(damaged, b"")

    def refusing(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert look(Root(root), opened, cursor, 1, 0) == []
    assert sorted(due.run for due in look(Root(root), opened, cursor, 1, 1)) == ["root", "team-a", "team-b"]


def test_a_job_is_due_once_when_it_has_settled_and_no_file_is_opened(root, lake):
    opened, cursor = Lake(lake, create=True), Cursor()

    def due_at(now):
        return look(Root(root), opened, cursor, 10, now)

    drop(root, "job", 0)
    assert due_at(0) == due_at(9) == []
    drop(root, "job", 1)
    OPENED.append("")
    assert due_at(11) == due_at(20) == []
    [due] = due_at(21)
    assert (due.run, due_at(40)) == ("job", [])
    assert not [path for path in OPENED if path.startswith(str(root))]
    OPENED.clear()

    mark_seen(opened, "job", due.stamp)
    assert due_at(10**6) == []
    assert not cursor.watched
    drop(root, "job", 2)
    assert due_at(10**6 + 1) == []
    [late] = due_at(10**6 + 20)
    assert late.stamp != due.stamp


def test_looks_that_run_out_of_time_still_reach_every_job(root, lake, monkeypatch):
    names = [f"team{team}/job{job}" for team in range(3) for job in range(8)]
    for name in names:
        drop(root, name, 0)
    names.insert(0, "early.zip")
    (root / names[0]).touch()
    # Each part of a look has time for three folders.
    monkeypatch.setattr(watch, "_timer", lambda: iter([True] * 3 + [False] * 100).__next__)
    monkeypatch.setattr(watch, "_WATCHED_JOBS", 5)
    opened, cursor, done = Lake(lake, create=True), Cursor(), []
    for now in range(60):
        for due in look(Root(root), opened, cursor, 0, now):
            mark_seen(opened, due.run, due.stamp)
            done.append(due.path)
        cursor = msgspec.json.decode(msgspec.json.encode(cursor), type=Cursor)
        assert len(cursor.watched) <= 5
    assert sorted(done) == names


def test_backfill_selects_resumes_and_survives_a_bad_job(job, lake):
    root = job.parent
    small_job(root / "nightly" / "train-1", dp=2)
    small_job(root / "nightly" / "train-2", dp=2, faults=(Fault("compute", rank=0, factor=2),))
    drop(root, "broken", 0)
    for info in job.rglob("profiler_info_*.json"):
        info.write_text(json.dumps(json.loads(info.read_text()) | {"end_info": {}}))
    for path in job.rglob("*"):
        os.utime(path, (1_600_000_000, 1_600_000_000))

    def backfill(*arguments, status=0):
        result = tracelake(
            "backfill", root, "--lake", lake, "--workers", 1, "--format", "json", *arguments, status=status
        )
        return {row["run"]: row["ranks_converted"] for row in json.loads(result.stdout)}, result.stderr

    assert backfill("--until", "2020-09-13", "--since", "2020-09-13")[0] == {"job": 4}
    assert backfill("--match", "*-1")[0] == {"nightly-train-1": 2}
    converted, errors = backfill(status=3)
    assert converted == {"job": 0, "nightly-train-1": 0, "nightly-train-2": 2}
    assert "broken: nothing usable" in errors
    assert rows(lake, "SELECT run, job, earlier_runs FROM regressions") == [("nightly-train-2", "nightly-train", 1)]
    shutil.rmtree(root / "broken")
    assert look(Root(root), Lake(lake), cursor := Cursor(), 0, 0) == look(Root(root), Lake(lake), cursor, 0, 1) == []
