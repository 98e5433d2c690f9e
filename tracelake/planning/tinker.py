"""Reading the `profiled_data` folder that Tinker's measuring job writes."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from tracelake.errors import InputError, UsageError
from tracelake.planning.costs import MIB, Block, Blocks, Profile
from tracelake.readers.files.csv_file import CsvFile
from tracelake.readers.files.headers import header_key
from tracelake.text import decode

BLOCKS_FILE = "profiled_data.csv"
_NUMBERS = (
    *("forward-compute", "backward_compute", "input_size", "output_size"),
    *("weights", "activations", "fwd_reserved", "bwd_reserved"),
)
_BLOCK_NAMES = ("embedding", "transformerblock", "finalnorm", "postprocess")
_SIZES_MIB = [str(1 << power) for power in range(11)]
_FAILED = 1e9
_MAX_BYTES = 1 << 20


def read_tinker(folder: Path, *, layers: int | None = None, seq_length: int | None = None) -> Profile:
    """`layers` and `seq_length` stand in for what the folder does not say; `layers` also overrules it."""
    info = _model_info(folder)
    # Tinker measures a model cut down to one layer, and may record that.
    layers = layers or (info.get("num_layers") if info.get("num_layers") != 1 else None)
    if seq_length and info.get("seq_length", seq_length) != seq_length:
        raise UsageError(f"{folder} was measured at a sequence length of {info['seq_length']}, not {seq_length}")
    seq_length = seq_length or info.get("seq_length")
    if not layers or not seq_length:
        missing = "--seq-length" if layers else "--num-layers"
        raise UsageError(f"no model_info*.json in {folder} gives the model's size; give {missing}")

    variants, notes, problems = _variants(folder / BLOCKS_FILE)
    intra, inter = (_speeds(folder / f"p2p_{name}_node.csv") for name in ("intra", "inter"))
    if not intra:
        raise UsageError(f"{folder} has no p2p_intra_node.csv")
    if not inter:
        notes.append("there is no p2p_inter_node.csv, so links between nodes are taken to be as fast as those within")
    return Profile(
        layers=layers,
        seq_length=seq_length,
        bf16=info.get("bf16", not info.get("fp16", False)),
        variants=tuple(variants),
        intra_node=intra,
        inter_node=inter or intra,
        unmeasured=() if inter else ("nodes",),
        notes=tuple(notes),
        problems=tuple(problems),
    )


def _model_info(folder: Path) -> dict[str, Any]:
    paths = sorted(folder.glob("model_info*.json"))
    if len(paths) > 1:
        raise UsageError(f"{folder} holds {paths[0].name} and {paths[1].name}; keep the one that was measured")
    if not paths:
        return {}
    try:
        info = json.loads(decode(_small(paths[0]).read_bytes()))
    except (InputError, ValueError, RecursionError) as error:
        raise UsageError(f"{paths[0]}: it is not JSON: {error}") from None
    if not isinstance(info, dict):
        raise UsageError(f"{paths[0]}: it is not a JSON object")
    for key, kind in {"num_layers": int, "seq_length": int, "bf16": bool, "fp16": bool}.items():
        if key in info and (type(info[key]) is not kind or (kind is int and not 0 < info[key] < 1 << 30)):
            raise UsageError(f"{paths[0]}: {key} is {info[key]!r}, not {'a count' if kind is int else 'true or false'}")
    return info


def _variants(path: Path) -> tuple[list[Blocks], list[str], list[str]]:
    rows, is_cut_off = _read(path, ["config", "block_name", *_NUMBERS], numbers=_NUMBERS)
    variants, notes, problems = [], [], [f"{path}: the last row is cut off"] * is_cut_off
    for (config,), group in rows.filter(pl.col("config").ne_missing("config")).group_by("config", maintain_order=True):
        try:
            if variant := _blocks(str(config), group.drop("config").unique(maintain_order=True).rows()):
                variants.append(variant)
            else:
                notes.append(f"{config} failed or ran out of memory when measured, and is left out")
        except InputError as error:
            problems.append(f"{path}: {config} is left out: {error}")
    if not variants:
        raise UsageError("\n".join([f"{path} holds no usable configuration", *(problems + notes)[:5]]))
    return variants, notes, problems


def _blocks(config: str, rows: list[tuple[Any, ...]]) -> Blocks | None:
    sizes = {key: int(value) for key, value in re.findall(r"(?:^|_)(tp|sp|ep|mbs)(\d{1,6})", config.lower())}
    if not (sizes.get("tp") and sizes.get("mbs")):
        raise InputError("its name does not give tp and mbs, as in dense_7b_tp2_sp1_ep1_mbs1")
    numbers = [[_number(cell) for cell in row[1:]] for row in rows]
    if any(value >= _FAILED for row in numbers for value in row):
        return None
    if len(rows) != len(_BLOCK_NAMES):
        raise InputError(f"it has {len(rows)} different rows, not one for each of the four blocks")
    # Tinker goes by position; names survive sorting in a spreadsheet.
    named = {header_key(row[0] or ""): values for row, values in zip(rows, numbers, strict=True)}
    if named.keys() == set(_BLOCK_NAMES):
        numbers = [named[name] for name in _BLOCK_NAMES]
    embedding, layer, norm, loss = (
        Block(row[0] * 1000, row[1] * 1000, *(size * MIB for size in [*row[2:6], max(row[6:])])) for row in numbers
    )
    if not layer.forward_ns:
        raise InputError("its layer takes no time")
    head = replace(
        loss,
        forward_ns=norm.forward_ns + loss.forward_ns,
        backward_ns=norm.backward_ns + loss.backward_ns,
        weight_bytes=norm.weight_bytes + loss.weight_bytes,
        activation_bytes=norm.activation_bytes + loss.activation_bytes,
    )
    tp, sp, ep, mbs = sizes["tp"], bool(sizes.get("sp")), sizes.get("ep") or 1, sizes["mbs"]
    return Blocks(tp=tp, sp=sp, ep=ep, mbs=mbs, embedding=embedding, layer=layer, head=head)


def _speeds(path: Path) -> tuple[float, ...]:
    if not path.exists():
        return ()
    rows, _ = _read(path, _SIZES_MIB, numbers=tuple(_SIZES_MIB), all_needed=False)
    try:
        speeds = tuple(map(_number, rows.row(0))) if rows.height == 1 else ()
    except InputError as error:
        raise UsageError(f"{path}: {error}") from None
    if not speeds or not all(speeds):
        raise UsageError(f"{path}: under the sizes 1, 2, 4... there must be one row of speeds above 0")
    return speeds


def _read(
    path: Path, headers: list[str], *, numbers: tuple[str, ...], all_needed: bool = True
) -> tuple[pl.DataFrame, bool]:
    try:
        file = CsvFile(_small(path), headers)
        columns = {column.replace("-", ""): column for column in file.columns}
        cells = {}
        for header in headers:
            if column := columns.get(header_key(header).replace("-", "")):
                cells[header] = file.decimal_text(column) if header in numbers else pl.col(column)
            elif all_needed or not cells:
                raise InputError(f"it has no column {header}")
            else:
                break
        return file.read().select(**cells), file.is_cut_off
    except InputError as error:
        raise UsageError(f"{path}: {error}") from None


def _number(cell: str | None) -> float:
    try:
        value = float(cell or "")
    except ValueError:
        value = math.nan
    if not value >= 0:
        raise InputError(f"{cell!r} is not a plain number of 0 or more" if cell else "a cell is empty")
    return value


def _small(path: Path) -> Path:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError("it is over the limit of 1 MiB")
    return path
