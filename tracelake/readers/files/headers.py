"""The header of a table, however it was spelled and wherever in the file's first lines it stands."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import lru_cache

from tracelake.errors import InputError

HEAD_BYTES = 1 << 16
TITLE_LINES = 50
_SEPARATORS = ",;\t|"
_UNIT = re.compile(r"\s*\((ns|us|ms|s|b|bytes?|[kmg]b|[kmg]b/s|%)\)$", re.IGNORECASE)


@lru_cache(4096)
def header_key(header: str) -> str:
    """A header without what differs between writers: letter case, width, spaces and underscores."""
    return re.sub(r"[\s_\ufeff]+", "", unicodedata.normalize("NFKC", header)).lower().replace("μ", "u")


@lru_cache(4096)
def without_unit(key: str) -> str:
    return _UNIT.sub("", key)


@lru_cache(4096)
def unit_of(key: str) -> str | None:
    found = _UNIT.search(key)
    return found[1].lower() if found else None


def first_lines(head: str) -> list[str]:
    return io.StringIO(head, newline="").readlines()[:TITLE_LINES]


def possible_headers(lines: list[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each line's number, with each separator that it may have and the cells that this gives."""
    for index, line in enumerate(lines):
        for separator in (separator for separator in _SEPARATORS if separator in line or separator == ","):
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            except csv.Error:
                continue
            yield index, separator, [cell.strip() for cell in cells]


def bare_keys(headers: Collection[str]) -> set[str]:
    return {without_unit(header_key(header)) for header in headers}


def find_header(lines: list[str], expected: Collection[str]) -> tuple[int, str, list[str]]:
    """The first line with three of the expected headers, units aside, or else the one with most."""
    wanted, best, most = bare_keys(expected), None, 0
    for found in possible_headers(lines):
        if best and most >= 3 and found[0] > best[0]:
            break
        if (known := len(wanted & bare_keys(found[2]))) > most:
            best, most = found, known
    if best is None:
        raise InputError(f"no header was found; it should name columns such as {', '.join(list(expected)[:3])}")
    return best
