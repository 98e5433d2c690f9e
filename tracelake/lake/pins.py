"""Versions that `gc` must keep."""

import re

from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake


def pinned(lake: Lake, run: str) -> set[int]:
    marks = (re.fullmatch(r"([0-9]+)@[0-9a-f]{24}", name) for name in lake.store.names(f"runs/{run}/pins"))
    return {int(mark[1]) for mark in marks if mark}


def set_pin(lake: Lake, run: str, number: int, *, is_pinned: bool) -> None:
    """For whoever holds the run's lock."""
    path = f"runs/{run}/pins/{number}@{fingerprint(run)}"
    if is_pinned:
        lake.store.create(path, b"")
    else:
        lake.store.remove([path])
