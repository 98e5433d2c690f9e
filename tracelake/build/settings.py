"""What a user may choose: values of settings, and models of their own."""

import math
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from tracelake.catalog.graph import MODEL_NAME, Catalog, load_catalog
from tracelake.catalog.models import WRONG_SQL
from tracelake.errors import InputError, MissingRowsWarning, ModelError, UsageError, is_transient, suggest
from tracelake.fingerprints import fingerprint
from tracelake.lake.definitions import definitions
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Settings, Table
from tracelake.lake.user_models import UserModels, recorded_models, user_models
from tracelake.storage import on_disk, storable
from tracelake.text import decode

MODEL_LIMIT_BYTES = 1 << 20


@dataclass(frozen=True)
class Models:
    """The user's models as a build is to see them, and as the lake has them now."""

    wanted: UserModels
    held: UserModels
    # False while only the runs of 0.1.0 tell the lake's models, and may disagree.
    is_recorded: bool = True
    # The user has just given them, and so hears at once if one is wrong.
    is_strict: bool = False
    # Why each edit that does not work is passed over.
    refused: tuple[str, ...] = ()

    @classmethod
    def of(cls, lake: Lake | None) -> "Models":
        """The lake's, whatever their folder holds now."""
        recorded = recorded_models(lake) if lake else UserModels()
        held = recorded or (user_models(lake) if lake else UserModels())
        return cls(held, held, is_recorded=bool(recorded))

    @property
    def catalog(self) -> Catalog:
        return load_catalog(self.wanted.texts)

    @property
    def is_new(self) -> bool:
        return self.wanted != self.held or self.is_switch

    @property
    def is_switch(self) -> bool:
        """Whether stored tables change, so that every run has to follow."""
        is_unsettled = not self.is_recorded and bool(self.held.texts)
        return is_unsettled or definitions(self.wanted.texts) != definitions(self.held.texts)

    @property
    def untried(self) -> set[str]:
        return {name for name, text in self.wanted.texts.items() if text != self.held.texts.get(name)}

    def mistakes(self, tables: Mapping[str, Table]) -> dict[str, str]:
        errors = {name: tables[name].error or "" for name in sorted(self.untried & tables.keys())}
        return {name: f"{name}.sql: {error}" for name, error in errors.items() if error.startswith(WRONG_SQL)}

    def without(self, faults: Mapping[str, str]) -> "Models":
        """With these edits undone, since a slip in one file must not empty its table in every run."""
        if self.is_strict:
            raise ModelError("\n".join(faults.values()))
        texts = {name: text for name, text in self.wanted.texts.items() if name not in faults}
        texts |= {name: text for name, text in self.held.texts.items() if name in faults}
        refused = (f"{cause}. {name} stays as it was" for name, cause in faults.items())
        wanted = msgspec.structs.replace(self.wanted, texts=texts)
        return replace(self, wanted=wanted, refused=(*self.refused, *refused))

    def restoring(self, texts: Mapping[str, str]) -> "Models":
        """With these in place of what the folder holds now."""
        folder = self.held.folder
        found = _read_models(Path(on_disk(folder)), self.held.texts, is_strict=False) if folder else None
        return replace(self, wanted=UserModels(folder, dict(texts), overruled=fingerprint(found)))

    def adding(self, texts: Mapping[str, str]) -> "Models":
        """With someone else's, which stay beside those of the folder."""
        own, theirs = self.catalog.models, load_catalog(texts).models
        if taken := [n for n in sorted(texts.keys() & own.keys() & theirs.keys()) if own[n].code != theirs[n].code]:
            raise UsageError(f"the lake has another model called {taken[0]}. Import into a new lake, or without models")
        new = {name: text for name, text in texts.items() if name not in self.wanted.texts}
        wanted = msgspec.structs.replace(
            self.wanted, texts=self.wanted.texts | new, inherited=(*self.wanted.inherited, *new)
        )
        return replace(self, wanted=wanted, is_strict=True)

    def warn_of_gone(self) -> None:
        if self.wanted.folder != self.held.folder and (gone := sorted(self.held.texts.keys() - self.wanted.texts)):
            warnings.warn(f"the lake no longer has your models {', '.join(gone)}", MissingRowsWarning, stacklevel=2)


@dataclass(frozen=True)
class Choices:
    """What is not chosen stays as it is: settings with their run, and models with the lake."""

    # An empty text puts a setting back to its default.
    values: Mapping[str, Any] = field(default_factory=dict)
    # An empty text drops the user's models.
    models_folder: str | None = None
    # False for a service, which a slip in one file must not stop.
    is_attended: bool = True
    # By rank.
    hosts: Mapping[int, str] | None = None
    # An empty value removes one.
    labels: Mapping[str, str] = field(default_factory=dict)
    # The ranks whose traces are read this time; None for all.
    traces: frozenset[int] | None = None

    def applied_to(self, stored: Settings) -> Settings:
        values = stored.values | {name: _typed(load_catalog(), name, value) for name, value in self.values.items()}
        hosts = stored.hosts if self.hosts is None else dict(self.hosts)
        return Settings({name: value for name, value in values.items() if value != ""}, hosts=hosts)

    def models(self, lake: Lake | None) -> Models:
        is_given = self.models_folder is not None
        models = replace(Models.of(lake), is_strict=self.is_attended and is_given)
        held = models.held
        if not (folder := self.models_folder if is_given else held.folder):
            return replace(models, wanted=UserModels()) if is_given else models
        path = Path(os.path.realpath(Path(on_disk(folder)).expanduser()))
        texts, folder = _read_models(path, held.texts, is_strict=models.is_strict), storable(str(path))
        if texts is None or (not models.is_strict and (folder, fingerprint(texts)) == (held.folder, held.overruled)):
            return models
        inherited = tuple(name for name in held.inherited if folder == held.folder and name not in texts)
        models = replace(models, wanted=UserModels(folder, {n: held.texts[n] for n in inherited} | texts, inherited))
        # One that never worked has no table to lose, and is listed in `problems`.
        guarded = models.untried if models.is_strict else models.untried & _working(held.texts)
        broken = {name.removesuffix(".sql"): cause for name, cause in models.catalog.broken.items()}
        faults = {name: cause for name, cause in broken.items() if name in guarded}
        return models.without(faults) if faults else models


def _working(texts: Mapping[str, str]) -> set[str]:
    return {name for name, model in load_catalog(texts).models.items() if model.is_users}


def _read_models(folder: Path, held: Mapping[str, str], *, is_strict: bool) -> dict[str, str] | None:
    """What this user cannot read is not thereby gone: None for such a folder, and the lake's copy for such a file."""
    closed: list[OSError] = []
    walked = (Path(parent, name) for parent, _, names in os.walk(folder, onerror=closed.append) for name in names)
    paths = sorted(path for path in walked if path.suffix.lower() == ".sql")
    for error in (error for error in closed if not _is_hidden(Path(error.filename), folder)):
        if is_strict:
            is_absent = isinstance(error, FileNotFoundError | NotADirectoryError)
            raise UsageError(
                f"{error.filename}: {'there is no such folder of models' if is_absent else error.strerror}"
            )
        return None
    models: dict[str, str] = {}
    for path in (path for path in paths if not _is_hidden(path, folder)):
        name = path.stem.lower()
        try:
            if not MODEL_NAME.fullmatch(name):
                raise InputError("a model's name may hold only letters, digits and '_', and starts with no digit")
            if name in models:
                raise InputError(f"the folder has another model called {name}")
            if path.stat().st_size > MODEL_LIMIT_BYTES:
                raise InputError(f"a model may have at most {MODEL_LIMIT_BYTES >> 20} MiB")
            models[name] = decode(path.read_bytes())
        except (InputError, OSError) as error:
            if is_strict or is_transient(error):
                raise ModelError(f"{path}: {error}") from error
            warnings.warn(f"{path} is left out: {error}", MissingRowsWarning, stacklevel=2)
            if name in held:
                models.setdefault(name, held[name])
    return models


def _is_hidden(path: Path, folder: Path) -> bool:
    """Editors keep old copies in hidden folders, such as .ipynb_checkpoints."""
    return any(part.startswith(".") for part in path.relative_to(folder).parts)


def _typed(catalog: Catalog, name: str, value: Any) -> Any:
    if name not in catalog.settings:
        raise UsageError(f"there is no setting {name}.{suggest(name, catalog.settings)}")
    default = catalog.settings[name].default
    if value == "" or not isinstance(default, int | float):
        return str(value)
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise UsageError(f"the setting {name} takes a number, not {value!r}")
    return int(number) if isinstance(default, int) and number.is_integer() else number
