"""A run from end to end. The command line and Dagster both call these functions."""

import dataclasses
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from msgspec.structs import replace

from tracelake.build.convert import Progress
from tracelake.build.derive import Derivation
from tracelake.build.first_look import with_traces_of
from tracelake.build.hosts import with_hosts
from tracelake.build.identity import Recogniser, pair, renumbered
from tracelake.build.ingest import from_receipts, ingest
from tracelake.build.label_file import folder_labels
from tracelake.build.provenance import made_now
from tracelake.build.settings import Choices, Models
from tracelake.build.shortfalls import errors_of, users_errors
from tracelake.build.switch import choosing, publish_under, switch_models
from tracelake.build.workers import Workers
from tracelake.catalog.schemas import schemas
from tracelake.dumps.captures import Capture
from tracelake.errors import LakeError, NothingUsableError, UsageError
from tracelake.lake.definitions import definitions
from tracelake.lake.labels import set_labels
from tracelake.lake.lake import Lake, source_path
from tracelake.lake.manifest import Note, Origin, Settings, Table, Version, is_whole
from tracelake.lake.ownership import remove_own
from tracelake.lake.switching import publishing, stage, staged
from tracelake.lake.user_models import keep_user_models
from tracelake.lake.view import advance_view
from tracelake.messages import named_ranks, ranges, render
from tracelake.storage import storable

_REASONS_SHOWN = 10


@dataclass(frozen=True)
class Outcome:
    version: Version
    ranks_converted: int
    ranks_reused: int
    models_built: frozenset[str]
    # Some of what could not be read or built; `problems` has it all.
    errors: tuple[str, ...]
    # Those of the errors that are about edits of the user's models which were passed over.
    refused: tuple[str, ...] = ()
    # The models built for each other run, if the user's had changed.
    built_along: Mapping[str, frozenset[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Builder:
    """Makes versions of runs in one lake."""

    lake: Lake
    workers: Workers = field(default_factory=lambda: Workers(1))
    choices: Choices = field(default_factory=Choices)
    progress: Progress = lambda stage, done, total: None

    def run(self, name: str, capture: Capture) -> Outcome:
        """Convert what changed, build what is stale, and publish a version if anything differs."""
        with self.writing(name) as models:
            return self._run(name, capture, models, revives=True)

    def follow(self, name: str, capture: Capture) -> Outcome | None:
        """As `run`, for dumps that were merely found: what the user has dropped stays away."""
        with self.writing(name) as models:
            return None if self.lake.dropped(name) else self._run(name, capture, models, revives=False)

    def _run(self, name: str, capture: Capture, models: Models, *, revives: bool) -> Outcome:
        previous, sizes = self.lake.latest(name), self.lake.sizes(name)
        settings = self.choices.applied_to(previous.settings if previous else Settings())
        capture, origins, dropped = self._continued(capture, previous, revives)
        capture = with_traces_of(with_hosts(capture, settings.hosts), self.choices.traces, origins)
        ingested = ingest(self.lake, name, capture, previous, origins, sizes, self.workers, self.progress)
        parts = tuple(rank.part for rank in ingested.ranks)
        if not ingested.tables["ranks"].rows:
            if previous is None:
                remove_own(self.lake.store, [source_path(name)])
            reasons = "".join(f"\n  {error}" for part in parts[:_REASONS_SHOWN] for error in part.errors)
            raise NothingUsableError(f"nothing usable in {capture.location}, so nothing was published.{reasons}")
        notes, passing = _notes(capture, [part.path for part in parts if part.rank in ingested.kept])
        draft = Version(name, 0, "", storable(capture.location), parts, ingested.tables, settings, notes)
        ordinal = previous.capture + (not origins or ingested.is_in_doubt) if previous else 1
        draft = replace(draft, origins=tuple(rank.origin for rank in ingested.ranks), dropped=dropped, capture=ordinal)
        if previous and not ingested.converted and set(parts) <= set(previous.parts):
            draft = replace(draft, read_earlier=self.lake.last_read(previous))
        outcome = self.finish(draft, previous, models, converted=ingested.converted)
        set_labels(self.lake, name, self.choices.labels, folder_labels(capture))
        unread = (*ingested.unread, *passing)
        if ingested.kept:
            ranks, cause = named_ranks(ingested.kept), f"cannot be read ({unread[0]})" if unread else "are gone"
            message = f"{name} keeps what was read of {ranks}, though dumps or files {cause}"
            warnings.warn(f"{message}. `tracelake drop` removes ranks", stacklevel=3)
        return dataclasses.replace(outcome, errors=(*outcome.errors, *unread))

    def _continued(
        self, capture: Capture, previous: Version | None, revives: bool
    ) -> tuple[Capture, tuple[Origin, ...], tuple[Origin, ...]]:
        """The dumps to read; and, if the previous version holds the same capture, its ranks and those still dropped."""
        if previous is None:
            return capture, (), ()
        source = self.lake.source_of(previous)
        match = Recogniser(capture.store).match(capture, source)
        has_moved = source.location != storable(capture.location)
        if len(match.dumps) < len(capture.dumps) or (has_moved and not match.is_certain):
            return capture, (), ()
        capture, dropped = renumbered(capture, source.origins), {origin.rank: origin for origin in previous.dropped}
        back = {index: origin for index, origin in pair(capture, source.origins).items() if origin.rank in dropped}
        if revives:
            for origin in back.values():
                del dropped[origin.rank]
        else:
            dumps = tuple(dump for index, dump in enumerate(capture.dumps) if index not in back)
            capture = dataclasses.replace(capture, dumps=dumps)
        return capture, source.origins[: len(previous.parts)], tuple(dropped.values())

    def recover(self, name: str) -> Outcome | None:
        """For a run whose only manifest was lost. Its dumps may be gone, and `gc` would clear its files away."""
        with self.writing(name) as models:
            source, sizes = self.lake.claim(name), self.lake.sizes(name)
            found = from_receipts(self.lake, name, sizes)
            if self.lake.version_numbers(name) or not source or not found.tables["ranks"].rows:
                return None
            parts, origins = tuple(rank.part for rank in found.ranks), tuple(rank.origin for rank in found.ranks)
            draft = Version(name, 0, "", source.location, parts, found.tables, origins=origins)
            return self.finish(draft, None, models)

    def rebuild(self, name: str, *, without: Collection[int] = (), along: Collection[str] = ()) -> Outcome:
        """Build what is stale from the lake alone, after dropping the ranks in `without`.

        Should changed models have to be built for other runs too, those `along` get the chosen settings at once.
        """
        self.lake.version(name)
        with self.writing(name) as models:
            previous = self.lake.version(name)
            return self.finish(self._redraft(previous, self.choices, without), previous, models, along=along)

    def restore(self, name: str, number: int, *, with_models: bool = False) -> Outcome:
        """Publish an earlier version as the newest, with the lake's models or else with its own for every run."""
        earlier = self.lake.version(name, number)
        # Where there is no other run, nothing speaks against them.
        with_models = with_models or all(run == name for run in filter(self.lake.has_run, self.lake.names()))

        def choose() -> Models:
            models = Models.of(self.lake)
            is_other = definitions(earlier.models) != definitions(models.held.texts)
            return models.restoring(earlier.models) if with_models and is_other else models

        with self.writing(name, choose) as models:
            previous, draft = self.lake.version(name), self._redraft(self.lake.version(name, number), Choices())
            capture = previous.capture + (draft.capture != previous.capture)
            draft = replace(draft, capture=capture, read_earlier=self.lake.last_read(previous))
            if definitions(earlier.models) != definitions(models.wanted.texts):
                message = f"your models have changed since {name}@{number}, so their tables are built as they are now"
                warnings.warn(f"{message}. --with-models brings the earlier ones back, for every run", stacklevel=2)
            elif not self.lake.missing_files(earlier):
                draft = replace(draft, tables=earlier.tables)
            return self.finish(draft, previous, models, restored=earlier)

    def adopt_models(self) -> None:
        """Give the lake the chosen models, where no one run is being built."""
        with choosing(self.lake, lambda: self.choices.models(self.lake)) as models:
            if models.is_switch:
                self._switch(models, None, ())
            with publishing(self.lake):
                keep_user_models(self.lake, models.wanted, is_changed=models.is_new and not models.is_switch)
            models.warn_of_gone()

    @contextmanager
    def writing(self, name: str, choose: Callable[[], Models] | None = None) -> Iterator[Models]:
        """The run's lock, and the models to `finish` it with."""
        with choosing(self.lake, choose or (lambda: self.choices.models(self.lake))) as models, self.lake.writing(name):
            yield models

    def finish(
        self,
        draft: Version,
        previous: Version | None,
        models: Models,
        *,
        converted: int = 0,
        along: Collection[str] = (),
        restored: Version | None = None,
    ) -> Outcome:
        """Build the models of a draft that has only ingested tables, and publish it."""
        lake, source = self.lake, restored or previous
        held, built_along = dict(source.tables if source else {}), {}
        version, built = self._derived(draft, held, models, restored)
        while mistakes := models.mistakes(version.tables):
            models = models.without(mistakes)
            version, more = self._derived(draft, dict(version.tables) | held, models, restored)
            built = (built - mistakes.keys()) | more
        refused = models.refused
        models.warn_of_gone()
        if models.is_switch:
            stage(lake, version, previous)
            built_along, models = self._switch(models, draft.run, along), Models(models.wanted, models.wanted)
        while not (published := publish_under(lake, version, previous, models)):
            # Another writer has changed the lake's models meanwhile.
            version, more = self._derived(_ingested(draft), version.tables, models := Models.of(lake), restored)
            built |= more
        advance_view(lake, published, previous)
        errors = (*errors_of(lake, published), *users_errors(published), *refused)
        return Outcome(published, converted, len(draft.parts) - converted, built, errors, refused, built_along)

    def _switch(self, models: Models, own: str | None, along: Collection[str]) -> dict[str, frozenset[str]]:
        built, chosen = {}, set(along)

        def stage_run(run: str) -> None:
            with self.lake.writing(run):
                if previous := self.lake.latest(run):
                    draft = self._redraft(previous, self.choices if run in chosen else Choices())
                    # What an interrupted switch had built is not built again.
                    resumed = staged(self.lake, run)
                    held = resumed if resumed and resumed.models == models.wanted.texts else previous
                    version, built[run] = self._derived(draft, held.tables, models)
                    stage(self.lake, version, previous)

        switch_models(self.lake, models.wanted, stage_run, self.progress, own)
        return built

    def _redraft(self, version: Version, choices: Choices, without: Collection[int] = ()) -> Version:
        draft = replace(_ingested(version), settings=choices.applied_to(version.settings))
        draft = replace(draft, origins=self.lake.origins(version), read_earlier=self.lake.last_read(version))
        draft, sizes = _without(draft, set(without)), self.lake.sizes(version.run)
        if lost := [name for name, table in draft.tables.items() if not all(is_whole(p, sizes) for p in table.pieces)]:
            raise LakeError(
                f"files of {lost[0]} in {draft.run} are missing or damaged; only its dumps can restore them"
            )
        return draft

    def _derived(
        self, draft: Version, held: Mapping[str, Table], models: Models, restored: Version | None = None
    ) -> tuple[Version, frozenset[str]]:
        """The draft with the tables of every model, and those that had to be built. A draft that has them stays so."""
        made = made_now(models.wanted.texts, restored=restored.number if restored else None)
        if not all(table.is_ingested for table in draft.tables.values()):
            return replace(draft, made=made), frozenset()
        catalog, sizes = models.catalog, self.lake.sizes(draft.run)
        values = catalog.values(draft.settings.values)
        derivation = Derivation(
            self.lake, draft.run, catalog, dict(draft.tables), values, held, sizes, self.workers, self.progress
        )
        derivation.run(draft.notes)
        return replace(draft, tables=derivation.tables, made=made), frozenset(derivation.built)


def _ingested(version: Version) -> Version:
    tables = {name: Table(schema.types, is_ingested=True) for name, schema in schemas().items()}
    return replace(version, tables=tables | {name: held for name, held in version.tables.items() if held.is_ingested})


def _without(draft: Version, ranks: set[int]) -> Version:
    held, origins = {part.rank for part in draft.parts}, draft.origins
    if ranks - held:
        raise UsageError(f"{draft.run} has no rank {ranges(ranks - held)}; it has {ranges(held)}")
    tables = {
        name: replace(table, pieces=tuple(piece for piece in table.pieces if piece.rank not in ranks))
        for name, table in draft.tables.items()
    }
    if ranks and not tables["ranks"].rows:
        raise UsageError(f"nothing usable would be left of {draft.run}. Without --ranks, the whole run is dropped")
    return replace(
        draft,
        tables=tables,
        parts=tuple(part for part in draft.parts if part.rank not in ranks),
        origins=tuple(origin for origin in origins if origin.rank not in ranks),
        dropped=(*draft.dropped, *(origin for origin in origins if origin.rank in ranks)),
    )


def _notes(capture: Capture, kept: Sequence[str]) -> tuple[tuple[Note, ...], list[str]]:
    """The search's problems: those to store, and as text those that only hide dumps whose rows are kept."""
    notes, passing = [], []
    for problem in capture.problems:
        note = Note(problem.severity, storable(capture.relative(problem.path)), problem.key, dict(problem.arguments))
        if any(f"{path}/".startswith(f"{note.path}/") for path in kept):
            passing.append(f"{note.path}: {render(note.key, note.arguments)}")
        else:
            notes.append(note)
    return tuple(notes), passing
