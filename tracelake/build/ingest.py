"""The ingested tables of one capture: ranks that changed are converted, and the rest are reused."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from tracelake.build.convert import Task, convert, record_death
from tracelake.build.workers import Workers
from tracelake.catalog.schemas import schemas
from tracelake.dumps.captures import Capture
from tracelake.errors import LakeError
from tracelake.lake.lake import Lake, receipts_folder
from tracelake.lake.manifest import Part, Piece, Receipt, Table, Version
from tracelake.readers.formats import FORMATS

# Called with a stage's name, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]

_SMALL_JOB_BYTES = 32 << 20
_SMALL_JOB_RANKS = 8
_EARLIER_RECEIPTS = 64


@dataclass(frozen=True)
class Ingested:
    parts: tuple[Part, ...]
    tables: dict[str, Table]
    converted: int


def ingest(
    lake: Lake,
    run: str,
    capture: Capture,
    previous: Version | None,
    sizes: Mapping[str, int],
    workers: Workers,
    progress: Progress,
) -> Ingested:
    """`sizes` lists the run's files in the lake."""
    names: dict[str, list[str]] = defaultdict(list)
    for name in lake.store.names(receipts_folder(run)):
        names[name.partition("-")[0]].append(name)

    def usable(name: str) -> Receipt | None:
        with suppress(LakeError):
            receipt = lake.record(f"{receipts_folder(run)}/{name}", Receipt)
            return receipt if receipt and _is_usable(receipt, sizes) else None
        return None

    held: dict[int | None, list[tuple[str, Piece]]] = defaultdict(list)
    for name, table in previous.tables.items() if previous else ():
        for piece in table.pieces:
            held[piece.rank].append((name, piece))

    receipts, tasks = [], []
    for dump in capture.dumps:
        task = Task.of(lake, run, capture.store, dump, capture.relative(dump.path), FORMATS[dump.reader])
        of_rank, name = names[str(dump.rank)], posixpath.basename(task.receipt_path)
        if name in of_rank and (receipt := usable(name)):
            receipts.append(receipt)
            continue
        if name in of_rank:
            # Not by the worker: removing the last receipt takes the folder away from under the other workers.
            lake.store.remove([task.receipt_path])
        task = replace(task, held=tuple(entry for entry in held[dump.rank] if is_whole(entry[1], sizes)))
        if dump.options.get("grows") and previous:
            tasks.append(replace(task, carried=_carried(previous, task.part, sizes)))
        else:
            tasks.append(replace(task, earlier=tuple(filter(None, map(usable, of_rank[:_EARLIER_RECEIPTS])))))

    # The largest first, so that none is left to run alone at the end.
    tasks.sort(key=_size, reverse=True)
    is_small = len(tasks) <= _SMALL_JOB_RANKS and sum(map(_size, tasks)) < _SMALL_JOB_BYTES
    converted = 0
    progress("ranks", len(receipts), len(capture.dumps))
    for result in workers.map(convert, tasks, is_small=is_small, on_death=record_death):
        receipts.append(result.receipt)
        converted += not result.was_reused
        progress("ranks", len(receipts), len(capture.dumps))
    receipts.sort(key=lambda receipt: receipt.part.rank)
    return Ingested(tuple(receipt.part for receipt in receipts), _tables(receipts, previous, sizes), converted)


def is_whole(piece: Piece, sizes: Mapping[str, int]) -> bool:
    return all(sizes.get(file.path) == file.size for file in piece.files)


def _carried(previous: Version, part: Part, sizes: Mapping[str, int]) -> tuple[tuple[str, Piece], ...]:
    ranks = [was.rank for was in previous.parts if (was.path, was.reader) == (part.path, part.reader)]
    ingested = ((name, table) for name, table in previous.tables.items() if table.is_ingested)
    pieces = ((name, piece) for name, table in ingested for piece in table.pieces if piece.rank in ranks)
    return tuple((name, piece) for name, piece in pieces if is_whole(piece, sizes))


def _is_usable(receipt: Receipt, sizes: Mapping[str, int]) -> bool:
    is_current = all(name in schemas() and schemas()[name].fingerprint == was for name, was in receipt.schemas.items())
    return is_current and all(is_whole(piece, sizes) for piece in receipt.pieces.values())


def _tables(receipts: list[Receipt], previous: Version | None, sizes: Mapping[str, int]) -> dict[str, Table]:
    tables = {}
    for name, schema in schemas().items():
        # The same rows in other files would make a new version that changes nothing.
        held = previous.tables[name].pieces if previous and name in previous.tables else ()
        same = {piece.key: piece for piece in held if is_whole(piece, sizes)}
        pieces = (receipt.pieces[name] for receipt in receipts if name in receipt.pieces)
        tables[name] = Table(schema.types, tuple(same.get(piece.key, piece) for piece in pieces), is_ingested=True)
    return tables


def _size(task: Task) -> int:
    return sum(file.stamp.size for file in task.dump.files)
