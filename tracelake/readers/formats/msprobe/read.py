"""One rank of an msProbe dump, a step at a time."""

import posixpath
from collections.abc import Mapping
from typing import Any

import polars as pl

from tracelake.errors import InputError
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.tables import polars_schema
from tracelake.readers.files.json_file import SIZE_LIMIT_BYTES, as_integer, parse_object, read_whole
from tracelake.readers.formats.msprobe.calls import Call, stacks_by_call
from tracelake.readers.formats.msprobe.tensors import TensorFiles
from tracelake.readers.formats.msprobe.unwritten import Unwritten

_STATISTICS = ("Max", "Min", "Mean", "Norm")


def read(conversion: Conversion) -> None:
    files, names = TensorFiles(conversion), {name.lower(): name for name in conversion.files.names}
    for folder, step in conversion.dump.options["steps"].items():
        own = conversion.dump.options.get("dumps", {}).get(folder, "dump.json")
        paths = (posixpath.normpath(f"{folder}/{name}") for name in (own, "stack.json", "construct.json"))
        dump, *beside = (names.get(path.lower(), path) for path in paths)
        documents: list[dict[str, Any]] = [{}, {}]
        for document, name in zip(documents, beside, strict=True):
            if name.lower() in names:
                with conversion.reading(name):
                    document.update(parse_object(read_whole(conversion.files.path(name), SIZE_LIMIT_BYTES)))
        with conversion.reading(dump):
            if dump.lower() not in names:
                raise InputError("the file is missing")
            records = _records(parse_object(read_whole(conversion.files.path(dump), SIZE_LIMIT_BYTES)))
            if not records:
                conversion.problems.add("warning", "probe_step_empty")
            try:
                tensors = _tensors(records, conversion.dump.rank, files, folder)
            except RecursionError as error:
                raise InputError("its JSON is nested too deeply") from error
            for table, rows in (
                ("probe_calls", _calls(records, conversion.dump.rank, *documents)),
                ("probe_tensors", tensors),
            ):
                conversion.tables.write(table, pl.DataFrame(rows, polars_schema(table)).with_columns(step=pl.lit(step)))


def _records(document: Mapping[str, Any]) -> dict[str, Any]:
    records = document.get("data")
    if not isinstance(records, dict):
        raise InputError("it has no object called data, so it is not a dump of APIs or modules")
    # msProbe writes `task` first, and only the order of the keys says which call ran when.
    if "task" in document and len(records) > 1 and all(list(keys) == sorted(keys) for keys in (document, records)):
        raise InputError("its keys were sorted, so the order of its calls is lost. Use the file as msProbe wrote it")
    return {name: record for name, record in records.items() if isinstance(record, dict)}


def _calls(
    records: Mapping[str, Any], rank: int | None, stack_document: Mapping[str, Any], parents: Mapping[str, Any]
) -> list[dict[str, Any]]:
    stacks, rows = stacks_by_call(stack_document), []
    for position, (name, record) in enumerate(records.items()):
        call = Call.named(name)
        # What the dump gives as a backward call's parent is whichever module's hook fired last.
        parent = parents.get(call.forward, parents.get(name))
        # Under Megatron it is [parent, micro-step].
        parent = parent[0] if isinstance(parent, list) and parent else parent
        parent = parent if isinstance(parent, str) and not call.is_module else None
        exchange, channel = call.exchange(record, rank)
        module = (Call.named(parent) if parent else call).path
        where: dict[str, Any] = {"position": position, "name": name, "module": module, "parent": parent}
        stack = stacks.get(name) or stacks.get(call.forward, {})
        overflowed = None if (flag := _number(record.get("is_nan"))) is None else flag != 0
        rows.append({**vars(call), **where, **stack, "exchange": exchange, "channel": channel, "is_nan": overflowed})
    return rows


def _tensors(records: Mapping[str, Any], rank: int | None, files: TensorFiles, folder: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    unwritten = Unwritten()
    for position, (name, record) in enumerate(records.items()):
        call, first = Call.named(name), len(rows)
        for slot, role, leaf in call.leaves(record):
            is_placeholder = call.is_placeholder(slot, record, rank)
            row = {"position": position, "slot": slot, "role": role, "is_placeholder": is_placeholder, **_facts(leaf)}
            # msProbe writes -1 for a tensor that it did not save.
            if isinstance(file_name := leaf.get("data_name"), str) and file_name != "-1":
                row["values_key"] = files.keep(folder, row, file_name)
            rows.append(row)
        if call.direction == "forward":
            unwritten.mark(call, rows[first:])
    return rows


def _facts(leaf: Mapping[str, Any]) -> dict[str, Any]:
    if "dtype" not in leaf:
        return {"value": str(leaf.get("value", leaf.get("group_ranks"))), "shape": None}
    sizes = [as_integer(size) for size in leaf["shape"]] if isinstance(leaf.get("shape"), list) else [None]
    return {
        "dtype": str(leaf["dtype"]).rpartition(".")[2].lower(),
        "shape": None if None in sizes else sizes,
        "requires_grad": {"True": True, "False": False}.get(str(leaf.get("requires_grad"))),
        "checksum": str(leaf["md5"]) if leaf.get("md5") else None,
        **{key.lower(): _number(leaf.get(key)) for key in _STATISTICS},
    }


def _number(value: Any) -> float | None:
    """NaN and infinities come as bare tokens or as text, and the extremes of a mask as booleans."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None
