"""The recipes by which the vendor's tool edits the dumps. Here they write copies, a folder for each rank."""

import shutil
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path

import polars as pl

from tracelake.errors import InputError
from tracelake.exports.files import replacing, write_csv
from tracelake.exports.msprof_analyze.dual_pipe import dual_pipe_labels, labelled
from tracelake.exports.msprof_analyze.tables import store_table
from tracelake.hccl import group_key
from tracelake.lake.manifest import Version
from tracelake.lake.pairs import SidesSession

_OUTPUT = "ASCEND_PROFILER_OUTPUT"
_DATABASES = (f"{_OUTPUT}/ascend_*_profiler*.db", "msprof_*.db")
# In the order in which they are applied.
_STEPS = {
    "export_summary": ("api_statistic", "kernel_details"),
    "mstx2commop": ("MarkedOperators",),
    "p2p_pairing": ("P2PPairs",),
    "pp_chart": ("MarkedOperators", "P2PPairs", "StepTaskInfo"),
}


def write_copies(session: SidesSession, mode: str, version: Version, folder: Path) -> list[Path]:
    """A rank with a database gets an edited copy of it. Any other gets the same rows as CSV."""
    by_rank: dict[int, dict[str, pl.DataFrame]] = {}
    for name in _STEPS[mode]:
        for (rank,), rows in session.frame(f"FROM {name}").group_by("rank", maintain_order=True):
            by_rank.setdefault(rank, {})[name] = rows.drop("rank")
    if mode == "pp_chart":
        _label_passes(session, by_rank)
    files = []
    for part in (part for part in version.parts if part.rank in by_rank):
        dump = Path(version.location, part.path)
        # A path such as `.` names no folder of its own, and ranks may share one.
        is_own = Path(part.path).name and sum(other.path == part.path for other in version.parts) == 1
        target = folder / (part.path if is_own else f"rank_{part.rank}")
        source = max((found for pattern in _DATABASES for found in dump.glob(pattern)), default=None)
        if source and mode != "export_summary":
            files.append(_edit_copy(source, target / source.relative_to(dump), by_rank[part.rank]))
            continue
        for name, rows in by_rank[part.rank].items():
            files.append(target / _OUTPUT / f"{name}.csv")
            unrecorded = [c.name for c in rows if c.name.startswith(("ai", "op_state")) and c.is_null().all()]
            write_csv(rows.drop(unrecorded), files[-1], null="N/A")
    return files


def _label_passes(session: SidesSession, by_rank: Mapping[int, dict[str, pl.DataFrame]]) -> None:
    for rank, *schedule in session.frame("FROM DualPipeStages").iter_rows():
        if (passes := by_rank.get(rank, {}).get("StepTaskInfo")) is not None:
            by_rank[rank]["StepTaskInfo"] = labelled(passes, dual_pipe_labels(*schedule))


def _edit_copy(source: Path, target: Path, tables: Mapping[str, pl.DataFrame]) -> Path:
    with replacing(target) as aside:
        shutil.copyfile(source, aside)
        try:
            with closing(sqlite3.connect(aside)) as database, database:
                for name, rows in tables.items():
                    _EDITS[name](database, rows)
        except sqlite3.Error as error:
            raise InputError(f"a copy of {source} cannot be edited: {error}") from error
        shutil.copymode(source, aside)
    return target


def _add_operators(database: sqlite3.Connection, rows: pl.DataFrame) -> None:
    ids = dict(database.execute("SELECT value, id FROM STRING_IDS"))
    digits = {name: group_key(name)[-3:] for name in rows["groupName"].unique()}
    rows = rows.with_columns(opName=pl.format("{}_{}_{}_1", "opType", pl.col("groupName").replace(digits), "sequence"))
    texts = ("opName", "groupName", "opType")
    fresh = sorted({text for column in texts for text in rows[column]} - ids.keys())
    added = {text: number for number, text in enumerate(fresh, max(ids.values(), default=0) + 1)}
    database.executemany("INSERT INTO STRING_IDS (value, id) VALUES (?, ?)", added.items())
    ids |= added
    types = dict(database.execute("SELECT upper(name), id FROM ENUM_HCCL_DATA_TYPE"))
    launches = dict(database.execute("SELECT CAST(startNs AS INTEGER), connectionId FROM MSTX_EVENTS"))
    name, group, kind = (pl.col(column).replace_strict(ids, return_dtype=pl.Int64) for column in texts)
    unknown = pl.lit(None, pl.Int64)
    operators = rows.select(
        pl.int_range(pl.len()).alias("opId"),
        name,
        "startNs",
        "endNs",
        pl.col("markNs").replace_strict(launches, default=None, return_dtype=pl.Int64).alias("connectionId"),
        group,
        unknown.alias("relay"),
        unknown.alias("retry"),
        pl.col("dataType").replace_strict(types, default=None, return_dtype=pl.Int64),
        unknown.alias("algType"),
        "count",
        kind,
    )
    store_table(database, "COMMUNICATION_OP", operators)


def _add_pairs(database: sqlite3.Connection, rows: pl.DataFrame) -> None:
    if "opConnectionId" not in {name for _, name, *_ in database.execute("PRAGMA table_info(COMMUNICATION_OP)")}:
        database.execute("ALTER TABLE COMMUNICATION_OP ADD COLUMN opConnectionId TEXT")
    pairs = {(name, start): pair for name, start, pair in rows.iter_rows()}
    database.create_function("pair_of", 2, lambda name, start: pairs.get((name, start)))
    database.execute(
        "UPDATE COMMUNICATION_OP "
        "SET opConnectionId = pair_of((SELECT value FROM STRING_IDS WHERE id = opName), CAST(startNs AS INTEGER))"
    )


_EDITS: dict[str, Callable[[sqlite3.Connection, pl.DataFrame], None]] = {
    "MarkedOperators": _add_operators,
    "P2PPairs": _add_pairs,
    "StepTaskInfo": lambda database, rows: store_table(database, "StepTaskInfo", rows.drop("step")),
}
