from contextlib import suppress
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from functools import partial

import click

from tracelake.api.building import BuildOptions
from tracelake.build.finding import check_apart
from tracelake.build.runs import Outcome
from tracelake.cli.building import build_options, finish
from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import printable
from tracelake.dumps.captures import Capture
from tracelake.errors import TracelakeError, UsageError, is_transient
from tracelake.lake.lake import Lake
from tracelake.storage import storable
from tracelake.upkeep.attempts import is_lasting, note_failure
from tracelake.upkeep.jobs import JobFolder, Root
from tracelake.upkeep.refresh import follow

_DATE = click.DateTime(["%Y-%m-%d"])


@click.command("backfill")
@click.argument("root")
@click.option("--match", "patterns", metavar="GLOB", multiple=True, help="Only jobs whose run name or path matches.")
@click.option("--since", type=_DATE, help="Only captures of this day (UTC) or later.")
@click.option("--until", type=_DATE, help="Only captures of this day (UTC) or earlier.")
@build_options
@lake_option
@format_option
def command(
    root: str,
    patterns: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    options: BuildOptions,
    location: str,
    form: str,
) -> None:
    """Make each job folder under ROOT a run. A bad one stops no other, and a repeat does only what is left."""
    jobs = Root(root)
    check_apart(jobs.store.root, location)
    lake = Lake(location, create=True, dumps=jobs.addresses())
    first, last = (since or datetime.min).replace(tzinfo=UTC), (until or datetime(9999, 1, 1)).replace(tzinfo=UTC)
    outcomes: list[Outcome] = []
    failures: list[str] = []
    errors: list[Exception] = []
    dropped = 0

    def matches(*paths: str) -> bool:
        texts = (text for path in paths for text in (jobs.name_of(path), path))
        return not patterns or any(fnmatchcase(text, pattern) for text in texts for pattern in patterns)

    def is_selected(job: JobFolder, capture: Capture) -> bool:
        """Archives that are read together may each be a job."""
        is_named = matches(job.path, job.archive_of(capture.job) or job.path)
        return is_named and first <= _captured(capture) < last + timedelta(days=1)

    def fail(run: str, job: JobFolder, error: Exception) -> None:
        failures.append(f"{run}: {error}")
        errors.append(error)
        with suppress(TracelakeError, OSError):
            path = storable(job.path)
            note_failure(lake, run, str(error), path=path, stamp=job.stamp(), is_lasting=is_lasting(error))

    with options.builder(lake) as builder:
        for job in jobs.walk():
            if not matches(job.path, *(archive.path for archive in job.archives)):
                continue
            try:
                stamp = job.stamp()
                captures = job.captures(lake, partial(is_selected, job))
            except (TracelakeError, OSError) as error:
                fail(job.name, job, error)
                continue
            reported = {problem.path for _, capture in captures for problem in capture.problems}
            unread = (problem for problem in job.found.problems if problem.path not in reported)
            failures += map(str, unread)
            for run, capture in captures:
                click.echo(printable(run), err=True)
                try:
                    outcome = follow(builder, job, run, capture, stamp)
                except (TracelakeError, OSError) as error:
                    fail(run, job, error)
                    continue
                if outcome:
                    outcomes.append(outcome)
                    failures += [f"{run}: {error}" for error in outcome.errors[:1]]
                else:
                    dropped += 1
                    click.echo("  was dropped, and stays so. `tracelake run` brings it back", err=True)
    failures += [f"{folder}: {cause}" for folder, cause in jobs.unreadable.items()]
    if not outcomes and not failures and not dropped:
        raise UsageError(
            f"no job under {jobs.store.root} {'was selected' if patterns or since or until else 'was found'}"
        )
    finish(outcomes, failures, form, can_retry=any(map(is_transient, errors)))


def _captured(capture: Capture) -> datetime:
    """When collection stopped, or else when the files were last written."""
    stopped = [dump.captured_ns for dump in capture.dumps if dump.captured_ns and dump.captured_ns > 0]
    written = [file.stamp.modified_ns for dump in capture.dumps for file in dump.files]
    return datetime.fromtimestamp(max(stopped or written, default=0) / 1e9, UTC)
