"""A run from end to end. The command line and Dagster both call these functions."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from tracelake.build.derive import Derivation
from tracelake.build.ingest import Progress, ingest, is_whole
from tracelake.build.naming import check_name, claim_names, default_name, distinct_name
from tracelake.build.settings import Choices
from tracelake.build.workers import Workers
from tracelake.catalog.schemas import schemas
from tracelake.dumps.captures import Capture, find_captures
from tracelake.dumps.discovery import Found, discover
from tracelake.errors import LakeError, NothingUsableError, UsageError
from tracelake.lake.lake import Lake, data_folder, source_path
from tracelake.lake.manifest import Note, Settings, Table, Version
from tracelake.lake.view import refresh_view
from tracelake.messages import render
from tracelake.readers.formats import FORMATS
from tracelake.storage import open_store, storable

_REASONS_SHOWN = 10


@dataclass(frozen=True)
class Outcome:
    version: Version
    ranks_converted: int
    ranks_reused: int
    models_built: frozenset[str]
    # Some of what could not be read or built; `problems` has it all.
    errors: tuple[str, ...]


@dataclass(frozen=True)
class Builder:
    """Makes versions of runs in one lake."""

    lake: Lake
    workers: Workers = field(default_factory=lambda: Workers(1))
    choices: Choices = field(default_factory=Choices)
    progress: Progress = lambda stage, done, total: None

    def run(self, name: str, capture: Capture) -> Outcome:
        """Convert what changed, build what is stale, and publish a version if anything differs."""
        with self.lake.writing(name):
            previous, sizes = self.lake.latest(name), self._sizes(name)
            settings = self.choices.applied_to(previous.settings if previous else Settings())
            ingested = ingest(self.lake, name, capture, previous, sizes, self.workers, self.progress)
            if not ingested.tables["ranks"].rows:
                if previous is None:
                    self.lake.store.remove([source_path(name)])
                reasons = "".join(f"\n  {error}" for part in ingested.parts[:_REASONS_SHOWN] for error in part.errors)
                raise NothingUsableError(f"nothing usable in {capture.location}, so nothing was published.{reasons}")
            notes = tuple(
                Note(problem.severity, storable(capture.relative(problem.path)), problem.key, dict(problem.arguments))
                for problem in capture.problems
            )
            draft = Version(name, 0, "", storable(capture.location), ingested.parts, ingested.tables, settings, notes)
            return self._finish(draft, previous, sizes, ingested.converted)

    def rebuild(self, name: str) -> Outcome:
        """Build what is stale from the lake alone."""
        self.lake.version(name)
        with self.lake.writing(name):
            previous = self.lake.version(name)
            tables = {table: Table(schema.types, is_ingested=True) for table, schema in schemas().items()}
            tables |= {table: held for table, held in previous.tables.items() if held.is_ingested}
            sizes = self._sizes(name)
            if lost := [table for table, held in tables.items() if not all(is_whole(p, sizes) for p in held.pieces)]:
                raise LakeError(f"files of {lost[0]} in {name} are missing or damaged; only its dumps can restore them")
            settings = self.choices.applied_to(previous.settings)
            draft = Version(name, 0, "", previous.location, previous.parts, tables, settings, previous.notes)
            return self._finish(draft, previous, sizes, 0)

    def _finish(self, draft: Version, previous: Version | None, sizes: dict[str, int], converted: int) -> Outcome:
        models, held = self.choices.models(self.lake), previous.tables if previous else {}
        values = models.catalog.values(draft.settings.values)
        derivation = Derivation(
            self.lake, draft.run, models.catalog, draft.tables, values, held, sizes, self.workers, self.progress
        )
        derivation.run(draft.notes, models.untried)
        models.keep(self.lake)
        version = self.lake.publish(draft)
        refresh_view(self.lake, version)
        reused, built = len(draft.parts) - converted, frozenset(derivation.built)
        return Outcome(version, converted, reused, built, _errors(version))

    def _sizes(self, name: str) -> dict[str, int]:
        return {path: stamp.size for path, stamp in self.lake.store.walk(data_folder(name)).items()}


def _errors(version: Version) -> tuple[str, ...]:
    return (
        *(error for part in version.parts for error in part.errors),
        *(f"{note.path}: {render(note.key, note.arguments)}" for note in version.notes if note.severity == "error"),
        *(f"{name} could not be built: {table.error}" for name, table in version.tables.items() if table.error),
    )


def find_dumps(dumps: str | os.PathLike[str], lake: str | os.PathLike[str]) -> Found:
    """The dumps under a folder. It is an error if there are none, or if the lake would be written among them."""
    found = discover(dumps, list(FORMATS.values()))
    top = found.store.address(found.top)
    if not found.dumps:
        reasons = "".join(f"\n  {problem.path}: {render(problem.key, problem.arguments)}" for problem in found.problems)
        raise UsageError(f"no profiler dump was found in {os.fspath(dumps)}{reasons}")
    check_apart(top, lake)
    return found


def check_apart(top: str, lake: str | os.PathLike[str]) -> None:
    target = open_store(lake).root
    if f"{target}/".startswith(f"{top.rstrip('/')}/"):
        raise UsageError(f"the lake {target} would lie inside {top}, and input is never written to. Use --lake")


def name_captures(
    lake: Lake, found: Found, name: str | None = None, *, root: str | None = None
) -> Iterator[tuple[str, Capture]]:
    """Each capture with its run, whose name is claimed in the lake. Default names are paths from `root`."""
    jobs = [list(captures) for _, captures in groupby(find_captures(found, FORMATS), lambda capture: capture.job)]
    top = root or found.store.address(found.top)
    for captures in jobs:
        location = captures[0].location
        base = default_name(location, top)
        if name is not None:
            base = check_name(name if len(jobs) == 1 else f"{name}-{base}")
        if name is None or len(jobs) > 1:
            base = check_name(distinct_name(lake, base, location, top))
        yield from zip(claim_names(lake, base, captures, is_asked_for=name is not None), captures, strict=True)


def run_dumps(
    dumps: str | os.PathLike[str],
    lake: str | os.PathLike[str],
    *,
    name: str | None = None,
    workers: int | None = 1,
    choices: Choices | None = None,
) -> list[Outcome]:
    """`tracelake run` as a function. With more than one worker, call it under `if __name__ == "__main__"`."""
    found = find_dumps(dumps, lake)
    with Workers(workers) as pool:
        builder = Builder(Lake(lake, create=True), pool, choices or Choices())
        return [builder.run(run, capture) for run, capture in name_captures(builder.lake, found, name)]
