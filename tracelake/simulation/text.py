"""A capture as torch_npu's CSV and JSON files."""

from pathlib import Path

import msgspec
import polars as pl
from polars import col, lit

from tracelake.simulation import device, host, network
from tracelake.simulation.capture import COMPUTE_STREAM, NONE, Recording
from tracelake.simulation.device import microseconds
from tracelake.simulation.trace import instant, write_trace

_DURATION = col("end") - col("start")
_LEVEL_0_COLUMNS = ("Name", "Type", "Accelerator Core", "Start Time(us)", "Duration(us)", "Wait Time(us)", "Block Dim")


def write_text(capture: Recording, folder: Path) -> None:
    job = capture.job
    calls, cann, slices = host.framework_calls(capture), host.cann_calls(capture), device.overlap_slices(capture)
    tables = {
        "kernel_details": _kernel_details(capture),
        "step_trace_time": device.step_summary(capture, slices).lazy(),
        "operator_details": _operator_details(calls),
    }
    if job.level:
        tables |= {"op_statistic": _op_statistic(capture), "api_statistic": _api_statistic(cann)}
    if job.memory:
        tables |= _memory(capture)
    for name, rows in zip(tables, pl.collect_all(tables.values()), strict=True):
        if len(rows):
            with (folder / f"{name}.csv").open("wb") as file:
                rows.write_csv(file, line_terminator="\r\n")
    if job.level and len(capture.comms):
        for name, content in zip(("communication", "communication_matrix"), network.summaries(capture), strict=True):
            (folder / f"{name}.json").write_bytes(msgspec.json.format(msgspec.json.encode(content), indent=0))
    if job.trace:
        write_trace(capture, calls, cann, slices, folder / "trace_view.json")


def _kernel_details(capture: Recording) -> pl.LazyFrame:
    job, kernel = capture.job, col("kind") == "kernel"

    def of_kernel(value: pl.Expr) -> pl.Expr:
        return pl.when(kernel).then(value.cast(pl.String)).fill_null("N/A")

    columns = {
        "Step Id": col("step"),
        "Device_id": lit(capture.device),
        "Model ID": lit(NONE),
        "Task ID": of_kernel(col("task_id")),
        "Stream ID": of_kernel(col("stream")),
        "Name": col("name"),
        "Type": col("op_type") if job.level else lit("N/A"),
        "OP State": of_kernel(lit("dynamic")),
        "Accelerator Core": pl.when(kernel).then("core" if job.level else lit("N/A")).fill_null("COMMUNICATION"),
        "Start Time(us)": _time(col("start")),
        "Duration(us)": microseconds(col("duration")),
        "Wait Time(us)": microseconds((col("start") - col("end").shift()).clip(0).fill_null(0)),
        "Block Dim": col("block_dim") if job.level else lit(0),
        "Mix Block Dim": of_kernel(col("mix_block_dim")),
        "HF32 Eligible": of_kernel(lit("NO")),
        "Input Shapes": of_kernel('"' + col("inputs") + '"'),
        "Input Data Types": of_kernel(col("input_types")),
        "Input Formats": of_kernel(col("input_formats")),
        "Output Shapes": of_kernel('"' + col("outputs") + '"'),
        "Output Data Types": of_kernel(lit("DT_BF16")),
        "Output Formats": of_kernel(lit("ND")),
        "Context ID": of_kernel(col("context")),
    }
    if not job.level:
        columns = {name: columns[name] for name in ("Step Id", "Device_id", *_LEVEL_0_COLUMNS)}
    elif job.counters:
        renamed = {"aic_total_time": "aicore_time", "aiv_total_time": "aiv_time"}
        for name, value in device.counters().items():
            timed = name.endswith("_time")
            columns[renamed.get(name, name) + "(us)" * timed] = of_kernel(microseconds(value) if timed else value)
        columns["cube_utilization(%)"] = of_kernel((col("core") != "AI_VECTOR_CORE") * 97.0)
    if not job.step_marks:
        del columns["Step Id"]
    return capture.launches.lazy().filter(col("kind") != "copy").sort("start", "index").select(**columns)


def _operator_details(calls: pl.DataFrame) -> pl.LazyFrame:
    times = {
        "Host Self Duration(us)": col("self_ns"),
        "Host Total Duration(us)": _DURATION,
        "Device Self Duration(us)": col("device_self_ns"),
        "Device Total Duration(us)": col("device_ns"),
        "Device Self Duration With AICore(us)": col("core_ns") * col("device_self_ns").is_not_null(),
        "Device Total Duration With AICore(us)": col("core_ns"),
    }
    columns = {"Name": col("name"), "Input Shapes": col("dims"), "Call Stack": lit(None, pl.String)}
    columns |= {name: microseconds(ns.fill_null(0)) for name, ns in times.items()}
    return calls.lazy().drop_nulls("self_ns").sort("start").select(**columns)


def _op_statistic(capture: Recording) -> pl.LazyFrame:
    time = col("duration")
    figures = {"Total": time.sum(), "Min": time.min(), "Avg": time.mean(), "Max": time.max()}
    total = col("Total Time(us)")
    return (
        capture.kernels.lazy()
        .group_by(
            lit(capture.device).alias("Device_id"), col("op_type").alias("OP Type"), col("core").alias("Core Type")
        )
        .agg(Count=pl.len(), **{f"{name} Time(us)": microseconds(ns) for name, ns in figures.items()})
        .with_columns((100 * total / total.sum()).round(3).alias("Ratio(%)"))
        .sort(-total, "OP Type")
    )


def _api_statistic(cann: pl.DataFrame) -> pl.LazyFrame:
    figures = {"Avg": _DURATION.mean(), "Min": _DURATION.min(), "Max": _DURATION.max()}
    return (
        cann.lazy()
        .group_by(lit("host").alias("Device_id"), col("level").alias("Level"), col("name").alias("API Name"))
        .agg(
            microseconds(_DURATION.sum()).alias("Time(us)"),
            pl.len().alias("Count"),
            *(microseconds(ns).alias(f"{name}(us)") for name, ns in figures.items()),
            (_DURATION.var(ddof=0) / 1e6).round(3).alias("Variance"),
        )
        .sort("API Name")
    )


def _memory(capture: Recording) -> dict[str, pl.LazyFrame]:
    blocks, levels, samples = (frame.lazy() for frame in device.memory(capture))
    npu = lit(f"NPU:{capture.device}")
    place = {"Stream Ptr": lit(COMPUTE_STREAM), "Device Type": npu}

    def totals(prefix: str, suffix: str = "") -> dict[str, pl.Expr]:
        sources = {"Allocated": "allocated", "Reserved": "reserved", "Active": "allocated"}
        return {f"{prefix}Total {name}(MB)": col(source + suffix) / 2**20 for name, source in sources.items()}

    stamp = {"Timestamp(us)": _time(col("time"))}
    records = [levels.select(Component=lit(name), **stamp, **totals(""), **place) for name in ("PTA", "PTA+GE")]
    process = {"Total Reserved(MB)": col("reserved") / 2**20, "Device Type": npu}
    records.append(samples.select(Component=lit("APP"), **stamp, **process))
    modules = [
        samples.select(
            Device_id=lit(capture.device),
            Component=lit(name),
            **stamp,
            **{"Total Reserved(MB)": lit(size / 2**20)},
            Device=npu,
        )
        for name, (_, size) in device.MODULE_MEMORY.items()
    ]
    block = {
        "Name": col("name"),
        "Size(KB)": col("size") / 2**10,
        "Allocation Time(us)": _time(col("time")),
        **dict.fromkeys(("Release Time(us)", "Active Release Time(us)"), _time(col("time_released"))),
        **dict.fromkeys(("Duration(us)", "Active Duration(us)"), _time(col("time_released") - col("time"))),
    }
    return {
        "memory_record": pl.concat(records, how="diagonal"),
        "npu_module_mem": pl.concat(modules),
        "operator_memory": blocks.select(**block, **totals("Allocation "), **totals("Release ", "_released"), **place),
    }


def _time(ns: pl.Expr) -> pl.Expr:
    # The vendor adds a tab, so that spreadsheets leave the digits alone.
    return instant(ns) + "\t"
