"""CSV files as the profiler writes them and as people save them again, read in blocks with every cell as text."""

import codecs
import re
from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from tracelake.errors import InputError
from tracelake.readers.conversion.problems import Problems
from tracelake.readers.files.headers import HEAD_BYTES, find_header, first_lines, header_key
from tracelake.text import UTF8, file_encoding

BLOCK_BYTES = 8 << 20
RECORD_LIMIT_BYTES = 64 << 20
_GROUPED = re.compile(r'[";\t|]\d{1,3}(,\d{3})+\.\d+[";\t|\r\n]')
_FOOTER_ROWS = 4
_TOTAL = r"(?i)^((grand |sub-?)?totals?|合计|总计|小计|汇总|总和)\s*[:\uff1a]?$"
# Looking for these bytes, and for any that are not ASCII, spares most files the search.
_IN_TOTALS = (b"otal", b"OTAL")


class CsvFile:
    """One file. Its header is the line that holds most of the `expected` headers, units aside.

    Columns are named by `header_key`; a repeated one gets `#2`, `#3`. Cells are trimmed, and an empty one or `N/A`
    is null. Once `blocks()` has ended, `is_cut_off` says whether a last, incomplete row was left out.
    Rows that say Total are left out too.
    """

    def __init__(self, path: Path, expected: Collection[str], problems: Problems | None = None) -> None:
        self.path, self._problems = path, problems or Problems([], "")
        self.encoding = file_encoding(path)
        if self.encoding not in UTF8:
            self._problems.add("warning", "other_encoding", encoding=self.encoding)
        self.is_cut_off = False
        with path.open(encoding=self.encoding, errors="replace", newline="") as file:
            lines = first_lines(file.read(HEAD_BYTES))
        if not any(line.strip() for line in lines):
            raise InputError("the file is empty")
        index, self.separator, self.headers = find_header(lines, expected)
        self._header_bytes = len("".join(lines[: index + 1]).encode())
        # A number such as "1,234.5" shows it. Without its point, it could be a shape or have a decimal comma.
        self._groups_thousands = bool(_GROUPED.search("".join(lines)))
        self._line_end = b"\r" if lines[index].endswith("\r") else b"\n"
        self.columns = _numbered([header_key(header) for header in self.headers])

    def blocks(self) -> Iterator[pl.DataFrame]:
        pending, skip = b"", self._header_bytes
        for block in self._utf8():
            pending, skip = pending + block[skip:], max(0, skip - len(block))
            end = self._end_of_last_record(pending)
            if end:
                yield self._parse(pending[:end])
                pending = pending[end:]
            if len(pending) > RECORD_LIMIT_BYTES:
                raise InputError(f"a row is longer than {RECORD_LIMIT_BYTES >> 20} MiB; a quote is probably unclosed")
        if self._line_end in pending.strip() and pending.count(self.separator.encode()) >= 2 * len(self.columns):
            raise InputError("a quote is never closed, so the rows after it cannot be told apart")
        if pending.strip():
            self.is_cut_off = pending.count(b'"') % 2 == 1 or self._cell_count(pending) < len(self.columns)
            if self.is_cut_off:
                self._problems.add("error", "cut_off_rows")
            else:
                yield self._parse(pending)

    def read(self) -> pl.DataFrame:
        """The whole file at once; for small files."""
        return pl.concat([pl.DataFrame(schema=dict.fromkeys(self.columns, pl.String)), *self.blocks()])

    def decimal_text(self, column: str) -> pl.Expr:
        """A column of numbers with a point as its decimal mark, still as text."""
        if self._groups_thousands:
            return pl.col(column).str.replace_all(",", "", literal=True)
        return pl.col(column).str.replace(",", ".", literal=True) if self.separator != "," else pl.col(column)

    def _utf8(self) -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder(self.encoding)("replace")
        with self.path.open("rb") as file:
            while block := file.read(BLOCK_BYTES):
                yield block if self.encoding == "utf-8" else decoder.decode(block).encode()

    def _end_of_last_record(self, text: bytes) -> int:
        # A line end inside a cell has an odd number of quotes before it.
        end = text.rfind(self._line_end)
        quotes = text.count(b'"', 0, max(end, 0))
        while end >= 0 and quotes % 2:
            previous = text.rfind(self._line_end, 0, end)
            quotes -= text.count(b'"', previous + 1, end)
            end = previous
        return end + 1

    def _cell_count(self, record: bytes) -> int:
        return re.sub(rb'"[^"]*"', b"", record).count(self.separator.encode()) + 1

    def _parse(self, records: bytes) -> pl.DataFrame:
        # One spare column shows rows that are too long; the first line fixes the width whatever the rows hold.
        names = [*self.columns, "#spare"]
        first_line = self.separator.join("_" * len(names)).encode() + self._line_end
        if self.separator == ",":
            # The profiler puts a tab after each timestamp. Without it there is seldom anything left to trim.
            records = records.replace(b"\t,", b",")
        try:
            rows = pl.read_csv(
                first_line + records,
                has_header=False,
                new_columns=names,
                separator=self.separator,
                eol_char=self._line_end.decode(),
                infer_schema=False,
                null_values=["", "N/A"],
                truncate_ragged_lines=True,
                encoding="utf8-lossy",
            ).slice(1)
        except pl.exceptions.PolarsError as error:
            raise InputError(f"it is not valid CSV: {str(error).splitlines()[0][:200]}") from error
        if b"\t" in records or b" " in records:
            rows = pl.DataFrame([_trimmed(column) for column in rows])
        if rows["#spare"].null_count() < rows.height:
            raise InputError("a row has more cells than the header, so its values cannot be told apart")
        rows = rows.drop("#spare")
        has_no_empty_row = any(column.null_count() == 0 for column in rows)
        rows = rows if has_no_empty_row else rows.filter(pl.any_horizontal(pl.all().is_not_null()))
        may_have_totals = not records.isascii() or any(part in records for part in _IN_TOTALS)
        return self.without(rows, _are_totals(rows)) if may_have_totals else rows

    def without(self, rows: pl.DataFrame, are_totals: pl.Series) -> pl.DataFrame:
        self._problems.count("warning", "total_rows", int(are_totals.sum()), "rows")
        return rows.filter(~are_totals) if are_totals.any() else rows


def _are_totals(rows: pl.DataFrame) -> pl.Series:
    """A spreadsheet's user puts the word first in its row; or, below the table, in any column."""
    is_first = rows.select(pl.coalesce(pl.all()).str.contains(_TOTAL)).to_series()
    is_below = rows.tail(_FOOTER_ROWS).select(pl.any_horizontal(pl.all().str.contains(_TOTAL))).to_series()
    return pl.concat([is_first.head(rows.height - len(is_below)), is_below]).fill_null(False)


def _trimmed(column: pl.Series) -> pl.Series:
    column = column.str.strip_chars()
    return column.set((column == "") | (column == "N/A"), None)


def _numbered(keys: list[str]) -> list[str]:
    counts = [keys[: index + 1].count(key) for index, key in enumerate(keys)]
    return [key if key and count == 1 else f"{key}#{count}" for key, count in zip(keys, counts, strict=True)]
