"""Exact conversions from the units and markers that dumps use."""

import polars as pl

NO_ID = 2**32 - 1
ID_COLUMNS = {"device", "stream", "task_id", "model_id", "context_id", "connection_id", "sequence_number"}
ID_COLUMNS |= {"blocks", "mix_blocks", "plane", "src_position", "dst_position"}
NO_TEXT = ["", "N/A", "INVALID_TYPE"]
NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}
# Memory is counted in powers of two; traffic in powers of ten.
MEMORY_BYTES = {"b": 1, "byte": 1, "bytes": 1, "kb": 2**10, "mb": 2**20, "gb": 2**30}
TRAFFIC_BYTES = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9}


def instant_ns(text: pl.Expr, unit: str = "us") -> pl.Expr:
    """An epoch time has 19 digits, and a float would round it to 250 ns."""
    scale = NANOSECONDS[unit]
    exact = text.cast(pl.Decimal(28, len(str(scale)) - 1), strict=False)
    return exact.to_physical().cast(pl.Int64, strict=False)


def whole(number: pl.Expr, scale: float = 1) -> pl.Expr:
    """A number, or its text, scaled and rounded; NULL where it is neither or is too large."""
    return (number.cast(pl.Float64, strict=False) * scale).round().cast(pl.Int64, strict=False)


def identifier(number: pl.Expr) -> pl.Expr:
    """-1 and 4294967295 both mean that there is none."""
    return pl.when((number >= 0) & (number != NO_ID)).then(number)


def known(text: pl.Expr) -> pl.Expr:
    return pl.when(~text.is_in(NO_TEXT)).then(text)
