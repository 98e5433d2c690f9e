"""The text form: `kernel_details.csv` lists the kernels, and the trace ties them to the host."""

import polars as pl

from tracelake.readers.cann.kernel_csv import l2_cache_of, spool_kernel_tables
from tracelake.readers.cann.summaries import with_reported_groups
from tracelake.readers.cann.timeline import Timeline
from tracelake.readers.common.kernels import write_kernels
from tracelake.readers.common.steps import step_of_launch
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.trace_file import read_trace

KERNELS = r"kernel_details\.csv"
TRACE = r"trace_view\.json"


def read_text(conversion: Conversion) -> None:
    timeline = _read_host(conversion)
    l2_cache = l2_cache_of(conversion, conversion.files.find(r"l2_cache\.csv"))

    def enrich(kernels: pl.DataFrame) -> pl.DataFrame:
        kernels = l2_cache(with_reported_groups(conversion, timeline.enrich(kernels) if timeline else kernels))
        return kernels.with_columns(kernels["step"].fill_null(step_of_launch(conversion, kernels["launch_ns"])))

    written = write_kernels(conversion, spool_kernel_tables(conversion, conversion.files.find(KERNELS)[:1]), enrich)
    if timeline:
        with conversion.reading(conversion.files.find(TRACE)[0]):
            timeline.write_device(written)


def _read_host(conversion: Conversion) -> Timeline | None:
    for name in conversion.files.find(TRACE)[:1]:
        with conversion.reading(name):
            timeline = Timeline(conversion, read_trace(conversion, name))
            timeline.write_host()
            return timeline
    return None
