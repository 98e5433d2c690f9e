"""Writing an export's files: never among the dumps, whole or not at all, and with text kept as text."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from tracelake.dumps.folder import Folder
from tracelake.errors import UsageError
from tracelake.lake.founding import MARKER
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.readers.formats import FORMATS
from tracelake.storage import LocalStore, on_disk

_LAKE_PARTS = (
    MARKER,
    "data",
    "runs",
    "tables",
    "empty",
    "user_models",
    "overview",
    "seen",
    "queue",
    "failed",
    "outbox",
    "alerted",
    "dagster",
    "damaged",
)
# How far below its own folder a dump keeps its files.
_DUMP_DEPTH = 4


def check_outside(output: Path, *dumps: str) -> None:
    """`dumps` are addresses of folders that were read, or of entries of an archive."""
    # A dump's file may itself be a link to somewhere else.
    target = Path(os.path.realpath(output))
    place = Path(os.path.normpath(Path(os.path.realpath(output.parent), output.name)))
    for dump in (Path(os.path.realpath(address)) for address in dumps if "://" not in address):
        if (
            target.is_relative_to(dump)
            or place.is_relative_to(dump)
            or (dump.is_relative_to(target) and target.is_file())
        ):
            raise UsageError(f"{output} would lie inside {dump}, and input is never written to. Choose another -o")


def check_outside_dumps(output: Path, *versions: Version) -> None:
    check_outside(
        output, *(on_disk(f"{version.location}/{part.path}") for version in versions for part in version.parts)
    )


def check_output(output: Path, lake: Lake, *versions: Version) -> None:
    """Nothing is put among these versions' dumps, and no file of any dump is replaced."""
    target = Path(os.path.realpath(output))
    check_outside_dumps(output, *versions, *(lake.newest_versions() if target.is_file() else ()))
    for parent in target.parents[:_DUMP_DEPTH] if target.is_file() else ():
        folder = Folder(LocalStore(str(parent)), "")
        # Formats of loose files are left out, since they would take an earlier export for a dump.
        for kind in (kind for kind in FORMATS.values() if not kind.is_in_job_folder and os.access(parent, os.R_OK)):
            dumps = kind.find(folder) if kind.recognises(folder) else ()
            if any(parent / file.path == target for dump in dumps for file in dump.files):
                raise UsageError(f"{output} is a file of a dump, and input is never written to. Choose another -o")


def check_outside_lakes(path: Path) -> None:
    target = Path(os.path.realpath(path))
    for parent in target.parents:
        if target.relative_to(parent).parts[0] in _LAKE_PARTS and (parent / MARKER).is_file():
            raise UsageError(f"{path} is a place that the lake {parent} keeps for itself. Choose another -o")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a file to write, which takes the place of `path` once it is whole. A link, pipe or device stays one."""
    check_outside_lakes(path)
    if path.is_symlink() or (path.exists() and not path.is_file()):
        with tempfile.TemporaryDirectory(prefix="tracelake-") as scratch:
            yield (aside := Path(scratch, "output"))
            with aside.open("rb") as whole, path.open("wb") as through:
                shutil.copyfileobj(whole, through)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}")
    try:
        yield aside
        if path.exists():
            shutil.copymode(path, aside)
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def page_path(given: str | os.PathLike[str] | None, name: str) -> Path:
    """The file given; else NAME.html in the folder given, or in the current one."""
    path = Path(given or ".").expanduser()
    return path / f"{name}.html" if path.is_dir() else path


def write_text(text: str, path: Path) -> Path:
    with replacing(path) as aside:
        aside.write_bytes(text.encode())
    return path


def write_csv(rows: pl.DataFrame, path: Path, *, null: str = "") -> None:
    # A spreadsheet would run such a cell as a formula.
    safe = rows.with_columns(pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1"))
    with replacing(path) as aside:
        safe.write_csv(aside, null_value=null)
