"""The allocator's events, which `profile_memory` records, as levels and as blocks."""

import polars as pl

from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.spool import Spool
from tracelake.readers.files.trace_file import arguments
from tracelake.readers.files.values import whole
from tracelake.readers.formats.kineto.launches import with_operators

_SIZES = {"bytes": "Bytes", "allocated_bytes": "Total Allocated", "reserved_bytes": "Total Reserved"}
# Nearly every block comes from one of these, so the operator that called it says more.
_ALLOCATING = r"^aten::((new_)?empty\w*|resize_)$"


def gpu_memory_events(events: pl.DataFrame) -> pl.DataFrame:
    found = arguments(events.filter(name="[memory]"), on="Device Type", address="Addr", **_SIZES)
    return found.filter(on="1").select("start_ns", "address", whole(pl.col(*_SIZES)), thread="tid")


def write_memory(conversion: Conversion, spool: Spool) -> None:
    if not spool.rows:
        return
    events = spool.gather(lambda rows: rows).sort("start_ns", maintain_order=True)
    samples = events.with_columns(time_ns="start_ns", component=pl.lit("PTA"), is_module=False)
    conversion.tables.write("memory_samples", samples)
    conversion.tables.write("memory_blocks", _blocks(conversion, events.drop_nulls("address")))


def _blocks(conversion: Conversion, events: pl.DataFrame) -> pl.DataFrame:
    """A release has a negative size. It ends the last block at its address, or else one from before the capture."""
    size = pl.col("bytes")
    events = events.with_columns(
        released_ns=pl.when(size < 0).then("start_ns").shift(-1).over("address"),
        is_first=pl.col("address").is_first_distinct(),
    )
    made = with_operators(conversion, events.filter(size > 0), _ALLOCATING).select(
        "name",
        "bytes",
        "released_ns",
        allocated_ns="start_ns",
        pool_allocated_bytes="allocated_bytes",
        pool_reserved_bytes="reserved_bytes",
    )
    earlier = events.filter("is_first", size < 0).select(-size, released_ns="start_ns")
    return pl.concat([earlier, made], how="diagonal")
