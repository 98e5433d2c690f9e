"""Taking a run from another lake. That lake is input: its ingested rows are read, and the rest is built here."""

import re
import warnings
from pathlib import Path

import msgspec
import polars as pl
from msgspec.structs import replace

from tracelake.build.naming import check_name
from tracelake.build.retain import conformed
from tracelake.build.runs import Builder, Outcome
from tracelake.build.settings import Choices, Models
from tracelake.catalog.graph import MODEL_NAME, load_catalog
from tracelake.catalog.schemas import schemas
from tracelake.errors import InputError, UsageError
from tracelake.fingerprints import checksum, fingerprint
from tracelake.lake.labels import checked_labels, labels_of, set_labels
from tracelake.lake.lake import Lake, data_folder, scratch_folder, source_path
from tracelake.lake.manifest import File, Piece, Settings, Source, Table, Version, is_whole
from tracelake.messages import render, some_of

# Before the sender's folder, so that nothing ever looks for dumps there on this machine.
_IMPORTED = "imported://"


def import_run(builder: Builder, source: Lake, run: str, name: str | None, *, with_models: bool) -> Outcome:
    lake, sent = builder.lake, source.version(run)
    _check(source, sent)
    target, labels = check_name(name or run), checked_labels(labels_of(source, run))
    location = _IMPORTED + sent.location.removeprefix(_IMPORTED)
    texts = dict(sent.models or (sent.made.sent_models if sent.made else {}))

    def choose() -> Models:
        models = builder.choices.models(lake)
        return models.adding(texts) if with_models else models

    known = {key: value for key, value in sent.settings.values.items() if key in load_catalog().settings}
    settings = builder.choices.applied_to(Choices(known).applied_to(Settings(hosts=sent.settings.hosts)))
    with builder.writing(target, choose) as models:
        previous, owner = lake.latest(target), lake.location(target)
        if not name and owner not in (None, location) and not lake.dropped(target):
            raise UsageError(
                f"the run {target} was made from {owner}. "
                f"Choose another name with --name, or give --name {target} to make this its next version"
            )
        tables = _tables(lake, target, previous, source, sent)
        draft = Version(target, 0, "", location, sent.parts, tables, settings, sent.notes, source.origins(sent))
        is_same = bool(previous and previous.parts == draft.parts)
        if previous:
            read_earlier = lake.last_read(previous) if is_same else None
            draft = replace(draft, capture=previous.capture + (not is_same), read_earlier=read_earlier)
        lake.store.create(source_path(target), msgspec.json.encode(Source.of(draft)))
        outcome = builder.finish(draft, previous, models, converted=0 if is_same else len(draft.parts))
        set_labels(lake, target, builder.choices.labels, labels or None)
    if unused := sorted(key for key, text in texts.items() if models.wanted.texts.get(key) != text):
        message = f"{run} came with the SQL of {some_of(unused)}, which was not run"
        warnings.warn(
            f"{message}. `history {run}@{sent.number}` in its lake shows it, and --with-models takes it", stacklevel=2
        )
    return outcome


def _check(source: Lake, sent: Version) -> None:
    """Anyone may have written the manifest."""
    ranks = [part.rank for part in sent.parts]
    pieces = [piece for name in schemas().keys() & sent.tables for piece in sent.tables[name].pieces]
    is_sound = "ranks" in sent.tables and sent.tables["ranks"].rows and len(set(ranks)) == len(ranks)
    is_sound = is_sound and [origin.rank for origin in sent.origins] in ([], ranks)
    if not is_sound or not {piece.rank for piece in pieces} <= set(ranks):
        raise InputError("its manifest does not agree with itself about the ranks")
    for file in (file for piece in pieces for file in piece.files):
        is_inside = re.fullmatch(rf"{re.escape(data_folder(sent.run))}/[\w-]+\.parquet", file.path)
        if not is_inside or source.store.is_linked(file.path):
            raise InputError(f"its manifest names {file.path}, which is no file of the run")
    names = [*sent.models, *(sent.made.sent_models if sent.made else ())]
    if odd := [name for name in names if not MODEL_NAME.fullmatch(name)]:
        raise InputError(f"{odd[0]!r} cannot name a model")
    try:
        for note in sent.notes:
            render(note.key, note.arguments)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"its manifest has a problem that this release cannot word ({error})") from error


def _tables(lake: Lake, run: str, previous: Version | None, source: Lake, sent: Version) -> dict[str, Table]:
    sizes, tables = lake.sizes(run), {}
    with lake.store.scratch(scratch_folder(run)) as scratch:
        for name, schema in schemas().items():
            held = previous.tables[name].pieces if previous and name in previous.tables else ()
            same, pieces = {piece.key: piece for piece in held if is_whole(piece, sizes)}, []
            for piece in sent.tables[name].pieces if name in sent.tables else ():
                key = fingerprint(run, piece.key, [file.checksum for file in piece.files], schema.fingerprint)
                if key not in same:
                    files = (
                        lake.keep(run, name, *_rewritten(source, f, name, run, piece, scratch)) for f in piece.files
                    )
                    same[key] = Piece(key, tuple(files), piece.rank, piece.failed_audits)
                pieces.append(same[key])
            tables[name] = Table(schema.types, tuple(pieces), is_ingested=True)
    return tables


def _rewritten(source: Lake, file: File, table: str, run: str, piece: Piece, scratch: Path) -> tuple[Path, int]:
    """With this release's columns and the run's name here. Gives the new file, and its rows."""
    address = source.store.address(file.path)
    stamp = source.store.stamp(file.path)
    if (
        not stamp
        or stamp.size != file.size
        or checksum(path := source.store.fetch(file.path, scratch)) != file.checksum
    ):
        raise InputError(f"{address} is missing or damaged. Have it sent again")
    try:
        rows = conformed(pl.scan_parquet(path.read_bytes()), table)
        rows = rows.with_columns(run=pl.lit(run), rank=pl.lit(piece.rank, pl.Int64))
        with (scratch / "rows").open("wb") as opened:
            rows.sink_parquet(opened)
        return scratch / "rows", rows.select(pl.len()).collect().item()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{address} cannot be read as rows of {table}: {error}") from error
