"""Bringing runs up to date with the dumps under a root, for `backfill` and for Dagster."""

import posixpath
from contextlib import suppress
from dataclasses import replace

from tracelake.build.finding import find_dumps
from tracelake.build.identity import Recogniser
from tracelake.build.naming import numbered
from tracelake.build.origins import changed_files, lost_files
from tracelake.build.runs import Builder, Outcome
from tracelake.dumps.captures import Capture, ancestors, find_captures
from tracelake.errors import LakeError, UsageError
from tracelake.lake.failures import forget_failure
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Source, Version
from tracelake.lake.overview import refresh_overview
from tracelake.lake.pins import pinned
from tracelake.readers.formats import FORMATS
from tracelake.storage import on_disk, storable
from tracelake.upkeep.changes import runs_of
from tracelake.upkeep.drop import check_removable, remove_run
from tracelake.upkeep.jobs import JobFolder, Root
from tracelake.upkeep.seen import forget_seen, mark_seen, seen_stamps
from tracelake.upkeep.watch import enqueue


def follow(builder: Builder, job: JobFolder, run: str, capture: Capture, stamp: str) -> Outcome | None:
    """Run a capture that was found under a root. None if the user has dropped it."""
    outcome = builder.follow(run, capture)
    mark_seen(builder.lake, run, stamp)
    forget_failure(builder.lake, run)
    if outcome:
        _retire_parts(builder.lake, job.root, capture, outcome.version)
    return outcome


def refresh(builder: Builder, run: str, root: Root | None, path: str | None = None) -> Outcome | None:
    """From its dumps if they are still there, else from the lake alone. `path` is the job's folder under the root.

    None if there is no such run to be: it was dropped, or its folder holds no dumps, or only those of other runs.
    """
    lake = builder.lake
    if root and (job := _job(root, run, lake.location(run), path)):
        # Taken first, so that a change during the run shows as one afterwards.
        stamp = job.stamp()
        captures = dict(job.captures(lake))
        watched = runs_of(job, lake, set(lake.names()))
        if run == watched[0] and path is not None:
            _enqueue_others(lake, job, {name: each for name, each in captures.items() if name not in watched})
        if capture := captures.get(run):
            return follow(builder, job, run, capture, stamp)
        if path is not None and run in watched:
            # The folder holds no such capture, and need not be asked for it again.
            mark_seen(lake, run, stamp)
            return builder.rebuild(run) if lake.version_numbers(run) else None
    if lake.dropped(run):
        return None
    if (source := lake.source(run)) and (capture := _capture(lake, source)):
        return builder.follow(run, capture)
    if not lake.version_numbers(run):
        raise UsageError(f"no dumps were found for the run {run}, and the lake has no version of it")
    return builder.rebuild(run)


def _enqueue_others(lake: Lake, job: JobFolder, captures: dict[str, Capture]) -> None:
    """Archives may hold several jobs, which names alone do not show to the sensor."""
    seen = seen_stamps(lake)
    for run, capture in captures.items():
        own = job.root.job(storable(job.archive_of(capture.job) or job.path)) or job
        if seen.get(run) != own.stamp():
            enqueue(lake, run, storable(own.path), own.stamp())


def _job(root: Root, run: str, location: str | None, path: str | None) -> JobFolder | None:
    if path is not None:
        return root.job(path)
    if location is None:
        return next((job for job in root.walk() if job.name == run), None)
    below = f"{location}/".removeprefix(f"{storable(root.store.root)}/")
    job = root.job(below.rstrip("/")) if below != f"{location}/" else None
    # A run that was given a name of its own is not one of its folder's default runs.
    return job if job and run.startswith(job.name) else None


def _capture(lake: Lake, source: Source) -> Capture | None:
    try:
        found = find_dumps(on_disk(source.location), lake.store.root)
    except UsageError:
        return None
    recogniser = Recogniser(found.store)
    for capture in find_captures(found, FORMATS):
        is_near = not set(source.dumps).isdisjoint(capture.paths)
        if (
            is_near
            and storable(capture.location) == source.location
            and (own := recogniser.match(capture, source).dumps)
        ):
            return replace(capture, dumps=own)
    return None


def _retire_parts(lake: Lake, root: Root, capture: Capture, whole: Version) -> None:
    """A host that came first was taken for a job. That run goes once the whole job's holds all that it does."""
    folders = {each for dump in capture.dumps for each in (dump.job, *ancestors(dump.job))}
    folders = {folder for folder in folders if folder and folder.startswith(posixpath.join(capture.job, ""))}
    if not folders:
        return
    names, seen = lake.names(), seen_stamps(lake)
    for run in {run for folder in folders for run in numbered(root.name_of(folder), names) if run in seen} - {
        whole.run
    }:
        with suppress(LakeError, OSError), lake.writing(run, wait=False):
            if (part := lake.latest(run)) and _holds(whole, part) and not pinned(lake, run):
                check_removable(lake, run)
                remove_run(lake, run, is_remembered=False)
                forget_seen(lake, run)
                refresh_overview(lake)


def _holds(whole: Version, part: Version) -> bool:
    def address(version: Version, path: str) -> str:
        return posixpath.normpath(f"{version.location}/{path}")

    errors = {each.rank: each.errors for each in whole.parts}
    held = {(address(whole, origin.path), origin.rank): origin for origin in whole.origins}

    def is_held(index: int) -> bool:
        old = part.origins[index]
        new = held.get((address(part, old.path), old.rank))
        if (
            new is None
            or not old.files
            or lost_files(old, new)
            or len(errors[old.rank]) > len(part.parts[index].errors)
        ):
            return False
        return (
            old.captured_ns == new.captured_ns
            if old.captured_ns
            else old.files.keys().isdisjoint(changed_files(old, new))
        )

    is_plain = part.capture == 1 and not part.dropped and bool(part.origins)
    return is_plain and all(map(is_held, range(len(part.origins))))
