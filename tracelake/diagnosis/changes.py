"""A graph's times with its kernels, its hosts or its transfers made faster or slower."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import duckdb
import numpy as np

from tracelake.diagnosis.columns import Array, Columns, read, run_starts
from tracelake.diagnosis.graph import Graph, Times
from tracelake.errors import UsageError

# No change is larger, and a time of hours still fits in nanoseconds.
LARGEST_FACTOR = 1000


@dataclass(frozen=True)
class Change:
    """Factors on times, on some ranks or all."""

    kernels: float = 1
    # By operator type, in place of `kernels`.
    op_types: Mapping[str, float] = field(default_factory=dict)
    host: float = 1
    transfers: float = 1
    ranks: Collection[int] | None = None

    def __post_init__(self) -> None:
        for factor in (self.kernels, self.host, self.transfers, *self.op_types.values()):
            if not 0 <= factor <= LARGEST_FACTOR:
                raise UsageError(f"a factor is from 0 to {LARGEST_FACTOR:,}, not {factor}. 0.5 is twice as fast")

    def applied(self, graph: Graph, times: Times) -> Times:
        items = graph.items
        factors = np.select([items["kind"] == "kernel", items["kind"] == "host"], [self.kernels, self.host], 1.0)
        for op_type, factor in self.op_types.items():
            factors[(items["name"] == op_type) & np.isin(items["kind"], ("kernel", "meeting"))] = factor
        factors[~self.covers(items["rank"])] = 1
        return times._replace(work=scaled(times.work, factors[graph.item] * self.on_transfers(graph)))

    def covers(self, ranks: Array) -> Array:
        return np.ones(len(ranks), bool) if self.ranks is None else np.isin(ranks, list(self.ranks))

    def on_transfers(self, graph: Graph) -> Array:
        """Each node's factor. A meeting of a chosen rank changes for all of its members."""
        meetings = graph.members["meeting"]
        is_changed = np.isin(meetings, meetings[self.covers(graph.members["rank"])])
        return of_members(graph, np.where(is_changed, self.transfers, 1))


def read_changes(connection: duckdb.DuckDBPyConnection, table: str, key: str, *blanks: str) -> Iterator[Columns]:
    """The rows of each scenario. A row has factors for one `item`, `meeting` or `node`."""
    targets = (f"coalesce({target}, -1) AS {target}" for target in ("item", "meeting", "node"))
    changes = read(connection, table, f"* REPLACE ({', '.join([*blanks, *targets])})", order=key)
    for first, after in pairwise([*np.flatnonzero(run_starts(changes[key])), len(changes[key])]):
        yield {name: column[first:after] for name, column in changes.items()}


def changed(graph: Graph, times: Times, rows: Columns) -> Times:
    work, gap, absent = (on_nodes(graph, rows, part) for part in Times._fields)
    return Times(scaled(times.work, work), times.gap * gap, times.absent * absent)


def on_nodes(graph: Graph, rows: Columns, part: str) -> Array:
    """Each node's factor on that part."""
    is_item, is_meeting, is_node = (rows[target] >= 0 for target in ("item", "meeting", "node"))
    given = rows[f"{part}_factor"]
    of_items, of_meetings = np.ones(len(graph.items["item"])), np.ones(graph.start - len(graph.item))
    of_items[np.searchsorted(graph.items["item"], rows["item"][is_item])] = given[is_item]
    of_meetings[rows["meeting"][is_meeting]] = given[is_meeting]
    factors: Array = of_items[graph.item] * of_members(graph, of_meetings[graph.members["meeting"]])
    factors[rows["node"][is_node]] *= given[is_node]
    return factors


def of_members(graph: Graph, factors: Array) -> Array:
    """A factor for each node, from one for each member of a meeting."""
    spread = np.ones(len(graph.item))
    spread[graph.members["node"]] = factors
    return spread


def scaled(work: Array, factors: Array) -> Array:
    """A negative time is two clocks' disagreement, which no change touches."""
    return np.where(work > 0, work * factors, work)
