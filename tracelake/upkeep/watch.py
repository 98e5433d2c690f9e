"""Watching a root for jobs that are new or changed. A look goes by names, sizes and times, and has a time budget."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, takewhile

import msgspec

from tracelake.errors import LakeError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake
from tracelake.lake.ownership import is_own
from tracelake.storage import on_disk, storable
from tracelake.upkeep.jobs import JobFolder, Root
from tracelake.upkeep.seen import seen_stamps

BUDGET_SECONDS = 6.0
DUE_AT_ONCE = 25
QUEUE = "queue"
_WATCHED_JOBS = 300
_WATCH_SECONDS = 24 * 3600


class Watched(msgspec.Struct, array_like=True):
    stamp: str
    # When it was first seen like this.
    since: float
    requested: list[str] = []


class Cursor(msgspec.Struct):
    """What one look hands to the next. It stays small however many runs there are."""

    # Jobs that changed lately, by path. They are looked at every time.
    watched: dict[str, Watched] = {}
    # How far each sweep has come: the one for jobs that the lake has never seen, and the one over all.
    new_after: str = ""
    all_after: str = ""


@dataclass(frozen=True)
class Due:
    run: str
    # The job's folder under the root, where that is known.
    path: str | None
    stamp: str


def look(root: Root | None, lake: Lake, cursor: Cursor, settle_seconds: float, now: float) -> list[Due]:
    """The runs to start now: fresh ones first, then those that reconciling has queued. Updates the cursor."""
    due = _settled(root, lake, cursor, settle_seconds, now) if root else []
    return [*due, *_take_queued(lake, DUE_AT_ONCE - len(due))]


def _settled(root: Root, lake: Lake, cursor: Cursor, settle_seconds: float, now: float) -> list[Due]:
    """The runs whose files have changed and then stopped changing."""
    seen, names = seen_stamps(lake), set(lake.names())
    due: list[Due] = []
    looked: set[str] = set()

    def check(job: JobFolder) -> None:
        if (path := storable(job.path)) in looked:
            return
        looked.add(path)
        stamp, watched = job.stamp(), cursor.watched.get(path)
        stale = [run for run in runs_of(job, lake, names) if seen.get(run) != stamp]
        if stale and (watched is None or watched.stamp != stamp):
            if watched or _make_room(cursor):
                cursor.watched[path] = Watched(stamp, now)
        elif watched and now - watched.since >= settle_seconds and len(due) < DUE_AT_ONCE:
            if (new := [run for run in stale if run not in watched.requested]) and job.may_hold_dumps():
                due.extend(Due(run, path, stamp) for run in new)
            watched.requested = sorted({job.name, *watched.requested, *stale})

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


def enqueue(lake: Lake, run: str, path: str | None) -> None:
    # With a key of its own, so that a run that failed before is tried again.
    due = Due(run, path, f"again-{time.time_ns()}")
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


def runs_of(job: JobFolder, lake: Lake, names: set[str]) -> list[str]:
    """Its first run, and those that running it has claimed for further captures."""
    runs = [job.name]
    # A damaged record must not stop the watch of all other jobs. Running this one shows the cause.
    with suppress(LakeError, OSError):
        runs = [first := job.name_in(lake)]
        for run in takewhile(names.__contains__, (f"{first}-{number}" for number in count(2))):
            if f"{lake.location(run)}/".startswith(f"{storable(job.location)}/"):
                runs.append(run)
    return runs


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
