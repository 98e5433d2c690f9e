"""One job is one run: when the sensor starts a job, and when it does not."""

import os
import shutil
import time

import pytest
from lake_users import capture_again, folder_of, sense
from support import tracelake

from tracelake.build.settings import Choices
from tracelake.lake.failures import failures
from tracelake.lake.lake import Lake
from tracelake.upkeep.attempts import note_failure
from tracelake.upkeep.jobs import Root
from tracelake.upkeep.reconcile import forget_gone, mark_stale
from tracelake.upkeep.watch import Cursor, look


def watcher(job, lake, marker=None):
    opened, cursor = Lake(lake, create=True), Cursor()
    return lambda now, *circumstances: [
        due.run for due in look(Root(job.parent, marker), opened, cursor, 10, now, *circumstances)
    ]


def grow(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab") as opened:
        opened.write(b"x")


@pytest.mark.parametrize(
    "path",
    [
        "{rank}/PROF_1/device_0/data/.stars_soc.data.0.slice_0.Ab3xYz",
        "{rank}/FRAMEWORK/torch.op_range",
        "host_9_2_ascend_pt/.profiler_info_9.json.Ab3xYz",
        ".rank9.tar.gz.Ab3xYz",
    ],
)
def test_a_copy_that_goes_on_is_waited_out(job, lake, path):
    due_at = watcher(job, lake)
    for now in range(0, 60, 15):
        grow(job / path.format(rank=folder_of(job, 0).name))
        assert due_at(now) == []
    assert [due_at(50), due_at(55), due_at(70)] == [[], ["job"], []]


@pytest.mark.parametrize(("path", "at"), [("train.log", 20), ("rank0_logs/a.log", 20), ("node0/load.jsonl", 4000)])
def test_what_a_running_job_keeps_writing_holds_nothing_up(job, lake, path, at):
    due_at = watcher(job, lake)
    grow(job / path)
    assert due_at(0) == []
    grow(job / path)
    assert due_at(at) == ["job"]


def test_a_marker_stands_in_for_the_settling_time(job, lake, no_models):
    due_at = watcher(job, lake, "DONE")
    assert due_at(0) == due_at(100) == []
    assert mark_stale(Lake(lake), Root(job.parent, "DONE"), Choices(), 0) == 0
    (job / "DONE").touch()
    assert [due_at(101), due_at(102)] == [["job"], []]
    # That of an earlier job does not vouch for what came after it.
    os.utime(job / "DONE", (1, 1))
    grow(folder_of(job, 0) / "profiler_info_0.json")
    assert [due_at(103), due_at(113)] == [[], ["job"]]


@pytest.mark.parametrize("keeps_old_dumps", [False, True])
def test_a_folder_that_is_used_each_day_starts_only_the_new_capture(template, job, lake, no_models, keeps_old_dumps):
    assert sense(job.parent, lake) == ["job"]
    for day in (2, 3):
        today = capture_again(template / "job", job.parent.parent / "today" if keeps_old_dumps else job, day)
        for rank in list(today.iterdir()) if keeps_old_dumps else ():
            rank.rename(job / f"day{day}-{rank.name}")
        assert sense(job.parent, lake) == [f"job-{day}"]
    shutil.rmtree(folder_of(job, 1))
    assert sense(job.parent, lake) == []


def test_a_failed_job_is_tried_after_a_pause_that_grows_or_once_its_cause_has_changed(job, lake):
    due_at, stamp = watcher(job, lake), Root(job.parent).job("job").stamp()

    def fail(*, is_lasting):
        return note_failure(Lake(lake), "job", "", path="job", stamp=stamp, is_lasting=is_lasting).failed_at

    for pause in (30, 120):
        at = fail(is_lasting=False)
        assert [due_at(at + pause - 1), due_at(at + pause + 1), due_at(at + pause + 20)] == [[], ["job"], []]
    later = fail(is_lasting=True) + 10**6
    assert (due_at(later), due_at(later + 20), mark_stale(Lake(lake), Root(job.parent), Choices(), 0)) == ([], [], 0)
    assert [due_at(later + 30, "more memory"), due_at(later + 40, "more memory")] == [["job"], []]
    fail(is_lasting=True)
    grow(folder_of(job, 0) / "profiler_info_0.json")
    assert [due_at(later + 50), due_at(later + 60), due_at(later + 70)] == [[], ["job"], []]


def test_a_failure_stays_in_the_lake_until_its_job_is_mended_or_gone(template, job, lake, no_models):
    for file in job.rglob("ASCEND_PROFILER_OUTPUT/*"):
        file.write_bytes(b"\0" * 9)
    shutil.copytree(job, job.parent / "gone")
    tracelake("backfill", job.parent, "--lake", lake, "--workers", 1, status=2)
    listed = failures(Lake(lake))
    assert [(each.run, each.is_lasting, each.version) for each in listed] == [("gone", True, 0), ("job", True, 0)]
    assert "nothing usable" in listed[0].cause and listed[0].failed_at <= time.time()
    shutil.rmtree(job.parent / "gone")
    forget_gone(Lake(lake), Root(job.parent))
    shutil.copytree(template / "job", job, dirs_exist_ok=True)
    tracelake("backfill", job.parent, "--lake", lake, "--workers", 1)
    assert failures(Lake(lake)) == []
