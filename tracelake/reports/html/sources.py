"""Where a page's figures get their rows."""

import re
import shlex
import textwrap
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from string import Template

import polars as pl

from tracelake.duck import literal
from tracelake.lake.manifest import Version
from tracelake.reports.html.sections import subqueries


@dataclass(frozen=True)
class RowSource:
    frame: Callable[[str], pl.DataFrame]
    # The one run that the queries are about, if there is one.
    version: Version | None = None
    # What the drill-down must hold, beside what it picks.
    ranks: Collection[int] = ()
    steps: Collection[int] = ()
    # The command that prints the rows, where `tracelake sql` cannot.
    printed_by: str | None = None
    # What to say in place of a figure's `capture`, where that does not fit the run.
    hints: Mapping[str, str] = field(default_factory=dict)

    def whole_query(self, query: str) -> str:
        """With its subqueries and kept to the run, so that it gives the same rows in a lake of many runs."""
        shared, tables = subqueries(), self.version.tables if self.version else {}
        names = list(dict.fromkeys(_read_by(query)))
        run = literal(self.version.run) if self.version else ""
        parts = [f"{name} AS NOT MATERIALIZED (FROM {name} WHERE run = {run})" for name in names if name in tables]
        parts += [f"{name} AS (\n{textwrap.indent(shared[name], '  ')}\n)" for name in names if name in shared]
        query = query.strip()
        if parts:
            rest = f",\n{query.removeprefix('WITH ')}" if query.startswith("WITH ") else f"\n{query}"
            query = "WITH " + ",\n".join(parts) + rest
        return Template(query).safe_substitute(asked_ranks=sorted(self.ranks), asked_steps=sorted(self.steps))

    def command(self, query: str) -> str:
        at = f" --at {self.version.run}@{self.version.number}" if self.version else ""
        return self.printed_by or f"tracelake sql{at} {shlex.quote(query)}"


def _read_by(query: str) -> Iterator[str]:
    """The names after FROM and JOIN, each after those that it reads."""
    for name in re.findall(r"\b(?:FROM|JOIN)\s+(\w+)", query):
        yield from _read_by(subqueries().get(name, ""))
        yield name
