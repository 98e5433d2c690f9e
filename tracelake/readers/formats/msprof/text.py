"""msprof's text export: `op_summary` lists the kernels; the timeline adds the host, or stands in for it."""

import polars as pl

from tracelake.readers.cann.iterations import with_steps, write_traced_iterations
from tracelake.readers.cann.kernel_csv import l2_cache_of, spool_fused_operators, spool_kernel_tables
from tracelake.readers.cann.names import Exports
from tracelake.readers.cann.summaries import with_reported_groups
from tracelake.readers.cann.timeline import Timeline
from tracelake.readers.common.kernels import spool_kernels, write_device_tasks, write_kernels
from tracelake.readers.common.task_kinds import kernels_among
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.spool import Spool
from tracelake.readers.files.csv_table import CsvTable
from tracelake.readers.files.trace_file import Trace, read_trace

# Old exports write each track to a file of its own as well, which `msprof.json` repeats.
_TRACKS = (
    *("task_time", "hccl", "acl", "runtime_api", "ge", "ge_op_execute", "thread_group", "msprof_tx", "npu_mem"),
    *("hbm", "ddr", "llc_read_write", "nic", "roce", "pcie", "hccs", "ai_core_utilization"),
    *("host_cpu_usage", "host_mem_usage", "host_disk_usage", "host_network_usage"),
)
_TRACK_FILES = tuple(f"{track}.json" for track in _TRACKS)
# All that a database makes needless.
KINDS = ("op_summary.csv", "msprof.json", "task_time.csv", *_TRACK_FILES)
_HOST = 31


def read_text(conversion: Conversion, exports: Exports) -> None:
    tracks = exports.take(*_TRACK_FILES)
    timeline = _read_timeline(conversion, exports.take("msprof.json") or tracks)
    task_files = exports.take("task_time.csv")
    tasks = conversion.spool() if timeline else _read_tasks(conversion, task_files)
    kernels = spool_kernel_tables(conversion, exports.take("op_summary.csv"))
    spool_fused_operators(conversion, kernels, timeline.operators if timeline else None)
    if not kernels.rows and (timeline or tasks.rows):
        kernels = conversion.spool()
        if timeline:
            timeline.spool_kernels(kernels)
        for rows in tasks.chunks() if tasks.rows else ():
            spool_kernels(conversion, kernels, kernels_among(rows))
        if kernels.rows:
            conversion.problems.add("warning", "kernels_from", source="the timeline" if timeline else "task_time")
    l2_cache = l2_cache_of(conversion, exports.take("l2_cache.csv"))

    def enrich(rows: pl.DataFrame) -> pl.DataFrame:
        rows = with_reported_groups(conversion, timeline.enrich(rows) if timeline else rows)
        return l2_cache(with_steps(conversion, rows))

    written = write_kernels(conversion, kernels, enrich)
    if timeline:
        timeline.write_device(written)
    for rows in tasks.chunks() if tasks.rows else ():
        write_device_tasks(conversion, rows.with_columns(name="kind", connection_id=pl.lit(None, pl.Int64)), written)


def _read_tasks(conversion: Conversion, names: list[str]) -> Spool:
    spool = conversion.spool()
    for name in names:
        with conversion.reading(name):
            for rows in CsvTable(conversion, name, "device_tasks").blocks():
                named = rows.with_columns(kind="name", name="~kernelname")
                spool.add(
                    conversion.rank.own(named).select("name", "kind", "start_ns", "duration_ns", "stream", "task_id")
                )
    return spool


def _read_timeline(conversion: Conversion, names: list[str]) -> Timeline | None:
    """Slices, iterations and tracks, merged into one trace."""
    merged, is_read, previous = Trace(conversion.spool()), False, pl.Series(dtype=pl.UInt64)
    for name in names:
        with conversion.reading(name):
            trace, hashes = read_trace(conversion, name), []
            # Files of single tracks may use one pid for different things.
            taken = [pid for pid, label in trace.processes.items() if merged.processes.get(pid, label) != label]
            moved = {pid: pid + (len(merged.processes) << 40) for pid in taken if pid is not None}
            merged.processes |= {moved.get(pid, pid): label for pid, label in trace.processes.items()}
            merged.threads |= {(moved.get(pid, pid), tid): label for (pid, tid), label in trace.threads.items()}
            for events in trace.events.chunks():
                events = _of_this_device(conversion, name, events).with_columns(pl.col("pid").replace(moved))
                if len(names) > 1 and "_slice_" not in name:
                    # What spans two iterations is in the files of both.
                    hashes.append(events.hash_rows())
                    events = events.filter(~hashes[-1].is_in(previous.implode()))
                merged.events.add(events)
            previous, is_read = pl.concat(hashes) if hashes else previous, True
    if not is_read:
        return None
    # A pid ends in the device's number only in newer files, and the folder is the surer source.
    if conversion.dump.device is not None:
        conversion.rank.note_device(conversion.dump.device, trust=0)
    with conversion.reading(names[0]):
        write_traced_iterations(conversion, merged)
        timeline = Timeline(conversion, merged)
        timeline.write_host()
        return timeline
    return None


def _of_this_device(conversion: Conversion, name: str, events: pl.DataFrame) -> pl.DataFrame:
    if len(conversion.dump.options.get("devices", ())) < 2 or "/timeline/" in name:
        return events
    device = pl.col("pid") & _HOST
    return conversion.rank.own(events.with_columns(device=pl.when(device != _HOST).then(device))).drop("device")
