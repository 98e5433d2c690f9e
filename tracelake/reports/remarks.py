"""The summary's sections on accuracy and memory."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tracelake.reports.section import Section

if TYPE_CHECKING:
    from tracelake.reports.summary import Summary

# What msProbe and msMemScope fill. A run that has one of them has no profile.
DUMP_TABLES = ("probe_calls", "training_statistics", "memory_events")
_BESIDE_A_PROFILE = 2
_WORTH_A_LOOK = ("nan_origin", "training_anomalies", "memory_leaks", "memory_peaks", "memory_at_peak", "problems")


def accuracy_sections(summary: "Summary") -> Iterator[Section]:
    if remarks := summary.rows("accuracy_remarks", "FROM accuracy_remarks ORDER BY position"):
        yield Section(summary.say("accuracy_heading"), [summary.message(row) for row in remarks])


def memory_sections(summary: "Summary") -> Iterator[Section]:
    if remarks := summary.rows("memory_remarks", "FROM memory_remarks ORDER BY position"):
        shown = remarks if summary.dump_table else remarks[:_BESIDE_A_PROFILE]
        yield Section(summary.say("memory_heading"), [summary.message(row) for row in shown])


def next_for_dumps(summary: "Summary") -> Iterator[Section]:
    run = summary.version.run
    commands = [] if summary.dump_table == "training_statistics" else [f"compare SOUND_RUN {run}"]
    commands.append(f"report {run} -o {run}.html")
    commands += [f"sql \"FROM {t} WHERE run = '{run}'\"" for t in _WORTH_A_LOOK if summary.version.filled(t)]
    rows = [[f"tracelake {command}{summary.lake_flag}"] for command in commands]
    yield Section(summary.say("summary_next"), rows=rows, figures=[False])
