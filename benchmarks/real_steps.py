"""Predicts each real step from the graph of another, given only its durations. See docs/execution-graph.md."""

from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import tracelake
from tracelake.api.reading import Run
from tracelake.diagnosis.columns import Array, numbered, read
from tracelake.diagnosis.graph import TABLES, Graph, Times, read_graph


def errors(run: Run) -> Iterator[tuple[float, float]]:
    """For each rank and each two steps: the error of the predicted device period, and that of assuming no change."""
    with run.summary() as summary:
        for table in TABLES:
            summary.session.provide(table, summary.session.connection)
        graph = read_graph(summary.session.connection)
        items = read(summary.session.connection, "_items", "coalesce(step, -1) AS step, is_counted", order="item")
    step = items["step"][graph.item]
    recorded = graph.replay(graph.recorded).ends
    for own, other in permutations(np.unique(items["step"][items["is_counted"]]), 2):
        work, absent = (_borrowed(graph, times, step == own, step == other) for times in graph.recorded[::2])
        ends = graph.replay(Times(work, graph.recorded.gap, absent)).ends
        for rank in range(len(graph.ranks["rank"])):
            truth = _period(graph, recorded, step, other, rank)
            yield tuple(abs(_period(graph, times, step, own, rank) / truth - 1) for times in (ends, recorded))


def _borrowed(graph: Graph, durations: Array, is_own: Array, is_other: Array) -> Array:
    """The n-th node of each name gets the other step's n-th duration. A host's waits are no part of its durations."""
    work = durations.copy()
    names = numbered(graph.items["rank"], graph.items["kind"].astype(str), graph.items["name"].astype(str))[graph.item]
    for name in np.unique(names[is_own]):
        ours, theirs = (np.flatnonzero(is_step & (names == name)) for is_step in (is_own, is_other))
        work[ours] = work[theirs] if len(ours) == len(theirs) else work[theirs].sum() / len(ours)
    return work


def _period(graph: Graph, ends: Array, steps: Array, step: int, rank: int) -> float:
    """From the end of the step before on the device, or else from the rank's start, to the step's own."""
    tasks = graph.tasks[graph.rank[graph.tasks] == rank]
    before = ends[tasks[(steps[tasks] < step) & (steps[tasks] >= 0)]].max(initial=graph.ranks["late_ns"][rank])
    return float(ends[tasks[steps[tasks] == step]].max() - before)


@click.command()
@click.argument("dumps", nargs=-1, type=Path)
def main(dumps: tuple[Path, ...]) -> None:
    for folder in dumps:
        with TemporaryDirectory() as scratch:
            found = np.array(list(errors(tracelake.run(folder, lake=Path(scratch, "lake")))))
        predicted, unchanged = found.mean(axis=0)
        print(f"{folder.name}: {len(found)} predictions, {predicted:.2%} off; {unchanged:.2%} assuming no change")


if __name__ == "__main__":
    main()
