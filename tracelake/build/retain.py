"""What was ingested stays. Where a rank's dump now gives less, the rows that it once gave are kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tracelake.build.origins import changed_files, has_shrunk, lost_files
from tracelake.catalog.schemas import schemas
from tracelake.dumps.dump import TRACE_UNREAD
from tracelake.errors import LakeError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake, scratch_folder
from tracelake.lake.manifest import Origin, Part, Piece, Version, is_whole
from tracelake.readers.formats import FORMATS

if TYPE_CHECKING:
    import polars as pl

# Ends the key of a part that has rows of several readings.
_MIXED = "+kept"
_PROBLEMS = "read_problems"
_VALUES = "known_values"


@dataclass(frozen=True)
class Rank:
    """All that a version holds of one rank."""

    part: Part
    origin: Origin
    pieces: Mapping[str, Piece]


def ranks_of(version: Version, origins: tuple[Origin, ...]) -> dict[int, Rank]:
    pieces: dict[int | None, dict[str, Piece]] = {part.rank: {} for part in version.parts}
    for name, table in version.tables.items():
        for piece in table.pieces if table.is_ingested and name in schemas() else ():
            pieces[piece.rank][name] = piece
    return {
        part.rank: Rank(part, origin, pieces[part.rank]) for part, origin in zip(version.parts, origins, strict=True)
    }


def has_only_lost_files(old: Rank, now: Origin) -> bool:
    """Then reading it again can give nothing new."""
    return not old.part.errors and bool(lost_files(old.origin, now)) and not changed_files(old.origin, now)


@dataclass(frozen=True)
class Retainer:
    lake: Lake
    previous: Version
    # Of the run's files in the lake.
    sizes: Mapping[str, int]

    def kept(self, old: Rank) -> Rank:
        """The rank as the lake holds it, in today's columns."""
        if not self.is_whole(old):
            run, rank = self.previous.run, old.part.rank
            raise LakeError(
                f"files of rank {rank} of {run} are missing or damaged, and its dump {old.part.path} can no longer "
                f"replace them. Put the dump back, or give the rank up with `tracelake drop {run} --ranks {rank}`"
            )
        return Rank(old.part, old.origin, {name: self._conformed(name, piece) for name, piece in old.pieces.items()})

    def is_whole(self, old: Rank) -> bool:
        return all(is_whole(piece, self.sizes) for piece in old.pieces.values())

    def choose(self, old: Rank, new: Rank, *, grows: bool) -> Rank:
        """Between what the lake holds of a rank, and what its dump gives now."""
        if "ranks" not in old.pieces or old.part.rank != new.part.rank or old.part.key == new.part.key:
            return new
        if "ranks" not in new.pieces or has_only_lost_files(old, new.origin):
            if self.is_whole(old) or "ranks" not in new.pieces:
                return self.kept(old)
        elif old.part.key == new.part.key + _MIXED and self.is_whole(old):
            return self.kept(old)
        # The reader of a dump that grows carries its earlier rows along itself.
        if grows or not _may_have_lost_rows(old, new) or self._completes_a_first_look(old, new):
            return new
        return self._richer(old, new)

    def _completes_a_first_look(self, old: Rank, new: Rank) -> bool:
        """Then new errors are those of the traces, and what can be read of them is more than the lake holds."""
        touched = [*lost_files(old.origin, new.origin), *changed_files(old.origin, new.origin)]
        if old.part.key.endswith(_MIXED) or old.origin.files.keys() & touched or _PROBLEMS not in old.pieces:
            return False
        return (
            self.is_whole(old) and TRACE_UNREAD in self._rows(_PROBLEMS, old.pieces[_PROBLEMS]).collect()["message_key"]
        )

    def _richer(self, old: Rank, new: Rank) -> Rank:
        """Table by table, or step by step, the reading that knows more values."""
        import polars as pl

        held = {name: piece for name, piece in old.pieces.items() if name != _PROBLEMS and is_whole(piece, self.sizes)}
        was, now = (
            self._rows("ranks", pieces["ranks"]).collect()["format"][0]
            for pieces in (held if "ranks" in held else new.pieces, new.pieces)
        )
        is_exported_anew = was != now and not new.part.errors and _is_no_fallback(was, now)
        is_exported_anew &= "kernels" in new.pieces or "kernels" not in old.pieces
        pieces = dict(new.pieces)
        for name, piece in held.items():
            if name not in new.pieces:
                pieces[name] = self._conformed(name, piece)
            elif not is_exported_anew:
                ours, theirs = self._rows(name, piece), self._rows(name, new.pieces[name])
                units = [column for column in FORMATS[new.part.reader].units if column in schemas()[name].types]
                poorer = _poorer(ours, theirs, units)
                if poorer.height and units:
                    ours = ours.join(poorer.lazy(), units, "semi", nulls_equal=True, maintain_order="left")
                    theirs = theirs.join(poorer.lazy(), units, "anti", nulls_equal=True, maintain_order="left")
                    rows = pl.concat([ours, theirs])
                    pieces[name] = self._written(name, rows, piece, new.pieces[name].key)
                elif poorer.height:
                    pieces[name] = self._conformed(name, piece)
        if pieces == new.pieces:
            return new
        is_news = any(new.origin.files[name].is_telling for name in changed_files(old.origin, new.origin))
        is_news &= bool(old.origin.files or FORMATS[new.part.reader].units)
        # The tables of two forms do not share their ids, and a dump without its kernels fills other tables instead.
        do_not_mix = was != now or "kernels" in old.pieces.keys() - new.pieces.keys()
        if self.is_whole(old) and not is_exported_anew and (do_not_mix or not is_news):
            return self.kept(old)
        return self._mixed(old, new, pieces)

    def _mixed(self, old: Rank, new: Rank, pieces: dict[str, Piece]) -> Rank:
        import polars as pl

        # That a file is missing is no problem while its rows are here.
        lost = tuple(f"/{name}" for name in lost_files(old.origin, new.origin))
        errors = tuple(error for error in new.part.errors if not f"/{error.partition(': ')[0]}".endswith(lost))
        if lost and (problems := pieces.pop(_PROBLEMS, None)):
            rows = self._rows(_PROBLEMS, problems).collect()
            rows = rows.filter(pl.Series([not f"/{path}".endswith(lost) for path in rows["path"]]))
            if rows.height:
                pieces[_PROBLEMS] = self._written(_PROBLEMS, rows.lazy(), problems, old.part.key)
        # A file that cannot be read just now is still known by what it held.
        readable = {
            name: now for name, now in new.origin.files.items() if now.is_telling or name not in old.origin.files
        }
        times = {"began_ns": old.origin.began_ns, "captured_ns": old.origin.captured_ns}
        origin = replace(new.origin, files=old.origin.files | readable, **({} if new.origin.captured_ns else times))
        return Rank(replace(new.part, key=new.part.key + _MIXED, errors=errors), origin, pieces)

    def _conformed(self, table: str, piece: Piece) -> Piece:
        if list(self.previous.tables[table].columns.items()) == list(schemas()[table].types.items()):
            return piece
        return self._written(table, self._rows(table, piece), piece, schemas()[table].fingerprint)

    def _rows(self, table: str, piece: Piece) -> "pl.LazyFrame":
        import polars as pl

        return conformed(pl.scan_parquet([self.lake.store.read(file.path) for file in piece.files]), table)

    def _written(self, table: str, rows: "pl.LazyFrame", source: Piece, change: str) -> Piece:
        import polars as pl

        with self.lake.store.scratch(scratch_folder(self.previous.run)) as scratch:
            with (scratch / "rows").open("wb") as file:
                rows.sink_parquet(file)
            stored = self.lake.keep(self.previous.run, table, scratch / "rows", rows.select(pl.len()).collect().item())
        return replace(source, key=fingerprint(source.key, change), files=(stored,))


def conformed(rows: "pl.LazyFrame", table: str) -> "pl.LazyFrame":
    """Rows that another release stored, with the columns that an ingested table has now."""
    import polars as pl

    from tracelake.readers.conversion.tables import polars_schema

    present = rows.collect_schema()
    return rows.select(
        (pl.col(name) if name in present else pl.lit(None)).cast(kind, strict=False).alias(name)
        for name, kind in polars_schema(table).items()
    )


def _may_have_lost_rows(old: Rank, new: Rank) -> bool:
    """Otherwise all that differs was meant: a file was mended, or is now read better."""
    if old.part.key.endswith(_MIXED) or lost_files(old.origin, new.origin) or has_shrunk(old.origin, new.origin):
        return True
    has_new_errors = bool(set(new.part.errors) - set(old.part.errors))
    if not old.origin.files:
        # Nobody recorded which files it had.
        lacks_a_table = bool(old.pieces.keys() - new.pieces.keys() - {_PROBLEMS})
        return has_new_errors or lacks_a_table or bool(FORMATS[new.part.reader].units)
    return has_new_errors and bool(changed_files(old.origin, new.origin))


def _is_no_fallback(was: str, now: str) -> bool:
    """Of two values of `ranks.format`. With its export gone, a dump falls back on a lower tool's or on raw data."""
    return was.endswith("-raw") or (was.partition("-")[0] == now.partition("-")[0] and not now.endswith("-raw"))


def _poorer(old: "pl.LazyFrame", new: "pl.LazyFrame", units: list[str]) -> "pl.DataFrame":
    """The units of which the new rows know fewer values."""
    import polars as pl

    known = pl.sum_horizontal(pl.all().is_not_null()).cast(pl.Int64)
    both = pl.concat([old.select(*units, (-known).alias(_VALUES)), new.select(*units, known.alias(_VALUES))])
    gain = pl.col(_VALUES).sum()
    gains = (both.group_by(units).agg(gain) if units else both.select(gain)).collect(engine="streaming")
    return gains.filter(pl.col(_VALUES) < 0)
