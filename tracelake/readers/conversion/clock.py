"""What is known of the clock that a dump's times are on."""

from dataclasses import dataclass

import polars as pl

DAY_NS = 24 * 3600 * 10**9
# A clock that reads less has not counted from the Unix epoch, but from the start of its machine.
EPOCH_FLOOR_NS = 10**17


@dataclass
class Clock:
    # When collection ran, if the dump says so.
    declared_window: tuple[int, int] | None = None
    # From the host's monotonic clock, which older exports use, to the Unix epoch.
    offset_ns: int | None = None

    def on_epoch(self, time_ns: pl.Expr) -> pl.Expr:
        if not self.offset_ns:
            return time_ns
        is_monotonic = time_ns.is_between(1, EPOCH_FLOOR_NS)
        return pl.when(is_monotonic).then(time_ns + self.offset_ns).otherwise(time_ns)
