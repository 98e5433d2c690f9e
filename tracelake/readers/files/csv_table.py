"""A CSV file read into an ingested table's columns, by the spellings that its schema lists."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from math import isclose

import polars as pl

from tracelake.catalog.schemas import Column, schemas
from tracelake.errors import InputError
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.clock import EPOCH_FLOOR_NS
from tracelake.readers.files import workbook
from tracelake.readers.files.contents import sheets_of
from tracelake.readers.files.csv_file import CsvFile
from tracelake.readers.files.headers import header_key, unit_of, without_unit
from tracelake.readers.files.values import ID_COLUMNS, MEMORY_BYTES, NANOSECONDS, identifier, instant_ns, whole

_SCALES = {**NANOSECONDS, **MEMORY_BYTES, "%": 0.01}
_DEVICE = next(column for column in schemas()["kernels"].columns if column.name == "device")
_STATISTIC = re.compile(r"(?i)^(sum|average|avg|mean|median|max|min|求和|平均值?|最[大小]值?)\s*[:\uff1a]?$")
_STATISTIC_ROWS = 8
_LABELS = ("name", "step", "component")
_ROUNDED = (
    "the timestamps in {header} have been rounded, as a spreadsheet does ({example}), so they are not used. "
    "Use the file as the profiler wrote it"
)


def open_csv(conversion: Conversion, name: str, expected: list[str]) -> CsvFile:
    path = conversion.files.path(name)
    with path.open("rb") as file:
        is_workbook = file.read(4) == workbook.MAGIC
    if is_workbook:
        sheets = sheets_of(path)
        if not (sheet := sheets.get(posixpath.basename(name)) or next(iter(sheets.values()), None)):
            raise InputError("it is a workbook, and no sheet of it has a known header")
        if workbook.copy_as_csv(path, sheet, path := conversion.scratch / "sheet.csv"):
            conversion.problems.add("warning", "times_as_numbers")
    return CsvFile(path, expected, conversion.problems)


class CsvTable:
    """Call it inside `conversion.reading(name)`. Cells that the schema does not name stay text, under `~key`."""

    def __init__(self, conversion: Conversion, name: str, table: str) -> None:
        self._conversion, self._sums = conversion, defaultdict[str, float](float)
        columns = [column for column in schemas()[table].columns if column.csv]
        self.file = open_csv(conversion, name, [spelling for column in columns for spelling in column.csv])
        self._headers = dict(zip(self.file.columns, self.file.headers, strict=True))
        self._bound = {column: found for column in columns if (found := self._bind(column))}
        if missing := [column.csv[0] for column in columns if column.required and column not in self._bound]:
            raise InputError(f"it has no column {' or '.join(missing)}")
        taken = {key for key, _ in self._bound.values()}
        if repeated := [self._headers[key] for key in taken if f"{key}#2" in self._headers]:
            raise InputError(f"it has two columns called {repeated[0]}")
        # The headers left over, by the name of their column.
        self.others = {f"~{key}": header for key, header in self._headers.items() if key not in taken}
        if "deviceid" in self._headers and not self.has("device"):
            self._bound[_DEVICE] = ("deviceid", None)

    def has(self, name: str) -> bool:
        return any(column.name == name for column in self._bound)

    def blocks(self) -> Iterator[pl.DataFrame]:
        typed: dict[str, pl.Expr] = {}
        others = {name: pl.col(name[1:]) for name in self.others}
        for cells in self.file.blocks():
            typed = typed or {
                column.name: self._typed(column, key, self._unit(column, cells[key], unit))
                for column, (key, unit) in self._bound.items()
            }
            rows = cells.select(**typed, **others)
            if added := self._added(cells, rows):
                are_added = pl.int_range(rows.height, eager=True).is_in(added)
                cells, rows = self.file.without(cells, are_added), rows.filter(~are_added)
            for column, (key, _) in self._bound.items():
                self._check(column, cells[key], rows[column.name])
            ids = [identifier(pl.col(name)).alias(name) for name in typed if name in ID_COLUMNS]
            yield rows.with_columns(ids) if ids else rows

    def _added(self, cells: pl.DataFrame, rows: pl.DataFrame) -> list[int]:
        """Rows of statistics that do not say Total. An operator can be called Sum, so that word alone is not enough."""
        numbers = [key for column, (key, _) in self._bound.items() if column.type != "VARCHAR"]
        labels = [key for column, (key, _) in self._bound.items() if column.name in _LABELS]
        amounts = [rows[c.name] for c in self._bound if c.name.endswith(("_ns", "bytes")) and not c.instant]
        for amount in amounts:
            self._sums[amount.name] += float(amount.cast(pl.Float64).sum())
        last = dict(enumerate(cells.tail(_STATISTIC_ROWS).to_dicts(), max(0, cells.height - _STATISTIC_ROWS)))
        added = [index for index, row in last.items() if any(_STATISTIC.match(row[key] or "") for key in numbers)]
        is_unnamed = last and labels and all(_STATISTIC.match(last[cells.height - 1][key] or "sum") for key in labels)
        return [*added, cells.height - 1] if is_unnamed and any(map(self._ends_in_sum, amounts)) else added

    def _ends_in_sum(self, amount: pl.Series) -> bool:
        """Whether its last value is the sum of several above it."""
        last = amount[-1]
        return bool(last and isclose(2 * last, self._sums[amount.name], rel_tol=1e-5) and last not in amount.head(-1))

    def _bind(self, column: Column) -> tuple[str, str | None] | None:
        """The file's column and its unit; the header's own unit goes before the usual one."""
        for spelling in map(header_key, column.csv):
            # Old files have both `Time(%)` and `Time(ns)`.
            for key in sorted(self.file.columns, key=lambda key: (unit_of(key) == "%") != (unit_of(spelling) == "%")):
                if without_unit(key) == without_unit(spelling):
                    return key, unit_of(key) or unit_of(spelling)
        return None

    def _unit(self, column: Column, cells: pl.Series, usual: str | None) -> str | None:
        """Old headers give instants no unit, and releases differ: take the one that puts them in the capture."""
        if not column.instant or unit_of(cells.name):
            return usual
        middle = cells.to_frame().select(self.file.decimal_text(cells.name).cast(pl.Float64, strict=False).median())
        time, window = middle.item() or 0, self._conversion.clock.declared_window
        if time >= EPOCH_FLOOR_NS:
            return "ns"
        if not window or not time or time * 1000 >= EPOCH_FLOOR_NS:
            return usual
        began = window[0] - (self._conversion.clock.offset_ns or 0)
        return min(("ns", "us", "ms"), key=lambda unit: abs(time * NANOSECONDS[unit] - began))

    def _typed(self, column: Column, key: str, unit: str | None) -> pl.Expr:
        if column.type == "VARCHAR":
            return pl.col(key)
        if column.type == "BOOLEAN":
            return pl.col(key).str.to_uppercase().is_in(["YES", "TRUE", "1"])
        if unit and unit not in (NANOSECONDS if column.name.endswith("_ns") else _SCALES):
            raise InputError(f"the column {self._headers[key]} has a unit that does not fit it")
        text, scale = self.file.decimal_text(key), _SCALES[unit] if unit else 1
        if column.instant:
            return self._conversion.clock.on_epoch(instant_ns(text, unit or "ns"))
        if column.type == "BIGINT":
            return whole(text, scale)
        number = text.cast(pl.Float64, strict=False)
        return (number * scale if unit else number).fill_nan(None)

    def _check(self, column: Column, cells: pl.Series, values: pl.Series) -> None:
        header = self._headers[cells.name]
        if column.instant and (example := _rounded(cells.drop_nulls())):
            raise InputError(_ROUNDED.format(header=header, example=example))
        # A required value that is missing is counted when its row is left out; `host` is a device of API files.
        if not column.required and column.name != "device":
            self._conversion.problems.count(
                "warning", "cells_not_numbers", values.null_count() - cells.null_count(), header
            )


def _rounded(times: pl.Series) -> str | None:
    """An example, if times show an exponent, or all stop at the 15 digits that a spreadsheet keeps."""
    with_exponent = times.filter(times.str.contains(r"^\d[.,]?\d*[eE]\+?\d+$"))
    if len(with_exponent):
        return str(with_exponent[0])
    is_cut = len(times) >= 4 and times.head(64).str.contains(r"^\d{15}0([.,]0*)?$").all()
    return str(times[0]) if is_cut else None
