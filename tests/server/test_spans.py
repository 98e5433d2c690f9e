import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from tracelake.server.asking import Span, span_in
from tracelake.server.flames import flames
from tracelake.server.spans import RankSpans, Row, Track, stacked
from tracelake.server.timeline import neighbour

NAMES = pa.array(["Add", "MatMul\taclnnMm_0", "Cast"])
# A gap, a length and a name.
SPANS = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 300), st.integers(0, 2)), min_size=1, max_size=80)


def row_of(*spans):
    return Row(*(np.array(column) for column in zip(*spans, strict=True)))


def in_turn(spans):
    ends = np.cumsum([gap + length for gap, length, _ in spans]).tolist()
    return [(end - length, end, name) for end, (_, length, name) in zip(ends, spans, strict=True)]


def test_a_call_lies_one_row_below_its_caller():
    blocks = [row_of((60, 70, 0), (0, 20, 1), (100, 110, 2)), row_of((50, 100, 1), (0, 100, 0))]
    assert [list(zip(row.start, row.end, strict=True)) for row in stacked(blocks)] == [
        [(0, 100), (100, 110)],
        [(0, 20), (50, 100)],
        [(60, 70)],
    ]


def test_a_flame_sums_calls_by_their_stack_within_the_time_asked():
    calls = row_of((0, 100, 0), (5, 20, 2), (30, 40, 2), (100, 200, 1), (110, 190, 2), (300, 400, 0))
    [flame] = flames(RankSpans([Track("host", "7", stacked([calls]))], NAMES, 0), 10, 150)
    outer, inner = flame["levels"]
    assert (outer["id"], outer["name"][0], outer["total_ns"]) == ([0, 1], "Add", [90, 50])
    assert (inner["caller"], inner["name"], inner["total_ns"], inner["calls"]) == (
        [0, 1],
        ["Cast"] * 2,
        [20, 40],
        [2, 1],
    )


@given(SPANS, st.integers(-100, 3000), st.integers(1, 5000), st.integers(1, 400))
def test_cells_lose_no_span_keep_the_long_ones_apart_and_are_few(spans, from_ns, length_ns, grain_ns):
    spans, until_ns = in_turn(spans), from_ns + length_ns
    cells = row_of(*spans).cells(from_ns, until_ns, grain_ns, np.array([False, True, False]))
    seen = [(start, end, name) for start, end, name in spans if end > from_ns and start < until_ns]
    assert len(cells.start) <= 2 * (length_ns // grain_ns + 3)
    assert cells.spans.sum() == len(seen)
    for start, end, name, count, busy_ns, is_found in zip(*cells, strict=True):
        inside = [span for span in seen if start <= span[0] < end]
        names, lengths = [span[2] for span in inside], [span[1] - span[0] for span in inside]
        assert (count, busy_ns, is_found) == (len(inside), sum(lengths), 1 in names)
        assert name in names
        assert count == 1 or max(lengths) < grain_ns


@given(SPANS, SPANS, st.booleans())
def test_a_search_visits_each_match_once_and_goes_round(first, second, is_before):
    held = {0: in_turn(first), 1: in_turn(second)}
    ranks = {rank: RankSpans([Track("stream", "", [row_of(*spans)])], NAMES, 0) for rank, spans in held.items()}
    matches = sorted(
        Span(start, rank, end - start, "kernel") for rank in held for start, end, name in held[rank] if name == 1
    )
    numbers, at = list(range(1, len(matches) + 1))[:: -1 if is_before else 1], Span(-1, 0, 1, "step")
    for number in numbers + numbers[:1]:
        found = neighbour(ranks, "ACLNNMM", at, is_before=is_before)
        at = span_in(found["span"])
        assert (at, found["number"], found["count"]) == (matches[number - 1], number, len(matches))
    assert neighbour(ranks, "absent", at, is_before=is_before) == {"span": None}
