"""JSON Lines of msMonitor or msPTI, read from where the last run stopped."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
import xxhash

from tracelake.errors import InputError
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.values import identifier, instant_ns, known

LINE_LIMIT_BYTES = 16 << 20
_BLOCK_BYTES = 8 << 20
_SAMPLE_BYTES = 4096
# Column: msMonitor's key, then msPTI's.
_TEXTS = {
    "kind": ["kind"],
    "name": ["name"],
    "type": ["type", "sourceKind", "source_kind", "copyKind", "copy_kind"],
    "domain": ["domain", "commName", "comm_name"],
    "data_type": ["dataType", "data_type"],
    "algorithm": ["algType", "alg_type"],
}
_NUMBERS = {
    "start_ns": ["startNs", "start", "timestamp"],
    "end_ns": ["endNs", "end", "timestamp"],
    "device": ["deviceId", "device_id"],
    "stream": ["streamId", "stream_id"],
    "thread": ["threadId", "thread_id"],
    "connection_id": ["correlationId", "correlation_id", "id"],
    "element_count": ["count"],
    "bytes": ["bytes"],
}
_KEYS = pl.Struct({key: pl.String for keys in (*_TEXTS.values(), *_NUMBERS.values()) for key in keys})
_KINDS = ["marker", "kernel", "api", "communication", "memory", "memset", "memcpy", "externalcorrelation"]
_KINDS += ["communication", "aclapi", "nodeapi", "runtimeapi"]
_DATA_TYPES = [
    "INT8",
    "INT16",
    "INT32",
    "FP16",
    "FP32",
    "INT64",
    "UINT64",
    "UINT8",
    "UINT16",
    "UINT32",
    "FP64",
    "BFP16",
]
_DIRECTIONS = {"1": "host to host", "2": "host to device", "3": "device to host", "4": "device to device"}

# How many bytes of a file were read, a hash of their first and last, and how many lines were broken.
Place = list[Any]


def can_resume(path: Path, place: Place) -> bool:
    return bool(place[:2] == _place(path, place[0]))


class Lines:
    """The records after `place`. Once they are all taken, `place` is the one reached."""

    def __init__(self, conversion: Conversion, path: Path, place: Place | None) -> None:
        self._conversion, self._path, self.place = conversion, path, place or [0, "", 0]

    def records(self, groups: list[str]) -> Iterator[pl.DataFrame]:
        """Descriptions of groups go to `groups`."""
        offset, _, broken = self.place
        for block in _whole_lines(self._conversion, self._path, offset):
            lines = pl.Series([block.decode(errors="replace")]).str.split("\n").explode().str.strip_chars("\ufeff \t\r")
            lines = lines.filter(lines != "").drop_nulls()
            kinds = lines.str.json_path_match("$.kind").str.to_lowercase()
            broken += kinds.null_count()
            groups += lines.filter(kinds == "parallel_group_info").to_list()
            is_record = ~kinds.is_in(["parallel_group_info", "rank_device_map"])
            yield _records(lines.filter(is_record.fill_null(False)))
            offset += len(block)
        self._conversion.problems.count("error", "lines_broken", broken, "a JSON record with a kind")
        self.place = [*_place(self._path, offset), broken]


def _place(path: Path, offset: int) -> Place:
    with path.open("rb") as file:
        head = file.read(min(offset, _SAMPLE_BYTES))
        file.seek(max(0, offset - _SAMPLE_BYTES))
        return [offset, xxhash.xxh3_64_hexdigest(head + file.read(min(offset, _SAMPLE_BYTES)))]


def _whole_lines(conversion: Conversion, path: Path, offset: int) -> Iterator[bytes]:
    pending = b""
    with path.open("rb") as file:
        file.seek(offset)
        while block := file.read(_BLOCK_BYTES):
            whole, end, pending = (pending + block).rpartition(b"\n")
            if len(pending) > LINE_LIMIT_BYTES:
                raise InputError(f"a line is longer than {LINE_LIMIT_BYTES >> 20} MiB")
            yield whole + end
    if pending.rstrip().endswith(b"}") and pending.count(b"{") == pending.count(b"}"):
        yield pending
    elif pending.strip():
        conversion.problems.add("warning", "line_unfinished")


def _records(lines: pl.Series) -> pl.DataFrame:
    cells = lines.str.json_decode(_KEYS).struct.unnest()
    kind, detail = pl.col("kind"), pl.col("type")
    records = cells.select(
        **{column: known(pl.coalesce(keys)) for column, keys in _TEXTS.items()},
        **{column: instant_ns(pl.coalesce(keys), "ns") for column, keys in _NUMBERS.items()},
    ).with_columns(
        identifier(pl.col("device", "stream")),
        kind.str.to_lowercase()
        .str.replace_all("mspti_activity_kind|_", "")
        .replace({"hccl": "communication"} | {str(number): name for number, name in enumerate(_KINDS, 1)}),
        pl.col("data_type").replace({str(number): name for number, name in enumerate(_DATA_TYPES)}),
    )
    side = pl.when(detail.str.contains("(?i)device|^1$")).then(pl.lit("device")).otherwise(pl.lit("host"))
    detail = (
        pl.when(kind == "marker").then(side).when(kind == "memcpy").then(detail.replace(_DIRECTIONS)).otherwise(detail)
    )
    return records.filter(kind != "externalcorrelation").with_columns(type=detail)
