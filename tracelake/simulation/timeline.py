"""When everything happens: the host thread, the dequeue thread and the device of every rank, on one true clock.

The ranks of a stage run the same program, so they advance together as the columns of an array. Each stage is a
coroutine that pauses where it must meet another.
"""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tracelake.simulation.cluster import Ints
from tracelake.simulation.costs import Costs, Stage, step_costs
from tracelake.simulation.job import Change, Fault
from tracelake.simulation.program import Exchange

FIELDS = (
    *("host_start", "host_end", "dequeue_start", "launch_start", "dequeue_end"),
    *("start", "end", "met", "transit_1", "transit_2", "tokens", "width"),
)
STEP_MARGIN_NS = 20_000  # Between a step's edge and its nearest call.
_CALL_GAP_NS = 4_000
_QUEUE_NS = 3_000
_DISPATCH_NS = 6_000
_TASK_GAP_NS = 1_200
_HANDSHAKE_NS = 2_000
_CLOSING_NS = 1_500


class _Arrival(NamedTuple):
    meeting: tuple[int, int]  # The lower of two neighbouring stages, or -1 for all stages; and an ordinal.
    stages: int
    facts: Ints  # Rows of which the meeting takes the largest: the arrival, and whatever else was given.


_Run = Generator[_Arrival, Ints, None]


def play(stages: Sequence[Stage], faults: Sequence[Fault], change: Change) -> Iterator[list[Ints]]:
    """For each step, each stage's times. Shape: (FIELDS, operators, ranks)."""
    players = [_Player(stage) for stage in stages]
    for step in stages[0].job.step_numbers:
        _interleave([player.step(step_costs(player.stage, step, faults, change)) for player in players])
        yield [player.times for player in players]


def end_of(times: Sequence[Ints]) -> int:
    return max(int(stage[FIELDS.index("end")].max()) for stage in times)


def _interleave(runs: list[_Run]) -> None:
    waiting: defaultdict[tuple[int, int], list[tuple[_Run, _Arrival]]] = defaultdict(list)
    ready: list[tuple[_Run, Ints | None]] = [(run, None) for run in runs]
    while ready:
        run, outcome = ready.pop()
        try:
            arrival = next(run) if outcome is None else run.send(outcome)
        except StopIteration:
            continue
        waiting[arrival.meeting].append((run, arrival))
        if len(waiting[arrival.meeting]) == arrival.stages:
            met = waiting.pop(arrival.meeting)
            largest = np.max([other.facts for _, other in met], axis=0)
            ready += [(member, largest) for member, _ in met]
    if waiting:
        raise AssertionError(f"the schedule deadlocks at {list(waiting)}")


class _Player:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.times: Ints = np.empty(0, np.int64)
        # When each thread and stream is next free.
        self._host = self._queue = self._compute = self._gradients = np.zeros(len(stage.ranks), np.int64)
        self._weights: dict[int | None, Ints] = {}

    def step(self, costs: Costs) -> _Run:
        stage = self.stage
        self.times = np.zeros((len(FIELDS), *costs.host.shape), np.int64)
        host_start, host_end, _, _, dequeue_end, start, end, met, transit_1, transit_2, tokens, width = self.times
        transit_1[stage.comms], transit_2[stage.comms] = costs.transit.transpose(1, 0, 2)
        tokens[:], width[:] = costs.tokens, costs.width
        ordinals: Counter[int] = Counter()
        self._host = self._host + (2 * STEP_MARGIN_NS * costs.host_pace).astype(np.int64)

        # The host runs freely from one synchronisation to the next.
        blocks = stage.where(lambda op: op.kind in ("sync", "item")) & costs.host.any(axis=1)
        first = 0
        for stop in sorted({*np.flatnonzero(blocks) + 1, len(stage.ops)}):
            self._issue(costs, slice(first, stop))
            for index in range(first, stop):
                op = stage.ops[index]
                if op.api is None:
                    continue
                free = np.maximum(self._compute, self._gradients) if op.joins else self._compute
                if op.needs_weights is not None:
                    free = np.maximum(free, self._weights[op.needs_weights])
                start[index] = np.maximum(free + _TASK_GAP_NS, dequeue_end[index] + _DISPATCH_NS)
                if op.meets:
                    facts = np.array([start[index], costs.device[index], costs.is_changed])
                    latest, transit, is_changed = stage.cluster.group_max(op.meets, facts)
                    end[index] = latest + transit * costs.transfer_factor**is_changed
                    self._compute = end[index]
                    continue
                if op.exchange is None:
                    self._compute = end[index] = start[index] + costs.device[index]
                    continue
                if op.exchange.overlaps:
                    start[index] = np.maximum(start[index], self._gradients + _TASK_GAP_NS)
                facts = np.array([start[index], np.maximum(transit_1[index], transit_2[index]), costs.is_changed])
                latest, transit, is_changed = yield from self._meet(op.exchange, facts, ordinals)
                met[index] = latest + _HANDSHAKE_NS
                end[index] = met[index] + (transit * costs.transfer_factor**is_changed).astype(np.int64) + _CLOSING_NS
                if op.exchange.overlaps:
                    self._gradients = self._weights[op.exchange.weights_of] = end[index]
                else:
                    self._compute = end[index]
            if blocks[last := stop - 1]:
                returns = np.maximum(self._compute, host_start[last]) + costs.host[last] + costs.lingering[last]
                self._host = host_end[last] = np.where(costs.host[last] > 0, returns, host_end[last])
            first = stop

    def _issue(self, costs: Costs, rows: slice) -> None:
        host_start, host_end, dequeue_start, launch_start, dequeue_end = self.times[:5, rows]
        calls = costs.host[rows]
        host_end[:] = self._host + np.cumsum(
            calls + (_CALL_GAP_NS * costs.host_pace).astype(np.int64) * (calls > 0), axis=0
        )
        host_start[:] = host_end - calls

        # A queue with one server: end[i] = max(end[i - 1], arrival[i]) + work[i], in closed form.
        work = costs.preparing[rows] + costs.launching[rows]
        busy = work + _TASK_GAP_NS * (work > 0)
        done = np.cumsum(busy, axis=0)
        arrival = np.where(work > 0, host_end + _QUEUE_NS, 0)
        dequeue_end[:] = done + np.maximum(self._queue, np.maximum.accumulate(arrival - done + busy, axis=0))
        dequeue_start[:] = dequeue_end - work
        launch_start[:] = dequeue_end - costs.launching[rows]
        self._host, self._queue = host_end[-1].copy(), dequeue_end[-1].copy()

    def _meet(self, exchange: Exchange, facts: Ints, ordinals: Counter[int]) -> Generator[_Arrival, Ints, Ints]:
        """The largest of each fact in each rank's group, such as the last arrival and the slowest link."""
        stage = self.stage
        facts = stage.cluster.group_max(exchange.role, facts)
        if exchange.role not in ("pp", "mp"):
            return facts
        lower = (stage.index + min(exchange.toward, 0)) % stage.job.pp
        place, stages = (lower, 2) if exchange.toward else (-1, stage.job.pp)
        ordinals[place] += 1
        return (yield _Arrival((place, ordinals[place]), stages, facts))
