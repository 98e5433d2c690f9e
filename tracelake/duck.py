"""DuckDB as tracelake uses it: offline, and with all outside text quoted."""

import glob
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress

import duckdb


def connect(**settings: str | int | bool) -> duckdb.DuckDBPyConnection:
    offline: dict[str, str | int | bool] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        # Else a mistyped table is looked for among the caller's Python variables.
        "python_enable_replacements": False,
        # Else a large query spills into the current folder, which may be a dump's.
        "temp_directory": f"{os.environ.get('TMPDIR') or '/tmp'}/tracelake-{os.urandom(6).hex()}",
    }
    connection = duckdb.connect(config={**offline, **settings})
    connection.execute("SET enable_progress_bar = false")
    return connection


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
            text = duckdb.sqltype("VARCHAR")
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
    return glob.escape(os.fspath(path))


def no_rows(columns: Mapping[str, str]) -> str:
    """A query with these columns and types, and no rows."""
    return f"SELECT {', '.join(f'NULL::{kind} AS {identifier(name)}' for name, kind in columns.items())} WHERE false"
