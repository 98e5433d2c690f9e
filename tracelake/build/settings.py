"""What a user may choose for a run: values of settings, and models of their own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tracelake.catalog.graph import MODEL_NAME, Catalog, load_catalog
from tracelake.errors import InputError, ModelError, UsageError, suggest
from tracelake.lake.manifest import Settings
from tracelake.text import decode

MODEL_LIMIT_BYTES = 1 << 20


@dataclass(frozen=True)
class Choices:
    """What is not chosen stays as the run's last version has it."""

    # An empty text puts a setting back to its default.
    values: Mapping[str, Any] = field(default_factory=dict)
    # An empty text drops the user's models.
    models_folder: str | None = None

    def applied_to(self, stored: Settings) -> Settings:
        folder = stored.models_folder if self.models_folder is None else self.models_folder
        folder = str(Path(folder).expanduser().resolve()) if folder else None
        is_gone = self.models_folder is None and folder and not Path(folder).is_dir()
        models = stored.models if is_gone else read_models(folder) if folder else {}
        catalog = load_catalog(models)
        values = stored.values | {name: _typed(catalog, name, value) for name, value in self.values.items()}
        return Settings({name: value for name, value in values.items() if value != ""}, folder, models)


def setting_values(catalog: Catalog, settings: Settings) -> dict[str, Any]:
    return {name: settings.values.get(name, setting.default) for name, setting in catalog.settings.items()}


def read_models(folder: str) -> dict[str, str]:
    if not Path(folder).is_dir():
        raise UsageError(f"{folder}: there is no such folder of models")
    models: dict[str, str] = {}
    for path in sorted(Path(folder).rglob("*.[sS][qQ][lL]")):
        # Editors keep old copies in hidden folders, such as .ipynb_checkpoints.
        if any(part.startswith(".") for part in path.relative_to(folder).parts):
            continue
        name = path.stem.lower()
        if not MODEL_NAME.fullmatch(name):
            raise ModelError(f"{path}: a model's name may hold only letters, digits and '_', and starts with no digit")
        if name in models:
            raise ModelError(f"{path}: the folder has another model called {name}")
        if path.stat().st_size > MODEL_LIMIT_BYTES:
            raise ModelError(f"{path}: a model may have at most {MODEL_LIMIT_BYTES >> 20} MiB")
        try:
            models[name] = decode(path.read_bytes())
        except InputError as error:
            raise ModelError(f"{path}: {error}") from error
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
