"""The one screen that `tracelake run` ends with."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from tracelake.lake.manifest import Version
from tracelake.lake.query import Session
from tracelake.messages import catalogue, duration, percent, render, size
from tracelake.reports.advice import top_findings
from tracelake.reports.explain import verdict
from tracelake.reports.performance import launch_sections
from tracelake.reports.remarks import DUMP_TABLES, accuracy_sections, memory_sections, next_for_dumps
from tracelake.reports.section import Section, shortened

_SHOWN = 5
_BAR_WIDTH = 24
_SLOWEST_LINKS = """
WITH links AS (
  SELECT src_rank, dst_rank, transport, sum(bytes) AS bytes, sum(bytes) / sum(transit_ns) AS gb_per_s
  FROM communication_matrix WHERE transit_ns > 0
  GROUP BY src_rank, dst_rank, transport, if(dst_rank IS NULL, dst_position, 0)
  -- A link that carries a few bytes shows its latency, not its bandwidth.
  QUALIFY sum(bytes) >= 0.01 * max(sum(bytes)) OVER ()
)
SELECT *, median(gb_per_s) OVER (PARTITION BY transport) AS median FROM links
ORDER BY gb_per_s / median, src_rank, dst_rank LIMIT 3"""
_PROBLEMS = """
SELECT severity, message_key, min(message_args) AS message_args, min(message) AS message, list(rank) AS ranks,
  if(count(*) = 1, min(path), parse_filename(min(path))) AS path
FROM problems GROUP BY severity, message_key, if(rank IS NULL OR severity = 'error', message, '')
ORDER BY severity, min(rank) NULLS FIRST, message"""


@dataclass(frozen=True)
class Summary:
    """`session` holds this one version."""

    session: Session
    version: Version
    language: str = "en"
    # What a command needs to find the lake, such as " --lake /data/lake".
    lake_flag: str = ""

    def say(self, key: str, **arguments: Any) -> str:
        return render(key, arguments, self.language)

    def message(self, row: dict[str, Any], english: str = "message") -> str:
        """A stored message in the reader's language. One from another release may no longer be in the catalogue."""
        is_translatable = self.language != "en" and row.get("message_key") in catalogue()
        return render(row["message_key"], row["message_args"], self.language) if is_translatable else str(row[english])

    def rows(self, table: str, query: str) -> list[dict[str, Any]]:
        """Nothing, at no cost, if the table is empty."""
        return self.session.records(query) if self.version.filled(table) else []

    @property
    def is_operator_profile(self) -> bool:
        return bool(self.version.filled("operator_launches"))

    @property
    def dump_table(self) -> str | None:
        """What msProbe or msMemScope filled, if the run is theirs and so has no profile."""
        return self.version.filled(*DUMP_TABLES)

    def title(self) -> str:
        if self.is_operator_profile:
            count = self.version.tables["operator_launches"].rows
            return self.say("launch_title", run=self.version.run, version=self.version.number, count=count)
        steps = self.rows("step_times", "SELECT greatest(count(DISTINCT step), 1) AS count FROM step_times")
        if table := self.dump_table:
            steps = self.rows(table, f"SELECT count(DISTINCT step) AS count FROM {table}")
        facts = {"ranks": self.version.tables["ranks"].rows, "steps": steps[0]["count"] if steps else 0}
        return self.say("summary_title", run=self.version.run, version=self.version.number, **facts)

    def sections(self) -> Iterator[Section]:
        parts = _OPERATOR_SECTIONS if self.is_operator_profile else _DUMP_SECTIONS if self.dump_table else SECTIONS
        return (section for part in parts for section in part(self))


def _verdict(summary: Summary) -> Iterator[Section]:
    lines = list(verdict(summary))
    yield Section(summary.say("summary_verdict"), lines or [summary.say("summary_verdict_unknown")])


def _step_time(summary: Summary) -> Iterator[Section]:
    parts = {
        "computing": "computing",
        "communication": "exposed_communication",
        "free": "free",
        "preparing": "preparing",
    }
    means = ", ".join(f"sum({column}_ns) / count(*) AS {part}" for part, column in parts.items())
    waits = "SELECT sum(wait_ns) / nullif(sum(wait_ns + transfer_ns), 0) AS share FROM collective_members"
    waiting = [row for row in summary.rows("collective_members", waits) if row["share"] is not None]
    for mean in summary.rows("step_times", f"SELECT avg(step_ns) AS step_ns, {means} FROM _counted_steps"):
        rows = []
        for part in (part for part in parts if mean[part] is not None and mean["step_ns"]):
            share = mean[part] / mean["step_ns"]
            remark = summary.say("summary_waiting", **waiting[0]) if waiting and part == "communication" else ""
            bar = "█" * round(_BAR_WIDTH * share)
            rows.append(
                [summary.say(f"summary_{part}"), duration(mean[part]), percent(share), f"{bar} {remark}".strip()]
            )
        yield Section(summary.say("summary_time", **mean), rows=rows, figures=[False, True, True, False])


def _links(summary: Summary) -> Iterator[Section]:
    rows = [
        [
            f"{link['src_rank']} -> {'?' if link['dst_rank'] is None else link['dst_rank']}",
            str(link["transport"]),
            f"{link['gb_per_s']:.1f} GB/s",
            size(link["bytes"]),
            summary.say("summary_link_median", gb_per_s=link["median"]),
        ]
        for link in summary.rows("communication_matrix", _SLOWEST_LINKS)
    ]
    if rows:
        yield Section(summary.say("summary_links"), rows=rows, figures=[False, False, True, True, False])


def _operators(summary: Summary) -> Iterator[Section]:
    top = summary.rows("operator_ranking", f"FROM operator_ranking ORDER BY position LIMIT {_SHOWN}")
    rows = [
        [
            shortened(str(row["op_type"]), 60),
            duration(row["total_ns"]),
            percent(row["share"] or 0),
            summary.say("summary_calls", **row),
        ]
        for row in top
    ]
    if rows:
        heading = "summary_operators_by_name" if any(row["is_name"] for row in top) else "summary_operators"
        yield Section(summary.say(heading), rows=rows, figures=[False, True, True, True])


def _problems(summary: Summary) -> Iterator[Section]:
    problems = summary.rows("problems", _PROBLEMS)
    lines = []
    for row in problems[: _SHOWN + 1]:
        ranks = [rank for rank in row["ranks"] if rank is not None]
        where = ", ".join(filter(None, [summary.say("summary_on_ranks", ranks=ranks) if ranks else "", row["path"]]))
        label = summary.say("value_error").lower() if row["severity"] == "error" else ""
        lines.append(": ".join(filter(None, [label, where, summary.message(row)])))
    if len(problems) > len(lines):
        lines.append(summary.say("summary_more", count=len(problems) - len(lines)))
    yield Section(summary.say("summary_problems"), lines or [summary.say("summary_no_problems")])


def _next(summary: Summary) -> Iterator[Section]:
    run, tables = summary.version.run, summary.version.tables
    queries = [f"\"FROM {table} WHERE run = '{run}'\"" for table in ("step_times", "problems") if tables[table].rows]
    slowest = summary.rows(
        "slow_steps", "SELECT '--step ' || step AS flag FROM slow_steps ORDER BY step_ns DESC LIMIT 1"
    )
    slowest += summary.rows("slow_ranks", "SELECT '--rank ' || rank AS flag FROM slow_ranks LIMIT 1")
    stories = [f"advisor {run}", f"explain {run}", *(f"explain {run} {row['flag']}" for row in slowest)]
    commands = [*stories, f"report {run} -o {run}.html", *(f"sql {query}" for query in queries), "tables"]
    yield Section(
        summary.say("summary_next"),
        rows=[[f"tracelake {command}{summary.lake_flag}"] for command in commands],
        figures=[False],
    )


def _next_for_launches(summary: Summary) -> Iterator[Section]:
    tables = ("operator_cores", "operator_pipes", "operator_paths", "roofline")
    query = f"WHERE run = '{summary.version.run}'\"{summary.lake_flag}"
    yield Section(
        summary.say("summary_next"), rows=[[f'tracelake sql "FROM {t} {query}'] for t in tables], figures=[False]
    )


def lake_flag(location: str, default: str) -> str:
    return "" if location == default else f" --lake {shlex.quote(location)}"


SECTIONS: tuple[Callable[[Summary], Iterator[Section]], ...] = (
    _verdict,
    top_findings,
    _step_time,
    _links,
    _operators,
    memory_sections,
    _problems,
    _next,
)
_DUMP_SECTIONS = (accuracy_sections, memory_sections, _problems, next_for_dumps)
_OPERATOR_SECTIONS = (launch_sections, _problems, _next_for_launches)
