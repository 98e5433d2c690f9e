"""The ingested tables of one capture: ranks that changed are converted, and the rest are reused or kept."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from tracelake.allocators import release_memory
from tracelake.build.cluster import Need
from tracelake.build.convert import Progress, Task, convert, record_death
from tracelake.build.identity import pair
from tracelake.build.origins import changed_files, inputs_of, origin_of
from tracelake.build.retain import Rank, Retainer, ranks_of
from tracelake.build.workers import Workers
from tracelake.catalog.schemas import schemas
from tracelake.dumps.archive_store import ArchiveStore
from tracelake.dumps.captures import Capture
from tracelake.dumps.dump import Dump
from tracelake.errors import LakeError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake, receipts_folder
from tracelake.lake.manifest import Origin, Part, Piece, Receipt, Table, Version, is_whole
from tracelake.readers.formats import FORMATS

# Less is converted sooner than workers start.
_SMALL_JOB_BYTES = 4 << 20
_SMALL_JOB_RANKS = 4
# More leaves enough freed memory behind to be worth giving back.
_LARGE_JOB_BYTES = 32 << 20
_EARLIER_RECEIPTS = 64


@dataclass(frozen=True)
class Ingested:
    ranks: tuple[Rank, ...]
    tables: dict[str, Table]
    converted: int
    # The ranks with rows that their dumps no longer give, and what could not be read of those dumps.
    kept: tuple[int, ...]
    unread: tuple[str, ...]
    # Whether rows gave way to those of other content, with nothing to show that it is the same capture.
    is_in_doubt: bool


def ingest(
    lake: Lake,
    run: str,
    capture: Capture,
    previous: Version | None,
    origins: tuple[Origin, ...],
    sizes: Mapping[str, int],
    workers: Workers,
    progress: Progress,
) -> Ingested:
    """`origins` are those of the previous version, if it holds this capture. `sizes` lists the run's files."""
    held = ranks_of(previous, origins) if previous and origins else {}
    earlier = {capture.dumps[index].rank: held[origin.rank] for index, origin in pair(capture, origins).items()}
    receipts, tasks = _plan(lake, run, capture, previous, earlier, sizes)
    # The largest first, so that none is left to run alone at the end.
    tasks.sort(key=_size, reverse=True)
    size = sum(map(_size, tasks))
    is_small = len(tasks) <= _SMALL_JOB_RANKS and size < _SMALL_JOB_BYTES
    converted = 0
    progress("ranks", len(receipts), len(capture.dumps))
    # A count of ranks says nothing while the only one is being read.
    is_alone = len(tasks) == 1 and not workers.are_remote
    converter = partial(convert, progress=progress) if is_alone else convert
    for result in workers.map(converter, tasks, is_small=is_small, on_death=record_death, needs=_needs):
        receipts.append(result.receipt)
        converted += not result.was_reused
        progress("ranks", len(receipts), len(capture.dumps))
    if size > _LARGE_JOB_BYTES:
        release_memory()

    read = {r.part.rank: Rank(r.part, r.origin, r.pieces) for r in receipts if r.origin}
    ranks = dict(read)
    if previous:
        retainer = Retainer(lake, previous, sizes)
        for dump in capture.dumps:
            if dump.rank is not None and (old := earlier.get(dump.rank)):
                if not old.origin.files and _has_the_files_of(old.part, lake, run, capture, dump, read[dump.rank]):
                    continue
                ranks[dump.rank] = retainer.choose(old, read[dump.rank], grows=bool(dump.options.get("grows")))
        gone = held.keys() - {old.part.rank for old in earlier.values()} - ranks.keys()
        # A dump that gave nothing has nothing to keep, and its errors go with it.
        ranks |= {rank: retainer.kept(held[rank]) for rank in gone if "ranks" in held[rank].pieces}
    kept = sorted(number for number, rank in ranks.items() if rank is not read.get(number))
    unread = [
        e for number in kept if number in read for e in read[number].part.errors if e not in ranks[number].part.errors
    ]
    is_in_doubt = any(_is_in_doubt(old, ranks[rank]) for rank, old in earlier.items() if rank is not None)
    in_order = tuple(ranks[number] for number in sorted(ranks))
    return Ingested(in_order, _tables(in_order, previous, sizes), converted, tuple(kept), tuple(unread), is_in_doubt)


def from_receipts(lake: Lake, run: str, sizes: Mapping[str, int]) -> Ingested:
    """What the lake still holds of a run that has no manifest: of each rank, the reading with most rows."""
    ranks = []
    for name in lake.store.names(receipts_folder(run)):
        if (receipt := _usable_receipt(lake, run, name, sizes)) and receipt.origin:
            ranks.append(Rank(receipt.part, receipt.origin, receipt.pieces))
    ranks.sort(key=lambda rank: (rank.part.rank, sum(f.rows for piece in rank.pieces.values() for f in piece.files)))
    richest = tuple({rank.part.rank: rank for rank in ranks}.values())
    return Ingested(richest, _tables(richest, None, sizes), 0, (), (), is_in_doubt=False)


def _plan(
    lake: Lake,
    run: str,
    capture: Capture,
    previous: Version | None,
    earlier: Mapping[int | None, Rank],
    sizes: Mapping[str, int],
) -> tuple[list[Receipt], list[Task]]:
    """The receipts of the dumps that have not changed, and a task for each of the others."""
    names: dict[str, list[str]] = defaultdict(list)
    for name in lake.store.names(receipts_folder(run)):
        names[name.partition("-")[0]].append(name)

    usable = partial(_usable_receipt, lake, run, sizes=sizes)
    held: dict[int | None, list[tuple[str, Piece]]] = defaultdict(list)
    for name, table in previous.tables.items() if previous else ():
        for piece in table.pieces:
            held[piece.rank].append((name, piece))

    receipts, tasks = [], []
    for dump in capture.dumps:
        task = Task.of(lake, run, capture.store, dump, capture.relative(dump.path), FORMATS[dump.reader])
        of_rank, name = names[str(dump.rank)], posixpath.basename(task.receipt_path)
        old = earlier.get(dump.rank)
        if name in of_rank and (receipt := _as_held(task, old, sizes) or usable(name)) and receipt.origin:
            receipts.append(receipt)
            continue
        task = replace(task, held=tuple(entry for entry in held[dump.rank] if is_whole(entry[1], sizes)))
        if dump.options.get("grows"):
            pieces = old.pieces.items() if old else ()
            task = replace(task, carried=tuple(entry for entry in pieces if is_whole(entry[1], sizes)))
        else:
            task = replace(task, earlier=tuple(filter(None, map(usable, of_rank[:_EARLIER_RECEIPTS]))))
        if old and old.part.rank == dump.rank and all(is_whole(piece, sizes) for piece in old.pieces.values()):
            task = replace(task, ingested=old)
        if name in of_rank:
            # Not by the worker: removing the last receipt takes the folder away from under the other workers.
            lake.store.remove([task.receipt_path])
        tasks.append(task)
    return receipts, tasks


def _as_held(task: Task, old: Rank | None, sizes: Mapping[str, int]) -> Receipt | None:
    """The receipt, if the last version shows that it holds just that. On S3 it saves a request for each rank."""
    inputs = inputs_of(task.dump)
    if old is None or old.origin.files.keys() != inputs.keys():
        return None
    checksums = {file.path: old.origin.files[name].checksum for name, file in inputs.items()}
    is_same = (
        task.key(list(checksums.values())) == old.part.key and origin_of(task.dump, old.part, checksums) == old.origin
    )
    is_usable = all(
        piece.key == fingerprint(old.part.key, schemas()[table].fingerprint) and is_whole(piece, sizes)
        for table, piece in old.pieces.items()
    )
    return Receipt(old.part, dict(old.pieces), {}, old.origin) if is_same and is_usable else None


def _is_in_doubt(old: Rank, new: Rank) -> bool:
    """Files that were read with errors and have changed may have been mended, or written by another job."""
    was, now = old.origin, new.origin
    is_shown = was.captured_ns or any(file.is_telling for file in was.files.values())
    return "ranks" in old.pieces and not is_shown and not was.files.keys().isdisjoint(changed_files(was, now))


def _has_the_files_of(old: Part, lake: Lake, run: str, capture: Capture, dump: Dump, now: Rank) -> bool:
    """A part that lists no files still has a key that was made of them."""
    task = Task(lake, run, capture.store, dump, Part(old.rank, old.path, old.reader, old.reader_version, ""), "")
    files = (now.origin.files.get(name) for name in inputs_of(dump))
    return task.key([file.checksum if file else None for file in files]) == old.key


def _usable_receipt(lake: Lake, run: str, name: str, sizes: Mapping[str, int]) -> Receipt | None:
    with suppress(LakeError):
        receipt = lake.record(f"{receipts_folder(run)}/{name}", Receipt)
        return receipt if receipt and _is_usable(receipt, sizes) else None
    return None


def _is_usable(receipt: Receipt, sizes: Mapping[str, int]) -> bool:
    is_current = all(name in schemas() and schemas()[name].fingerprint == was for name, was in receipt.schemas.items())
    return is_current and all(is_whole(piece, sizes) for piece in receipt.pieces.values())


def _tables(ranks: tuple[Rank, ...], previous: Version | None, sizes: Mapping[str, int]) -> dict[str, Table]:
    tables = {}
    for name, schema in schemas().items():
        # The same rows in other files would make a new version that changes nothing.
        held = previous.tables[name].pieces if previous and name in previous.tables else ()
        same = {piece.key: piece for piece in held if is_whole(piece, sizes)}
        pieces = (rank.pieces[name] for rank in ranks if name in rank.pieces)
        tables[name] = Table(schema.types, tuple(same.get(piece.key, piece) for piece in pieces), is_ingested=True)
    return tables


def _needs(task: Task) -> list[Need]:
    paths, source = [file.path for file in task.dump.files[:1]], task.source
    files = (source.outermost(path) if isinstance(source, ArchiveStore) else (source, path) for path in paths)
    return [Need.of_lake(task.lake), *(Need("the dumps", *file) for file in files)]


def _size(task: Task) -> int:
    return sum(file.stamp.size for file in task.dump.files)
