"""The summary's sections on accuracy and memory."""

from collections.abc import Iterator

from tracelake.reports.section import Section
from tracelake.reports.summary import Summary

_WORTH_A_LOOK = (
    "nan_origin",
    "training_anomalies",
    "memory_growth",
    "memory_leaks",
    "memory_peaks",
    "memory_at_peak",
    "problems",
)


def accuracy_sections(summary: Summary) -> Iterator[Section]:
    if remarks := summary.ordered("accuracy_remarks"):
        yield Section(summary.say("accuracy_heading"), [summary.message(row) for row in remarks])


def memory_sections(summary: Summary) -> Iterator[Section]:
    if remarks := summary.ordered("memory_remarks"):
        # Beside a profile: the faults, the limit and the first peak.
        first_peak = next((row["position"] for row in remarks if row["topic"] == "peak"), None)
        shown = remarks[:first_peak] if summary.kind == "profile" else remarks
        yield Section(summary.say("memory_heading"), [summary.message(row) for row in shown])


def next_for_dumps(summary: Summary) -> Iterator[Section]:
    run = summary.version.run
    commands = [] if summary.kind == "training_statistics" else [f"compare SOUND_RUN {run}"]
    commands.append(f"report {run} -o {run}.html")
    yield summary.next_steps([*commands, *map(summary.query_of, filter(summary.version.filled, _WORTH_A_LOOK))])
