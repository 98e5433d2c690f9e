"""What a page's timeline asks for: the cells of a view, and the spans that a search finds."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tracelake.diagnosis.columns import Array
from tracelake.server.asking import Span, View
from tracelake.server.spans import TRACK_KINDS, Cells, RankSpans, Row, Track

# Rows that a track shows until it is unfolded.
FOLDED_ROWS = 4


def view(ranks: Mapping[int, RankSpans], asked: View) -> dict[str, Any]:
    """Each row has about twice `asked.cells` cells at most, however many spans are in view."""
    from_ns, until_ns, sought, unfolded = asked.from_ns, asked.until_ns, asked.find, asked.unfolded.split("\n")
    grain_ns, tracks = -(-(until_ns - from_ns) // asked.cells), []
    for rank, spans in ranks.items():
        is_sought = spans.containing(sought) if sought else None
        for track in spans.tracks:
            key = f"{rank} {track.kind} {track.which}"
            rows = track.rows if key in unfolded else track.rows[:FOLDED_ROWS]
            tracks.append(
                {"key": key, "rank": rank, "kind": track.kind, "which": track.which, "span": TRACK_KINDS[track.kind]}
                | {"can_fold": len(track.rows) > FOLDED_ROWS, "hidden_rows": len(track.rows) - len(rows)}
                | {"rows": [_packed(row.cells(from_ns, until_ns, grain_ns, is_sought), spans) for row in rows]}
            )
    rows = [row for spans in ranks.values() for row in spans.rows]
    first_ns = min((int(row.start[0]) for row in rows), default=0)
    return {"tracks": tracks, "first_ns": first_ns, "last_ns": max((int(row.end[-1]) for row in rows), default=1)}


def _packed(cells: Cells, spans: RankSpans) -> dict[str, list[Any]]:
    names, places = np.unique(cells.name, return_inverse=True)
    columns = {name: column.tolist() for name, column in cells._replace(name=places)._asdict().items()}
    return columns | {"names": spans.names.take(names).to_pylist()}


def neighbour(ranks: Mapping[int, RankSpans], sought: str, of: Span, *, is_before: bool) -> dict[str, Any]:
    """The match that follows a span or comes before it, round the ends; its number; and how many there are."""
    matches = []
    for rank, spans in ranks.items():
        is_sought = spans.containing(sought)
        # The path repeats what other tracks hold.
        for track in (track for track in spans.tracks if track.kind != "path"):
            matches += [(rank, track, found) for row in track.rows if len((found := _only(row, is_sought)).start)]
    near = sorted({span for rank, track, row in matches for span in _near(rank, track, row, of.start_ns)})
    if not near:
        return {"span": None}
    earlier, later = [span for span in near if span < of], [span for span in near if span > of]
    chosen = (earlier or near)[-1] if is_before else (later or near)[0]
    before = sum(int(np.searchsorted(row.start, chosen.start_ns)) for *_, row in matches)
    ties = sum(span.start_ns == chosen.start_ns and span < chosen for span in near)
    return {"span": str(chosen), "number": before + ties + 1, "count": sum(len(row.start) for *_, row in matches)}


def longest(rank: int, spans: RankSpans, kind: str, label: str, from_ns: int, until_ns: int) -> dict[str, Any]:
    """The longest span of a kind and a name in a stretch of time."""
    is_sought, found = spans.drawn_as(label), []
    for track in (track for track in spans.tracks if TRACK_KINDS[track.kind] == kind):
        rows = (_only(row.between(from_ns, until_ns), is_sought) for row in track.rows)
        found += [_span(rank, track, row, int((row.end - row.start).argmax())) for row in rows if len(row.start)]
    return {"span": str(max(found, key=lambda span: span.duration_ns)) if found else None}


def _only(row: Row, is_sought: Array) -> Row:
    is_kept = is_sought[row.name]
    return Row(row.start[is_kept], row.end[is_kept], row.name[is_kept])


def _near(rank: int, track: Track, row: Row, time_ns: int) -> Iterator[Span]:
    """A row's first and last spans, and those next to an instant."""
    place = int(np.searchsorted(row.start, time_ns))
    for one in {0, place - 1, place, place + 1, len(row.start) - 1}:
        if 0 <= one < len(row.start):
            yield _span(rank, track, row, one)


def _span(rank: int, track: Track, row: Row, place: int) -> Span:
    return Span(int(row.start[place]), rank, int(row.end[place] - row.start[place]), TRACK_KINDS[track.kind])
