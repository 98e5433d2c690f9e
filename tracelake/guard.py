"""Making sure that SQL from outside only reads.

DuckDB's sandbox cannot do that: a path that it may read, it may also write. So its parser and binder judge the query.
They admit no COPY or other change inside a subquery, and the bound plan shows every table function, however it was
reached. `duck.connect` locks the settings, through which logs and profiles could be written.
"""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import duckdb

from tracelake.errors import QueryError

_ONE_QUERY = "give exactly one query, such as a SELECT. A query cannot change the lake or write a file"
_EXPLAIN = re.compile(r"\s*explain\b(\s+analy[sz]e\b|\s*\(\s*(analy[sz]e|format)[\w\s,]*\))?", re.IGNORECASE)
# Where a plan may get its rows. Some other table functions run statements of their own.
_READERS = re.compile(
    r"\w+_(scan|get)|(read|parquet|duckdb|pragma|pg|icu)_\w+|json_(each|tree)"
    r"|range|generate_series|unnest|repeat(_row)?|glob|sniff_csv|empty_result",
    re.IGNORECASE,
)


def check_reads_only(
    connection: duckdb.DuckDBPyConnection, query: str, parameters: Mapping[str, Any] | None = None
) -> None:
    """The tables that the query reads must be there."""
    query = query[found.end() :] if (found := _EXPLAIN.match(query)) else query
    kinds = [statement.type.name for statement in connection.extract_statements(query)]
    if kinds not in (["SELECT"], ["MULTI"]):
        raise QueryError(_ONE_QUERY)
    if kinds == ["MULTI"]:
        _check_pivot(connection, query)
    end = next((start for start, token in tokens(query) if token == ";"), None)
    # The plan as it was bound, before the optimizer has left anything out.
    connection.execute("SET explain_output = 'all'")
    try:
        wrapped = f"EXPLAIN (FORMAT json) FROM ({query.encode()[:end].decode()}\n)"
        plan = connection.execute(wrapped, parameters or None).fetchall()[0][1]
    except duckdb.Error as error:
        if isinstance(error, duckdb.ParserException) or "top level" in str(error):
            raise QueryError(_ONE_QUERY) from error
        raise
    finally:
        connection.execute("RESET explain_output")
    _check_sources(_leaves(json.loads(plan)))


def tokens(query: str) -> list[tuple[int, str]]:
    """Each with its offset in bytes; in lower case, and without comments."""
    text, found = query.encode(), duckdb.tokenize(query)
    ends = [*(start for start, _ in found[1:]), len(text)]
    spans = ((start, end) for (start, kind), end in zip(found, ends, strict=False) if kind.name != "comment")
    return [(start, text[start:end].decode(errors="replace").strip().strip('"').lower()) for start, end in spans]


def _check_pivot(connection: duckdb.DuckDBPyConnection, query: str) -> None:
    """A PIVOT that lists no values runs its source to find them, before there is any plan to judge."""
    words = [token for _, token in tokens(query)]
    if "copy" in words:
        raise QueryError(_ONE_QUERY)
    listed = connection.execute("SELECT function_name FROM duckdb_functions() WHERE function_type = 'table'")
    functions = {name for (name,) in listed.fetchall()}
    _check_sources(name for name, following in pairwise(words) if following == "(" and name in functions)


def _check_sources(names: Iterator[str]) -> None:
    if name := next((name for name in names if not _READERS.fullmatch(name)), None):
        raise QueryError(f"{name.lower()}() is not allowed, since a query may only read")


def _leaves(operators: list[dict[str, Any]]) -> Iterator[str]:
    for operator in operators:
        yield from _leaves(operator["children"]) if operator["children"] else [operator["name"]]
