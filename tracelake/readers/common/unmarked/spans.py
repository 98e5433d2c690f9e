"""Passes by the spans that a server puts around them on the host."""

import polars as pl

from tracelake.readers.conversion import Conversion

# Those of vLLM, of SGLang and of vllm-ascend. Where they nest, the earlier says more.
_FAMILIES = (
    r"^execute_(\d+_)?context_\d+.*_generation_\d+",
    r"^step\[[A-Z_0-9]+ bs=\d+",
    r"^(prepare input|forward|draft_token)$",
)
_PREPARING, _FORWARD = "prepare input", "forward"


def pass_spans(conversion: Conversion) -> pl.DataFrame:
    """The name, start_ns and end_ns of one span for each pass, in order."""
    name = pl.col("name")

    def spans_of(rows: pl.DataFrame) -> pl.DataFrame:
        spans = rows.filter(name.str.contains("|".join(_FAMILIES)))
        return spans.select(name, "start_ns", end_ns=pl.col("start_ns") + pl.col("duration_ns"))

    spans = pl.concat(conversion.tables[table].gather(spans_of) for table in ("framework_calls", "marks"))
    families = (spans.filter(name.str.contains(family)) for family in _FAMILIES)
    spans = next((family for family in families if family.height), spans).sort("start_ns")
    # Any job may name a span "forward", around half a step.
    if _FORWARD in spans["name"] and _PREPARING not in spans["name"]:
        return spans.clear()
    is_inside = pl.col("start_ns") < pl.col("end_ns").cum_max().shift()
    goes_on = is_inside | ((name == _FORWARD) & (name.shift() == _PREPARING))
    number = (~goes_on.fill_null(False)).cum_sum().alias("number")
    return (
        spans.group_by(number, maintain_order=True).agg(pl.first("name", "start_ns"), pl.max("end_ns")).drop("number")
    )
