"""The text form: `kernel_details.csv` lists the kernels, and the trace ties them to the host."""

import polars as pl

from tracelake.readers.conversion import Conversion
from tracelake.readers.csv_table import CsvTable, copy_csv
from tracelake.readers.kernel_csv import read_l2_cache, spool_kernel_csv
from tracelake.readers.kernels import write_kernels
from tracelake.readers.summaries import with_reported_groups
from tracelake.readers.timeline import Timeline
from tracelake.readers.torch_npu.steps import step_of_launch
from tracelake.readers.trace_file import read_trace
from tracelake.readers.values import whole

KERNELS = r"kernel_details\.csv"
TRACE = r"trace_view\.json"


def read_text(conversion: Conversion) -> None:
    read_memory(conversion)
    timeline = _read_host(conversion)
    l2_cache = next((read_l2_cache(conversion, name) for name in conversion.find(r"l2_cache\.csv")), None)
    kernels = conversion.spool()

    def enrich(kernels: pl.DataFrame) -> pl.DataFrame:
        kernels = with_reported_groups(conversion, timeline.enrich(kernels) if timeline else kernels)
        if has_steps:
            kernels = kernels.with_columns(kernels["step"].fill_null(step_of_launch(conversion, kernels["launch_ns"])))
        if l2_cache is not None:
            kernels = kernels.join(l2_cache, on=["stream", "task_id", "name"], how="left", maintain_order="left")
        return kernels

    for name in conversion.find(KERNELS)[:1]:
        # Kernels from half a file would pass for a fast rank, so a file that fails midway gives none.
        with conversion.reading(name):
            spool = conversion.spool()
            has_steps = spool_kernel_csv(conversion, name, spool).has("step")
            kernels = spool
    written = write_kernels(conversion, kernels, enrich)
    if timeline:
        with conversion.reading(conversion.find(TRACE)[0]):
            timeline.write_device(written)


def read_memory(conversion: Conversion) -> None:
    for name in conversion.find(r"memory_record\.csv"):
        with conversion.reading(name):
            for samples in CsvTable(conversion, name, "memory_samples").blocks():
                if "~devicetype" in samples.columns and samples["~devicetype"].n_unique() == 1:
                    device = whole(pl.col("~devicetype").first().str.extract(r"^NPU:(\d+)$"))
                    conversion.note_device(samples.select(device).item(), trust=1)
                conversion.write("memory_samples", samples.with_columns(is_module=False))
    for name in conversion.find(r"npu_module_mem\.csv"):
        copy_csv(conversion, name, "memory_samples", is_module=True)
    for name in conversion.find(r"operator_memory\.csv"):
        copy_csv(conversion, name, "memory_blocks")


def _read_host(conversion: Conversion) -> Timeline | None:
    for name in conversion.find(TRACE)[:1]:
        with conversion.reading(name):
            timeline = Timeline(conversion, read_trace(conversion, name))
            timeline.write_host()
            return timeline
    return None
