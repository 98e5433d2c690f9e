"""The CSV files of system profiling, under the names that `system_csv.yaml` gives their figures."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from tracelake.declarations import load_yaml
from tracelake.errors import InputError
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.csv_file import CsvFile
from tracelake.readers.files.csv_table import open_csv
from tracelake.readers.files.headers import header_key
from tracelake.readers.files.values import MEMORY_BYTES, NANOSECONDS, instant_ns, whole

SYSTEM_KINDS: dict[str, dict[str, Any]] = load_yaml(Path(__file__).with_suffix(".yaml"))
_UNITS: dict[str, tuple[str, float]] = {
    "%": ("share", 0.01),
    "pages": ("pages", 1),
    **{unit: ("ns", scale) for unit, scale in NANOSECONDS.items()},
    **{unit: ("bytes", scale) for unit, scale in MEMORY_BYTES.items()},
    **{f"{unit}/s": ("bytes/s", scale) for unit, scale in MEMORY_BYTES.items()},
}
_UNIT_COLUMNS = {"metric", "task", "coreid", "funcid"}
_IN_BRACKETS = r"\s*\(([^()]*)\)$"
_CELL = re.compile(r"\{([^{}]+)\}")


def read_system_csv(conversion: Conversion, name: str, kind: str) -> None:
    """Call it after the series have been written: a figure that one of them holds is left out."""
    spec = SYSTEM_KINDS[kind]
    with conversion.reading(name):
        labels = _CELL.findall(" ".join([spec["module"], *spec["values"].values()]))
        file = open_csv(conversion, name, [*spec["values"], *spec.get("instance", []), *labels])
        rows = file.read()
        if "deviceid" in rows.columns:
            rows = conversion.rank.own(rows.with_columns(device=whole(pl.col("deviceid")))).drop("device")
        samples = _with_utilization(pl.concat(_samples(conversion, file, rows, spec)))
        of_host = "host/" in name or rows.get_column("deviceid", default=pl.Series([""])).eq("host").any()
        if of_host and not spec["module"].startswith("host"):
            samples = samples.with_columns(module="host_" + pl.col("module").str.replace(r"^host_|^\w+_(cpu)$", "$1"))
        key = ["module", "metric"]
        series = conversion.tables["system_samples"].gather(
            lambda held: held.drop_nulls("time_ns").select(key).unique()
        )
        conversion.tables.write("system_samples", samples.join(series, on=key, how="anti", maintain_order="left"))


def _samples(
    conversion: Conversion, file: CsvFile, rows: pl.DataFrame, spec: Mapping[str, Any]
) -> Iterator[pl.DataFrame]:
    def filled(template: str) -> pl.Expr:
        parts = _CELL.split(template)
        cells = (_snake(pl.col(_column(file, part))).replace(spec.get("labels", {})) for part in parts[1::2])
        return pl.format("{}".join(parts[::2]), *cells) if len(parts) > 1 else pl.lit(template)

    named = [_column(file, header) for header in spec.get("instance", [])]
    instance = pl.concat_str(named, separator=" ", ignore_nulls=True) if named else pl.lit(None, pl.String)
    instance = instance.str.replace(r"^Core ?(\d+)$", "$1")
    # The mean of the units sits among them, and people add a total.
    is_mean = instance.str.contains(r"(?i)average|^(total|sum|合计|总计)?$").fill_null(False)
    if not _UNIT_COLUMNS.intersection(named):
        is_mean = pl.lit(False)
    rows = rows.with_columns(instance=pl.when(~is_mean).then(instance), is_mean=is_mean)
    rows = rows.filter(~pl.col("is_mean") | pl.col("is_mean").all())
    # Releases differ in which figures they write.
    metrics = {found: metric for header, metric in spec["values"].items() if (found := _find(file, header))}
    for column, header in zip(file.columns, file.headers, strict=True):
        if spec.get("rest") and column not in (*metrics, *named, "deviceid") and header:
            metrics[column] = re.sub(r"\W+", "_", re.sub(_IN_BRACKETS, "", header).strip().lower())
    if not metrics:
        raise InputError("it has no column of figures")
    time = instant_ns(file.decimal_text(_column(file, spec["time"]))) if "time" in spec else pl.lit(None, pl.Int64)
    for column, metric in metrics.items():
        label = pl.col("mode") if "mode" in rows.columns and "(" not in column else pl.lit(column)
        written = label.str.to_lowercase().str.extract(_IN_BRACKETS)
        unit = written.replace_strict({key: unit for key, (unit, _) in _UNITS.items()}, default=None)
        scale = written.replace_strict({key: float(by) for key, (_, by) in _UNITS.items()}, default=1.0)
        units = spec.get("units", {})
        if fixed := units.get(metric) or units.get("*") or ("share" if re.search("_rat(io|e)$", column) else None):
            unit, scale = pl.lit(fixed), pl.lit(1.0)
        samples = rows.with_columns(
            module=filled(spec["module"]),
            metric=filled(metric),
            time_ns=conversion.clock.on_epoch(time),
            value=(file.decimal_text(column).cast(pl.Float64, strict=False) * scale).fill_nan(None),
            unit=unit,
        )
        not_numbers = samples["value"].null_count() - rows[column].null_count()
        conversion.problems.count("warning", "cells_not_numbers", not_numbers, file.headers[file.columns.index(column)])
        yield samples.select("module", "metric", "instance", "time_ns", "value", "unit").drop_nulls("value")


def _with_utilization(samples: pl.DataFrame) -> pl.DataFrame:
    """The share in use, which the files give only as its opposite."""
    value = pl.col("value")

    def of(*metrics: str) -> pl.Expr:
        return value.filter(pl.col("metric").is_in(metrics)).sum()

    busy = samples.filter(metric="idle").with_columns(value=1 - value)
    used = 1 - of("free", "buffers", "cached") / of("total")
    full = samples.with_columns(value=used).filter(value.is_finite(), module="memory", metric="total").head(1)
    return pl.concat(
        [samples, pl.concat([busy, full]).with_columns(metric=pl.lit("utilization"), unit=pl.lit("share"))]
    )


def _column(file: CsvFile, header: str) -> str:
    if column := _find(file, header):
        return column
    raise InputError(f"it has no column {header}")


def _find(file: CsvFile, header: str) -> str | None:
    """The column with this header, or else with this header and another unit."""
    key = header_key(header)
    if key in file.columns:
        return key
    for column in file.columns:
        if re.sub(_IN_BRACKETS, "", column) == re.sub(_IN_BRACKETS, "", key):
            return column
    return None


def _snake(text: pl.Expr) -> pl.Expr:
    return text.str.replace(_IN_BRACKETS, "").str.to_lowercase().str.replace_all(r"\W+", "_")
