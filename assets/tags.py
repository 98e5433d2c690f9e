"""The tags of Dagster's runs and events."""

# The job's folder below the root, which saves searching for it, and the stamp of its files.
JOB_TAG = "tracelake/job"
STAMP_TAG = "tracelake/stamp"
# As the sensor saw them. After an upgrade without a restart, the run's own would always seem to have changed.
CIRCUMSTANCES_TAG = "tracelake/circumstances"
# It is behind a model, a setting or a reader, and not behind its dumps.
REBUILD_TAG = "tracelake/rebuild"
# What it found, in a word and in a sentence, and its page. The list of runs shows them.
VERDICT_TAG = "tracelake/verdict"
FINDING_TAG = "tracelake/finding"
PAGE_TAG = "tracelake/page"
PENDING = "pending"
# Tells our nightly runs from those of a team's job of the same name.
OWN_TAG = "tracelake/upkeep"

PARTITION_TAG = "dagster/partition"
DATA_VERSION_TAG = "dagster/data_version"
