"""Following memory that no call wrote, from the call that left it so to those that are handed it.

A dump gives tensors no identity, so one is known again by its type, shape and statistics.
"""

import re
from collections.abc import Sequence
from typing import Any

from tracelake.readers.formats.msprobe.calls import Call

Row = dict[str, Any]

_UNINITIALISED = re.compile(r"(new_)?empty.*")
# These hand on whatever they were given, or fill only part of it.
_CARRYING = re.compile(
    r"view(_as)?|reshape|contiguous|clone|detach|to|type_as|transpose|permute|(un)?squeeze|flatten|narrow|split|chunk"
    r"|__getitem__|npu_format_cast|(index_(copy|put|fill)|masked_(fill|scatter)|scatter|npu_scatter_nd_update)_?"
)
# Experts' operators write only the rows that their groups cover, and these work row by row in between.
_GROUPED = re.compile(r"npu_(grouped_matmul(_swiglu_quant.*)?|gmm(_v2)?|dequant_swiglu_quant)")
_ROW_BY_ROW = re.compile(r".*(swiglu|silu|gelu|relu|quant).*|_*i?mul_*|to|npu_dtype_cast|chunk|split|contiguous")


class Unwritten:
    """Marks the rows of one step's `probe_tensors` as placeholders, call by call."""

    def __init__(self) -> None:
        self._buffers: set[str] = set()
        # Of each tensor with spare rows, the marks that were made on the way to it.
        self._spare: dict[str, list[Row]] = {}
        self._outputs: dict[str, Row] = {}

    def mark(self, call: Call, rows: Sequence[Row]) -> None:
        tensors = [row for row in rows if row.get("max") is not None]
        given = [row for row in tensors if row["role"] == "input"]
        outputs = [row for row in tensors if row["role"] == "output"]
        if call.is_module:
            for row in (*given, *outputs):
                row["is_placeholder"] |= _key(row) in self._buffers
                if (marks := self._spare.get(_key(row))) is not None:
                    marks += _marked([row])
            return
        buffers = [row for row in given if _key(row) in self._buffers]
        spare = [row for row in given if _key(row) in self._spare]
        marks = [*{id(row): row for one in spare for row in self._spare[_key(one)]}.values(), *_marked(spare)]
        for row in outputs:
            self._buffers.discard(_key(row))
            self._spare.pop(_key(row), None)
        self._follow_buffers(call, given, buffers, outputs)
        self._follow_rows(call, rows, spare, marks, outputs)
        self._outputs |= {_key(row): row for row in outputs}

    def _follow_buffers(self, call: Call, given: list[Row], buffers: list[Row], outputs: list[Row]) -> None:
        _marked(buffers)
        is_filled = call.function.startswith("masked_fill") and any(_is_full_mask(row) for row in given[1:])
        if is_filled:
            _marked(given[:1])
        elif _UNINITIALISED.fullmatch(call.function) or (buffers and _CARRYING.fullmatch(call.function)):
            _marked(outputs)
            self._buffers.update(map(_key, outputs))

    def _follow_rows(
        self, call: Call, rows: Sequence[Row], spare: list[Row], marks: list[Row], outputs: list[Row]
    ) -> None:
        height = _height(outputs[0]) if outputs else None
        if _GROUPED.fullmatch(call.function) and height and _has_spare_rows(call, rows, height):
            # The same rows of its input were never written either.
            tokens = [row for row in rows if row["role"] == "input" and _height(row) == height and _holds_values(row)]
            marks += _marked([*tokens, *filter(None, (self._outputs.get(_key(row)) for row in tokens))])
        elif not (_ROW_BY_ROW.fullmatch(call.function) and any(_height(row) == height for row in spare)):
            # A NaN that reaches a result was not in the spare rows alone.
            if not all(map(_is_finite, outputs)):
                for row in marks:
                    row["is_placeholder"] = _is_finite(row)
            return
        carried = [row for row in outputs if _height(row) == height]
        marks += _marked(carried)
        self._spare |= dict.fromkeys(map(_key, carried), marks)


def _has_spare_rows(call: Call, rows: Sequence[Row], height: int) -> bool:
    """Whether the groups may cover fewer rows than there are. Their sizes are running totals, or else counts."""
    slots = {row["slot"]: row for row in rows}
    groups = slots.get("input.group_list") or slots.get("input.group_index")
    if not groups or groups.get("max") is None or slots.get("input.group_type", {}).get("value") == "2":
        return False
    are_counts = "input.group_index" in slots or slots.get("input.group_list_type", {}).get("value") in ("1", "2")
    if not are_counts:
        return bool(groups["max"] < height)
    # msProbe gives no mean of whole numbers on some devices.
    usual = groups["min"] if groups["mean"] is None else groups["mean"]
    return bool((usual or 0) * (_height(groups) or 1) < height - 0.5)


def _marked(rows: Sequence[Row]) -> list[Row]:
    """Marks rows, and gives those that were not marked before."""
    fresh = [row for row in rows if not row["is_placeholder"]]
    for row in fresh:
        row["is_placeholder"] = True
    return fresh


def _key(row: Row) -> str:
    return repr([row[name] for name in ("dtype", "shape", "max", "min", "mean", "norm")])


def _height(row: Row) -> int | None:
    return int(row["shape"][0]) if row.get("shape") else None


def _holds_values(row: Row) -> bool:
    return "float" in row["dtype"] or row["dtype"] == "int8"


def _is_finite(row: Row) -> bool:
    return all(abs(row[name] or 0) < float("inf") for name in ("max", "min"))


def _is_full_mask(row: Row) -> bool:
    return bool(row["dtype"] == "bool" and row["min"] == 1)
