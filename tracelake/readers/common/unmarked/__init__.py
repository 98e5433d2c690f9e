"""Finding the steps of a capture that has no marks: from spans on the host, else landmarks, else repetition.

It is done while reading, so that `kernels.step` means the same to every model and query, marked or not.
"""

import numpy as np
import polars as pl

from tracelake.readers.common.unmarked.landmarks import cut_at_landmarks, has_body, landmarks
from tracelake.readers.common.unmarked.repeats import cut_at_repeats
from tracelake.readers.common.unmarked.sequence import Flags, KernelSequence, Places, count_between
from tracelake.readers.common.unmarked.spans import pass_spans
from tracelake.readers.conversion import Conversion

# As the setting `_whole_step_share`: a step, or a dump against its summary, is whole with this share.
_WHOLE_SHARE = 0.98


def infer_steps(conversion: Conversion) -> None:
    if not _lacks_marks(conversion):
        return
    sequence = KernelSequence.of(conversion.tables["kernels"])
    opens, closes = landmarks(sequence)
    basis, cuts = "landmark", cut_at_landmarks(sequence, opens, closes)
    if cuts is None:
        basis, cuts = "repetition", cut_at_repeats(sequence)
    places = pl.Series("place", np.append(0, [] if cuts is None else cuts), pl.Int64)
    pieces = _with_spans(sequence, places.to_frame().with_columns(basis=pl.lit(basis)), pass_spans(conversion))
    bounds = np.append(pieces["place"], len(sequence))
    is_step = pieces["span"].is_not_null() | pl.Series(has_body(sequence, bounds) | (basis == "repetition"))
    # One step is enough if the close of one and the opening of the next show where it begins or ends.
    has_border = closes[: bounds[-2]].any() and opens[bounds[1] :].any()
    if is_step.sum() < (1 if has_border else 2) and not pieces["span"].count():
        return
    sizes = np.diff(bounds)
    are_cut = (
        sizes < _WHOLE_SHARE * np.quantile(sizes, 0.5, method="higher")
        if basis == "repetition"
        else _are_cut(sequence, bounds, opens, closes)
    )
    are_cut[1:-1] = False
    pieces = pieces.with_columns(
        step=pl.when(is_step).then(is_step.cum_sum().cast(pl.Int64)),
        is_cut=pl.Series(are_cut) & pl.col("span").is_null(),
    )
    _write(conversion, sequence, pieces, pieces["step"].gather(np.repeat(np.arange(pieces.height), sizes)))


def _lacks_marks(conversion: Conversion) -> bool:
    """A monitor's dump grows, and a table that lost kernels counts by its summary, which is of the whole capture."""
    tables = conversion.tables
    if not tables["kernels"].rows or tables["steps"].rows or conversion.dump.options.get("grows"):
        return False
    kernels = tables["kernels"].gather(lambda rows: rows.select(pl.col("step").count(), pl.col("duration_ns").sum()))
    reported = tables["reported_steps"].gather(lambda rows: rows.select("step", "computing_ns"))
    is_short = kernels["duration_ns"].sum() < _WHOLE_SHARE * int(reported["computing_ns"].head(1).sum())
    return not (kernels["step"].sum() or reported["step"].count() or is_short)


def _with_spans(sequence: KernelSequence, pieces: pl.DataFrame, spans: pl.DataFrame) -> pl.DataFrame:
    """Spans decide where they reach. Passes that were launched outside them, as dummy ones are, keep their cuts."""
    launched = sequence.rows["launch_ns"] if sequence.rows["launch_ns"].count() else sequence.rows["start_ns"]
    # A kernel without a launch, as of a graph, goes with the kernel before it.
    launched = launched.forward_fill().fill_null(0).cum_max()
    firsts, afters = (launched.search_sorted(spans[end]).cast(pl.Int64) for end in ("start_ns", "end_ns"))
    spans = spans.select(place=firsts, after=afters, basis=pl.lit("span"), span="name", host_ns="start_ns")
    spans = spans.filter(pl.col("place") < pl.col("place").shift(-1, fill_value=len(sequence)))
    if sequence.is_training or spans.is_empty():
        return pieces.with_columns(span=pl.lit(None, pl.String), host_ns=pl.lit(None, pl.Int64))
    heavy = np.append(np.flatnonzero(sequence.is_heavy), len(sequence))
    body = pl.Series(heavy[np.searchsorted(heavy, pieces["place"])])
    around = pieces.with_columns(body=body).join_asof(
        spans.select("after", body="place"), on="body", check_sortedness=False
    )
    is_outside = (pl.col("body") >= pl.col("after")).fill_null(True) & (pl.col("basis") != "repetition")
    apart = around.filter(is_outside | (pl.col("place") == 0)).select(pieces.columns)
    return pl.concat([spans.drop("after"), apart], how="diagonal").unique("place", keep="first").sort("place")


def _are_cut(sequence: KernelSequence, bounds: Places, opens: Flags, closes: Flags) -> Flags:
    """A piece at an edge is whole if it has its landmark there, or is as long as another that does without."""
    sizes, are_cut = count_between(sequence.is_heavy, bounds), np.zeros(len(bounds) - 1, bool)
    for edge, landmark in ((0, opens), (len(sizes) - 1, closes)):
        marks = count_between(landmark, bounds) > 0
        is_like_another = ((sizes == sizes[edge]) & (marks == marks[edge])).sum() > 1
        # In training, an embedding opens each micro-batch.
        is_marked = marks[edge] and (edge > 0 or not sequence.is_training or sizes[edge] == sizes.max())
        is_longest = not marks.any() and sizes[edge] == sizes.max()
        are_cut[edge] |= not (is_like_another or is_marked or is_longest)
    return are_cut


def _write(conversion: Conversion, sequence: KernelSequence, pieces: pl.DataFrame, steps: pl.Series) -> None:
    tables, kernels = conversion.tables, conversion.tables["kernels"]
    tables.discard("kernels")
    for rows in kernels.chunks():
        tables["kernels"].add(rows.with_columns(step=steps.slice(tables["kernels"].rows, rows.height)))
    tables.write("inferred_steps", pieces.drop_nulls("step"))

    # On the host, a step begins with its span, or else after the last launch of the one before.
    launches = sequence.rows.select("launch_ns", step=steps).drop_nulls().group_by("step")
    hosts = launches.agg(first=pl.min("launch_ns"), last=pl.max("launch_ns") + 1).join(pieces, on="step").sort("step")
    # Training begins by loading data, while a server may wait long for its first request.
    calls = tables["framework_calls"].gather(lambda rows: rows.filter(kind="operator").select(pl.min("start_ns")))
    began = pl.lit(calls["start_ns"].min() if sequence.is_training and steps[0] else None, pl.Int64)
    start = pl.coalesce("host_ns", pl.col("last").shift(), pl.min_horizontal("first", began)).cum_max()
    tables.write(
        "steps",
        hosts.select(
            "step", start_ns=start, end_ns=pl.max_horizontal(start, start.shift(-1).fill_null(pl.col("last")))
        ),
    )
