"""Reading the project's own YAML and SQL files."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import yaml

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def package_folder(name: str) -> Path:
    """`schemas/` or `sql/`, which lie beside the library in a checkout and inside it once installed."""
    return Path(str(import_module(f"tracelake.{name}").__file__)).parent


def load_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), _LOADER)


class NamedQuery(NamedTuple):
    text: str
    # The table without whose rows there is nothing to ask.
    needs: str | None


@cache
def named_queries(folder: Path) -> dict[str, NamedQuery]:
    """Those of a folder's `.sql` files. Each follows a line `-- name: NAME`, which may go on `needs TABLE`."""
    pattern = r"(?ms)^-- name: (\w+)(?: needs (\w+))?\n(.*?)(?=^-- name: |\Z)"
    found = (one for file in sorted(folder.glob("*.sql")) for one in re.findall(pattern, file.read_text("utf-8")))
    return {name: NamedQuery(text, needs or None) for name, needs, text in found}
