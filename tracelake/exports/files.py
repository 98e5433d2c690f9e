"""Writing an export's files: never among the dumps, whole or not at all, and with text kept as text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from tracelake.errors import UsageError
from tracelake.lake.manifest import Version


def check_outside(output: Path, *dumps: str) -> None:
    """`dumps` are addresses of folders that were read."""
    for folder in dumps:
        if "://" not in folder and output.resolve().is_relative_to(Path(folder).resolve()):
            raise UsageError(f"{output} would lie inside {folder}, and input is never written to. Choose another -o")


def check_outside_dumps(output: Path, *versions: Version) -> None:
    check_outside(output, *(f"{version.location}/{part.path}" for version in versions for part in version.parts))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a file to write, which takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        yield aside
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def write_csv(rows: pl.DataFrame, path: Path, *, null: str = "") -> None:
    # A spreadsheet would run such a cell as a formula.
    safe = rows.with_columns(pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1"))
    with replacing(path) as aside:
        safe.write_csv(aside, null_value=null)
