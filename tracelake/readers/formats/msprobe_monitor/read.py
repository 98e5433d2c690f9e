"""One rank's monitor files as `training_statistics`."""

import posixpath
import re

import polars as pl
from polars import col

from tracelake.errors import InputError
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.csv_table import open_csv
from tracelake.readers.files.values import identifier, whole
from tracelake.readers.formats.msprobe_monitor import FILE

_STATISTICS = ("min", "max", "mean", "norm", "nans")
# From a v2 row's scope, or else the file's name.
_KINDS = {
    "actv": "activation",
    "forward": "activation",
    "actv_grad": "activation_grad",
    "backward": "activation_grad",
    "unreduced": "grad_unreduced",
    "reduced": "grad_reduced",
}
_SIDE = r"[./](?:grad_)?(input|output)(?:_grad)?(?:[._]\d+)*$"


def read(conversion: Conversion) -> None:
    for name in conversion.files.names:
        named = re.fullmatch(FILE, posixpath.basename(name).lower())
        with conversion.reading(name):
            _read_file(conversion, name, named["kind"] if named else "")


def _read_file(conversion: Conversion, name: str, file_kind: str) -> None:
    file = open_csv(conversion, name, ["vpp_stage", "step", "name", "module_name", "scope", *_STATISTICS])
    tensor = next((key for key in ("name", "modulename", "paramname") if key in file.columns), None)
    statistics = [key for key in _STATISTICS if key in file.columns]
    if not tensor or "step" not in file.columns or not statistics:
        raise InputError(f"it needs the columns step and name, and one of {', '.join(_STATISTICS)}")

    def optional(key: str) -> pl.Expr:
        return col(key) if key in file.columns else pl.lit(None, pl.String)

    scope = optional("scope").str.to_lowercase().fill_null(file_kind).replace(_KINDS)
    side, is_activation = col("name").str.extract(_SIDE), col("kind").str.starts_with("activation")
    # pandas saves NaN as an empty cell, and the monitor itself leaves none of a tensor's figures all empty.
    figures = [key for key in statistics if key != "nans"]
    is_blank = pl.all_horizontal(pl.lit(bool(figures)), *(col(key).is_null() for key in figures))
    # v1 fills the whole row with `nan` where a gradient does not exist, which is no fault.
    described = [col(key).str.to_lowercase() for key in ("shape", "dtype", "nans") if key in file.columns]
    exists = ~pl.any_horizontal(
        pl.lit(False), *(cell.eq_missing("nan") | (cell.is_null() & is_blank) for cell in described)
    )
    position = 0
    for cells in file.blocks():
        present = cells.with_row_index("position", position).filter(exists)
        position += cells.height
        conversion.problems.count("warning", "monitor_blank_rows", present.filter(is_blank).height, "NaN")
        present = present.with_columns(
            pl.when(is_blank).then(pl.lit("NaN")).otherwise(key).alias(key) for key in figures
        )
        rows = present.select(
            "position",
            *(file.decimal_text(key).cast(pl.Float64, strict=False) for key in statistics),
            step=whole(file.decimal_text("step")),
            micro_step=whole(optional("microstep")),
            virtual_stage=identifier(whole(optional("vppstage"))),
            kind=pl.lit("communication") if file_kind == "cc" else scope,
            name=tensor,
        )
        for key in statistics:
            conversion.problems.count(
                "error", "cells_not_numbers", rows[key].null_count() - present[key].null_count(), key
            )
        of_parameter = col("name").str.replace(r"\.exp_avg(_sq)?$", "").str.replace(r"\.?[^.]*$", "")
        rows = rows.with_columns(
            *([whole(col("nans"))] if "nans" in statistics else []),
            module=pl.when(is_activation).then(col("name").str.replace(_SIDE, "")).otherwise(of_parameter),
            is_incoming=(is_activation & ((side == "input") == (col("kind") == "activation"))).fill_null(False),
        )
        conversion.tables.write("training_statistics", rows)
