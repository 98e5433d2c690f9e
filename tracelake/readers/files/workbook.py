"""A spreadsheet's workbook, whose sheets are read as the CSV files that they were."""

import csv
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from tracelake.dumps.folder import unpacked_limit
from tracelake.errors import InputError
from tracelake.readers.files.headers import TITLE_LINES

MAGIC = b"PK\x03\x04"


def first_rows(path: Path) -> dict[str, list[list[str]]]:
    """Of each sheet, by its name."""
    with _opened(path) as book:
        return {sheet.title: list(islice(_rows(sheet), TITLE_LINES)) for sheet in book.worksheets}


def copy_as_csv(path: Path, sheet: str, copy: Path) -> bool:
    """Gives whether its times were kept as numbers, which hold 16 digits of the 19."""
    with _opened(path) as book, copy.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(_rows(book[sheet]))
        first = islice(book[sheet].iter_rows(values_only=True), 2 * TITLE_LINES)
        return any(isinstance(cell, int | float) and 1e15 <= cell < 1e16 for row in first for cell in row)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import openpyxl

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            limit = unpacked_limit(path.stat().st_size)
            if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > limit:
                raise InputError(f"it unpacks to more than {limit:,} bytes, the limit for a file of its size")
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                yield book
    except (zipfile.BadZipFile, KeyError, SyntaxError, TypeError, IndexError, EOFError) as error:
        raise InputError(f"it is not a whole workbook ({error})") from error


def _rows(sheet: Any) -> Iterator[list[str]]:
    # Some programs record a sheet's size wrongly.
    sheet.reset_dimensions()
    return ([_text(cell) for cell in row] for row in sheet.iter_rows(values_only=True))


def _text(cell: object) -> str:
    """A time that was kept as a number is written out in full, and is then checked for rounding as in any table."""
    if isinstance(cell, float) and abs(cell) >= 1e15:
        return f"{cell:.3f}"
    return "" if cell is None else str(cell)
