"""The small CSV files beside the kernels: the AI CPU, preprocessing, fusion, memory, the system, and totals."""

import polars as pl

from tracelake.readers.conversion import Conversion
from tracelake.readers.csv_table import CsvTable, copy_csv
from tracelake.readers.msprof.names import Exports
from tracelake.readers.system_csv import SYSTEM_KINDS, read_system_csv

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
# Kind of file: its subject in `reported_totals`, its category if it names none, and the table that makes it needless.
_TOTALS = {
    "op_statistic": ("kernel", None, "kernels"),
    "communication_statistic": ("kernel", "COMMUNICATION", "kernels"),
    "hccl_statistic": ("kernel", "COMMUNICATION", "kernels"),
    "api_statistic": ("api", None, "api_calls"),
    "acl_statistic": ("api", "acl", "api_calls"),
    "runtime_api": ("api", "runtime", "api_calls"),
}


def read_side_files(conversion: Conversion, exports: Exports) -> None:
    levels = conversion.table("api_calls").gather(lambda rows: rows.select(pl.col("level").unique()))["level"]
    modules = conversion.table("memory_samples").gather(lambda rows: rows.select(pl.col("is_module").any()))
    held = {"acl": "acl" in levels, "npu_module_mem": modules.to_series().any()}
    for kind, (table, constants) in _COPIED.items():
        for name in exports.take(f"{kind}.csv"):
            if not held.get(kind):
                copy_csv(conversion, name, table, **constants)
    for kind in SYSTEM_KINDS:
        for name in exports.take(f"{kind}.csv"):
            read_system_csv(conversion, name, kind)
    if conversion.table("marks").rows:
        exports.take("msprof_tx.csv")


def read_totals(conversion: Conversion, exports: Exports) -> None:
    for kind, (subject, category, detail) in _TOTALS.items():
        for name in exports.take(f"{kind}.csv"):
            if conversion.table(detail).rows:
                continue
            with conversion.reading(name):
                for totals in CsvTable(conversion, name, "reported_totals").blocks():
                    if category or "category" not in totals.columns:
                        totals = totals.with_columns(category=pl.lit(category, pl.String))
                    renamed = pl.col("category").replace("hccl", "communication")
                    conversion.write("reported_totals", totals.with_columns(renamed, subject=pl.lit(subject)))
