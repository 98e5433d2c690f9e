"""A query's rows as a polars frame, in the types that a user of polars expects."""

from contextlib import suppress
from typing import Any

import duckdb
import polars as pl

from tracelake.duck import identifier

# Types that do not get through Arrow to polars: the SQL for a form that does, and the type to turn that into.
_DETOURS = {"INTERVAL": ("epoch_us(#{})", pl.Duration("us")), "UHUGEINT": ("#{}::VARCHAR", pl.UInt128())}


def frame_of(relation: duckdb.DuckDBPyRelation) -> pl.DataFrame:
    """DuckDB sums integers in 128 bits, which arrive as decimals."""
    kinds = list(map(str, relation.types))
    if _DETOURS.keys() & kinds:
        values = (_DETOURS[kind][0].format(at) if kind in _DETOURS else f"#{at}" for at, kind in enumerate(kinds, 1))
        relation = relation.project(", ".join(map("{} AS {}".format, values, map(identifier, relation.columns))))
    rows: pl.DataFrame = relation.pl()
    for place, kind in enumerate(kinds):
        if kind in _DETOURS:
            rows.replace_column(place, rows.to_series(place).cast(_DETOURS[kind][1]))
        elif "HUGEINT" in kind:
            rows.replace_column(place, _as_integers(rows.to_series(place)))
    return rows


def _as_integers(column: pl.Series) -> pl.Series:
    with suppress(pl.exceptions.InvalidOperationError):
        return column.cast(_with_integers(column.dtype, pl.Int64()))
    return column.cast(_with_integers(column.dtype, pl.Int128()))


def _with_integers(kind: Any, integer: pl.DataType) -> Any:
    match kind:
        case pl.Decimal(precision=38, scale=0):
            return integer
        case pl.List():
            return pl.List(_with_integers(kind.inner, integer))
        case pl.Array():
            return pl.Array(_with_integers(kind.inner, integer), kind.size)
        case pl.Map():
            return pl.Map(_with_integers(kind.key, integer), _with_integers(kind.value, integer))
        case pl.Struct():
            return pl.Struct({field.name: _with_integers(field.dtype, integer) for field in kind.fields})
    return kind
