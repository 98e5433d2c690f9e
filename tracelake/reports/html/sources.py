"""Where a page's figures get their rows."""

import re
import shlex
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from string import Template

import polars as pl

from tracelake.duck import literal
from tracelake.lake.manifest import Version
from tracelake.privacy import without_homes
from tracelake.reports.html.sections import subqueries


@dataclass(frozen=True)
class RowSource:
    frame: Callable[[str], pl.DataFrame]
    # The one run that the queries are about, if there is one.
    version: Version | None = None
    # For each `$name` in a query; text is SQL. `asked_ranks` and `asked_steps` are what the drill-down must hold.
    values: Mapping[str, int | list[int] | str | None] = field(default_factory=dict)
    lake: str | None = None
    is_served: bool = False
    # The command that prints the rows, where `tracelake sql` cannot.
    printed_by: str | None = None
    # What to say in place of a figure's `capture`, where that does not fit the run.
    hints: Mapping[str, str] = field(default_factory=dict)

    def whole_query(self, query: str) -> str:
        """With its subqueries and kept to the run, so that it gives the same rows in a lake of many runs."""
        shared, tables = subqueries(self.is_served), self.version.tables if self.version else {}
        names = list(dict.fromkeys(_read_by(query, shared)))
        run = literal(self.version.run) if self.version else ""
        parts = [f"{name} AS NOT MATERIALIZED (FROM {name} WHERE run = {run})" for name in names if name in tables]
        parts += [f"{name} AS (\n{textwrap.indent(shared[name], '  ')}\n)" for name in names if name in shared]
        query = query.strip()
        if parts:
            rest = f",\n{query.removeprefix('WITH ')}" if query.startswith("WITH ") else f"\n{query}"
            query = "WITH " + ",\n".join(parts) + rest
        values = {name: "NULL::BIGINT" if value is None else value for name, value in self.values.items()}
        return Template(query).safe_substitute({"asked_ranks": [], "asked_steps": []}, **values)

    def commands(self) -> dict[str, str | None]:
        """What a page's script builds the commands that it offers from."""
        return {
            "run": f"{self.version.run}@{self.version.number}" if self.version else None,
            "lake": self.lake and f"--lake {shlex.quote(without_homes(self.lake))}",
            "printed_by": self.printed_by,
        }


def _read_by(query: str, shared: Mapping[str, str]) -> Iterator[str]:
    """The names after FROM and JOIN, each after those that it reads."""
    for name in re.findall(r"\b(?:FROM|JOIN)\s+(\w+)", query):
        yield from _read_by(shared.get(name, ""), shared)
        yield name
