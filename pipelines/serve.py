"""What `tracelake up` runs: `dagster dev`, after picking up what its last start left unfinished."""

import os
import sys

import dagster as dg
from tracelake.assets.partitions import JOB_TAG
from tracelake.assets.resources import LakeResource

from tracelake.lake.lake import Lake
from tracelake.upkeep.watch import enqueue

_RUNNING = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
_LAST_RUNS = 10


def resume(instance: dg.DagsterInstance, lake: Lake) -> None:
    """Runs that died with the last start would else hold their places in the queue for ever."""
    dead = instance.get_runs(dg.RunsFilter(statuses=_RUNNING))
    for run in dead:
        instance.report_run_failed(run, "tracelake up was stopped while this ran. It has been queued again.")
    ended = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]
    for run in [*dead, *instance.get_runs(dg.RunsFilter(statuses=ended), limit=_LAST_RUNS)]:
        if not run.is_success and (name := run.tags.get("dagster/partition")):
            enqueue(lake, name, run.tags.get(JOB_TAG))


if __name__ == "__main__":
    with dg.DagsterInstance.get() as instance:
        resume(instance, Lake(LakeResource.from_environment().lake))
    os.execv(
        sys.executable, [sys.executable, "-m", "dagster", "dev", "-m", f"{__package__}.definitions", *sys.argv[1:]]
    )
