"""A workbook of a run's findings, or of a comparison. Text stays text, whatever it begins with."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

import polars as pl
import xlsxwriter

from tracelake.errors import UsageError
from tracelake.exports.files import replacing
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.query import Session
from tracelake.privacy import without_homes

ROW_LIMIT = 100_000
_TABLES = ("findings", "rule_checks", "run_health", "slow_ranks", "step_times", "operator_ranking", "problems")
_AS_WRITTEN = {"strings_to_formulas": False, "strings_to_urls": False, "strings_to_numbers": False}
# A spreadsheet keeps 15 digits, which would round a timestamp.
_EXACT_BELOW = 10**15


def export(lake: Lake, version: Version, output: Path) -> Sequence[Path]:
    with Session(lake, {version.run: version.number}) as session:
        sheets = {name: session.frame(f"FROM {name} LIMIT {ROW_LIMIT + 1}") for name in _TABLES}
    return [write_workbook(sheets, output / f"{version.run}.xlsx" if output.is_dir() else output)]


def workbook_path(output: Path, stem: str) -> Path:
    """`-o` names a workbook, or a folder for one."""
    is_stream = not output.is_dir() and (output.is_symlink() or (output.exists() and not output.is_file()))
    if output.suffix.lower() == ".xlsx" or is_stream:
        return output
    if output.is_file() or (re.fullmatch(r"\.[a-z]{2,7}", output.suffix.lower()) and not output.exists()):
        raise UsageError(f"{output} is neither a .xlsx workbook nor a folder. For JSON or CSV, use --format")
    return output / f"{stem}_{datetime.now():%Y%m%d%H%M%S}.xlsx"


def write_workbook(sheets: Mapping[str, pl.DataFrame], path: Path) -> Path:
    with (
        replacing(path) as aside,
        aside.open("wb") as file,
        xlsxwriter.Workbook(file, _AS_WRITTEN | {"nan_inf_to_errors": True}) as book,
    ):
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            rows = rows.drop("message_key", "message_args", strict=False)
            sheet = book.add_worksheet(name[:31])
            sheet.write_row(0, 0, rows.columns, bold)
            for number, row in enumerate(rows.head(ROW_LIMIT).iter_rows(), 1):
                for place, value in enumerate(row):
                    if isinstance(value, float | bool) or (isinstance(value, int) and abs(value) < _EXACT_BELOW):
                        sheet.write(number, place, value)
                    elif value is not None:
                        # `write` would take "{=...}" for a formula even so.
                        text = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else str(value)
                        sheet.write_string(number, place, without_homes(text))
            if rows.height > ROW_LIMIT:
                sheet.write_string(ROW_LIMIT + 1, 0, f"Only the first {ROW_LIMIT:,} rows are shown.", bold)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, min(rows.height, ROW_LIMIT), rows.width - 1)
            sheet.autofit(500)
    return path
