"""Which runs of a job's folder are behind its dumps."""

from contextlib import suppress
from itertools import count, takewhile

from tracelake.build.origins import inputs_of, stamp_of
from tracelake.dumps.captures import Capture
from tracelake.errors import LakeError, TracelakeError
from tracelake.lake.lake import Lake
from tracelake.storage import storable
from tracelake.upkeep.jobs import JobFolder
from tracelake.upkeep.seen import mark_seen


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


def runs_to_start(job: JobFolder, lake: Lake, stale: list[str], seen: dict[str, str]) -> list[str]:
    """Of the `stale` runs, whose folder has changed, those with new dumps; and a run for each new capture.

    The others are marked as up to date. Unpacking is too slow for this, so any change to archives starts them all.
    """
    if not job.may_hold_dumps():
        return []
    if job.archives or not any(run in seen for run in stale):
        return stale
    with suppress(TracelakeError, OSError):
        captures, stamp = dict(job.captures(lake)), job.stamp()
        changed = [
            run
            for run, capture in captures.items()
            if seen.get(run) != stamp and (run not in seen or not _holds(lake, run, capture))
        ]
        for run in {*stale}.difference(changed):
            mark_seen(lake, run, stamp)
        return changed
    return stale


def _holds(lake: Lake, run: str, capture: Capture) -> bool:
    """Whether every file is as it was read. Files that have gone are no news, since their rows stay."""
    latest = lake.latest(run)
    if latest is None:
        return bool(lake.dropped(run))
    origins = (*latest.origins, *latest.dropped)
    held = {(origin.path, name, file.stamp) for origin in origins for name, file in origin.files.items()}
    return len(capture.problems) <= len(latest.notes) and all(
        (path, name, stamp_of(file)) in held
        for path, dump in zip(capture.paths, capture.dumps, strict=True)
        for name, file in inputs_of(dump).items()
    )
