"""Dagster's own records: noticing runs that ended without a word, and keeping its history in step with the lake."""

import time
from collections import Counter
from contextlib import suppress
from itertools import takewhile
from logging import Logger
from pathlib import Path

import dagster as dg
from tracelake.assets.attempt import record_failure
from tracelake.assets.partitions import runs
from tracelake.assets.resources import LakeResource
from tracelake.assets.specs import public_tables, table_event
from tracelake.assets.tags import DATA_VERSION_TAG, OWN_TAG, PARTITION_TAG, PENDING, VERDICT_TAG

from tracelake.errors import TracelakeError
from tracelake.lake.failures import failures
from tracelake.lake.lake import Lake
from tracelake.lake.user_models import lake_catalog

MATERIALIZE, RECONCILE = "materialize_run", "reconcile"
_Status = dg.DagsterRunStatus
_DAY_SECONDS = 24 * 3600
# A Dagster run takes about 2 MB, and its logs are of no use for longer.
_KEPT_DAYS = 30
_NOTED_AT_ONCE = 25
# The rest has its turn on the next night.
_CATCH_UP_SECONDS = 600


def note_silent_ends(instance: dg.DagsterInstance, lake: LakeResource, log: Logger) -> None:
    """A run that was killed, terminated or cut off from the lake could not record its own failure."""
    ended = dg.RunsFilter(
        job_name=MATERIALIZE, statuses=[_Status.FAILURE, _Status.CANCELED], tags={VERDICT_TAG: PENDING}
    )
    for record in instance.get_run_records(ended, limit=_NOTED_AT_ONCE):
        run, seconds = record.dagster_run, (record.end_time or 0) - (record.start_time or record.end_time or 0)
        if PARTITION_TAG not in run.tags:
            instance.add_run_tags(run.run_id, {VERDICT_TAG: "none"})
        elif seconds >= lake.time_limit and _was_stopped(instance, run):
            cause = f"it ran for more than {lake.time_limit:,} s. Raise --time-limit; finished ranks are kept"
            record_failure(instance, run, log, lake, cause, is_lasting=True)
        elif run.status == _Status.CANCELED:
            record_failure(instance, run, log, lake, "it was terminated in Dagster", is_lasting=True, is_wanted=True)
        else:
            cause = "it was interrupted, as by a restart, a lack of memory or an outage of the lake"
            record_failure(instance, run, log, lake, cause, is_passing=True)


def _was_stopped(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """As by the time limit. One that died with the machine may have been found only days later."""
    return bool(instance.all_logs(run.run_id, of_type=dg.DagsterEventType.RUN_CANCELING))


def trim(instance: dg.DagsterInstance, lake: LakeResource, opened: Lake) -> int:
    """Removes the partitions of runs that are gone, and Dagster runs as `gc` does versions. Gives how many of those."""
    records = instance.get_run_records(dg.RunsFilter(job_name=MATERIALIZE))
    active = {each.dagster_run.tags.get(PARTITION_TAG) for each in records if not each.dagster_run.is_finished}
    alive = {*opened.runs(), *(failure.run for failure in failures(opened)), *active}
    for gone in set(instance.get_dynamic_partitions(runs.name)) - alive:
        instance.delete_dynamic_partition(runs.name, gone)
    nightly = instance.get_run_records(dg.RunsFilter(job_name=RECONCILE, tags={OWN_TAG: "true"}))
    newer, removed = Counter[str | None](), 0
    for record in [*records, *nightly]:
        run, days = record.dagster_run, (time.time() - record.create_timestamp.timestamp()) / _DAY_SECONDS
        newer[name := run.tags.get(PARTITION_TAG)] += 1
        is_recent = days < lake.keep_days or (days < _KEPT_DAYS and (name is None or newer[name] <= lake.keep))
        if run.is_finished and not (is_recent and (name is None or name in alive)):
            _delete(instance, run.run_id)
            removed += 1
    return removed


def catch_up(instance: dg.DagsterInstance, lake: LakeResource, opened: Lake) -> int:
    """Reports the tables that were built outside Dagster, or whose Dagster run is gone. Gives how many."""
    names, kind = public_tables(lake_catalog(opened)), dg.DagsterEventType.ASSET_MATERIALIZATION
    latest = instance.event_log_storage.get_latest_tags_by_partition
    known = {name: latest(lake.key(name), kind, [DATA_VERSION_TAG]) for name in names}
    instance.add_dynamic_partitions(runs.name, held := opened.runs())
    count, end = 0, time.monotonic() + _CATCH_UP_SECONDS
    for run in takewhile(lambda _: time.monotonic() < end, held):
        with suppress(TracelakeError, OSError):
            version = opened.version(run)
            for name in names:
                table = version.tables.get(name)
                if table and not table.error and known[name].get(run) != {DATA_VERSION_TAG: table.fingerprint}:
                    instance.report_runless_asset_event(table_event(lake, version, name))
                    count += 1
    return count


def _delete(instance: dg.DagsterInstance, run_id: str) -> None:
    instance.delete_run(run_id)
    instance.compute_log_manager.delete_logs(prefix=[run_id])
    # With SQLite each run has a file, which Dagster empties but never shrinks.
    if shard := getattr(instance.event_log_storage, "path_for_shard", None):
        for suffix in ("", "-wal", "-shm"):
            Path(shard(run_id) + suffix).unlink(missing_ok=True)
