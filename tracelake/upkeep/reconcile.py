"""Finding the runs that are behind their dumps, their readers or their models, and queueing them for the sensor."""

import time
from collections.abc import Iterator

from tracelake.build.derive import is_stale
from tracelake.build.settings import Choices
from tracelake.build.staleness import has_old_reader
from tracelake.catalog.graph import Catalog
from tracelake.errors import TracelakeError
from tracelake.lake.failures import failures, forget_failure
from tracelake.lake.lake import Lake
from tracelake.storage import storable
from tracelake.upkeep.changes import runs_of, runs_to_start
from tracelake.upkeep.jobs import Root
from tracelake.upkeep.seen import seen_stamps
from tracelake.upkeep.watch import enqueue


def mark_stale(lake: Lake, root: Root | None, choices: Choices, settle_seconds: float) -> int:
    """Gives how many it queued. Runs that have failed are left to the sensor, which knows when they are due."""
    failed = {failure.run: failure for failure in failures(lake)}
    missed = list(_missed(lake, root, settle_seconds)) if root else []
    missed = [(run, path, stamp) for run, path, stamp in missed if run not in failed or failed[run].stamp != stamp]
    for each in missed:
        enqueue(lake, *each)
    catalog, others = choices.models(lake).catalog, {*lake.runs()} - {*failed, *(run for run, *_ in missed)}
    behind = [run for run in sorted(others) if _is_behind(lake, run, choices, catalog)]
    for run in behind:
        enqueue(lake, run, None, is_rebuild=True)
    return len(missed) + len(behind)


def forget_gone(lake: Lake, root: Root | None) -> None:
    """The failures of jobs whose dumps have been deleted, and of which the lake holds nothing."""
    for failure in failures(lake):
        if root and not failure.version and (failure.path is None or not root.job(failure.path)):
            forget_failure(lake, failure.run)


def _missed(lake: Lake, root: Root, settle_seconds: float) -> Iterator[tuple[str, str, str]]:
    seen, names = seen_stamps(lake), set(lake.names())
    for job in root.walk():
        stamp = job.stamp()
        stale = [run for run in runs_of(job, lake, names) if seen.get(run) != stamp]
        # One that is still being written is the sensor's to wait for.
        if stale and not job.awaits_marker() and time.time() - job.last_written() >= settle_seconds:
            yield from ((run, storable(job.path), stamp) for run in runs_to_start(job, lake, stale, seen))


def _is_behind(lake: Lake, run: str, choices: Choices, catalog: Catalog) -> bool:
    try:
        version = lake.latest(run)
        if version is None:
            return False
        settings = choices.applied_to(version.settings)
    except (TracelakeError, OSError):
        # Running it shows the cause where people look.
        return True
    return has_old_reader(version) or is_stale(lake, version, catalog, catalog.values(settings.values))
