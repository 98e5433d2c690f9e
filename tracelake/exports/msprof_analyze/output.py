"""Running the vendor's modes, and putting their tables into its files."""

import fcntl
import json
import os
import shutil
import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, TextIO

import polars as pl

from tracelake.duck import identifier
from tracelake.errors import ModelError, UsageError
from tracelake.exports.files import check_outside_dumps, replacing, write_csv
from tracelake.exports.msprof_analyze.copies import write_copies
from tracelake.exports.msprof_analyze.recipes import RECIPES, Recipe
from tracelake.exports.msprof_analyze.tables import open_tables, store_table
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.pairs import Side, SidesSession
from tracelake.lake.query import run_kind

FOLDER = "cluster_analysis_output"
DATABASE = "cluster_analysis.db"
PARALLEL_TYPES = "dp,edp;edp;dp;ep;pp;mp;tp"
_CSV_HEADERS = {
    "rankId": "Rank ID",
    "startTime(us)": "Start Time(us)",
    "endTime(us)": "End Time(us)",
    "duration(us)": "Duration(us)",
    "pytorchIdleTime(us)": "Pytorch Idle Time(us)",
    "cannIdleTime(us)": "Cann Idle Time(us)",
    "communicationOp": "Communication Op",
    "slowRankId": "Slow Rank ID",
    "fastRankId": "Fast Rank ID",
    "reason": "Reason",
}


@dataclass(frozen=True)
class Request:
    side: Side
    modes: Sequence[str]
    baseline: Side | None = None
    # db, text or notebook.
    export_type: str = "db"
    top_num: int | None = None
    # The rank whose longest operators communication_bottleneck explains; by default the lowest.
    rank_id: int | None = None
    parallel_types: str = PARALLEL_TYPES
    skipped_tables: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    # Else tables that earlier modes left in the database stay.
    starts_afresh: bool = False


@dataclass
class ClusterOutput:
    files: list[Path] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    # What to capture next time, and anything else that the user should hear.
    notes: list[str] = field(default_factory=list)


def write_output(lake: Lake, request: Request, path: Path) -> ClusterOutput:
    folder = path / FOLDER
    versions = [side.version for side in (request.side, request.baseline) if side]
    check_outside_dumps(folder, *versions)
    for version in versions:
        _check_is_profile(lake, version)
    written = ClusterOutput()
    stored: dict[str, pl.DataFrame] = {}
    settings = {**request.settings, "rank_id": request.rank_id, "parallel_types": request.parallel_types}
    with open_tables(lake, request.side, request.baseline, settings) as session:
        lacking = _lacking(session)
        is_text = session.frame("SELECT bool_and(ends_with(format, '-text')) FROM ranks").item()
        for mode in request.modes:
            recipe = RECIPES[mode]
            if recipe.analysis in lacking:
                written.notes.append(f"{mode}: {lacking[recipe.analysis]}")
            session.connection.execute(f"SET VARIABLE top_num = {int(request.top_num or recipe.top_num)}")
            tables = dict(_tables(session, recipe, request.skipped_tables))
            if request.baseline and not any(table.height for table in tables.values()):
                written.notes.append(f"{mode}: the two runs have nothing in common to compare.")
            if not recipe.tables:
                written.files += write_copies(session, mode, request.side.version, folder / recipe.folder)
            elif request.export_type == "db" or recipe.text_files:
                stored |= tables
            else:
                written.files += _write_csv_files(tables, recipe, folder / recipe.folder, request.export_type)
            written.files += [
                _write_text_file(session, folder / name)
                for name in recipe.text_files
                if folder / name not in written.files
            ]
    # One file of that name makes MindStudio Insight look for the ranks' databases, and a text job has none.
    if is_text and all(RECIPES[mode].text_files for mode in request.modes) and not (folder / DATABASE).exists():
        stored.clear()
    written.tables = [name for name, rows in stored.items() if rows.height]
    if written.tables or (stored and (folder / DATABASE).exists()):
        _write_database(stored, folder / DATABASE, request, written)
        if is_text:
            written.notes.append(
                f"Keep {DATABASE} out of the folder that you import into MindStudio Insight: beside text dumps, it "
                "makes Insight load no rank."
            )
    return written


def _check_is_profile(lake: Lake, version: Version) -> None:
    if run_kind(lake, version) != "profile":
        raise UsageError(
            f"{version.run} is an operator profile, an accuracy dump or a memory dump, which no cluster analysis "
            f"applies to. Use `tracelake report {version.run}`"
        )


def _lacking(session: SidesSession) -> dict[str, str]:
    try:
        return dict(session.frame("SELECT analysis, message FROM analyses WHERE state = 'no_input'").rows())
    except ModelError:
        # It fails with any analysis, which should stop only the modes that need that one.
        return {}


def _tables(session: SidesSession, recipe: Recipe, skipped: Sequence[str]) -> Iterator[tuple[str, pl.DataFrame]]:
    for name in recipe.tables:
        rows = pl.DataFrame() if name in skipped else session.frame(f"FROM {name}")
        if name == "CompareProfileReportRank":
            yield from ((f"{name}{rank}", part.drop("rank")) for (rank,), part in rows.group_by("rank"))
        else:
            yield name, rows


def _write_database(tables: Mapping[str, pl.DataFrame], path: Path, request: Request, written: ClusterOutput) -> None:
    version = request.side.version
    # The layout has no table to say which dumps it came from, so the file's header does. Insight owns `user_version`.
    origin = zlib.crc32(repr([part.key for part in version.parts]).encode()) >> 1 or 1
    with _alone_in(path.parent), replacing(path) as aside:
        if path.exists() and not request.starts_afresh:
            shutil.copyfile(path, aside)
        try:
            with closing(sqlite3.connect(aside)) as database, database:
                _clear_for(
                    database, tables, origin, f"{path} keeps tables that were not made from these dumps", written
                )
                for name, rows in tables.items():
                    store_table(database, name, rows)
        except sqlite3.Error as error:
            raise UsageError(f"{path} cannot be written: {error}. If it is damaged, remove it") from error
    written.files.append(path)


def _clear_for(
    database: sqlite3.Connection, tables: Collection[str], origin: int, note: str, written: ClusterOutput
) -> None:
    """What tracelake made from other dumps goes. What another program made stays."""
    [(earlier,)] = database.execute("PRAGMA application_id")
    held = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    ours = {name for name in held if any(name.rstrip("0123456789") in recipe.tables for recipe in RECIPES.values())}
    stale = ours if earlier not in (0, origin) else set()
    if "ClusterBaseInfo" in {*tables, *stale}:
        # Insight rewrites that table on import, unless this one says that it has done so.
        stale |= held & {"status_info"}
    for name in stale:
        database.execute(f"DROP TABLE {identifier(name)}")
    if not earlier and (others := ours - set(tables)):
        written.notes.append(f"{note}: {', '.join(sorted(others))}.")
    else:
        database.execute(f"PRAGMA application_id = {origin}")


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Two modes that run at once would each replace the other's tables."""
    folder.mkdir(parents=True, exist_ok=True)
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _write_text_file(session: SidesSession, path: Path) -> Path:
    rows = session.frame(f"FROM {path.stem}")
    if path.suffix == ".csv":
        indices = ("DP Index", "PP Index", "TP Index")
        write_csv(rows.drop(indices) if any(rows[index].has_nulls() for index in indices) else rows, path)
    else:
        with replacing(path) as aside, aside.open("w", encoding="utf-8") as file:
            _write_nested(rows.iter_rows(), rows.width - 1, file)
    return path


def _write_nested(rows: Iterable[Sequence[str]], depth: int, file: TextIO) -> None:
    """Each row is `depth` keys and the JSON under them. Rows that share keys follow each other."""
    if not depth:
        file.write(next(iter(rows))[-1])
        return
    file.write("{")
    for index, (key, under) in enumerate(groupby(rows, lambda row: row[-1 - depth])):
        file.write(f"{', ' * bool(index)}{json.dumps(key)}: ")
        _write_nested(under, depth - 1, file)
    file.write("}")


def _write_csv_files(tables: Mapping[str, pl.DataFrame], recipe: Recipe, folder: Path, export_type: str) -> list[Path]:
    unit, scale = ("(Ms)", 1e6) if recipe.analysis == "marks" else ("(Us)", 1e3)
    files = []
    for name, rows in tables.items():
        table = name.rstrip("0123456789")
        path = folder / f"{recipe.tables[table]}{name.removeprefix(table)}.csv"
        if rows.is_empty():
            path.unlink(missing_ok=True)
            continue
        times = {column: column[:-2] + unit for column in rows.columns if column.endswith("Ns")}
        headers = _CSV_HEADERS if "reason" in rows.columns else {}
        scaled = rows.with_columns(pl.col(list(times)) / scale).drop("index", strict=False)
        write_csv(scaled.rename(times | headers, strict=False), path)
        files.append(path)
    return [*files, _write_notebook(files, folder / "stats.ipynb")] if files and export_type == "notebook" else files


def _write_notebook(files: Sequence[Path], path: Path) -> Path:
    sources = ["import pandas as pd", *(f"pd.read_csv({file.name!r})" for file in files)]
    cells: list[dict[str, Any]] = [
        {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": source}
        for source in sources
    ]
    with replacing(path) as aside:
        aside.write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}), "utf-8")
    return path
