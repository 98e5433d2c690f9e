"""One torch_npu dump: choose its form, read it, and say what is missing."""

import posixpath
from collections.abc import Mapping
from typing import Any

import polars as pl

from tracelake.readers.conversion import Conversion
from tracelake.readers.csv_table import CsvTable, copy_csv
from tracelake.readers.database import Database
from tracelake.readers.json_file import as_integer, section
from tracelake.readers.metadata import read_machine_info, read_object, write_metadata
from tracelake.readers.msprof.read import read_prof
from tracelake.readers.summaries import write_summaries
from tracelake.readers.system_csv import read_system_csv
from tracelake.readers.torch_npu import FOLDER_NAME, INFO, MAIN_DATABASE, METADATA
from tracelake.readers.torch_npu.database import FILLED_TABLES, read_database
from tracelake.readers.torch_npu.text import KERNELS, TRACE, read_memory, read_text

_LEVELS = {"Level0": 0, "Level1": 1, "Level2": 2}
# Subject of `reported_totals`: its file, and the table that makes the file needless.
_TOTALS = {
    "kernel": (r"op_statistic\.csv", "kernels"),
    "api": (r"api_statistic\.csv", "api_calls"),
    "framework": (r"operator_details\.csv", "framework_calls"),
}


def read(conversion: Conversion) -> None:
    info, metadata = read_object(conversion, INFO), read_object(conversion, METADATA)
    _note_capture(conversion, info)
    read_machine_info(conversion)
    is_mindspore = _is_mindspore(conversion, info)
    command = f"{'mindspore' if is_mindspore else 'torch_npu'}.profiler.profiler.analyse()"
    if conversion.dump.options.get("from_prof"):
        read_prof(conversion, command, is_partial=True)
        if conversion.facts["format"] != "msprof-raw":
            conversion.problem("warning", "framework_not_exported", command=command)
    elif len(conversion.files) != len(conversion.find(rf"{INFO}|{METADATA}|info\.json(\.\d+)?")):
        metadata = {**_read_either_form(conversion), **metadata}
        _write_totals(conversion)
        _read_side_files(conversion)
        _report_missing(conversion, "mindspore" if is_mindspore else "pytorch")
        if is_mindspore:
            conversion.facts["format"] = conversion.facts["format"].replace("torch", "mindspore")
    elif conversion.dump.options["has_raw"]:
        conversion.problem("error", "never_exported", command=command)
    else:
        conversion.problem("error", "nothing_exported")
    with conversion.reading(next(iter(conversion.find(METADATA)), conversion.relative(conversion.dump.path))):
        write_metadata(conversion, {**info, **metadata})


def _is_mindspore(conversion: Conversion, info: Mapping[str, Any]) -> bool:
    is_named_so = conversion.dump.path.endswith("_ascend_ms") or conversion.find(r"ascend_mindspore_[^/]*")
    return bool(is_named_so or "ms_version" in info or "ms_profiler_info" in info)


def _read_side_files(conversion: Conversion) -> None:
    for name in conversion.find(r"data_preprocess\.csv"):
        copy_csv(conversion, name, "ai_cpu_operators")
    for kind in ("nic", "roce", "hccs", "pcie"):
        for name in conversion.find(rf"{kind}\.csv"):
            read_system_csv(conversion, name, kind)
    if unread := conversion.find(r"(dataset|minddata_pipeline\w*|static_op_mem)\.csv"):
        conversion.problem("warning", "files_not_read", files=[posixpath.basename(name) for name in unread])


def _read_either_form(conversion: Conversion) -> Mapping[str, Any]:
    """The database if it holds as much as the text, since it is quicker to read. Gives the metadata inside it."""
    has_text = bool(conversion.find(KERNELS))
    for name in conversion.find(MAIN_DATABASE)[:1]:
        with conversion.reading(name), Database(conversion.path(name)) as database:
            is_in_use = any(file.stamp.size for file in conversion.dump.files if file.name.endswith(".db-wal"))
            if is_in_use:
                conversion.problem("error", "database_in_use")
            lacks_framework = conversion.find(TRACE) and not database.has("PYTORCH_API")
            if not has_text or not (is_in_use or lacks_framework or not database.has("COMPUTE_TASK_INFO", "TASK")):
                conversion.facts["format"] = "torch-db"
                metadata = read_database(conversion, database)
                write_summaries(conversion, prefer_database=True)
                if not conversion.table("memory_blocks").rows:
                    read_memory(conversion)
                if has_text:
                    conversion.problem("warning", "both_forms", used="database")
                return metadata
            conversion.problem("warning", "both_forms", used="text")
        if has_text:
            conversion.discard(*FILLED_TABLES)
    is_text = has_text or (not conversion.find(rf"{MAIN_DATABASE}") and conversion.find(r"[^/]*\.csv|trace_view\.json"))
    conversion.facts["format"] = "torch-text" if is_text else "torch-db"
    write_summaries(conversion, prefer_database=False)
    if is_text:
        read_text(conversion)
    return {}


def _note_capture(conversion: Conversion, info: Mapping[str, Any]) -> None:
    level = section(info, "config", "experimental_config").get("_profiler_level")
    conversion.facts["level"] = _LEVELS.get(str(level or section(info, "profiler_parameters").get("profiler_level")))
    began = as_integer(section(info, "start_info").get("start_monotonic"))
    ended = as_integer(section(info, "end_info").get("MonotonicTimeEnd"))
    if began and ended and conversion.dump.captured_ns:
        conversion.declared_window = (conversion.dump.captured_ns - (ended - began), conversion.dump.captured_ns)
    # Only a guess, which any file that names the host overrides.
    if (named := FOLDER_NAME.fullmatch(posixpath.basename(conversion.dump.path))) and named["pid"]:
        conversion.facts["host"] = named["worker"]


def _write_totals(conversion: Conversion) -> None:
    for subject, (pattern, table) in _TOTALS.items():
        for name in () if conversion.table(table).rows else conversion.find(pattern):
            with conversion.reading(name):
                for totals in CsvTable(conversion, name, "reported_totals").blocks():
                    if subject == "framework":
                        time = pl.col("total_ns")
                        totals = totals.group_by("name").agg(
                            time.sum(), calls=pl.len(), min_ns=time.min(), max_ns=time.max()
                        )
                    elif "category" in totals.columns:
                        totals = totals.with_columns(pl.col("category").replace("hccl", "communication"))
                    conversion.write("reported_totals", totals.with_columns(subject=pl.lit(subject)))


def _report_missing(conversion: Conversion, framework: str) -> None:
    """A table without rows leaves no file, so an absent file is only a warning."""
    folder = posixpath.dirname(next(iter(conversion.find(r"[^/]*\.(csv|db)")), conversion.files[0]))
    has_operators = conversion.table("kernels").gather(lambda rows: rows.select(pl.col("is_communication").any()))
    is_summarised = conversion.facts["level"] and has_operators.to_series().any()
    if conversion.facts["format"] == "torch-text":
        expected = {"kernel_details.csv": "kernels", "trace_view.json": "host_calls"}
        if is_summarised:
            expected |= {"communication.json": "traffic", "communication_matrix.json": "links"}
    else:
        expected = {} if conversion.find(MAIN_DATABASE) else {f"ascend_{framework}_profiler.db": "kernels"}
        if is_summarised:
            expected["analysis.db" if framework == "pytorch" else "communication_analyzer.db"] = "links"
    for name, lacking in expected.items():
        if not conversion.find(name):
            conversion.problem("warning", f"missing_{lacking}", posixpath.join(folder, name))
    for name in conversion.find(f"{KERNELS}|{MAIN_DATABASE}")[:1]:
        if not conversion.table("kernels").rows and not conversion.has_error(name):
            conversion.problem("warning", "no_kernels", name)
    if not conversion.find(INFO):
        conversion.problem("warning", "missing_profiler_info")
