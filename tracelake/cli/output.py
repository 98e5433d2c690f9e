"""Printing rows as a table, JSON or CSV. `rich.Table` would take a second for a thousand rows."""

import csv
import json
import math
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import click
from rich.cells import cell_len

Row = Sequence[Any]

TABLE_ROW_LIMIT = 1000
_ERRORS_SHOWN = 10
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def print_rows(columns: Sequence[str], rows: Iterable[Row], form: str) -> None:
    {"table": _print_table, "json": _print_json, "csv": _print_csv}[form](columns, rows)


def print_records(records: Sequence[Mapping[str, Any]], form: str, *, columns: Sequence[str] = ()) -> None:
    columns = columns or (list(records[0]) if records else [])
    print_rows(columns, ([record[column] for column in columns] for record in records), form)


def printable(text: str, *, keep_lines: bool = False) -> str:
    """Spell out control characters, so that text from a dump cannot steer the terminal."""
    return _CONTROL.sub(lambda found: "\n" if keep_lines and found[0] == "\n" else ascii(found[0])[1:-1], text)


def print_written(path: Path) -> None:
    """Name a file that was written, unless its content went to the standard output."""
    with suppress(OSError):
        if os.path.samestat(path.stat(), os.fstat(1)):
            return
    print(printable(str(path)))


def wrapped(text: str, *, indent: str = "") -> str:
    """A sentence made printable, and broken to the terminal's width with a hanging indent."""
    width = min(shutil.get_terminal_size((110, 40)).columns, 120)
    if cell_len(text) > len(text):
        # Chinese has no spaces to break at. Other text keeps its long words whole, since they may be paths.
        from rich.console import Console
        from rich.text import Text

        lines = Text(printable(text)).wrap(Console(), max(width - len(indent) - 2, 2))
        return indent + f"\n{indent}  ".join(line.plain.rstrip() for line in lines)
    wrapper = textwrap.TextWrapper(width, indent, f"{indent}  ", break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(printable(text))


def to_json(value: Any) -> str:
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(_plain(value), ensure_ascii=False))


def aligned(rows: Sequence[Sequence[str]], right: Sequence[bool]) -> list[str]:
    """Lay cells out in columns, one string a row."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def pad(cell: str, width: int, to_right: bool) -> str:
        fill = " " * (width - cell_len(cell))
        return fill + cell if to_right else cell + fill

    return ["  ".join(map(pad, row, widths, right)).rstrip() for row in rows]


def _print_table(columns: Sequence[str], rows: Iterable[Row]) -> None:
    head = list(islice(rows, TABLE_ROW_LIMIT + 1))
    shown = head[:TABLE_ROW_LIMIT]
    numeric = [any(_is_number(row[index]) for row in shown) for index in range(len(columns))]
    header, *lines = aligned([[_cell(value) for value in row] for row in [columns, *shown]], numeric)
    print(header, "-" * min(max(map(cell_len, [header, *lines])), 120), *lines, sep="\n")
    if len(head) > len(shown):
        print(f"... only the first {TABLE_ROW_LIMIT:,} rows are shown; --format csv or json prints all")
    elif not shown:
        print("(no rows)")


def _print_json(columns: Sequence[str], rows: Iterable[Row]) -> None:
    # A join may give two columns one name, and an object would keep only the last.
    keys: list[str] = []
    for name in columns:
        others = (f"{name}_{number}" for number in count(1))
        keys.append(next(key for key in others if key not in (*columns, *keys)) if name in keys else name)
    sys.stdout.write("[")
    for index, row in enumerate(rows):
        sys.stdout.write((",\n" if index else "") + to_json(dict(zip(keys, row, strict=True))))
    sys.stdout.write("]\n")


def _print_csv(columns: Sequence[str], rows: Iterable[Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    # A file or a program gets the text as it is.
    is_shown = sys.stdout.isatty()
    writer.writerows([_csv_cell(value, is_shown) for value in row] for row in chain([columns], rows))


def _csv_cell(value: Any, is_shown: bool) -> Any:
    if isinstance(value, list | dict):
        return to_json(value)
    if not isinstance(value, str):
        return value
    # A spreadsheet would run such a cell as a formula.
    return "'" * value.startswith(_FORMULA_STARTS) + (printable(value) if is_shown else value)


def _cell(value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e5 else f"{value:.1f}"
    return printable(str(value).lower() if isinstance(value, bool) else str(value))


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, int | str) else str(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def print_errors(errors: Sequence[str]) -> None:
    """The first few, since a thousand ranks may all have the same."""
    for error in errors[:_ERRORS_SHOWN]:
        click.echo(f"error: {printable(error, keep_lines=True)}", err=True)
    if len(errors) > _ERRORS_SHOWN:
        click.echo(f"error: and {len(errors) - _ERRORS_SHOWN:,} more; see the table problems", err=True)
