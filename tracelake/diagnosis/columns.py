"""Query results as numpy arrays."""

from collections.abc import Iterator
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Columns = dict[str, Array]
_BLOCK_ROWS = 1 << 18


def read(connection: duckdb.DuckDBPyConnection, table: str, columns: str, *, order: str | None = None) -> Columns:
    """The columns must hold no NULL."""
    rows = connection.execute(f"SELECT {columns} FROM {table}" + (f" ORDER BY {order}" if order else ""))
    return {name: np.asarray(values) for name, values in rows.fetchnumpy().items()}


def read_blocks(connection: duckdb.DuckDBPyConnection, table: str, columns: str) -> Iterator[Columns]:
    """Numbers without NULLs, a block at a time."""
    for block in connection.sql(f"SELECT {columns} FROM {table}").to_arrow_reader(_BLOCK_ROWS):
        yield {name: column.to_numpy() for name, column in zip(block.schema.names, block.columns, strict=True)}


def run_starts(*keys: Array) -> Array:
    """Whether each row differs from the one before in any key."""
    is_new = np.ones(len(keys[0]), bool)
    is_new[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return is_new


def numbered(*keys: Array) -> Array:
    """A number from 0 for each combination of keys, in their order."""
    order = np.lexsort(keys[::-1])
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(run_starts(*(key[order] for key in keys))) - 1
    return numbers


def nearest(rising: Array, values: Array) -> Array:
    """Where in `rising` the nearest to each value is."""
    return np.searchsorted(rising[:-1] + np.diff(rising) // 2, values)
