"""The SQLite form: CANN's tables, and the framework's beside them."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import polars as pl

from tracelake.readers.cann import database as cann_database
from tracelake.readers.common.steps import step_of_launch, step_of_start, step_windows
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.spool import Spool
from tracelake.readers.files.database import Database, Field
from tracelake.readers.formats.torch_npu.launches import find_launches

_KINDS = {50001: "operator", 50002: "queue", 50003: "python", 50004: "mark"}


def read_database(conversion: Conversion, database: Database) -> Mapping[str, Any]:
    """Gives the job's metadata, which the database holds too."""
    cann_database.write_facts(conversion, database)
    _check_identity(conversion, database)
    kernels = cann_database.spool_database_kernels(conversion, database)
    cann_database.write_api_calls(conversion, database)
    launchers = _write_framework_calls(conversion, database)
    _write_steps(conversion, database)

    end = pl.col("start_ns") + pl.col("duration_ns")
    work = kernels.gather(lambda rows: rows.select("connection_id", "start_ns", end_ns=end)) if kernels.rows else None
    if work is None:
        cann_database.write_device_work(conversion, database, kernels)
    else:
        launches = find_launches(conversion, work["connection_id"], launchers)
        placed = work.filter(pl.col("start_ns") > 0).join(launches, on="connection_id")
        windows = step_windows(conversion, placed.with_columns(launch_ns="placed_ns"))

        def enrich(rows: pl.DataFrame) -> pl.DataFrame:
            found = rows.select("connection_id").join(launches, on="connection_id", how="left", maintain_order="left")
            step = step_of_start(windows, rows["start_ns"]).fill_null(step_of_launch(conversion, found["placed_ns"]))
            return rows.with_columns(step, *found.select("launched_by", "launch_thread", "launch_ns"))

        cann_database.write_device_work(conversion, database, kernels, enrich)
    _write_memory(conversion, database)
    return _metadata(database)


def _check_identity(conversion: Conversion, database: Database) -> None:
    rank, device = (database.column(name, "RANK_DEVICE_MAP") for name in ("rankId", "deviceId"))
    if rank and device:
        rows = database.rows(f"SELECT CAST({rank} AS INTEGER), CAST({device} AS INTEGER) FROM RANK_DEVICE_MAP LIMIT 2")
        for named, on in rows if len(rows) == 1 else ():
            conversion.rank.note_device(on, trust=2)
            if named not in (None, -1, conversion.dump.rank):
                conversion.problems.add("warning", "rank_conflict", named=named, used=conversion.dump.rank)


def _write_framework_calls(conversion: Conversion, database: Database) -> Spool:
    """Gives the operators that may have launched something, with the connection_id of each such launch."""
    launchers = conversion.spool()
    if database.has("PYTORCH_API"):
        bridge = _bridge(database)
        stacks = _stacks(database)
        more: dict[str, Field] = {"bridge": ("connectionId", "INTEGER"), "chain": ("callchainId", "INTEGER")}
        more["type"] = ("type" if database.column("type", "PYTORCH_API") else "NULL", "INTEGER")
        first_link = bridge.unique("bridge", keep="first")
        for calls in database.read("framework_calls", "PYTORCH_API", **more):
            calls = (
                calls.lazy()
                .join(stacks.lazy(), on="chain", how="left", maintain_order="left")
                .join(first_link.lazy(), on="bridge", how="left", maintain_order="left")
                .with_columns(kind=_kind(), **_inputs())
                .with_columns(queue_id=pl.when(pl.col("kind").str.ends_with("queue")).then("connection_id"))
                .filter(pl.col("kind") != "mark")
                .collect(engine="in-memory")
            )
            conversion.tables.write("framework_calls", calls)
            operators = calls.filter(kind="operator").select("bridge", "name", "thread", "start_ns", "duration_ns")
            launchers.add(operators.join(bridge, on="bridge").drop("bridge"))
    for pauses in database.read("framework_calls", "GC_RECORD"):
        conversion.tables.write("framework_calls", pauses.with_columns(kind=pl.lit("gc"), name=pl.lit("GC")))
    return launchers


def _kind() -> pl.Expr:
    name = pl.col("name")
    # The oldest files have no type.
    by_name = pl.when(name.str.contains("^(En|De)queue(@|$)")).then(pl.lit("queue")).otherwise(pl.lit("operator"))
    kind = pl.col("type").replace_strict(_KINDS, default=None, return_dtype=pl.String).fill_null(by_name)
    side = pl.when(name.str.starts_with("Enqueue")).then(pl.lit("enqueue")).otherwise(pl.lit("dequeue"))
    return pl.when(kind == "queue").then(side).otherwise(kind)


def _inputs() -> dict[str, pl.Expr]:
    """Some releases swap the two columns. Shapes have no letters."""
    shapes, types = (pl.col(name).str.replace_all("\r\n", "", literal=True) for name in ("input_shapes", "input_types"))
    is_swapped = pl.col("input_shapes").str.contains("^[A-Za-z]").any()
    shapes, types = pl.when(is_swapped).then(types).otherwise(shapes), pl.when(is_swapped).then(shapes).otherwise(types)
    # The shape of a lone scalar is an empty text, which the database does not store.
    return {"input_shapes": pl.when(types.is_not_null()).then(shapes.fill_null("")), "input_types": types}


def _bridge(database: Database) -> pl.DataFrame:
    """PYTORCH_API.connectionId is no CANN id: it leads here, to one or several of them."""
    fields: dict[str, Field] = {"bridge": ("id", "INTEGER"), "connection_id": ("connectionId", "INTEGER")}
    if not database.has("CONNECTION_IDS"):
        return pl.DataFrame(schema=dict.fromkeys(fields, pl.Int64))
    return database.frame(fields, "CONNECTION_IDS")


def _stacks(database: Database) -> pl.DataFrame:
    if not database.has("PYTORCH_CALLCHAINS"):
        return pl.DataFrame(schema={"chain": pl.Int64, "call_stack": pl.String})
    # Frames stay numbers until each distinct stack is known: millions of calls share a few hundred.
    fields: dict[str, Field] = {
        "chain": ("id", "INTEGER"),
        "frame": ("stack", "INTEGER"),
        "depth": ("stackDepth", "INTEGER"),
    }
    frames = database.frame(fields, "PYTORCH_CALLCHAINS").sort("chain", "depth")
    chains = frames.group_by("chain").agg("frame").with_columns(stack=pl.col("frame").hash())
    texts = (
        chains.unique("stack")
        .explode("frame")
        .join(database.strings, left_on="frame", right_on="id", how="left", maintain_order="left")
        .group_by("stack")
        .agg(call_stack=pl.col("text").str.join("\n"))
    )
    return chains.select("chain", "stack").join(texts, on="stack").drop("stack")


def _write_steps(conversion: Conversion, database: Database) -> None:
    for steps in database.read("steps", "STEP_TIME"):
        conversion.tables.write("steps", steps)


def _write_memory(conversion: Conversion, database: Database) -> None:
    cann_database.write_sampled_memory(conversion, database)
    for samples in database.read("memory_samples", "MEMORY_RECORD"):
        conversion.tables.write("memory_samples", samples.with_columns(is_module=False))
    of_graph = "name IN (SELECT operatorName FROM NPU_OP_MEM)" if database.has("NPU_OP_MEM") else "0"
    for blocks in database.read("memory_blocks", "OP_MEMORY", of_graph=(of_graph, "INTEGER")):
        name = pl.col("name")
        is_bare = (pl.col("of_graph") == 1) & ~name.str.starts_with("cann::")
        conversion.tables.write(
            "memory_blocks", blocks.with_columns(name=pl.when(is_bare).then("cann::" + name).otherwise(name))
        )


def _metadata(database: Database) -> dict[str, Any]:
    metadata = {}
    query = "SELECT CAST(name AS TEXT), CAST(value AS TEXT) FROM META_DATA WHERE name IS NOT NULL AND value IS NOT NULL"
    for name, text in database.rows(query) if database.has("META_DATA") else ():
        metadata[name] = text
        with suppress(ValueError, RecursionError):
            metadata[name] = json.loads(text)
    return metadata
