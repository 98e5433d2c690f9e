"""Turns Ascend NPU profiler dumps into Parquet tables, and names what holds a training job back."""

import os

# Not from `typing`: under `python -m`, this file is read while the current folder is still searched.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from tracelake.lake.lake import Lake

__all__ = ["open"]


def open(lake: str | os.PathLike[str] | None = None) -> "Lake":
    """Open a lake: the one given, else `$TRACELAKE_LAKE`, else `./lake`.

    >>> tracelake.open("lake").sql("SELECT rank, cause, lost_ns FROM slow_ranks")  # doctest: +SKIP
    """
    from tracelake.lake.lake import Lake

    return Lake(lake or os.environ.get("TRACELAKE_LAKE") or "lake")
