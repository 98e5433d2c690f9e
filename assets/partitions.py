import dagster as dg

# One partition a run, not a rank: Dagster stops tracking staleness past about 100 upstream partitions.
runs = dg.DynamicPartitionsDefinition(name="tracelake_runs")
