from typing import TYPE_CHECKING

import dagster as dg
from tracelake.assets.resources import LakeResource
from tracelake.assets.tags import OWN_TAG, PENDING, VERDICT_TAG

from tracelake.messages import counted, size
from tracelake.upkeep.collect import collect_all
from tracelake.upkeep.news import send_news
from tracelake.upkeep.outbox import deliver, forget_dropped
from tracelake.upkeep.reconcile import forget_gone, mark_stale

from .records import MATERIALIZE, RECONCILE, catch_up, trim

if TYPE_CHECKING:
    from dagster._core.definitions.unresolved_asset_job_definition import UnresolvedAssetJobDefinition


def materialize_run(tables: dg.AssetsDefinition, lake: LakeResource) -> "UnresolvedAssetJobDefinition":
    return dg.define_asset_job(
        MATERIALIZE,
        # By key, or merged into a team's project it would take their assets too.
        dg.AssetSelection.assets(tables),
        description="Converts one run's dumps and builds all its tables, as one new version.",
        executor_def=dg.in_process_executor,
        run_tags={VERDICT_TAG: PENDING, "dagster/max_runtime": lake.time_limit},
        # Else the terminal gets three lines for each table. The UI has them all anyway.
        config={"loggers": {"console": {"config": {"log_level": "INFO"}}}},
    )


@dg.op
def apply_retention(context: dg.OpExecutionContext, lake: LakeResource) -> None:
    """Removes old versions, and the files that only they need."""
    opened = lake.open()
    results = collect_all(opened, lake.retention())
    for result in results:
        if result.state not in ("kept", "dropped"):
            context.log.warning(f"{result.run}: {result.state}")
    forget_gone(opened, lake.root())
    forget_dropped(opened)
    context.log.info(f"freed {size(sum(result.bytes for result in results))}")


@dg.op(ins={"after": dg.In(dg.Nothing)})
def find_stale_runs(context: dg.OpExecutionContext, lake: LakeResource) -> None:
    """Walks every job and every run, which a tick has no time for. The sensor starts what it finds."""
    count = mark_stale(lake.open(), lake.root(), lake.choices(), lake.settle_seconds)
    context.log.info(f"missed or stale: {counted(count, 'run')}")


@dg.op(ins={"after": dg.In(dg.Nothing)})
def align_history(context: dg.OpExecutionContext, lake: LakeResource) -> None:
    """Applies retention to Dagster's records of tracelake, and adds what was built without it."""
    opened = lake.open()
    removed, added = trim(context.instance, lake, opened), catch_up(context.instance, lake, opened)
    context.log.info(f"removed {counted(removed, 'Dagster run')}, and reported {counted(added, 'table')}")


@dg.op
def send_alerts(context: dg.OpExecutionContext, lake: LakeResource) -> None:
    """Those that the webhook has not taken yet."""
    if (receiver := lake.receiver()) and (left := deliver(lake.open(), receiver)):
        context.log.warning(f"alerts still wait. The webhook: {left.cause}")


@dg.op(ins={"after": dg.In(dg.Nothing)})
def send_fleet_news(context: dg.OpExecutionContext, lake: LakeResource) -> None:
    """Suspect machines and regressions that have not been told yet."""
    if (receiver := lake.receiver()) and (left := send_news(lake.open(), receiver, lake.lang, lake.pages_url)):
        context.log.warning(f"the fleet's news still waits. The webhook: {left.cause}")


@dg.job(
    name=RECONCILE,
    executor_def=dg.in_process_executor,
    description="Applies retention, finds what was missed or is stale, and sends the fleet's news.",
    tags={OWN_TAG: "true"},
)
def reconcile() -> None:
    send_alerts()
    collected = apply_retention()
    find_stale_runs(collected)
    align_history(collected)
    send_fleet_news(collected)
