"""One version of a run as reports read it: rows by the name of a table or a query, and sentences in one language."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tracelake.declarations import named_queries
from tracelake.lake.manifest import Version
from tracelake.lake.query import Session
from tracelake.messages import catalogue, render
from tracelake.reports.section import Section

Row = dict[str, Any]
QUERIES = Path(__file__).parent / "queries"


@dataclass(frozen=True)
class Summary:
    """`session` holds this one version."""

    session: Session
    version: Version
    language: str = "en"
    # What a command needs to find the lake, such as " --lake /data/lake".
    lake_flag: str = ""

    def say(self, key: str, **arguments: Any) -> str:
        return render(key, arguments, self.language, of_passes=self.is_server)

    @cached_property
    def hints(self) -> dict[str, str]:
        """The keys of hints that do not fit this run's profiler, and of those that do."""
        return {row["hint_key"]: row["fitting_key"] for row in self.rows("_fitting_hints")}

    def hint(self, key: str, **arguments: Any) -> str:
        return self.say(self.hints.get(key, key), **arguments)

    def message(self, row: dict[str, Any], english: str = "message") -> str:
        """A stored message in the reader's language. One from another release may no longer be in the catalogue."""
        if (self.language == "en" and not self.is_server) or row.get("message_key") not in catalogue():
            return str(row[english])
        return render(row["message_key"], row["message_args"], self.language, of_passes=self.is_server)

    def rows(self, name: str, **values: Any) -> list[Row]:
        """Of a query under `queries/`, which takes those of the values that it names; or else of a whole table."""
        if not (query := named_queries(QUERIES).get(name)):
            return self.session.table(name) if self.version.filled(name) else []
        if query.needs and not self.version.filled(query.needs):
            return []
        return self.session.records(query.text, {key: values[key] for key in re.findall(r"\$(\w+)", query.text)})

    def query_of(self, table: str) -> str:
        return f"sql \"FROM {table} WHERE run = '{self.version.run}'\""

    def next_steps(self, commands: Iterable[str]) -> Section:
        rows = [[f"tracelake {command}{self.lake_flag}"] for command in commands]
        return Section(self.say("summary_next"), rows=rows, figures=[False])

    def ordered(self, table: str, column: str = "position") -> list[Row]:
        return sorted(self.rows(table), key=lambda row: row[column])

    @property
    def kind(self) -> str:
        return self.session.kind

    @property
    def is_server(self) -> bool:
        return bool(self.version.filled("passes"))

    def title(self) -> str:
        facts = {"run": self.version.run, "version": self.version.number}
        if self.kind == "operator_profile":
            return self.say("launch_title", **facts, count=self.version.tables["operator_launches"].rows)
        steps = sum(row["count"] for row in self.rows("step_count" if self.kind == "profile" else "dumped_step_count"))
        return self.say("summary_title", **facts, ranks=self.version.tables["ranks"].rows, steps=steps)
