import dagster as dg

from .jobs import reconcile

nightly = dg.ScheduleDefinition(
    name="nightly",
    job=reconcile,
    cron_schedule="0 3 * * *",
    description="Applies retention, and finds what was missed or is stale.",
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
