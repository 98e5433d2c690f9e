"""DuckDB as tracelake uses it: offline, within the machine's allowance, and with all outside text quoted."""

import glob
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import duckdb

from tracelake.errors import TransientError
from tracelake.machine import allowance

# DuckDB takes only UTF-8, and in a pattern it takes a backslash for a separator.
_UNSPEAKABLE = re.compile(r"[\\\udc80-\udcff]")
_CHANGED_LATER = ["threads", "memory_limit", "explain_output", "parquet_metadata_cache", "disabled_optimizers"]
_CHANGED_LATER += ["enable_progress_bar", "enable_progress_bar_print"]
# On few rows, these take longer to run than they save.
_FOR_MANY_ROWS = (
    "statistics_propagation|compressed_materialization|common_subplan|projection_placement|projection_pullup"
    "|join_filter_pushdown|column_lifetime|late_materialization"
)
_open_folders: dict[tuple[int, int], int] = {}
_Result = TypeVar("_Result")
_readable_folders: list[str] = []


def connect(*, threads: int | None = None, spill: Path | None = None) -> duckdb.DuckDBPyConnection:
    allowed = allowance()
    private = None if spill else _private_folder()
    spill = spill or private
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            # Else a mistyped table is looked for among the caller's Python variables.
            "python_enable_replacements": False,
            "temp_directory": speakable(spill) if spill else "",
            "threads": threads or allowed.threads,
            "async_threads": 0 if threads == 1 else threads or allowed.threads,
            # On a large host, the threads of every worker would be bound to the same few cores.
            "pin_threads": "off",
            "memory_limit": f"{allowed.memory_bytes}B",
        }
    )
    if _readable_folders:
        connection.execute("SET allowed_directories = ?", [_readable_folders])
        connection.execute("SET enable_external_access = false")
    if private:
        weakref.finalize(connection, shutil.rmtree, private, ignore_errors=True)
    connection.execute(
        f"SET enable_progress_bar = false;SET allowed_configs = {_CHANGED_LATER};SET lock_configuration = true"
    )
    return connection


def plan_for_size(connection: duckdb.DuckDBPyConnection, *, is_small: bool) -> None:
    """With few rows, planning is most of the work."""
    # Releases differ in the optimizers that they have.
    known = connection.execute("FROM duckdb_optimizers()").fetchall() if is_small else []
    skipped = ",".join(name for (name,) in known if re.fullmatch(_FOR_MANY_ROWS, name))
    connection.execute(f"SET disabled_optimizers = '{skipped}'")


def confine_to(folders: Iterable[str]) -> None:
    """From now on, this process's new connections reach no file outside these folders."""
    paths = [speakable(f"{folder}/") for folder in folders]
    _readable_folders[:] = dict.fromkeys([*paths, *map(glob.escape, paths)])


def _private_folder() -> Path | None:
    """To spill into. DuckDB would use the current folder, which may be a dump's, and make one that all can read."""
    with suppress(OSError):
        return Path(tempfile.mkdtemp(prefix="tracelake-", dir=os.environ.get("TMPDIR") or "/tmp"))
    # Most queries never spill, and can do without.
    return None


def within_memory(connection: duckdb.DuckDBPyConnection, work: Callable[[], _Result]) -> _Result:
    """Some operators cannot spill. Work that runs out is tried again with all of the budget, then on one thread."""
    allowed = allowance()
    remedies = [f"SET memory_limit = '{allowed.most_bytes}B'"] if allowed.most_bytes > allowed.memory_bytes else []
    for remedy in [*remedies, "SET threads = 1"]:
        with suppress(duckdb.OutOfMemoryException):
            return work()
        connection.execute(remedy)
    try:
        return work()
    except duckdb.OutOfMemoryException as error:
        cause = str(error).partition("\n")[0]
        subject = "".join(f"{note}: " for note in getattr(error, "__notes__", ()))
        raise TransientError(f"{subject}{cause}. Give it more with --memory, or on a larger machine") from error


def teach(
    connection: duckdb.DuckDBPyConnection,
    macros: Iterable[str] = (),
    settings: Mapping[str, object] | None = None,
    *,
    renders: bool = False,
) -> None:
    """Give a connection what models use: macros, settings for `getvariable`, and `render(key, arguments)`."""
    for macro in macros:
        connection.execute(macro.replace("CREATE MACRO", "CREATE MACRO IF NOT EXISTS", 1))
    for name, value in (settings or {}).items():
        connection.execute(f"SET VARIABLE {identifier(name)} = {_value(value)}")
    if renders:
        from tracelake.messages import render

        # It is there already if an earlier model used it.
        with suppress(duckdb.NotImplementedException, duckdb.CatalogException):
            text = duckdb.sqltypes.VARCHAR
            connection.create_function("render", lambda key, arguments: render(key, arguments), [text, text], text)


def _value(value: object) -> str:
    if value is None or isinstance(value, str):
        return "NULL::VARCHAR" if value is None else literal(value)
    return f"{value!r}::DOUBLE" if isinstance(value, float) else repr(value)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def file_pattern(path: str | os.PathLike[str]) -> str:
    """DuckDB reads every path as a glob."""
    return glob.escape(speakable(path))


def speakable(path: str | os.PathLike[str]) -> str:
    """The same file by a path that DuckDB can take: folders whose names it cannot are reached through a handle."""
    text = os.fspath(path)
    odd = max((found.end() for found in _UNSPEAKABLE.finditer(text, 0, text.rfind("/"))), default=0)
    if not odd or "://" in text:
        return text
    folder = Path(text[: text.index("/", odd)])
    status = folder.stat()
    if (status.st_dev, status.st_ino) not in _open_folders:
        _open_folders[status.st_dev, status.st_ino] = os.open(folder, os.O_RDONLY)
    return f"/proc/self/fd/{_open_folders[status.st_dev, status.st_ino]}{text[text.index('/', odd) :]}"


def no_rows(columns: Mapping[str, str]) -> str:
    """A query with these columns and types, and no rows."""
    return f"SELECT {', '.join(f'NULL::{kind} AS {identifier(name)}' for name, kind in columns.items())} WHERE false"
