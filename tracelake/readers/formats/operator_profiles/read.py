"""Each launch of an operator profile, from its CSV files or else from `visualize_data.bin`."""

import posixpath
import re
import unicodedata
from typing import Any

import polars as pl

from tracelake.errors import InputError
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.csv_file import CsvFile
from tracelake.readers.files.csv_table import open_csv
from tracelake.readers.files.headers import header_key, unit_of, without_unit
from tracelake.readers.files.values import NANOSECONDS
from tracelake.readers.formats.operator_profiles import BASICS, BINARY, METRICS
from tracelake.readers.formats.operator_profiles.binary import read_binary

_BASICS = {
    "op_name": ("Op Name",),
    "op_type": ("Op Type",),
    "duration_ns": ("Task Duration",),
    "blocks": ("Block Dim", "Block Num"),
    "mix_blocks": ("Mix Block Dim", "Mix Block Num"),
    "device": ("Device Id",),
    "mhz": ("Current Freq",),
    "rated_mhz": ("Rated Freq",),
}
_COUNTER = re.compile("^ai[cv]_|_datas_|_bw_")
_SUMMED = "_datas_kb$|_fops$|^l0b_read_bw|_cache_(hit|miss_allocate)$"
_NOT_APPLICABLE = ["NA", "N/A"]
_UNKNOWN = (("mhz", "0"), ("mhz", "-1"), ("rated_mhz", "0"), ("rated_mhz", "-1"), ("device", "-1"))
_KEY = ["block", "core", "counter"]


def read(conversion: Conversion) -> None:
    folders: dict[str, list[str]] = {}
    for name in conversion.files.names:
        folders.setdefault(posixpath.dirname(conversion.files.real(name)), []).append(name)
    for number, folder in enumerate(sorted(folders, key=_natural)):
        _read_launch(conversion, number, folder or ".", folders[folder])


def _read_launch(conversion: Conversion, number: int, folder: str, names: list[str]) -> None:
    def named(pattern: str) -> list[str]:
        """Those under their own names come first."""
        found = (name for name in names if re.fullmatch(pattern, posixpath.basename(name), re.IGNORECASE))
        return sorted(found, key=lambda name: (name != conversion.files.real(name), name))

    basics: dict[str, Any] = {}
    from_binary, from_text = [], []
    for repeat in [*named(BINARY)[1:], *named(BASICS)[1:]]:
        conversion.problems.add("error", "launch_repeated", repeat)
    for name in named(BINARY)[:1]:
        with conversion.reading(name):
            basics, counters, damage = read_binary(conversion.files.path(name))
            from_binary.append(counters)
            if damage:
                raise InputError(damage)
    for name in named(BASICS)[:1]:
        with conversion.reading(name):
            basics |= _basics(CsvFile(conversion.files.path(name), [headers[0] for headers in _BASICS.values()]))
    if not basics:
        if not named(f"{BASICS}|{BINARY}"):
            conversion.problems.add("error", "launch_without_basics", folder)
        return
    for name in named(METRICS):
        with conversion.reading(name):
            file = open_csv(conversion, name, ["block_id", "sub_block_id", "aic_time(us)", "aiv_time(us)"])
            from_text.append(_counters(file))
    if chip := basics.pop("soc", None):
        conversion.rank.facts["chip"] = chip
    conversion.rank.note_device(basics.get("device"), trust=0)
    conversion.tables.write("operator_launches", pl.DataFrame([basics | {"launch": number, "path": folder}]))
    if frames := from_text or from_binary:
        counters = pl.concat(frames).unique(_KEY, keep="first", maintain_order=True)
        conversion.tables.write("operator_counters", counters.with_columns(launch=number))


def _basics(file: CsvFile) -> dict[str, Any]:
    rows = file.read()
    if rows.height != 1:
        raise InputError(f"it has {rows.height} complete rows, where a launch has one")
    columns = {without_unit(column): column for column in file.columns}
    basics: dict[str, Any] = {}
    for name, headers in _BASICS.items():
        column = next((columns[key] for key in map(header_key, headers) if key in columns), None)
        if column is None or rows[column][0] in (None, "NA") or (name, rows[column][0]) in _UNKNOWN:
            continue
        if name.startswith("op_"):
            basics[name] = rows[column][0].lower() if name == "op_type" else rows[column][0]
        else:
            value = rows.select(file.decimal_text(column).cast(pl.Float64, strict=False)).item()
            # 1.800 for 1,800 MHz would pass for a number.
            if value is None or not (100 if name.endswith("mhz") else -1) <= value < 1e15:
                raise InputError(f"{headers[0]} holds {rows[column][0][:40]!r}, which is no plausible number")
            scale = NANOSECONDS.get(unit_of(column) or "us", 1e3) if name == "duration_ns" else 1
            basics[name] = round(value * scale)
    if basics.get("duration_ns", 0) <= 0:
        raise InputError("it gives no Task Duration")
    return basics


def _counters(file: CsvFile) -> pl.DataFrame:
    rows = file.read()
    if file.is_cut_off or rows.is_empty():
        raise InputError("it is cut short, so sums over its cores would be too low")
    if "blockid" not in rows.columns:
        raise InputError("it has no column block_id")
    values = [
        file.decimal_text(column).alias(name)
        for column, name in zip(file.columns, map(_counter_name, file.headers), strict=True)
        if _COUNTER.search(name) and "#" not in column
    ]
    # A chip with one kind of core has no sub-blocks.
    core = pl.col("subblockid").str.to_lowercase() if "subblockid" in rows.columns else pl.lit("cube0")
    rows = rows.select(*values, block=pl.col("blockid").str.replace(r"[.,]0+$", ""), core=core)
    is_placed = pl.col("block").str.contains("^[0-9]{1,9}$") & pl.col("core").str.contains("^[a-z]+[0-9]*$")
    if not (odd := rows.filter(~is_placed.fill_null(False))).is_empty():
        raise InputError(f"a row is for block {odd['block'][0]!r} and core {odd['core'][0]!r}, which name no core")
    cells = rows.unpivot(index=["block", "core"], variable_name="counter")
    cells = cells.filter(pl.col("value").str.to_uppercase().is_in(_NOT_APPLICABLE).not_())
    numbers = pl.col("value").cast(pl.Float64, strict=False)
    if not (odd := cells.filter(numbers.is_null())).is_empty():
        raise InputError(f"{odd['counter'][0]} holds {odd['value'][0][:40]!r}, which is no number")
    cells = cells.with_columns(pl.col("counter").str.replace("^ai[cv]_", ""), numbers, pl.col("block").cast(pl.Int64))
    cells = cells.filter(numbers.is_finite())
    _check_sums(rows, cells)
    return cells


def _check_sums(rows: pl.DataFrame, cells: pl.DataFrame) -> None:
    """A counter that is summed must be on all cores of a kind, or on none."""
    cores = rows.group_by("core").agg(cores=pl.len())
    counts = cells.filter(pl.col("counter").str.contains(_SUMMED)).group_by("core", "counter").len()
    if not (odd := counts.join(cores, on="core").filter(pl.col("len") < pl.col("cores")).sort("counter")).is_empty():
        raise InputError(f"{odd['counter'][0]} is missing on some cores, so its sum would be too low")


def _counter_name(header: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", unicodedata.normalize("NFKC", header).lower().replace("μ", "u")))


def _natural(path: str) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", path)]
