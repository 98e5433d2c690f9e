"""Which runs `backfill` and the sensor have brought up to date, and with what."""

import re

from tracelake.lake.lake import Lake
from tracelake.lake.ownership import remove_own

_MARK = re.compile(r"([^.@][^@]*)@([0-9a-f]{24})")


def mark_seen(lake: Lake, run: str, stamp: str) -> None:
    """Record that a run is up to date with its job's folder as that was."""
    forget_seen(lake, run)
    lake.store.create(f"seen/{run}@{stamp}", b"")


def forget_seen(lake: Lake, run: str) -> None:
    remove_own(lake.store, (f"seen/{name}" for name in lake.store.names("seen") if name.startswith(f"{run}@")))


def seen_stamps(lake: Lake) -> dict[str, str]:
    return {mark[1]: mark[2] for mark in map(_MARK.fullmatch, lake.store.names("seen")) if mark}
