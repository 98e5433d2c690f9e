"""Migrating a whole project: scanning its files, then writing a diff or a copy."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tracelake.errors import InputError, UsageError
from tracelake.migration.other_files import is_scanned, migrate_other
from tracelake.migration.python_files import migrate_python
from tracelake.migration.support import SupportTable
from tracelake.migration.uses import Use
from tracelake.text import patch

MAX_FILE_BYTES = 10 << 20
_NOT_SOURCE = {".git", ".hg", ".svn", "__pycache__", ".mypy_cache", ".ruff_cache", ".tox", "node_modules"}


@dataclass
class Migration:
    """The outcome of a scan. Paths are relative to `root`."""

    root: Path
    paths: list[Path] = field(default_factory=list)
    uses: dict[Path, list[Use]] = field(default_factory=dict)
    changes: dict[Path, tuple[bytes, bytes]] = field(default_factory=dict)
    problems: dict[Path, str] = field(default_factory=dict)


def scan_project(project: Path, *, rewrite: bool = False, table: SupportTable | None = None) -> Migration:
    """Scan a folder or one file. Nothing is run, and nothing is written."""
    table = table or SupportTable()
    project = project.resolve()
    migration = Migration(project if project.is_dir() else project.parent)
    migration.paths = sorted(_walk(migration)) if project.is_dir() else [Path(project.name)]
    if not any(_is_python(path) or is_scanned(path) for path in migration.paths):
        raise UsageError(f"{project} holds no Python, CUDA or shell source")

    # A script imports its neighbours and the project's top level in preference to installed libraries.
    modules: dict[Path, set[str]] = {Path(): set()}
    packages = {path.parent for path in migration.paths if path.name == "__init__.py"} - {Path()}
    for path in {*packages, *(path for path in migration.paths if _is_python(path))}:
        if path.parent not in packages and path.stem != "torch":
            modules.setdefault(path.parent, set()).add(path.stem)

    for path in migration.paths:
        source = migration.root / path
        if source.is_dir() or not (_is_python(path) or is_scanned(path)):
            continue
        try:
            if source.is_symlink():
                if not source.resolve().is_relative_to(migration.root):
                    raise InputError("it is a link that leaves the project")
                continue
            if source.stat().st_size > MAX_FILE_BYTES:
                raise InputError(f"it is over the limit of {MAX_FILE_BYTES >> 20} MiB")
            data = source.read_bytes()
            if _is_python(path):
                own = modules[Path()] | modules.get(path.parent, set())
                migration.uses[path], migrated = migrate_python(data, table, rewrite=rewrite, own_modules=own)
            else:
                migration.uses[path], migrated = migrate_other(path, data, rewrite=rewrite)
        except SyntaxError as error:
            migration.problems[path] = f"line {error.lineno or 1} does not parse: {error.msg}"
        except (RecursionError, MemoryError):
            migration.problems[path] = "its expressions are nested too deeply"
        except (InputError, OSError, ValueError, LookupError, RuntimeError) as error:
            migration.problems[path] = str(error)
        else:
            if migrated != data:
                migration.changes[path] = data, migrated
    return migration


def _walk(migration: Migration) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        migration.problems[Path(error.filename).relative_to(migration.root)] = str(error.strerror)

    for name, folders, files in os.walk(migration.root, onerror=unreadable):
        folder = Path(name)
        folders[:] = [one for one in folders if one not in _NOT_SOURCE and not _is_environment(folder / one)]
        for path in (folder / entry for entry in [*folders, *files]):
            if path.is_symlink() or path.is_dir() or path.is_file():
                yield path.relative_to(migration.root)


def _is_python(path: Path) -> bool:
    return path.suffix.lower() in (".py", ".pyw")


def _is_environment(folder: Path) -> bool:
    return os.access(folder / "pyvenv.cfg", os.F_OK) or os.access(folder / "conda-meta", os.F_OK)


def unified_diff(migration: Migration) -> bytes:
    return b"".join(patch(path.as_posix(), old, new) for path, (old, new) in migration.changes.items())


def write_copy(migration: Migration, target: Path) -> None:
    """Write the migrated project into a new or empty folder, whole or not at all."""
    target = target.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{target} already exists and is not an empty folder; choose a new one")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        copy = Path(scratch, "copy")
        copy.mkdir()
        for path in migration.paths:
            source = migration.root / path
            if path in migration.changes:
                (copy / path).write_bytes(migration.changes[path][1])
            elif source.is_symlink():
                # A link into the project must lead into the copy, and any other to where it led before.
                leads_to = Path(os.path.realpath(source))
                inside = leads_to.is_relative_to(migration.root)
                (copy / path).symlink_to(os.path.relpath(leads_to, source.parent) if inside else leads_to)
            elif source.is_dir():
                (copy / path).mkdir()
            else:
                shutil.copy2(source, copy / path)
        # Last and from below, since a folder may be read-only.
        for path in sorted((path for path in migration.paths if not (copy / path).is_symlink()), reverse=True):
            shutil.copymode(migration.root / path, copy / path)
        # A folder that the user made keeps its mode. A new one is no more open than the project.
        closed = migration.root.stat().st_mode | stat.S_IRWXU
        copy.chmod(stat.S_IMODE(target.stat().st_mode if target.exists() else copy.stat().st_mode & closed))
        copy.replace(target)
