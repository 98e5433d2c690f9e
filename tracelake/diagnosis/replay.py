"""The job's dependency graph, and its replay under many scenarios at once.

A rank goes from point to point of its timeline. At the start of an operator it arrives at a call; a call ends at its
last arrival plus its transfer; and at an end that the rank waited for, it goes on no sooner than that.
"""

from dataclasses import dataclass

import numpy as np

from tracelake.diagnosis.columns import Array, run_starts


@dataclass(frozen=True)
class Graph:
    """Points in order of rank and time. Times are floats, in nanoseconds from the start of the capture."""

    rank: Array
    time: Array
    # The rank's own time before each point, and the stretch of work that it is part of.
    computing: Array
    idle: Array
    fixed: Array
    stretch: Array
    # -1 where the point has none.
    arrives_at: Array
    waits_for: Array
    queues_behind: Array
    # An arrival that depends on the queue alone.
    is_queued: Array
    calls: int

    @property
    def firsts(self) -> Array:
        return np.flatnonzero(run_starts(self.rank))

    @property
    def lasts(self) -> Array:
        return np.append(self.firsts[1:] - 1, len(self.rank) - 1)


def replay(graph: Graph, computing: Array, idle: Array, transfers: Array) -> Array:
    """When each rank ends in each scenario.

    Each argument has a column for each scenario: factors for each stretch of work, and each call's transfer time.
    Buffered sends that cross look like a circle of waits. The wait in it that really ended first is let go.
    """
    at, lasts = graph.firsts, graph.lasts
    clock = np.repeat(graph.time[at, None], transfers.shape[1], axis=1)
    # The last row stands for "no call": it is over, and holds nobody up.
    ends = np.full((graph.calls + 1, transfers.shape[1]), -np.inf)
    awaited = np.bincount(graph.arrives_at[graph.arrives_at >= 0], minlength=graph.calls + 1)
    needs = np.maximum(graph.waits_for, graph.queues_behind)
    running = np.arange(len(at))
    while len(running):
        ranks = running[awaited[needs[at[running]]] == 0]
        if not len(ranks):
            ranks = running[[graph.time[at[running]].argmin()]]
        points = at[ranks]
        stretch = graph.stretch[points]
        own = graph.computing[points, None] * computing[stretch] + graph.idle[points, None] * idle[stretch]
        now = np.maximum(clock[ranks] + own + graph.fixed[points, None], ends[graph.waits_for[points]])
        clock[ranks] = now
        if (arrives := graph.arrives_at[points] >= 0).any():
            points = points[arrives]
            calls = graph.arrives_at[points]
            issued = np.where(graph.is_queued[points, None], -np.inf, now[arrives])
            np.maximum.at(ends, calls, np.maximum(issued, ends[graph.queues_behind[points]]) + transfers[calls])
            np.subtract.at(awaited, calls, 1)
        at[ranks] += 1
        running = running[at[running] <= lasts[running]]
    return clock
