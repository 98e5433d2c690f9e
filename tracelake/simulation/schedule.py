"""What one pipeline stage does in one step: its passes in order, and the transfers between them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tracelake.simulation.job import Job
from tracelake.simulation.program import HIDDEN, TOKENS, Exchange, Op, backward, communicate, decode, forward, optimizer


class _Pass(NamedTuple):
    direction: int  # +1 forward, -1 backward.
    microbatch: int
    place: int  # Of its chunk of layers, along the whole model.


def stage_program(job: Job, stage: int) -> list[Op]:
    if job.workload == "decoding":
        return list(decode(job))
    passes = _interleaved if job.virtual_stages > 1 else _one_forward_one_backward
    return [*passes(job, stage), *optimizer(job)]


def _one_forward_one_backward(job: Job, stage: int) -> Iterator[Op]:
    def transfer(toward: int, *, sends: bool = False, receives: bool = False) -> list[Op]:
        return _transfer(job, toward, sends, receives) if 0 <= stage + toward < job.pp else []

    warmup = min(job.pp - stage - 1, job.microbatches)
    steady = job.microbatches - warmup
    for microbatch in range(warmup):
        yield from transfer(-1, receives=True)
        yield from forward(job, stage, microbatch)
        yield from transfer(1, sends=True)
    if steady:
        yield from transfer(-1, receives=True)
    for microbatch in range(steady):
        yield from forward(job, stage, warmup + microbatch)
        yield from transfer(1, sends=True, receives=True)
        yield from backward(job, stage, microbatch)
        yield from transfer(-1, sends=True, receives=microbatch < steady - 1)
    for microbatch in range(steady, job.microbatches):
        yield from transfer(1, receives=True)
        yield from backward(job, stage, microbatch)
        yield from transfer(-1, sends=True)


def _transfer(job: Job, toward: int, sends: bool, receives: bool) -> list[Op]:
    both = Exchange("batchSendRecv", "pp", TOKENS * HIDDEN, toward=toward, sends=sends, receives=receives)
    if job.p2p == "batch":
        # Megatron's host waits for each batched transfer.
        return [communicate(both), Op("sync")]
    send = [communicate(replace(both, kind="send", receives=False))] * sends
    receive = [communicate(replace(both, kind="receive", sends=False))] * receives
    # Both ends take the activations before the gradients, or each would wait for the other.
    return send + receive if toward > 0 else receive + send


def _interleaved(job: Job, stage: int) -> Iterator[Op]:
    """In each tick, every stage whose next input has come runs one pass; then the results are handed on.

    All stages take the transfers in one order, so none waits for another that waits for it.
    """
    last = job.pp * job.virtual_stages - 1
    queues = [_interleaved_passes(job, index) for index in range(job.pp)]
    ready = {_Pass(1, microbatch, 0) for microbatch in range(job.microbatches)}
    while any(queues):
        running = [queue.pop(0) for queue in queues if queue and queue[0] in ready]
        if not running:
            raise AssertionError("the schedule deadlocks")
        for direction, microbatch, place in running:
            if place % job.pp == stage:
                yield from (forward if direction > 0 else backward)(job, stage, microbatch, place // job.pp)
        for direction, microbatch, place in sorted(running, key=lambda one: (one.place % job.pp % 2, one)):
            target = place + direction
            ready.add(_Pass(direction, microbatch, target) if target <= last else _Pass(-1, microbatch, last))
            if 0 <= target <= last and place % job.pp == stage:
                yield from _transfer(job, direction, True, False)
            elif 0 <= target <= last and target % job.pp == stage:
                yield from _transfer(job, -direction, False, True)


def _interleaved_passes(job: Job, stage: int) -> list[_Pass]:
    """Megatron's order: `pp` microbatches through each chunk in turn, with one backward for each forward once warm."""
    chunks = range(job.virtual_stages)
    rounds = [range(first, first + job.pp) for first in range(0, job.microbatches, job.pp)]
    forwards, backwards = (
        [
            _Pass(direction, microbatch, chunk * job.pp + stage)
            for batch in rounds
            for chunk in chunks[::direction]
            for microbatch in batch
        ]
        for direction in (1, -1)
    )
    warmup = 2 * (job.pp - stage - 1) + (job.virtual_stages - 1) * job.pp
    steady = [one for pair in zip(forwards[warmup:], backwards, strict=False) for one in pair]
    return [*forwards[:warmup], *steady, *backwards[len(steady) // 2 :]]
