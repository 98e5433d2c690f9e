"""Slices on one track must nest, or Perfetto drops them."""

import polars as pl


def further_lanes(slices: pl.DataFrame) -> pl.DataFrame:
    """`slice_id` and `lane` of each slice that must leave lane 0. It takes the first that it nests in."""
    moved, track = [], None
    # For each lane, the ends of the slices that are open in it, outermost first.
    lanes: list[list[int]] = []
    in_order = slices.sort("track_number", "start_ns", "end_ns", "slice_id", descending=[False, False, True, False])
    for slice_id, number, start, end in in_order.select("slice_id", "track_number", "start_ns", "end_ns").iter_rows():
        if number != track:
            track, lanes = number, []
        for lane, ends in enumerate(lanes):  # noqa: B007
            while ends and ends[-1] <= start:
                ends.pop()
            if not ends or end <= ends[-1]:
                break
        else:
            lane, ends = len(lanes), []
            lanes.append(ends)
        ends.append(end)
        if lane:
            moved.append((slice_id, lane))
    return pl.DataFrame(moved, schema={"slice_id": pl.Int64, "lane": pl.Int64}, orient="row")
