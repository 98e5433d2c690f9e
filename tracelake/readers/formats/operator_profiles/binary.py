"""`visualize_data.bin`: blocks of JSON, turned into the counters that the CSV files have."""

import json
import math
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from tracelake.errors import InputError

BLOCK_LIMIT_BYTES = 256 << 20
_HEADER = struct.Struct("<QBBxx")
_SOURCE, _BASICS, _COMPUTE, _COMPUTE_TABLE, _MEMORY_TABLES, _OCCUPANCY = 1, 5, 6, 7, 9, 12
_SOURCE_PATH_BYTES = 4096
_PATHS = {
    "Read Main Memory": "main_read",
    "Write Main Memory": "main_write",
    "L1 Read HBM": "gm_to_l1",
    "L1 Write HBM": "l1_to_gm",
    "L0A Read MTE": "to_l0a",
    "L0B Read MTE": "to_l0b",
    "Cube Read L0A": "l0a_to_cube",
    "Cube Read L0B": "l0b_to_cube",
    "Cube Write L0C": "cube_to_l0c",
    "Cube Read L0C": "l0c_to_cube",
    "L0C Write L1": "l0c_to_l1",
    "L0C Write HBM": "l0c_to_gm",
    "UB Read HBM": "gm_to_ub",
    "UB Write HBM": "ub_to_gm",
    "Vector Read UB": "ub_to_vector",
    "Vector Write UB": "vector_to_ub",
}
_PIPES = {"MTE1": "mte1", "MTE2": "mte2", "MTE3": "mte3", "FIXP": "fixpipe", "Scalar": "scalar"}
# By a memory table's row, the counter in each of its columns.
_CELLS = {
    **{row: {"requests": f"{path}_requests", "peak(%)": f"{path}_bw_usage_rate"} for row, path in _PATHS.items()},
    **{row: {"cycle": f"{pipe}_cycles", "instructions": f"{pipe}_instructions"} for row, pipe in _PIPES.items()},
    "L2 Cache Read": {"hit": "block_read_hit", "miss": "block_read_miss"},
    "L2 Cache Write": {"hit": "block_write_hit", "miss": "block_write_miss"},
}
_CYCLES = {"Cube All Active": "cube_cycles", "Vector All Active": "vec_cycles"}
_COUNTS = {
    "Cube All Active": "cube_total_instr_number",
    "Cube INT": "cube_int_instr_number",
    "Vector All Active": "vec_instructions",
    "Vector Compute Data Size": "vec_fops",
}
_OF_CORE = {"cycles": "total_cycles", "throughput": "throughput_bytes", "L2cache_hit_rate": "l2_cache_hit_rate"}
_SCHEMA = {"block": pl.Int64, "core": pl.String, "counter": pl.String, "value": pl.Float64}

Reading = tuple[Any, str, str, Any]


def read_binary(path: Path) -> tuple[dict[str, Any], pl.DataFrame, str | None]:
    """The launch's basics, its counters, and what is wrong with the file if only its first blocks could be read."""
    blocks: dict[int, Any] = {}
    damage = None
    try:
        for kind, content in _blocks(path):
            blocks[kind] = content
    except InputError as error:
        damage = str(error)
    if _BASICS not in blocks:
        raise InputError(damage or "it has no block of basics; the output of `msprof op simulator` is not read")
    try:
        basics = _basics(blocks[_BASICS])
        readings = _readings(blocks, is_vector=basics["op_type"] == "vector")
        rows = [(int(block), core, name, _number(value)) for block, core, name, value in readings]
    except (KeyError, TypeError, AttributeError, IndexError) as error:
        raise InputError(f"a block is not laid out as expected: {error!r}") from error
    return basics, pl.DataFrame(rows, _SCHEMA, orient="row").drop_nulls(), damage


def _blocks(path: Path) -> Iterator[tuple[int, Any]]:
    size = path.stat().st_size
    with path.open("rb") as file:
        while (start := file.tell()) < size:
            length, kind, padding = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size, b"\0"))
            end = start + _HEADER.size + length + (_SOURCE_PATH_BYTES if kind == _SOURCE else 0)
            if end > size or padding > length or not kind:
                raise InputError(f"the block at byte {start} is damaged or cut short")
            if kind in (_BASICS, _COMPUTE, _COMPUTE_TABLE, _MEMORY_TABLES, _OCCUPANCY):
                if length > BLOCK_LIMIT_BYTES:
                    raise InputError(f"the block at byte {start} is larger than {BLOCK_LIMIT_BYTES >> 20} MiB")
                try:
                    yield kind, json.loads(file.read(length - padding))
                except (ValueError, RecursionError) as error:
                    raise InputError(f"the block at byte {start} is not valid JSON") from error
            file.seek(end)


def _basics(block: dict[str, Any]) -> dict[str, Any]:
    counts = {"blocks": "block_dim", "mix_blocks": "mix_block_dim", "device": "device_id"}
    numbers = {name: _number(block.get(key)) for name, key in counts.items()}
    return {name: round(number) for name, number in numbers.items() if number is not None and number >= 0} | {
        "op_name": str(block["name"]),
        "op_type": str(block.get("op_type", "")).lower() or None,
        "soc": str(block.get("soc", "")),
        "duration_ns": round(1000 * float(block["duration"])),
    }


def _readings(blocks: dict[int, Any], *, is_vector: bool) -> Iterator[Reading]:
    main = "vector0" if is_vector else "cube0"
    yield from _times(blocks[_BASICS], main)
    for kind, names, field in ((_COMPUTE, _CYCLES, "origin_value"), (_COMPUTE_TABLE, _COUNTS, "value")):
        for row in blocks.get(kind, {}).get("subblock_detail", ()):
            if counter := names.get(row["name"].rstrip("01")):
                core = main if is_vector else _core(row["block_type"], main)
                yield row["block_id"], core, counter, row[field]
    for block in blocks.get(_MEMORY_TABLES, {}).get("table_per_block", ()):
        for table in block["table_detail"]:
            core = main if is_vector else _core(table["table_name"], main)
            for row in table["row"]:
                cells = dict(zip(table["header_name"][1:], row["value"], strict=False))
                for column, counter in _CELLS.get(row["name"].replace(" GM", " HBM"), {}).items():
                    yield block["block_id"], core, counter, cells.get(column)
    for group in blocks.get(_OCCUPANCY, {}).get("op_detail", ()):
        for detail in group["core_detail"]:
            number, part = int(group["core_id"]), int(detail["subcore_id"])
            # The blocks of a vector kernel take the two vector cores of each AI Core in turn.
            place = (2 * number + part, main) if is_vector else (number, f"{detail['subcore_type']}{part}")
            yield from ((*place, counter, detail.get(key)) for key, counter in _OF_CORE.items())


def _times(basics: dict[str, Any], main: str) -> Iterator[Reading]:
    detail = basics.get("mix_block_detail") or basics.get("block_detail") or {}
    for row in detail.get("row", ()):
        for header, value in zip(detail["head_name"], row["value"], strict=False):
            if "duration" in header.lower():
                yield row["value"][0], _core(header, main), "time_us", value


def _core(label: str, main: str) -> str:
    found = re.match(r"(?i).*?\b(?:vector|UB)(?: ?(?:core)?([01]))?", label)
    return f"vector{found[1] or 0}" if found else main


def _number(value: Any) -> float | None:
    number = None if value in (None, "", "NA") else float(value)
    return number if number is not None and math.isfinite(number) else None
