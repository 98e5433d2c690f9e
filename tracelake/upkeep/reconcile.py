"""Finding the runs that are behind their dumps, their readers or their models, and queueing them for the sensor."""

import time
from collections.abc import Iterator

from tracelake.build.derive import is_stale
from tracelake.build.settings import Choices
from tracelake.catalog.graph import Catalog
from tracelake.errors import TracelakeError
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.readers.formats import FORMATS
from tracelake.storage import storable
from tracelake.upkeep.jobs import Root
from tracelake.upkeep.seen import seen_stamps
from tracelake.upkeep.watch import enqueue, runs_of


def mark_stale(lake: Lake, root: Root | None, choices: Choices, settle_seconds: float) -> int:
    """Gives how many it queued."""
    stale: dict[str, str | None] = {}
    catalog = choices.models(lake).catalog
    for run in lake.runs():
        if _is_behind(lake, run, choices, catalog):
            stale[run] = None
    stale |= _missed(lake, root, settle_seconds) if root else ()
    for run, path in stale.items():
        enqueue(lake, run, path)
    return len(stale)


def _missed(lake: Lake, root: Root, settle_seconds: float) -> Iterator[tuple[str, str]]:
    seen, names = seen_stamps(lake), set(lake.names())
    for job in root.walk():
        stamp = job.stamp()
        missed = [run for run in runs_of(job, lake, names) if seen.get(run) != stamp]
        # One that is still being written is the sensor's to wait for.
        if missed and time.time() - job.last_written() >= settle_seconds and job.may_hold_dumps():
            yield from ((run, storable(job.path)) for run in missed)


def _is_behind(lake: Lake, run: str, choices: Choices, catalog: Catalog) -> bool:
    try:
        version = lake.latest(run)
        if version is None:
            return False
        settings = choices.applied_to(version.settings)
    except (TracelakeError, OSError):
        # Running it shows the cause where people look.
        return True
    return _has_old_reader(version) or is_stale(lake, version, catalog, catalog.values(settings.values))


def _has_old_reader(version: Version) -> bool:
    return any(part.reader in FORMATS and FORMATS[part.reader].version != part.reader_version for part in version.parts)
