"""One attempt at a run under Dagster: the build, and who hears how it went."""

from contextlib import suppress
from logging import Logger

import dagster as dg

from tracelake.build.runs import Outcome
from tracelake.errors import TracelakeError, is_transient
from tracelake.lake.failures import forget_failure
from tracelake.lake.lake import Lake
from tracelake.upkeep.alerts import FAILED, Alert
from tracelake.upkeep.attempts import QUIET_ATTEMPTS, is_lasting, note_failure
from tracelake.upkeep.outbox import count_as_sent
from tracelake.upkeep.refresh import refresh

from .partitions import runs
from .resources import LakeResource
from .tags import CIRCUMSTANCES_TAG, FINDING_TAG, JOB_TAG, PAGE_TAG, PARTITION_TAG, REBUILD_TAG, STAMP_TAG, VERDICT_TAG

# Passing trouble is first waited out within the Dagster run, and then by the sensor.
PAUSES_SECONDS = (2, 10, 30)
_LONGEST_FINDING = 250


def build(context: dg.AssetExecutionContext, lake: LakeResource, *, reads_dumps: bool) -> tuple[Outcome, Alert] | None:
    """None if there is no such run to make."""
    run, tags = context.partition_key, context.run.tags
    try:
        with lake.builder() as builder:
            opened = builder.lake
            if lake.webhook and REBUILD_TAG in tags and (before := opened.latest(run)):
                # An old run is no news, even if it was made while nobody listened.
                count_as_sent(opened, run, Alert.of(opened, before).keys)
            outcome = refresh(builder, run, lake.root(), tags.get(JOB_TAG)) if reads_dumps else builder.rebuild(run)
        alert = outcome and Alert.of(opened, outcome.version, outcome.errors, lake.lang)
        if alert:
            _send(context.log, lake, opened, alert)
        if reads_dumps:
            forget_failure(opened, run)
    except Exception as error:
        if is_transient(error) and context.retry_number < len(PAUSES_SECONDS):
            raise dg.RetryRequested(len(PAUSES_SECONDS), PAUSES_SECONDS[context.retry_number]) from error
        cause = str(error) if isinstance(error, TracelakeError | OSError) else f"{type(error).__name__}: {error}"
        failure = fail(context, lake, cause, is_lasting=is_lasting(error), is_passing=is_transient(error))
        raise failure from None if isinstance(error, TracelakeError) else error
    if not outcome or not alert:
        context.log.info(f"there is no run {run} to make: it was dropped, or its folder holds no dumps of its own")
        context.instance.add_run_tags(context.run.run_id, {VERDICT_TAG: "none"})
        context.instance.delete_dynamic_partition(runs.name, run)
        return None
    built = len(outcome.models_built)
    context.log.info(f"version {alert.version}: {outcome.ranks_converted} ranks converted, {built} models built")
    context.log.info(alert.text)
    for refusal in outcome.refused:
        context.log.warning(refusal)
    _show(context.instance, context.run, alert, lake.page_of(run))
    return outcome, alert


def fail(context: dg.AssetExecutionContext, lake: LakeResource, cause: str, **kind: bool) -> dg.Failure:
    # If the lake cannot be written, the run's tag stays pending and the sensor takes this up.
    with suppress(TracelakeError, OSError):
        record_failure(context.instance, context.run, context.log, lake, cause, **kind)
    return dg.Failure(cause, allow_retries=False)


def record_failure(
    instance: dg.DagsterInstance,
    dagster_run: dg.DagsterRun,
    log: Logger,
    lake: LakeResource,
    cause: str,
    *,
    is_lasting: bool = False,
    is_passing: bool = False,
    is_wanted: bool = False,
) -> None:
    """Nobody is told of what a user wanted, nor of passing trouble until it has lasted."""
    opened, tags = lake.open(), dagster_run.tags
    place = {"path": tags.get(JOB_TAG), "stamp": tags.get(STAMP_TAG)}
    circumstances = tags.get(CIRCUMSTANCES_TAG) or lake.circumstances()
    failure = note_failure(
        opened, tags[PARTITION_TAG], cause, **place, is_lasting=is_lasting, circumstances=circumstances
    )
    alert = Alert.of_failure(failure, lake.lang)
    if not is_wanted and (not is_passing or failure.attempts > QUIET_ATTEMPTS):
        _send(log, lake, opened, alert)
    _show(instance, dagster_run, alert, None)


def _send(log: Logger, lake: LakeResource, opened: Lake, alert: Alert) -> None:
    page = lake.pages_url if FAILED in alert.reasons else lake.page_of(alert.run)
    if (receiver := lake.receiver()) and (left := alert.send(opened, receiver, page)):
        log.warning(f"an alert waits, and will be tried again. The webhook: {left.cause}")


def _show(instance: dg.DagsterInstance, dagster_run: dg.DagsterRun, alert: Alert, page: str | None) -> None:
    finding = alert.text.removeprefix(f"{alert.run}: ")[:_LONGEST_FINDING]
    tags = {VERDICT_TAG: alert.result, FINDING_TAG: finding}
    instance.add_run_tags(dagster_run.run_id, tags | ({PAGE_TAG: page} if page else {}))
