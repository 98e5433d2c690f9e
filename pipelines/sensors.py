import time

import dagster as dg
import msgspec
from tracelake.assets.partitions import JOB_TAG, runs
from tracelake.assets.resources import LakeResource

from tracelake.upkeep.watch import Cursor, Due, look

from .jobs import materialize_run

_REGISTERED_AT_ONCE = 1000


@dg.sensor(job=materialize_run, minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
def new_dumps(context: dg.SensorEvaluationContext, lake: LakeResource) -> dg.SensorResult:
    """Registers each new capture, and runs it once its files have stopped changing."""
    opened = lake.open()
    cursor = msgspec.json.decode(context.cursor, type=Cursor) if context.cursor else Cursor()
    due = look(lake.root(), opened, cursor, lake.settle_seconds, time.time())
    # Runs that the command line made become partitions too.
    registered = set(context.instance.get_dynamic_partitions(runs.name))
    made = [run for run in opened.names() if run not in registered and opened.has_run(run)]
    new = sorted({*made[:_REGISTERED_AT_ONCE], *(job.run for job in due)} - registered)
    return dg.SensorResult(
        list(map(_request, due)),
        dynamic_partitions_requests=[runs.build_add_request(new)] if new else [],
        cursor=msgspec.json.encode(cursor).decode(),
    )


def _request(due: Due) -> dg.RunRequest:
    tags = {} if due.path is None else {JOB_TAG: due.path}
    return dg.RunRequest(f"{due.run}@{due.stamp}", partition_key=due.run, tags=tags)
