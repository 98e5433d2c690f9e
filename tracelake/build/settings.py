"""What a user may choose: values of settings, and models of their own."""

import math
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tracelake.catalog.graph import MODEL_NAME, Catalog, load_catalog
from tracelake.errors import InputError, MissingRowsWarning, ModelError, UsageError, is_transient, suggest
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Settings
from tracelake.lake.user_models import UserModels, keep_user_models, user_models
from tracelake.storage import on_disk, storable
from tracelake.text import decode

MODEL_LIMIT_BYTES = 1 << 20


@dataclass(frozen=True)
class Models:
    """The user's models as a build is to see them, and as the lake has them now."""

    wanted: UserModels
    held: UserModels
    # Those that the user has just given, and so hears of at once if they are wrong.
    untried: frozenset[str]

    @property
    def catalog(self) -> Catalog:
        return load_catalog(self.wanted.texts)

    def keep(self, lake: Lake) -> None:
        keep_user_models(lake, self.wanted, is_changed=self.wanted != self.held)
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

    def applied_to(self, stored: Settings) -> Settings:
        values = stored.values | {name: _typed(load_catalog(), name, value) for name, value in self.values.items()}
        hosts = stored.hosts if self.hosts is None else dict(self.hosts)
        return Settings({name: value for name, value in values.items() if value != ""}, hosts=hosts)

    def models(self, lake: Lake | None) -> Models:
        held = user_models(lake) if lake else UserModels()
        is_strict = self.is_attended and self.models_folder is not None
        folder = held.folder if self.models_folder is None else self.models_folder
        if not folder:
            return Models(held if self.models_folder is None else UserModels(), held, frozenset())
        path = Path(on_disk(folder)).expanduser().resolve()
        if not os.access(path, os.R_OK) or not path.is_dir():
            if is_strict:
                raise UsageError(f"{folder}: there is no such folder of models")
            return Models(held, held, frozenset())
        texts, folder = _read_models(path, is_strict=is_strict), storable(str(path))
        inherited = tuple(name for name in held.inherited if folder == held.folder and name not in texts)
        untried = frozenset(name for name, text in texts.items() if is_strict and text != held.texts.get(name))
        models = Models(UserModels(folder, {n: held.texts[n] for n in inherited} | texts, inherited), held, untried)
        if faults := [cause for name, cause in models.catalog.broken.items() if name.removesuffix(".sql") in untried]:
            raise ModelError("\n".join(faults))
        return models


def _read_models(folder: Path, *, is_strict: bool) -> dict[str, str]:
    models: dict[str, str] = {}
    for path in sorted(folder.rglob("*.[sS][qQ][lL]")):
        # Editors keep old copies in hidden folders, such as .ipynb_checkpoints.
        if any(part.startswith(".") for part in path.relative_to(folder).parts):
            continue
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
    return models


def _typed(catalog: Catalog, name: str, value: Any) -> Any:
    if name not in catalog.settings:
        raise UsageError(f"there is no setting {name}.{suggest(name, catalog.settings)}")
    default = catalog.settings[name].default
    if value == "" or not isinstance(default, int | float):
        return str(value)
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise UsageError(f"the setting {name} takes a number, not {value!r}")
    return int(number) if isinstance(default, int) and number.is_integer() else number
