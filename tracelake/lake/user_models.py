"""The user's own models. They belong to the lake, so that a table has one definition in all its runs."""

import re
import warnings
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from tracelake.errors import LakeError, MissingRowsWarning
from tracelake.lake.lake import Lake

if TYPE_CHECKING:
    from tracelake.catalog.graph import Catalog

FOLDER = "user_models"
SWITCH = f"{FOLDER}/switch.json"


class UserModels(msgspec.Struct, frozen=True):
    # Read again by each build, for as long as it is there.
    folder: str | None = None
    # The SQL by name, so that runs can be rebuilt after the folder is gone.
    texts: dict[str, str] = {}
    # Those from elsewhere: an import, or other folders when each run had models of its own.
    inherited: tuple[str, ...] = ()
    # After `restore`: the fingerprint of the folder's models, which do not count until they change or are given again.
    overruled: str | None = None


class Switch(msgspec.Struct, frozen=True):
    """A change of the models that is committed, but not yet carried out."""

    models: UserModels
    # Those with a staged version.
    runs: tuple[str, ...]
    # Those that the models define or feed, before or after.
    tables: tuple[str, ...]


def lake_catalog(lake: Lake) -> "Catalog":
    from tracelake.catalog.graph import load_catalog

    return load_catalog(user_models(lake).texts)


def pending_switch(lake: Lake) -> Switch | None:
    """One whose record a power cut has damaged counts as never committed."""
    with suppress(LakeError):
        return lake.record(SWITCH, Switch)
    return None


def recorded_models(lake: Lake) -> UserModels | None:
    """None in a lake that is new, or that only 0.1.0 has written to."""
    if switch := pending_switch(lake):
        return switch.models
    for number in reversed(_numbers(lake)):
        try:
            return lake.record(_path(number), UserModels) or UserModels()
        except LakeError as error:
            warnings.warn(f"{error}. Give your models again with --models", MissingRowsWarning, stacklevel=2)
    return None


def user_models(lake: Lake) -> UserModels:
    if recorded := recorded_models(lake):
        return recorded
    # Release 0.1.0 kept them with each run. The newest definition of a name holds.
    held = [version.settings for version in lake.newest_versions() if version.settings.models]
    if not held:
        return UserModels()
    texts = {name: text for settings in held for name, text in settings.models.items()}
    return UserModels(held[-1].models_folder, texts, tuple(sorted(texts.keys() - held[-1].models.keys())))


def keep_user_models(lake: Lake, models: UserModels, *, is_changed: bool) -> None:
    """Unchanged ones are written only into a lake without any, lest they undo what another writer has just chosen."""
    while (numbers := _numbers(lake)) == [] or is_changed:
        if lake.store.create(_path(max(numbers, default=0) + 1), msgspec.json.encode(models)):
            return


def _numbers(lake: Lake) -> list[int]:
    return sorted(int(name[:6]) for name in lake.store.names(FOLDER) if re.fullmatch(r"[0-9]{6}\.json", name))


def _path(number: int) -> str:
    return f"{FOLDER}/{number:06}.json"
