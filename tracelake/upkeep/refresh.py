"""Bringing a run up to date when only its name is known, as it is to a Dagster partition."""

from tracelake.build.runs import Builder, Outcome, find_dumps
from tracelake.dumps.captures import Capture, find_captures
from tracelake.errors import UsageError
from tracelake.lake.manifest import Source
from tracelake.readers.formats import FORMATS
from tracelake.storage import storable
from tracelake.upkeep.jobs import Job, Root, mark_seen
from tracelake.upkeep.reconcile import enqueue
from tracelake.upkeep.watch import runs_of


def refresh(builder: Builder, run: str, root: Root | None, path: str | None = None) -> Outcome:
    """From its dumps if they are still there, else from the lake alone. `path` is the job's folder under the root."""
    source = builder.lake.source(run)
    if root and (job := _job(root, run, source, path)):
        # Taken first, so that a change during the run shows as one afterwards.
        stamp = job.stamp()
        captures = dict(job.captures(builder.lake))
        watched = runs_of(job, builder.lake, set(builder.lake.names()))
        if run == watched[0] and path is not None:
            # An archive may hold several jobs, which names alone do not show to the sensor.
            for other in captures.keys() - watched:
                enqueue(builder.lake, other, path)
        if capture := captures.get(run):
            outcome = builder.run(run, capture)
            mark_seen(builder.lake, run, stamp)
            return outcome
        if path is not None and run in watched:
            # This capture is gone from the folder, and need not be asked for again.
            mark_seen(builder.lake, run, stamp)
    if source and (capture := _capture(builder, source)):
        return builder.run(run, capture)
    if not builder.lake.version_numbers(run):
        raise UsageError(f"no dumps were found for the run {run}, and the lake has no version of it")
    return builder.rebuild(run)


def _job(root: Root, run: str, source: Source | None, path: str | None) -> Job | None:
    if path is not None:
        return root.job(path)
    if source is None:
        return next((job for job in root.walk() if job.name == run), None)
    below = f"{source.location}/".removeprefix(f"{root.store.root}/")
    job = root.job(below.rstrip("/")) if below != f"{source.location}/" else None
    # A run that was given a name of its own is not one of its folder's default runs.
    return job if job and run.startswith(job.name) else None


def _capture(builder: Builder, source: Source) -> Capture | None:
    try:
        found = find_dumps(source.location, builder.lake.store.root)
    except UsageError:
        return None
    for capture in find_captures(found, FORMATS):
        paths = (storable(capture.relative(dump.path)) for dump in capture.dumps)
        if storable(capture.location) == source.location and not set(source.dumps).isdisjoint(paths):
            return capture
    return None
