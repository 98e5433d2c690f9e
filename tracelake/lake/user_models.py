"""The user's own models. They belong to the lake, so that a table has one definition in all its runs."""

import re
import warnings

import msgspec

from tracelake.catalog.graph import Catalog, load_catalog
from tracelake.errors import LakeError, MissingRowsWarning
from tracelake.lake.lake import Lake

FOLDER = "user_models"


class UserModels(msgspec.Struct, frozen=True):
    # Read again by each build, for as long as it is there.
    folder: str | None = None
    # The SQL by name, so that runs can be rebuilt after the folder is gone.
    texts: dict[str, str] = {}
    # Those that came from other folders, when each run had models of its own.
    inherited: tuple[str, ...] = ()


def lake_catalog(lake: Lake) -> Catalog:
    return load_catalog(user_models(lake).texts)


def user_models(lake: Lake) -> UserModels:
    for number in reversed(_numbers(lake)):
        try:
            return lake.record(_path(number), UserModels) or UserModels()
        except LakeError as error:
            warnings.warn(f"{error}. Give your models again with --models", MissingRowsWarning, stacklevel=2)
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
