"""Watching a root for jobs that are new or changed. A look goes by names, sizes and times, and has a time budget."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from tracelake.errors import LakeError
from tracelake.fingerprints import fingerprint
from tracelake.lake.failures import Failure, failures
from tracelake.lake.lake import Lake
from tracelake.lake.ownership import is_own
from tracelake.storage import on_disk, storable
from tracelake.upkeep.attempts import is_due
from tracelake.upkeep.changes import runs_of, runs_to_start
from tracelake.upkeep.jobs import JobFolder, Root
from tracelake.upkeep.seen import seen_stamps

BUDGET_SECONDS = 6.0
DUE_AT_ONCE = 25
QUEUE = "queue"
_WATCHED_JOBS = 300
_WATCH_SECONDS = 24 * 3600
# What goes on this long after the last change to a dump is no copy of it.
_LONGEST_ACTIVITY_SECONDS = 3600


class Watched(msgspec.Struct, array_like=True):
    stamp: str
    # When it was first seen like this.
    since: float
    requested: list[str] = []
    # Of what is being copied to it, beside the files that count for its stamp.
    activity: str = ""
    active_at: float = 0

    def is_still(self, job: JobFolder, settle_seconds: float, now: float) -> bool:
        if not self.requested and now - self.since < _LONGEST_ACTIVITY_SECONDS and self.activity != job.activity:
            self.activity, self.active_at = job.activity, now
            return False
        return now - max(self.since, self.active_at) >= settle_seconds


class Cursor(msgspec.Struct):
    """What one look hands to the next. It stays small however many runs there are."""

    # Jobs that changed lately, by path. They are looked at every time.
    watched: dict[str, Watched] = {}
    # How far each sweep has come: the one for jobs that the lake has never seen, and the one over all.
    new_after: str = ""
    all_after: str = ""
    # By run, the time of the failure after which it was last asked for.
    retried: dict[str, float] = {}
    # When alerts that wait are next tried.
    deliver_at: float = 0


@dataclass(frozen=True)
class Due:
    run: str
    # The job's folder under the root, where that is known.
    path: str | None
    stamp: str
    # Tells a further request for the same dumps from the first.
    again: str = ""
    # It is behind a model, a setting or a reader, and not behind its dumps.
    is_rebuild: bool = False


def look(
    root: Root | None, lake: Lake, cursor: Cursor, settle_seconds: float, now: float, circumstances: str = ""
) -> list[Due]:
    """The runs to start now: fresh ones, those that failed, then those that reconciling queued. Updates the cursor."""
    failed = {failure.run: failure for failure in failures(lake)}
    due = _settled(root, lake, cursor, settle_seconds, now, failed) if root else []
    cursor.retried = {run: at for run, at in cursor.retried.items() if run in failed}
    for run, failure in failed.items():
        watched = cursor.watched.get(failure.path or "")
        # If its dumps have changed, it starts when they have settled.
        is_same = not watched or watched.stamp == failure.stamp or watched.requested
        is_new = cursor.retried.get(run) != failure.failed_at
        if any(each.run == run for each in due):
            cursor.retried[run] = failure.failed_at
        elif is_same and is_new and len(due) < DUE_AT_ONCE and is_due(failure, circumstances, now):
            cursor.retried[run] = failure.failed_at
            due.append(Due(run, failure.path, failure.stamp or "", f"after-{failure.failed_at}"))
    started = {each.run for each in due}
    return [*due, *(each for each in _take_queued(lake, DUE_AT_ONCE - len(due)) if each.run not in started)]


def _settled(
    root: Root, lake: Lake, cursor: Cursor, settle_seconds: float, now: float, failed: Mapping[str, Failure]
) -> list[Due]:
    """The runs whose files have changed and then stopped changing."""
    seen, names = seen_stamps(lake), set(lake.names())
    due: list[Due] = []
    looked: set[str] = set()

    def check(job: JobFolder) -> None:
        if (path := storable(job.path)) in looked:
            return
        looked.add(path)
        if job.awaits_marker():
            cursor.watched.pop(path, None)
            return
        stamp, watched = job.stamp(), cursor.watched.get(path)
        stale = [run for run in runs_of(job, lake, names) if seen.get(run) != stamp]
        stale = [run for run in stale if run not in failed or failed[run].stamp != stamp]
        if stale and (watched is None or watched.stamp != stamp):
            if not watched and not _make_room(cursor):
                return
            watched = cursor.watched[path] = Watched(stamp, now)
        if watched and (job.is_marked() or watched.is_still(job, settle_seconds, now)) and len(due) < DUE_AT_ONCE:
            new = [run for run in stale if run not in watched.requested]
            started = runs_to_start(job, lake, new, seen) if new else []
            due.extend(Due(run, path, stamp) for run in started if run not in watched.requested)
            watched.requested = sorted({job.name, *watched.requested, *stale, *started})

    # Those still waiting to be run come first, then the most recent.
    in_time = _timer()
    for path, watched in sorted(cursor.watched.items(), key=lambda item: (bool(item[1].requested), -item[1].since)):
        if not in_time():
            break
        job = root.job(path) if now - watched.since < _WATCH_SECONDS or not watched.requested else None
        if job:
            check(job)
        else:
            del cursor.watched[path]

    def is_known(path: str) -> bool:
        return storable(path) in cursor.watched or root.name_of(path) in seen

    cursor.new_after = _sweep(root, cursor.new_after, is_known, check)
    cursor.all_after = _sweep(root, cursor.all_after, lambda path: False, check)
    return due


def enqueue(lake: Lake, run: str, path: str | None, stamp: str = "", *, is_rebuild: bool = False) -> None:
    due = Due(run, path, stamp, f"again-{time.time_ns()}", is_rebuild)
    lake.store.create(f"{QUEUE}/{run}@{fingerprint(run)}", msgspec.json.encode(due))


def _take_queued(lake: Lake, count: int) -> list[Due]:
    names = sorted(lake.store.names(QUEUE), key=lambda name: name.partition("@")[0])
    paths = [f"{QUEUE}/{name}" for name in names if not name.startswith(".")]
    paths = (
        [path for path in paths if is_own(lake.store, path)][: max(count, 0)] if not lake.store.is_linked(QUEUE) else []
    )
    queued: list[Due] = []
    for path in paths:
        with suppress(LakeError):
            queued += filter(None, [lake.record(path, Due)])
    # One that is damaged, or lost from here on, is still stale at the next reconciling.
    lake.store.remove(paths)
    return queued


def _sweep(root: Root, after: str, skip: Callable[[str], bool], check: Callable[[JobFolder], None]) -> str:
    """Goes on from a path until time is up. Gives the path reached, or nothing at the end."""
    in_time, start, reached = _timer(), on_disk(after, root.store.root).split("/"), ""

    def is_skipped(path: str) -> bool:
        nonlocal reached
        parts = path.split("/")
        if parts < start[: len(parts)] or skip(path):
            return True
        if not reached and parts > start and not in_time():
            reached = path
        return bool(reached)

    for job in root.walk(is_skipped):
        check(job)
    return storable(reached)


def _make_room(cursor: Cursor) -> bool:
    if len(cursor.watched) >= _WATCHED_JOBS:
        done = [path for path, watched in cursor.watched.items() if watched.requested]
        if not done:
            return False
        del cursor.watched[min(done, key=lambda path: cursor.watched[path].since)]
    return True


def _timer() -> Callable[[], bool]:
    end = time.monotonic() + BUDGET_SECONDS / 3
    return lambda: time.monotonic() < end
