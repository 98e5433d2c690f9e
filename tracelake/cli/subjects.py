"""For commands that take a run's name or a dump's path alike."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from tracelake.build.naming import default_name
from tracelake.build.runs import Builder, Outcome, find_dumps, lake_for, name_captures
from tracelake.cli.building import BuildOptions
from tracelake.cli.options import run_and_version
from tracelake.cli.output import printable
from tracelake.dumps.discovery import Found
from tracelake.errors import UsageError
from tracelake.fingerprints import fingerprint
from tracelake.lake.founding import MARKER
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.readers.formats import FORMATS
from tracelake.storage import open_store


def versions_of(
    subjects: Sequence[str], location: str, options: BuildOptions, *, are_paths: bool = False
) -> tuple[Lake, list[Version], list[str]]:
    """The lake, each subject's version, and what could not be read. A run's name goes before a path."""
    runs = Lake(location).runs() if not are_paths and open_store(location).stamp(MARKER) else []
    is_path = {s: are_paths or (s.partition("@")[0] not in runs and ("/" in s or Path(s).exists())) for s in subjects}
    found = {subject: find_dumps(os.path.expanduser(subject), location) for subject in subjects if is_path[subject]}  # noqa: PTH111
    lake = lake_for(location, *found.values())
    with options.builder(lake) as builder:
        outcomes = {subject: run_newest(builder, dumps) for subject, dumps in found.items()}
    versions = [outcomes[s].version if s in outcomes else lake.version(*run_and_version(s)) for s in subjects]
    return lake, versions, [error for outcome in outcomes.values() for error in outcome.errors]


def run_newest(builder: Builder, found: Found) -> Outcome:
    """The newest capture under a path, as the vendor's tool chooses."""
    top = found.store.address(found.top)
    own_name = f"{default_name(top, top)}-{fingerprint(ascii([top, *(dump.path for dump in found.dumps[:1])]))[:6]}"
    # One rank of a job is a run of its own, and not a new version of the whole job.
    is_one_rank = len(found.dumps) == 1
    try:
        named = list(name_captures(builder.lake, found, own_name if is_one_rank else None))
    except UsageError:
        # Another job's folder has the same name, and these commands have no --name.
        named = list(name_captures(builder.lake, found, own_name))
    # A monitor's files or a memory snapshot may lie beside the profile.
    named = [pair for pair in named if FORMATS[pair[1].dumps[0].reader].family == "profile"] or named
    if len(jobs := sorted({capture.location for _, capture in named})) > 1:
        raise UsageError(f"{top} holds {len(jobs)} jobs, such as {jobs[0]} and {jobs[1]}. Give one of them")
    if len(named) > 1:
        click.echo(f"warning: {printable(top)} holds {len(named)} captures; the newest is used", err=True)
    return builder.run(*named[-1])
