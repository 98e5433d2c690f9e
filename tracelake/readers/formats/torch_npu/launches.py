"""Ties device work in a database to the framework operator that launched it."""

import polars as pl

from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.spool import Spool

_ID = "connection_id"
_NONE = {_ID: pl.Int64, "name": pl.String, "thread": pl.Int64, "start_ns": pl.Int64, "duration_ns": pl.Int64}


def find_launches(conversion: Conversion, connection_ids: pl.Series, launchers: Spool) -> pl.DataFrame:
    """For each connection_id: launched_by, launch_thread, launch_ns, and placed_ns, which decides its step."""
    wanted = connection_ids.drop_nulls().unique().to_frame()

    def of_kernels(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.join(wanted, on=_ID, how="semi")

    calls = conversion.tables["api_calls"].gather(of_kernels).select(_ID, call_thread="thread", call_ns="start_ns")
    calls = calls.unique(_ID, keep="first")
    candidates = launchers.gather(of_kernels) if launchers.rows else pl.DataFrame(schema=_NONE)
    if candidates[_ID].is_duplicated().any():
        candidates = _told_apart(conversion, candidates, calls)
    found = candidates.select(_ID, launched_by="name", launch_thread="thread", launch_ns="start_ns")
    both = found.join(calls, on=_ID, how="full", coalesce=True)
    return both.select(*found.columns, placed_ns=pl.coalesce("launch_ns", "call_ns"))


def _told_apart(conversion: Conversion, candidates: pl.DataFrame, calls: pl.DataFrame) -> pl.DataFrame:
    """Older releases number forward-backward pairs like launches. The true operator is the one around the enqueue."""
    queue = conversion.tables["framework_calls"].gather(
        lambda rows: rows.drop_nulls("queue_id").select("kind", "queue_id", "thread", "start_ns")
    )
    dequeues = queue.filter(kind="dequeue").select("queue_id", call_thread="thread", call_ns="start_ns").sort("call_ns")
    enqueues = queue.filter(kind="enqueue").select("queue_id", asked_thread="thread", asked_ns="start_ns")
    asked = (
        calls.sort("call_ns")
        .join_asof(dequeues, on="call_ns", by="call_thread", check_sortedness=False)
        .join(enqueues.unique("queue_id"), on="queue_id", how="left")
        # With the task queue off, the operator makes the call itself.
        .select(_ID, pl.coalesce("asked_thread", "call_thread"), pl.coalesce("asked_ns", "call_ns"))
    )
    start = pl.col("start_ns")
    is_around = (pl.col("thread") == pl.col("asked_thread")) & pl.col("asked_ns").is_between(
        start, start + pl.col("duration_ns")
    )
    ranked = candidates.join(asked, on=_ID, how="left").sort(~is_around.fill_null(False), "duration_ns")
    return ranked.unique(_ID, keep="first")
