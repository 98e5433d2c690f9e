"""One torch_npu dump: choose its form, read it, and say what is missing."""

import posixpath
from collections.abc import Mapping
from typing import Any

import polars as pl

from tracelake.dumps.dump import TRACE_UNREAD
from tracelake.readers.cann import database as cann_database
from tracelake.readers.cann.names import newest_exports
from tracelake.readers.cann.side_files import read_side_files
from tracelake.readers.cann.summaries import write_summaries
from tracelake.readers.common.metadata import read_machine_info, read_object, write_metadata
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.database import Database
from tracelake.readers.files.json_file import as_integer, section
from tracelake.readers.formats.msprof.read import read_prof
from tracelake.readers.formats.torch_npu import FOLDER_NAME, INFO, KERNELS, MAIN_DATABASE, METADATA, OUTPUT
from tracelake.readers.formats.torch_npu.database import read_database
from tracelake.readers.formats.torch_npu.text import TRACE, read_text

# What `_read_either_form` and `read` itself have dealt with.
_OWN = r"(kernel_details|step_trace_time|l2_cache)\.csv|[^/]*\.(json|json\.\d+|db|db-wal)"
_TEXT = r"[^/]*\.csv|trace_view\.json"
_LEVELS = {"Level0": 0, "Level1": 1, "Level2": 2}


def read(conversion: Conversion) -> None:
    info, metadata = read_object(conversion, INFO), read_object(conversion, METADATA)
    _note_capture(conversion, info)
    read_machine_info(conversion)
    is_mindspore = _is_mindspore(conversion, info)
    command = f"{'mindspore' if is_mindspore else 'torch_npu'}.profiler.profiler.analyse()"
    if conversion.dump.options.get("from_prof"):
        read_prof(conversion, command, is_partial=True)
        if conversion.rank.facts["format"] != "msprof-raw":
            conversion.problems.add("warning", "framework_not_exported", command=command)
    elif len(conversion.files.names) != len(conversion.files.find(rf"{INFO}|{METADATA}|info\.json(\.\d+)?")):
        metadata = {**_read_either_form(conversion), **metadata}
        read_side_files(conversion, newest_exports(set(conversion.files.names) - set(conversion.files.find(_OWN))))
        _report_missing(conversion, "mindspore" if is_mindspore else "pytorch")
        if is_mindspore:
            conversion.rank.facts["format"] = conversion.rank.facts["format"].replace("torch", "mindspore")
    elif conversion.dump.options.get("has_raw"):
        conversion.problems.add("error", "never_exported", command=command)
    else:
        conversion.problems.add("error", "nothing_exported")
    with conversion.reading(
        next(iter(conversion.files.find(METADATA)), conversion.files.relative(conversion.dump.path))
    ):
        write_metadata(conversion, {**info, **metadata})


def _is_mindspore(conversion: Conversion, info: Mapping[str, Any]) -> bool:
    is_named_so = conversion.dump.path.endswith("_ascend_ms") or conversion.files.find(r"ascend_mindspore_[^/]*")
    return bool(is_named_so or "ms_version" in info or "ms_profiler_info" in info)


def _read_either_form(conversion: Conversion) -> Mapping[str, Any]:
    """The database if it holds as much as the text, since it is quicker to read. Gives the metadata inside it."""
    has_text = bool(conversion.files.find(KERNELS))
    for name in conversion.files.find(MAIN_DATABASE)[:1]:
        with conversion.reading(name), Database(conversion.files.path(name)) as database:
            is_in_use = cann_database.is_in_use(conversion)
            lacks_framework = conversion.files.find(TRACE) and not database.has("PYTORCH_API")
            if not has_text or not (is_in_use or lacks_framework or not database.has("COMPUTE_TASK_INFO", "TASK")):
                conversion.rank.facts["format"] = "torch-db"
                metadata = read_database(conversion, database)
                write_summaries(conversion, prefer_database=True)
                if has_text:
                    conversion.problems.add("warning", "both_forms", used="database")
                return metadata
            conversion.problems.add("warning", "both_forms", used="text")
        if has_text:
            conversion.tables.discard(*conversion.tables.filled())
    is_text = has_text or not conversion.files.find(MAIN_DATABASE if conversion.files.find(_TEXT) else r"[^/]*\.db")
    conversion.rank.facts["format"] = "torch-text" if is_text else "torch-db"
    write_summaries(conversion, prefer_database=False)
    if is_text:
        read_text(conversion)
    return {}


def _note_capture(conversion: Conversion, info: Mapping[str, Any]) -> None:
    level = section(info, "config", "experimental_config").get("_profiler_level")
    level = level or section(info, "profiler_parameters").get("profiler_level")
    conversion.rank.facts["level"] = _LEVELS.get(str(level))
    began = as_integer(section(info, "start_info").get("start_monotonic"))
    ended = as_integer(section(info, "end_info").get("MonotonicTimeEnd"))
    if began and ended and conversion.dump.captured_ns:
        conversion.clock.declared_window = (conversion.dump.captured_ns - (ended - began), conversion.dump.captured_ns)
    if (named := FOLDER_NAME.fullmatch(posixpath.basename(conversion.dump.path))) and named["pid"]:
        conversion.rank.guessed_host = named["worker"]


def _report_missing(conversion: Conversion, framework: str) -> None:
    """A table without rows leaves no file, so an absent file is only a warning."""
    first = next(iter(conversion.files.find(r"[^/]*\.(csv|db)")), conversion.files.names[0])
    folder = posixpath.dirname(conversion.files.real(first))
    has_operators = conversion.tables["kernels"].gather(lambda rows: rows.select(pl.col("is_communication").any()))
    is_summarised = conversion.rank.facts["level"] and has_operators.to_series().any()
    if conversion.rank.facts["format"] == "torch-text":
        expected = {"kernel_details.csv": "kernels", "trace_view.json": "host_calls"}
        if any(problem.key == TRACE_UNREAD for problem in conversion.dump.problems):
            del expected["trace_view.json"]
        if is_summarised:
            expected |= {"communication.json": "traffic", "communication_matrix.json": "links"}
    else:
        expected = {} if conversion.files.find(MAIN_DATABASE) else {f"ascend_{framework}_profiler.db": "kernels"}
        if is_summarised:
            expected["analysis.db" if framework == "pytorch" else "communication_analyzer.db"] = "links"
    if conversion.tables["kernels"].rows:
        expected.pop("kernel_details.csv", None)
    elif "kernel_details.csv" in expected and _ran_on_the_host_alone(conversion):
        # The profiler writes no table where it has no row.
        del expected["kernel_details.csv"]
        conversion.problems.add("warning", "none_launched", steps=conversion.tables["steps"].rows)
    for name, lacking in expected.items():
        if not conversion.files.find(name):
            conversion.problems.add("warning", f"missing_{lacking}", posixpath.join(folder, name))
    for name in conversion.files.find(f"{KERNELS}|{MAIN_DATABASE}")[:1]:
        if not conversion.tables["kernels"].rows and not conversion.problems.has_error(name):
            conversion.problems.add("warning", "no_kernels", name)
    if not conversion.files.find(INFO) and posixpath.basename(folder).upper() == OUTPUT:
        conversion.problems.add("warning", "missing_profiler_info")


def _ran_on_the_host_alone(conversion: Conversion) -> bool:
    """The trace is whole and has the framework's calls, and nothing in the dump tells of work on the device."""
    held = conversion.tables.filled().keys()
    computed = conversion.tables["reported_steps"].gather(lambda rows: rows.filter(pl.col("computing_ns") > 0))
    queued = conversion.tables["framework_calls"].gather(lambda rows: rows.filter(kind="dequeue").head(1))
    return "framework_calls" in held and not (computed.height or queued.height or conversion.problems.errors())
