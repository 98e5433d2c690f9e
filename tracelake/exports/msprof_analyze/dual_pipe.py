"""Microbatch labels for the marked passes of a DualPipeV schedule, as Insight's pipeline chart shows them."""

from itertools import count

import polars as pl


def dual_pipe_labels(stage: int, stages: int, microbatches: int) -> list[tuple[str, int]]:
    """Each pass of a step in order, with its phase from 0 (warm-up) to 6 (cool-down).

    A device holds two chunks of the model; the microbatches of the second are numbered after those of the first.
    """
    forward, backward = (count(), count(microbatches)), (count(), count(microbatches))
    later = stages - stage - 1
    logits = ["logits"] * (stage == 0)
    phases: list[list[str]] = [[] for _ in range(7)]
    phases[0] = [str(next(forward[0])) for _ in range(2 * later)]
    phases[1] = [str(next(forward[chunk])) for _ in range(stage + 1) for chunk in (0, 1)]
    for _ in range(later):
        split = next(backward[1])
        phases[2] += [*logits, f"{split}b", f"{split}w", str(next(forward[1]))]
    for turn in range(microbatches - 2 * stages + stage + 1):
        first = [f"{next(forward[0])}F", f"{next(backward[1])}B"]
        # The last stage has nothing to overlap its first backward pass with.
        phases[3] += [*logits, *(first if not later and not turn else ["+".join(first)])]
        phases[3].append(f"{next(forward[1])}F+{next(backward[0])}B")
    for _ in range(later):
        phases[4] += [*logits, f"{next(backward[1])}B", f"{next(forward[1])}F+{next(backward[0])}B"]
    # The chunks' last backward passes alternate, the second chunk's first.
    for turn in range(3 * stages):
        chunk, phase = 1 - turn % 2, 5 if turn <= stage else 6
        if (number := next(backward[chunk])) < (chunk + 1) * microbatches:
            phases[phase] += [*logits * (chunk == 1 and phase == 5), f"{number}B"]
    return [(label, phase) for phase, labels in enumerate(phases) for label in labels]


def labelled(passes: pl.DataFrame, labels: list[tuple[str, int]]) -> pl.DataFrame:
    """One rank's passes, with those of each step labelled if it has as many outermost ones as the schedule."""
    steps = []
    for _, step in passes.group_by("step", maintain_order=True):
        outermost = step.filter(pl.col("startNs") >= pl.col("endNs").cum_max().shift(fill_value=0))
        names = pl.DataFrame(labels, {"name": pl.String, "type": passes["type"].dtype}, orient="row")
        steps.append(outermost.with_columns(names) if outermost.height == len(labels) else step)
    return pl.concat(steps)
