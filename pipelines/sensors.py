import time

import dagster as dg
import msgspec
from tracelake.assets.partitions import runs
from tracelake.assets.resources import LakeResource
from tracelake.assets.tags import CIRCUMSTANCES_TAG, JOB_TAG, REBUILD_TAG, STAMP_TAG

from tracelake.upkeep.outbox import deliver
from tracelake.upkeep.watch import Cursor, Due, look

from .records import MATERIALIZE, note_silent_ends

_REGISTERED_AT_ONCE = 1000
# An alert that waits is tried again after this share of its age, and at the latest after so many seconds.
_PAUSE_SHARE, _LONGEST_PAUSE = 0.2, 300


@dg.sensor(job_name=MATERIALIZE, minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
def new_dumps(context: dg.SensorEvaluationContext, lake: LakeResource) -> dg.SensorResult:
    """Runs each new capture once its files have stopped changing, and tries failed runs and alerts again."""
    opened = lake.open()
    cursor = msgspec.json.decode(context.cursor, type=Cursor) if context.cursor else Cursor()
    note_silent_ends(context.instance, lake, context.log)
    now, receiver = time.time(), lake.receiver()
    if receiver and now >= cursor.deliver_at and (left := deliver(opened, receiver)):
        context.log.warning(f"alerts wait, and will be tried again. The webhook: {left.cause}")
        cursor.deliver_at = now + min(_PAUSE_SHARE * (now - left.since), _LONGEST_PAUSE)
    circumstances = lake.circumstances()
    due = look(lake.root(), opened, cursor, lake.settle_seconds, time.time(), circumstances)
    # Runs that the command line made become partitions too.
    registered = set(context.instance.get_dynamic_partitions(runs.name))
    made = [run for run in opened.names() if run not in registered and opened.has_run(run)]
    new = sorted({*made[:_REGISTERED_AT_ONCE], *(job.run for job in due)} - registered)
    return dg.SensorResult(
        [_request(each, circumstances) for each in due],
        dynamic_partitions_requests=[runs.build_add_request(new)] if new else [],
        cursor=msgspec.json.encode(cursor).decode(),
    )


def _request(due: Due, circumstances: str) -> dg.RunRequest:
    known = {JOB_TAG: due.path, STAMP_TAG: due.stamp or None, REBUILD_TAG: "true" if due.is_rebuild else None}
    tags = {CIRCUMSTANCES_TAG: circumstances, **{name: value for name, value in known.items() if value is not None}}
    return dg.RunRequest(f"{due.run}@{due.stamp}{due.again}", partition_key=due.run, tags=tags)
