import dagster as dg

# One partition a run, not a rank: Dagster stops tracking staleness past about 100 upstream partitions.
runs = dg.DynamicPartitionsDefinition(name="tracelake_runs")

# On a Dagster run: the job's folder below the root, which saves searching for it.
JOB_TAG = "tracelake/job"
