"""A rank's spans in memory, sorted so that any stretch of time reduces to what its pixels can show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tracelake.declarations import named_queries
from tracelake.diagnosis.columns import Array
from tracelake.privacy import without_homes
from tracelake.server.sessions import RankSession

# From the top of the timeline down, each with the file under `reports/html/span` that tells of one of its spans.
TRACK_KINDS = {
    "step": "step",
    "path": "path",
    "stream": "kernel",
    "communication": "kernel",
    "idle": "idle",
    "host": "call",
    "queue": "call",
    "runtime": "call",
    "python": "call",
    "task": "task",
    "mark": "mark",
}
_DEVICE_TRACKS = ("path", "stream", "communication", "idle")
_BATCH_ROWS = 1 << 17


class Cells(NamedTuple):
    """Spans as they are drawn. Those that begin within one grain of time and are shorter than it share a cell."""

    start: Array
    end: Array
    # Of the span in its middle.
    name: Array
    spans: Array
    busy_ns: Array
    is_found: Array


@dataclass(frozen=True)
class Row:
    """Spans in order of their starts. Names are places in a list."""

    start: Array
    end: Array
    name: Array

    @cached_property
    def _reach(self) -> Array:
        """The latest end so far. Ends rise by themselves, unless spans cross."""
        return self.end if (self.end[1:] >= self.end[:-1]).all() else np.maximum.accumulate(self.end)

    def between(self, from_ns: int, until_ns: int) -> "Row":
        shown = slice(np.searchsorted(self._reach, from_ns, "right"), np.searchsorted(self.start, until_ns))
        return Row(self.start[shown], self.end[shown], self.name[shown])

    def cells(self, from_ns: int, until_ns: int, grain_ns: int, is_sought: Array | None = None) -> Cells:
        """`is_sought` holds for the names to be found."""
        row = self.between(from_ns, until_ns)
        start, end, count = row.start, row.end, len(row.start)
        # At multiples of the grain, so that cells stay as they are while the view moves sideways.
        edges = np.arange(from_ns // grain_ns, until_ns // grain_ns + 1) * grain_ns
        firsts = np.unique(np.append(0, np.searchsorted(start, edges)))
        firsts = firsts[firsts < count]
        lasts = np.append(firsts, count)[1:] - 1
        firsts = np.union1d(firsts, lasts[end[lasts] - start[lasts] >= grain_ns])
        lasts = np.append(firsts, count)[1:] - 1
        ends = np.maximum.reduceat(end, firsts)
        middles = (np.searchsorted(start, (start[firsts] + ends) // 2, "right") - 1).clip(firsts, lasts)
        found = np.zeros(len(firsts), bool) if is_sought is None else np.maximum.reduceat(is_sought[row.name], firsts)
        busy = np.add.reduceat(end, firsts) - np.add.reduceat(start, firsts)
        return Cells(start[firsts], ends, row.name[middles], lasts - firsts + 1, busy, found)


class Track(NamedTuple):
    kind: str
    # Its stream, group or thread.
    which: str
    # A span lies one row below those that it begins within.
    rows: list[Row]


@dataclass(frozen=True)
class RankSpans:
    tracks: list[Track]
    names: pa.Array
    # The instant on the rank's own clock from which its spans count.
    zero_ns: int

    @property
    def rows(self) -> Iterator[Row]:
        return (row for track in self.tracks for row in track.rows)

    def __len__(self) -> int:
        return sum(len(row.start) for row in self.rows)

    def on_device(self) -> "RankSpans":
        return replace(self, tracks=[track for track in self.tracks if track.kind in _DEVICE_TRACKS])

    def containing(self, text: str) -> Array:
        """Whether each name holds the text, in any letter case."""
        return np.asarray(pc.match_substring(self.names, text, ignore_case=True))

    def drawn_as(self, label: str) -> Array:
        return np.asarray(pc.or_(pc.equal(self.names, label), pc.starts_with(self.names, f"{label}\t")))


def read_spans(session: RankSession, rank: int, zero_ns: int | None) -> RankSpans:
    """Without `zero_ns`, they count from the first."""
    [version], places = session.versions, dict[str, int]()
    tracks = []
    for query in named_queries(Path(__file__).parent).values():
        if query.needs and version.filled(query.needs):
            for track, blocks in _by_track(_batches(session, query.text, rank), places).items():
                kind, _, which = track.partition(" ")
                tracks.append(Track(kind, which, stacked(blocks)))
    tracks.sort(key=lambda track: (list(TRACK_KINDS).index(track.kind), len(track.which), track.which))
    rows = [row for track in tracks for row in track.rows]
    zero_ns = min((int(row.start[0]) for row in rows), default=0) if zero_ns is None else zero_ns
    for times in (times for row in rows for times in (row.start, row.end)):
        times -= zero_ns
    return RankSpans(tracks, pa.array(map(without_homes, places), pa.string()), zero_ns)


def _batches(session: RankSession, spans: str, rank: int) -> Iterator[pa.RecordBatch]:
    # A span of no length could not be seen, and would end before those that begin with it.
    query = f"SELECT track, coalesce(name, ''), start_ns, start_ns + greatest(duration_ns, 1) FROM ({spans})"
    yield from session.batches(query.replace("$rank", str(rank)), _BATCH_ROWS)


def _by_track(batches: Iterable[pa.RecordBatch], places: dict[str, int]) -> dict[str, list[Row]]:
    """Blocks of spans in no order. `places` gets the names that it lacks."""
    blocks = defaultdict(list)
    for batch in batches:
        tracks, names = (pc.dictionary_encode(column) for column in batch.columns[:2])
        known = np.array([places.setdefault(name, len(places)) for name in names.dictionary.to_pylist()], np.int32)
        columns = [*(column.to_numpy() for column in batch.columns[2:]), known[names.indices.to_numpy()]]
        for place, track in enumerate(tracks.dictionary.to_pylist()):
            is_its = tracks.indices.to_numpy() == place
            blocks[track].append(Row(*(column[is_its] for column in columns)))
    return blocks


def stacked(blocks: list[Row]) -> list[Row]:
    """Empties `blocks`, since a track may have millions of spans."""
    start, end, name = (np.concatenate([getattr(block, part) for block in blocks]) for part in ("start", "end", "name"))
    blocks.clear()
    order = np.lexsort((-end, start))
    for column in (start, end, name):
        column[:] = column[order]
    # Those that began before it, less those that have ended.
    depth = np.searchsorted(np.sort(end), start, "right")
    np.subtract(np.arange(len(start)), depth, out=depth)
    order = np.argsort(depth, kind="stable")
    return [Row(start[row], end[row], name[row]) for row in np.split(order, np.bincount(depth).cumsum()[:-1])]
