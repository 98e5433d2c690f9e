"""How long a capture would have taken with a change, and between which bounds."""

from dataclasses import dataclass

import duckdb
import numpy as np

from tracelake.diagnosis.changes import Change
from tracelake.diagnosis.graph import LIKELY, POSSIBLE, SURE, Graph, Times, read_graph
from tracelake.diagnosis.scenarios import among_captured, captured_ns
from tracelake.errors import UsageError, suggest
from tracelake.messages import named_ranks, ranges


@dataclass(frozen=True)
class Prediction:
    """All but `captured_ns` are None where the ranks' records do not fit together."""

    captured_ns: int
    predicted_ns: int | None = None
    low_ns: int | None = None
    high_ns: int | None = None


def predict(connection: duckdb.DuckDBPyConnection, change: Change, *, is_trusted: bool) -> Prediction:
    graph = read_graph(connection)
    _check(graph, change)
    replay = graph.replay(graph.unchanged)
    captured, unchanged = captured_ns(graph, replay), replay.ends[graph.tasks].max()
    if not is_trusted:
        return Prediction(captured)
    times = change.applied(graph, graph.unchanged)
    lengths = [graph.length(times, doubt) for doubt in (LIKELY, SURE, POSSIBLE)]
    lengths += _without_what_was_not_seen(graph, change, times, unchanged)
    predicted, low, high = (round(captured + length - unchanged) for length in (lengths[0], min(lengths), max(lengths)))
    return Prediction(captured, predicted, low, high)


def _without_what_was_not_seen(graph: Graph, change: Change, times: Times, unchanged: float) -> list[float]:
    """A host or a rank that was not recorded may swallow all that a change wins, and its waits may absorb a loss."""
    has_host, members = graph.ranks["has_host"], graph.members
    is_unsure = members["is_guessed"] | (members["absent_ns"] > 0)
    if has_host.all() and not is_unsure.any():
        return []
    is_gap_kept = has_host[graph.rank] | graph.is_start
    tightest = among_captured(graph, times._replace(gap=times.gap * is_gap_kept))
    # What was taken for a wait may have been transfer.
    widest = times._replace(absent=times.absent * change.on_transfers(graph))
    return [max(unchanged, graph.length(tightest)), graph.length(widest)]


def _check(graph: Graph, change: Change) -> None:
    ranks, items = graph.ranks, graph.items
    if absent := set(change.ranks or ()) - set(ranks["rank"].tolist()):
        raise UsageError(f"there is no rank {ranges(absent)} with work on its device; there is {ranges(ranks['rank'])}")
    is_chosen = change.covers(ranks["rank"])
    if change.host != 1 and len(unrecorded := ranks["rank"][is_chosen & ~ranks["has_host"]]):
        raise UsageError(
            f"the host of {named_ranks(unrecorded)} was not recorded, so nothing shows what a change to it would do. "
            "After a first look, run again without --traces. Else capture it with CPU activity, and keep the trace"
        )
    if change.op_types and len(summaries := ranks["rank"][is_chosen & ~ranks["has_kernels"]]):
        raise UsageError(f"{named_ranks(summaries)} left only summaries, which name no operator types. Use --ranks")
    known = set(items["name"][change.covers(items["rank"]) & np.isin(items["kind"], ("kernel", "meeting"))])
    for op_type in sorted(change.op_types.keys() - known):
        near = suggest(op_type, known) or " `operator_ranking` lists them."
        raise UsageError(f"no kernel of those ranks has the type {op_type}.{near}")
