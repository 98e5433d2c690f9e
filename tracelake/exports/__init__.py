"""Runs in the formats of other tools."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Concatenate

from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version

Exporter = Callable[Concatenate[Lake, Version, Path, ...], Sequence[Path]]

# Each is a module here with a function `export`, an `Exporter` that gives the files it wrote.
TARGETS = {
    "msprof-analyze": "msprof_analyze",
    "perfetto": "perfetto",
    "xlsx": "xlsx",
}


def exporter(target: str) -> Exporter:
    export: Exporter = import_module(f"{__name__}.{TARGETS[target]}").export
    return export
