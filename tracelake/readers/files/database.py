"""The profiler's SQLite files, streamed straight to Arrow."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast

import adbc_driver_manager
import adbc_driver_sqlite
import polars as pl
import pyarrow as pa

from tracelake.catalog.schemas import Column, schemas
from tracelake.errors import InputError
from tracelake.readers.files.headers import header_key, unit_of, without_unit
from tracelake.readers.files.values import ID_COLUMNS, NANOSECONDS, NO_ID, NO_TEXT, TRAFFIC_BYTES

BATCH_ROWS = 65_536
_PATH_LIMIT_BYTES = 500
_MAGIC = b"SQLite format 3\0"
_SAMPLES = {"INTEGER": "0", "REAL": "0.5", "TEXT": "''"}
_SCALES = NANOSECONDS | TRAFFIC_BYTES

# An SQL expression, and how to read it: INTEGER, REAL, TEXT, `s` for an id in STRING_IDS, or the name of an enum table.
Field = tuple[str, str]


class Database:
    """One file, opened so that nothing is ever written beside it. Names match in any case, with or without `_`."""

    def __init__(self, path: Path) -> None:
        _check_whole(path)
        with _short(path) as short:
            uri = f"{short.as_uri()}?mode=ro&immutable=1"
            self._small = sqlite3.connect(uri, uri=True)
            self._database = adbc_driver_sqlite.connect(uri)
            self._bulk = adbc_driver_manager.AdbcConnection(self._database)
        self._small.text_factory = lambda raw: raw.decode(errors="replace")
        self._columns: dict[str, dict[str, str]] = {}
        # Views are left out: they could compute without end.
        self.tables = {name.upper() for (name,) in self.rows("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._small.close()
        self._bulk.close()
        self._database.close()

    def has(self, *tables: str) -> bool:
        """Whether each of the tables is there and has a row."""
        return all(table.upper() in self.tables and self.rows(f'SELECT 1 FROM "{table}" LIMIT 1') for table in tables)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        """For a handful of rows."""
        return self._small.execute(query).fetchall()

    def column(self, spelling: str, *tables: str) -> str | None:
        """The qualified column in the first of the tables that has it."""
        for table in tables:
            if table not in self._columns:
                names = (name for _, name, *_ in self.rows(f'PRAGMA table_info("{table}")'))
                self._columns[table] = {header_key(name): name for name in names if name.isidentifier()}
            if name := self._columns[table].get(header_key(spelling)):
                return f'{table}."{name}"'
        return None

    def fields(self, table: str, *sources: str) -> dict[str, Field]:
        """The columns of an ingested table that these source tables can fill."""
        found = {}
        for column in schemas()[table].columns:
            if field := next(filter(None, (self._field(column, spelling, sources) for spelling in column.db)), None):
                found[column.name] = field
            elif column.required and column.db:
                raise InputError(f"its table {sources[0]} has no column {column.db[0].rpartition(':')[2]}")
        return self.device_field(*sources) | found

    def device_field(self, *sources: str) -> dict[str, Field]:
        """One file can hold several devices."""
        column = self.column("deviceId", *sources)
        return {"device": (f"nullif(nullif({column}, {NO_ID}), -1)", "INTEGER")} if column else {}

    def read(self, table: str, source: str, **more: Field) -> Iterator[pl.DataFrame]:
        """One source table in an ingested table's columns; nothing if it is absent."""
        if self.has(source):
            yield from self.select(self.fields(table, source) | more, source)

    def select(self, fields: Mapping[str, Field], source: str) -> Iterator[pl.DataFrame]:
        """Batches of `SELECT fields FROM source`, with ids of strings and enums looked up."""
        types = {name: kind if kind in _SAMPLES else "INTEGER" for name, (_, kind) in fields.items()}
        # The driver takes each column's type from its first value, so a first row of known types leads.
        samples = ", ".join(f'{_SAMPLES[kind]} AS "{name}"' for name, kind in types.items())
        values = ", ".join(f"CAST({fields[name][0]} AS {kind})" for name, kind in types.items())
        with adbc_driver_manager.AdbcStatement(self._bulk) as statement:
            statement.set_options(**{"adbc.sqlite.query.batch_rows": str(BATCH_ROWS)})
            statement.set_sql_query(f"SELECT {samples} UNION ALL SELECT {values} FROM {source}")
            stream, _ = statement.execute_query()
            with pa.RecordBatchReader.from_stream(stream) as batches:
                for index, batch in enumerate(batches):
                    batch.validate(full=True)
                    rows = cast(pl.DataFrame, pl.from_arrow(batch)).slice(0 if index else 1)
                    yield pl.DataFrame([self._looked_up(rows[name], kind) for name, (_, kind) in fields.items()])

    def frame(self, fields: Mapping[str, Field], source: str) -> pl.DataFrame:
        return pl.concat(self.select(fields, source))

    @cached_property
    def strings(self) -> pl.DataFrame:
        return self._names("STRING_IDS", "value")

    def _names(self, table: str, column: str) -> pl.DataFrame:
        if not self.has(table):
            raise InputError(f"it has no table {table}, so nothing in it has a name")
        # An empty text is the shape of a scalar.
        nothing = ", ".join(f"'{text}'" for text in NO_TEXT if text)
        text = f"CASE WHEN {column} NOT IN ({nothing}) THEN {column} END"
        # A last row without text answers for every id that is not listed.
        source = f"(SELECT id, {column} FROM {table} WHERE id >= 0 UNION ALL SELECT {2**63 - 1}, NULL)"
        return self.frame({"id": ("id", "INTEGER"), "text": (text, "TEXT")}, source).sort("id").rechunk()

    def _looked_up(self, ids: pl.Series, kind: str) -> pl.Series:
        if kind in _SAMPLES:
            return ids
        # The oldest files keep enums among the strings.
        names = self._names(kind, "name") if kind != "s" and kind in self.tables else self.strings
        if ids.null_count() == len(ids):
            return ids.cast(pl.String)
        known = names["id"].to_numpy()
        wanted = (ids.fill_null(-1) if ids.has_nulls() else ids).to_numpy()
        places = known.searchsorted(wanted).clip(max=len(known) - 1)
        places[known[places] != wanted] = len(known) - 1
        return names["text"].gather(places).alias(ids.name)

    def _field(self, column: Column, spelling: str, sources: tuple[str, ...]) -> Field | None:
        lookup, _, spelled = spelling.rpartition(":")
        terms = [self.column(without_unit(term), *sources) for term in spelled.split(" - ")]
        if not all(terms):
            return None
        value = " - ".join(f"CAST({term} AS INTEGER)" for term in terms) if len(terms) > 1 else str(terms[0])
        if lookup:
            return value, lookup
        if unit := unit_of(spelled):
            value = f"round({value} * {_SCALES[unit]}.0)"
        elif column.name == "step":
            value = f"nullif(ltrim({value}, 'step'), '')"
        elif column.name == "thread":
            value = f"{value} & {NO_ID}"
        elif column.name in ID_COLUMNS or column.name == "bytes":
            value = f"nullif(nullif(CAST({value} AS INTEGER), {NO_ID}), -1)"
        return value, {"VARCHAR": "TEXT", "DOUBLE": "REAL"}.get(column.type, "INTEGER")


@contextmanager
def _short(path: Path) -> Iterator[Path]:
    """SQLite follows links and then refuses a long path, so such a file is copied. The copy lasts while it is open."""
    if len(os.fsencode(path.resolve())) <= _PATH_LIMIT_BYTES:
        yield path.absolute()
        return
    with tempfile.TemporaryDirectory(prefix="tracelake-") as folder:
        yield shutil.copyfile(path, Path(folder, "copy.db"))


def _check_whole(path: Path) -> None:
    with path.open("rb") as file:
        header = file.read(100)
    if not header:
        raise InputError("the file is empty")
    if not header.startswith(_MAGIC):
        raise InputError("it is not a SQLite database")
    page_bytes, pages = int.from_bytes(header[16:18]), int.from_bytes(header[28:32])
    expected, size = (65_536 if page_bytes == 1 else page_bytes) * pages, path.stat().st_size
    if size < expected:
        raise InputError(f"it is cut off: {size:,} of {expected:,} bytes are there")
