"""Seeing that a query asks for certain runs only, so that a lake of thousands answers as fast as a lake of one."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb

from tracelake.duck import literal


def runs_asked_for(connection: duckdb.DuckDBPyConnection, query: str) -> tuple[set[str], set[str]] | None:
    """The runs and the tables, if every table is read alone under `WHERE run = '...'` or `run IN (...)`; else None."""
    if "run" not in query.lower():
        return None
    try:
        [(text,)] = connection.execute(f"SELECT json_serialize_sql({literal(query)})").fetchall()
        nodes = list(_objects(json.loads(text)))
    except (duckdb.Error, RecursionError):
        return None
    runs: set[str] = set()
    tables = []
    for select in (node for node in nodes if node.get("type") == "SELECT_NODE"):
        table = select.get("from_table") or {}
        is_plain = table.get("type") == "BASE_TABLE" and not table.get("column_name_alias")
        if is_plain and (named := _runs_in(select.get("where_clause") or {})):
            runs |= named
            tables.append(str(table.get("table_name")).lower())
    sources = [node for node in nodes if node.get("type") in ("BASE_TABLE", "TABLE_FUNCTION", "SHOW_REF")]
    return (runs, set(tables)) if tables and len(tables) == len(sources) else None


def _runs_in(condition: dict[str, Any]) -> set[str] | None:
    kind = condition.get("type")
    if kind == "CONJUNCTION_AND":
        return next(filter(None, map(_runs_in, condition["children"])), None)
    if kind not in ("COMPARE_EQUAL", "COMPARE_IN"):
        return None
    column, *values = condition.get("children") or (condition["left"], condition["right"])
    literals = [value.get("literal") or {} for value in values]
    is_run = [name.lower() for name in column.get("column_names", ())] == ["run"]
    is_text = all(found.get("kind") == "STRING" for found in literals)
    return {found["text"] for found in literals} if is_run and is_text else None


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects(item)
