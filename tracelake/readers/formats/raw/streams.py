"""The sliced files of a raw folder, as streams of fixed records."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from tracelake.readers.conversion import Conversion

DEVICE_MAGIC = 0x6BD3
HOST_MAGIC = 0x5A5A
_BLOCK_BYTES = 16 << 20
_TEXT_LIMIT_BYTES = 1 << 30

# Each field's offset and numpy type. Hashes are read as signed, which keeps them distinct.
Layout = Mapping[str, tuple[int, str]]


class Streams:
    """Remembers which streams were read, so that the rest can be reported."""

    def __init__(self, conversion: Conversion) -> None:
        self._conversion = conversion
        slices = defaultdict(list)
        for name in conversion.files.names:
            if found := re.fullmatch(r"(.*)\.slice_(\d{1,9})", name):
                slices[posixpath.basename(found[1])].append((int(found[2]), name))
        self._slices = {stream: sorted(files) for stream, files in sorted(slices.items())}
        self._unread = set(self._slices)

    def has(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, stream) for stream in self._slices)

    def records(self, pattern: str, size: int, layout: Layout, magic: tuple[int, int] | None = None) -> pl.DataFrame:
        """The records of the streams whose name matches. `magic` is an offset and the number that must be there."""
        fields = {**layout, "magic": (magic[0] if magic else 0, "u2")}
        offsets, kinds = [at for at, _ in fields.values()], [f"<{kind}" for _, kind in fields.values()]
        record = np.dtype({"names": list(fields), "offsets": offsets, "formats": kinds, "itemsize": size})
        frames = [_frame(np.empty(0, record), layout)]
        for stream in self._matching(pattern):
            pending, damaged = b"", 0
            for block in self._blocks(stream):
                # A record may straddle two slices.
                pending += block
                rows = np.frombuffer(pending, record, len(pending) // size)
                pending = pending[len(rows) * size :]
                whole = rows[rows["magic"] == magic[1]] if magic else rows
                damaged += len(rows) - len(whole)
                frames.append(_frame(whole, layout))
            self._conversion.problems.count("error", "raw_records_damaged", damaged + bool(pending), stream)
        return pl.concat(frames)

    def lines(self, pattern: str) -> pl.DataFrame:
        """A column `line`, from streams of text."""
        texts = (b"".join(self._blocks(stream, _TEXT_LIMIT_BYTES)) for stream in self._matching(pattern))
        text = b"\n".join(texts).replace(b"\0", b"\n").decode(errors="replace")
        return pl.DataFrame({"line": text.split("\n")}).filter(pl.col("line") != "")

    def report_unread(self) -> None:
        sizes = {self._conversion.files.relative(file.path): file.stamp.size for file in self._conversion.dump.files}
        if unread := sorted(s for s in self._unread if any(sizes.get(name) for _, name in self._slices[s])):
            self._conversion.problems.add("warning", "raw_files_not_read", files=unread[:60])

    def _matching(self, pattern: str) -> list[str]:
        streams = [stream for stream in self._slices if re.fullmatch(pattern, stream)]
        self._unread -= set(streams)
        for stream in streams:
            numbers = [number for number, _ in self._slices[stream]]
            if missing := sorted(set(range(min(numbers[-1], 1000))) - set(numbers)):
                self._conversion.problems.add("error", "slices_missing", slices=missing, what=stream)
        return streams

    def _blocks(self, stream: str, limit: int | None = None) -> Iterator[bytes]:
        for _, name in self._slices[stream]:
            path = self._conversion.files.path(name)
            if limit and path.stat().st_size > limit:
                raise ValueError(f"{posixpath.basename(name)} is larger than {limit >> 30} GiB, the limit for raw text")
            with path.open("rb") as file:
                while block := file.read(_BLOCK_BYTES):
                    yield block


def _frame(rows: np.ndarray, layout: Layout) -> pl.DataFrame:
    return pl.DataFrame({name: rows[name].astype(np.int64) for name in layout})


def paired(conversion: Conversion, edges: pl.DataFrame, key: list[str], what: str) -> pl.DataFrame:
    """Each start (`is_end` false) with the end that follows it under the same key, whose ticks become `end_ticks`."""
    edges = edges.sort(*key, "ticks", "is_end", maintain_order=True)
    is_same = pl.all_horizontal(pl.col(name).eq_missing(pl.col(name).shift(-1)) for name in key)
    pairs = edges.with_columns(end_ticks=pl.col("ticks").shift(-1)).filter(
        is_same & ~pl.col("is_end") & pl.col("is_end").shift(-1)
    )
    conversion.problems.count("warning", "raw_unpaired", edges.height - 2 * pairs.height, what)
    return pairs.drop("is_end").sort("ticks", maintain_order=True)
