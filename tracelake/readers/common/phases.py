"""The phases of reinforcement learning: a dump's marked ranges, or else all of it, under its role."""

import posixpath
import re

import polars as pl

from tracelake.dumps.roles import PHASES, ROLE
from tracelake.readers.conversion import Conversion

_START, _END = pl.col("start_ns"), pl.col("end_ns")


def write_phases(conversion: Conversion) -> None:
    folder = posixpath.basename(conversion.dump.job)
    role = folder if re.fullmatch(ROLE, folder) else None
    if not role and not conversion.tables["marks"].rows:
        return
    spans = conversion.tables["marks"].gather(_ranges).sort(_START, -_END)
    spans = spans.filter((_END.cum_max().shift() < _END).fill_null(True))
    if role and spans.filter(pl.col("phase") != "train_batch").is_empty():
        whole = _extent(conversion).with_columns(phase=_phase(pl.lit(role))).drop_nulls()
        spans = whole if whole.height and (role != "train_batch" or spans.is_empty()) else spans
    conversion.tables.write("phase_spans", spans.with_columns(role=pl.lit(role, pl.String)))


def _phase(name: pl.Expr) -> pl.Expr:
    return pl.coalesce(
        pl.when(name.str.contains(rf"(^|\.)({names})$")).then(pl.lit(phase)) for phase, names in PHASES.items()
    )


def _ranges(marks: pl.DataFrame) -> pl.DataFrame:
    ranges = marks.filter(pl.col("duration_ns") > 0)
    end = _START + pl.col("duration_ns")
    return ranges.select(_START, end_ns=end, phase=_phase(pl.col("name")), source=pl.lit("range")).drop_nulls()


def _extent(conversion: Conversion) -> pl.DataFrame:
    if (kernels := conversion.tables["kernels"]).rows:
        ends = kernels.gather(lambda rows: rows.select(_START.min(), end_ns=(_START + pl.col("duration_ns")).max()))
        return ends.select(_START.min(), _END.max(), source=pl.lit("kernels"))
    start, end = conversion.clock.declared_window or (None, None)
    return pl.select(start_ns=pl.lit(start, pl.Int64), end_ns=pl.lit(end, pl.Int64), source=pl.lit("collection"))
