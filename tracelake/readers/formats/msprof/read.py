"""One device of one PROF folder: from its database, its text or its raw data, in that order of choice."""

import re
from collections.abc import Mapping
from typing import Any

from tracelake.readers.cann import database as cann_database
from tracelake.readers.cann.iterations import read_iterations, with_steps
from tracelake.readers.cann.kernel_csv import l2_cache_of
from tracelake.readers.cann.names import PARTS, Exports, newest_exports
from tracelake.readers.cann.side_files import read_side_files
from tracelake.readers.cann.summaries import write_summaries
from tracelake.readers.common.metadata import read_machine_info, read_object, write_metadata
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.database import Database
from tracelake.readers.files.json_file import as_integer
from tracelake.readers.formats.msprof import text
from tracelake.readers.formats.msprof.exporter import export_copy
from tracelake.readers.formats.raw.decode import decode

# What collection itself wrote lies directly in `host` and `device_N`, or in their `data`.
_NOT_EXPORTS = rf"(^|/)((analyze|({PARTS})(/data)?)/[^/]*|(info|sample)\.json[^/]*|profiler_[^/]*\.json)$|\.db-wal$"
_SETTINGS = ("ai_core_metrics", "aiv_metrics", "ai_core_profiling_mode", "llc_profiling", "profLevel", "prof_level")


def read(conversion: Conversion) -> None:
    read_machine_info(conversion)
    settings = read_prof(conversion, "msprof --export=on --output=<this folder>")
    write_metadata(conversion, {"sample": settings})
    if conversion.tables["kernels"].rows:
        conversion.problems.add("warning", "no_framework")


def read_prof(conversion: Conversion, export_command: str, *, is_partial: bool = False) -> Mapping[str, Any]:
    """Gives the profiler's switches. With `is_partial`, a framework's data lies unread beside the PROF folder."""
    settings = _note_collection(conversion)
    is_raw = conversion.dump.options.get("is_raw") and not export_copy(conversion)
    exports = newest_exports(name for name in conversion.files.names if not re.search(_NOT_EXPORTS, name))
    if exports.older:
        conversion.problems.add("warning", "older_exports", count=len(exports.older))
    write_summaries(conversion, prefer_database=False)
    if is_raw:
        conversion.rank.facts["format"] = "msprof-raw"
        decode(conversion)
        if conversion.tables["kernels"].rows:
            conversion.problems.add("error" if is_partial else "warning", "decoded_raw", command=export_command)
        elif not any(problem.key == "capture_aborted" for problem in conversion.dump.problems):
            conversion.problems.add("error", "raw_not_decoded", command=export_command)
    else:
        _read_export(conversion, exports)
    read_side_files(conversion, exports)
    return settings


def _read_export(conversion: Conversion, exports: Exports) -> None:
    has_text = any(kind in exports.files for kind in text.KINDS)
    read_iterations(conversion, exports)
    before = set(conversion.tables.filled())
    for name in exports.take("msprof.db")[:1]:
        with conversion.reading(name), Database(conversion.files.path(name)) as database:
            is_in_use = cann_database.is_in_use(conversion)
            if not has_text or (database.has("COMPUTE_TASK_INFO", "TASK") and not is_in_use):
                conversion.rank.facts["format"] = "msprof-db"
                _read_database(conversion, database, exports)
                if exports.take(*text.KINDS):
                    conversion.problems.add("warning", "both_forms", used="database")
                return
            conversion.problems.add("warning", "both_forms", used="text")
        # Half a database would pass for a fast rank.
        conversion.tables.discard(*conversion.tables.filled().keys() - before)
    conversion.rank.facts["format"] = "msprof-text"
    for kind, slices in exports.missing_slices.items():
        conversion.problems.add("error", "slices_missing", slices=slices, what=kind)
    text.read_text(conversion, exports)
    if not conversion.tables["kernels"].rows and not conversion.problems.errors():
        conversion.problems.add("warning", "no_kernels")


def _read_database(conversion: Conversion, database: Database, exports: Exports) -> None:
    cann_database.write_facts(conversion, database)
    kernels = cann_database.spool_database_kernels(conversion, database)
    if conversion.rank.owns_host:
        cann_database.write_api_calls(conversion, database)
    for steps in () if conversion.tables["steps"].rows else database.read("steps", "STEP_TIME"):
        conversion.tables.write("steps", steps)
    l2_cache = l2_cache_of(conversion, exports.take("l2_cache.csv"))
    cann_database.write_device_work(conversion, database, kernels, lambda rows: l2_cache(with_steps(conversion, rows)))
    cann_database.write_sampled_memory(conversion, database)


def _note_collection(conversion: Conversion) -> Mapping[str, Any]:
    start, end, sample = (
        read_object(conversion, rf"{name}(\.\d+)?") for name in ("start_info", "end_info", r"sample\.json")
    )
    began_us, ended_us = as_integer(start.get("collectionTimeBegin")), as_integer(end.get("collectionTimeEnd"))
    monotonic = as_integer(start.get("clockMonotonicRaw"))
    if began_us and monotonic and 0 < monotonic < began_us * 1000 < 2**62:
        conversion.clock.offset_ns = began_us * 1000 - monotonic
        conversion.clock.declared_window = (began_us * 1000, min(max(began_us, ended_us or 0) * 1000, 2**62))
    if level := re.fullmatch(r"l(?:evel)?(\d)", str(sample.get("profLevel") or sample.get("prof_level"))):
        conversion.rank.facts["level"] = int(level[1])
    return {key: sample[key] for key in _SETTINGS if key in sample}
