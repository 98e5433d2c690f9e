"""Sampled counters of a trace or a database, under the one set of names that `counters.yaml` gives them."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from tracelake.declarations import load_yaml
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.database import Database, Field

_PAIR = r'"(?<key>[^"]*)"\s*:\s*"?(?<value>-?[\d.]+(?:[eE][-+]?\d+)?)'
# Sums and means of other counters.
_REDUNDANT = ["APP/Memory", "Device/Memory", "Average", "CPU Avg"]
_NAMES = {"pid": pl.Int64, "name": pl.String, "key": pl.String}
_MEANINGS = {**dict.fromkeys(["module", "metric", "instance", "unit"], pl.String), "scale": pl.Float64}


@cache
def _counters() -> list[dict[str, Any]]:
    modules = load_yaml(Path(__file__).with_suffix(".yaml")).items()
    return [{"module": module, "metric": name, **facts} for module, of in modules for name, facts in of.items()]


def write_trace_counters(conversion: Conversion, events: pl.DataFrame, processes: Mapping[int, str]) -> None:
    """`events` are those with ph C. A counter that is not listed keeps its own name, without a unit."""
    args = pl.col("args")
    samples = (
        events.lazy()
        .filter(~pl.col("name").is_in(_REDUNDANT))
        .select("pid", "name", time_ns="start_ns", unit_id=args.str.extract(r'"acc_id":\s*(\d+)'), args=args)
        .with_columns(args.str.extract_all(_PAIR))
        .explode("args")
        .with_columns(args.str.extract_groups(_PAIR))
        .unnest("args")
        # The latency of receiving is not measured, and is written as 0.
        .filter(pl.col("key") != "acc_id", (pl.col("name") != "PCIe_nonpost_latency") | (pl.col("key") != "Rx"))
        .collect()
    )
    names = samples.select(*_NAMES).unique().rows()
    meanings = pl.DataFrame(
        [(pid, name, key, *_meaning(processes.get(pid, ""), name, key)) for pid, name, key in names],
        schema=_NAMES | _MEANINGS,
        orient="row",
    )
    samples = samples.join(meanings, on=list(_NAMES), maintain_order="left").with_columns(
        value=pl.col("value").cast(pl.Float64, strict=False) * pl.col("scale"),
        instance=pl.coalesce("unit_id", "instance"),
    )
    conversion.tables.write("system_samples", samples)


def write_database_counters(conversion: Conversion, database: Database) -> None:
    for counter in _counters():
        table, value, instance, condition = [*counter.get("db", []), "", "", "", ""][:4]
        if not database.has(table) or not (time := database.column("timestampNs", table)):
            continue
        columns = [database.column(term, table) or "" for term in value.split(" / ")]
        if not all(columns):
            continue
        fields: dict[str, Field] = {
            "time_ns": (time, "INTEGER"),
            "value": (f"{counter.get('db_scale', 1)} * 1.0 * {' / '.join(columns)}", "REAL"),
            **({"device": ("NULL", "INTEGER")} | database.device_field(table)),
        }
        if instance and database.column(instance, table):
            fields["instance"] = (f"nullif({instance}, -1)", "s" if instance.endswith("Name") else "TEXT")
        if condition:
            subject, text = condition.split(" = ")
            table += f" WHERE {subject} IN (SELECT id FROM STRING_IDS WHERE lower(value) = '{text}')"
        constants = {key: pl.lit(counter[key]) for key in ("module", "metric", "unit")}
        for samples in database.select(fields, table):
            conversion.tables.write("system_samples", samples.drop_nulls("value").with_columns(**constants))
    if database.has("SAMPLE_PMU_SUMMARY"):
        fields = {"metric": ("metric", "s"), "value": ("value", "REAL"), "instance": ("coreId", "TEXT")}
        fields |= {"core": ("coreType", "s")} | database.device_field("SAMPLE_PMU_SUMMARY")
        is_vector = pl.col("core").str.to_lowercase() == "aiv"
        summary = database.frame(fields, "SAMPLE_PMU_SUMMARY").with_columns(
            module=pl.when(is_vector).then(pl.lit("ai_vector_core")).otherwise(pl.lit("ai_core")),
            unit=pl.when(pl.col("metric").str.contains("_(ratio|rate)$")).then(pl.lit("share")),
        )
        conversion.tables.write("system_samples", summary.drop_nulls("value"))


@cache
def _meaning(process: str, name: str | None, key: str) -> tuple[str, str, str | None, str | None, float]:
    name = name or ""
    for counter in _counters():
        name_pattern, key_pattern, scale = counter.get("trace", ("", "", 1))
        is_its_track = process.lower() == counter.get("track", process).lower()
        if is_its_track and (found := re.fullmatch(name_pattern, name)) and re.fullmatch(key_pattern, key):
            return counter["module"], counter["metric"], next(iter(found.groups()), None), counter["unit"], scale
    return process.lower().replace(" ", "_") or "unknown", name if key in name else f"{name} {key}", None, None, 1
