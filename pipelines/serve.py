"""What `tracelake up` runs: `dagster dev`, after ending the runs that its last start left unfinished."""

import os
import sys

import dagster as dg
from tracelake.assets.tags import PENDING, VERDICT_TAG

_Status = dg.DagsterRunStatus


def resume(instance: dg.DagsterInstance) -> None:
    """They would else hold their places in the queue for ever. The sensor starts those again that nobody stopped."""
    for run in instance.get_runs(dg.RunsFilter(statuses=[_Status.STARTING, _Status.STARTED, _Status.CANCELING])):
        instance.add_run_tags(run.run_id, {VERDICT_TAG: PENDING})
        if run.status == _Status.CANCELING:
            instance.report_run_canceled(run)
        else:
            instance.report_run_failed(run, "tracelake up was stopped while this ran. It will be started again.")


if __name__ == "__main__":
    with dg.DagsterInstance.get() as instance:
        resume(instance)
    os.execv(
        sys.executable, [sys.executable, "-m", "dagster", "dev", "-m", f"{__package__}.definitions", *sys.argv[1:]]
    )
