"""The small CSV files beside the kernels: the AI CPU, preprocessing, fusion, memory, the system, and totals."""

import posixpath

import polars as pl

from tracelake.readers.cann.names import Exports
from tracelake.readers.cann.system_csv import SYSTEM_KINDS, read_system_csv
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.csv_table import CsvTable, open_csv
from tracelake.readers.files.values import whole

# Kind of file: its table, and constants for it.
_COPIED: dict[str, tuple[str, dict[str, object]]] = {
    "aicpu": ("ai_cpu_operators", {}),
    "data_preprocess": ("ai_cpu_operators", {}),
    "dp": ("preprocessing_events", {}),
    "aicpu_mi": ("preprocessing_events", {}),
    "fusion_op": ("fused_operators", {}),
    "operator_memory": ("memory_blocks", {}),
    "memory_record": ("memory_samples", {"is_module": False}),
    "npu_module_mem": ("memory_samples", {"is_module": True}),
    "acl": ("api_calls", {"level": "acl"}),
}
_COMPONENT = pl.col("component").str.to_uppercase().str.replace("MINDSPORE", "MindSpore", literal=True)
# Kind of file: its subject in `reported_totals`, and its category if it names none.
_TOTALS = {
    "op_statistic": ("kernel", None),
    "communication_statistic": ("kernel", "COMMUNICATION"),
    "hccl_statistic": ("kernel", "COMMUNICATION"),
    "api_statistic": ("api", None),
    "acl_statistic": ("api", "acl"),
    "runtime_api": ("api", "runtime"),
    "operator_details": ("framework", None),
}


def read_side_files(conversion: Conversion, exports: Exports) -> None:
    """Call it last: a file whose rows another source has given is left out, and one that is left over is reported."""
    levels = conversion.tables["api_calls"].gather(lambda rows: rows.select(pl.col("level").unique()))["level"]
    modules = conversion.tables["memory_samples"].gather(lambda rows: rows.select(pl.col("is_module").any()))
    held = dict.fromkeys(["operator_memory", "memory_record"], conversion.tables["memory_blocks"].rows > 0)
    held |= {"acl": "acl" in levels, "npu_module_mem": modules.to_series().any()}
    for kind, (table, constants) in _COPIED.items():
        for name in exports.take(f"{kind}.csv"):
            with conversion.reading(name):
                for rows in () if held.get(kind) else CsvTable(conversion, name, table).blocks():
                    _note_device(conversion, rows)
                    rows = rows.with_columns(_COMPONENT) if "component" in rows.columns else rows
                    conversion.tables.write(table, rows.with_columns(pl.lit(v).alias(k) for k, v in constants.items()))
    for kind in SYSTEM_KINDS:
        for name in exports.take(f"{kind}.csv"):
            read_system_csv(conversion, name, kind)
    for kind, (subject, category) in _TOTALS.items():
        for name in exports.take(f"{kind}.csv"):
            # That file is as long as the trace.
            if not (subject == "framework" and conversion.tables["framework_calls"].rows):
                _read_totals(conversion, name, subject, category)
    if conversion.tables["marks"].rows:
        exports.take("msprof_tx.csv")
    if unread := sorted(posixpath.basename(name) for names in exports.files.values() for name in names):
        conversion.problems.add("warning", "files_not_read", files=unread[:40])


def _note_device(conversion: Conversion, rows: pl.DataFrame) -> None:
    if "~devicetype" in rows.columns and rows["~devicetype"].n_unique() == 1:
        device = whole(pl.col("~devicetype").first().str.extract(r"^NPU:(\d+)$"))
        conversion.rank.note_device(rows.select(device).item(), trust=1)


def _read_totals(conversion: Conversion, name: str, subject: str, category: str | None) -> None:
    with conversion.reading(name):
        # MindSpore's file of that name has only names and shapes.
        if subject == "framework" and not any(
            "duration" in key for key in open_csv(conversion, name, ["Name"]).columns
        ):
            return
        for totals in CsvTable(conversion, name, "reported_totals").blocks():
            if subject == "framework":
                time = pl.col("total_ns")
                totals = totals.group_by("name").agg(time.sum(), calls=pl.len(), min_ns=time.min(), max_ns=time.max())
            named = pl.lit(category, pl.String) if category or "category" not in totals.columns else pl.col("category")
            named = (
                named.str.to_lowercase().replace("hccl", "communication")
                if subject == "api"
                else named.str.to_uppercase()
            )
            totals = totals.with_columns(category=named, subject=pl.lit(subject))
            conversion.tables.write("reported_totals", totals)
