"""Reading the project's own YAML files."""

from importlib import import_module
from pathlib import Path
from typing import Any

import yaml

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def package_folder(name: str) -> Path:
    """`schemas/` or `sql/`, which lie beside the library in a checkout and inside it once installed."""
    return Path(str(import_module(f"tracelake.{name}").__file__)).parent


def load_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), _LOADER)
