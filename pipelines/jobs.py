import dagster as dg
from tracelake.assets.partitions import runs
from tracelake.assets.resources import LakeResource

from tracelake.messages import counted, size
from tracelake.upkeep.collect import collect
from tracelake.upkeep.reconcile import mark_stale

materialize_run = dg.define_asset_job(
    "materialize_run",
    description="Converts one run's dumps and builds all its tables, as one new version.",
    executor_def=dg.in_process_executor,
    # Else the terminal gets three lines for each table. The UI has them all anyway.
    config={"loggers": {"console": {"config": {"log_level": "INFO"}}}},
)


@dg.op
def apply_retention(context: dg.OpExecutionContext, lake: LakeResource) -> None:
    """Removes old versions, and the files that only they need."""
    opened = lake.open()
    results = [collect(opened, run, lake.retention()) for run in opened.names()]
    for result in results:
        if result.state == "dropped":
            context.instance.delete_dynamic_partition(runs.name, result.run)
        elif result.state != "kept":
            context.log.warning(f"{result.run}: {result.state}")
    context.log.info(f"freed {size(sum(result.bytes for result in results))}")


@dg.op(ins={"after": dg.In(dg.Nothing)})
def find_stale_runs(context: dg.OpExecutionContext, lake: LakeResource) -> None:
    """Walks every job and every run, which a tick has no time for. The sensor starts what it finds."""
    count = mark_stale(lake.open(), lake.root(), lake.choices(), lake.settle_seconds)
    context.log.info(f"missed or stale: {counted(count, 'run')}")


@dg.job(executor_def=dg.in_process_executor, description="Applies retention, and finds what was missed or is stale.")
def reconcile() -> None:
    find_stale_runs(apply_retention())
