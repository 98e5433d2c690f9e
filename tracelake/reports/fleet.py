"""What many runs show that no single one can: suspect machines, regressions, and kernels that are slower than usual."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tracelake.build.preview import up_to_date
from tracelake.declarations import named_queries
from tracelake.errors import MissingRowsWarning, TracelakeError
from tracelake.lake.pairs import PairSession, Side
from tracelake.lake.query import Session
from tracelake.messages import duration, render
from tracelake.reports.comparison import translated
from tracelake.reports.history import slow_part, suspect_sentence, unusual_sentence
from tracelake.reports.section import Section
from tracelake.reports.summary import QUERIES, Row

# Of each kind. A regression's causes take a comparison of two runs, which is a second or so.
SHOWN = 10
_DIFFERENCES_SHOWN = 8
_HEADINGS = {
    "fleet_suspects": ("host", "device", "link"),
    "fleet_regressions": ("regression",),
    "fleet_unusual": ("slower_than_usual",),
    "fleet_recurring": ("job",),
}
_FACTS = ("host", "device", "cause", "op_type", "excess", "began_run", "baseline_run", "ended_run", "differences")
COLUMNS = ("topic", *_FACTS, "causes", "sentence")


@dataclass(frozen=True)
class Finding:
    # host, device, link, regression, slower_than_usual or job.
    topic: str
    # It stays the same while later runs show the same.
    key: str
    sentence: str
    row: Row = field(repr=False)


@dataclass(frozen=True)
class FleetStory:
    """`session` holds all runs."""

    session: Session
    language: str = "en"

    @cached_property
    def findings(self) -> list[Finding]:
        """Worst first within each kind."""
        return [*self._suspects(), *self._regressions(), *self._unusual(), *self._recurring()]

    def record(self, finding: Finding, *, with_causes: bool = True) -> dict[str, Any]:
        """By `COLUMNS`."""
        causes = self._causes(finding.row) if with_causes and finding.topic == "regression" else None
        sentence = " ".join([finding.sentence, *self._details(finding.row, causes)])
        facts = {name: finding.row.get(name) for name in _FACTS}
        return {"topic": finding.topic, **facts, "causes": causes, "sentence": sentence}

    def records(self, limit: int = SHOWN) -> list[dict[str, Any]]:
        """Of all findings. Only the first `limit` regressions get their causes."""
        worst = {one.key for one in [one for one in self.findings if one.topic == "regression"][:limit]}
        return [self.record(one, with_causes=one.key in worst) for one in self.findings]

    def title(self) -> str:
        return self._say("fleet_title", **self._counts)

    def sections(self, limit: int = SHOWN) -> Iterator[Section]:
        counts = self._counts
        remarks = {
            "fleet_suspects": {"fleet_no_suspect": counts["judged"], "fleet_none_judged": not counts["judged"]},
            "fleet_regressions": {
                "fleet_only_of_suspects": counts["slower"],
                "fleet_no_regression": counts["compared"] and not counts["slower"],
                "fleet_none_compared": not counts["compared"],
            },
        }
        for heading, topics in _HEADINGS.items():
            found = [one for one in self.findings if one.topic in topics]
            lines = [self.record(one)["sentence"] for one in found[:limit]]
            lines += [self._say("summary_more", count=len(found) - limit)] * (len(found) > limit)
            if lines := lines or [self._say(key, **counts) for key, holds in remarks.get(heading, {}).items() if holds]:
                yield Section(self._say(heading), lines)
        gaps = [self._say("fleet_switch", **row) for row in self._rows("fleet_switches")[:limit]]
        gaps += [self._say(f"fleet_{name}", count=counts[name]) for name in ("unplaced", "outdated") if counts[name]]
        if gaps:
            yield Section(self._say("fleet_left_out"), gaps)

    @cached_property
    def _counts(self) -> Row:
        return self._rows("fleet_counts")[0]

    def _say(self, key: str, **arguments: Any) -> str:
        return render(key, arguments, self.language)

    def _rows(self, name: str) -> list[Row]:
        return self.session.records(named_queries(QUERIES)[name].text)

    def _suspects(self) -> Iterator[Finding]:
        for row in self._rows("fleet_suspects"):
            # Where a slight trouble began is only an estimate, which later runs move.
            since = row["began_run"] if 2 * row["named_runs"] > row["suspect_runs"] else None
            key = repr([*(row[name] for name in ("host", "device", "peer_host", "peer_device", "cause")), since])
            yield Finding(row["topic"], key, suspect_sentence(row, self.language), row)

    def _regressions(self) -> Iterator[Finding]:
        for row in self._rows("fleet_regressions"):
            keys = ["fleet_regression", "fleet_regression_ended" if row["ended_run"] else "fleet_regression_lasts"]
            keys += ["fleet_regression_rank"] * (row["verdict"] == "slow_rank") + _place(row)
            sentence = " ".join(self._say(key, **row) for key in keys)
            yield Finding("regression", f"regression {row['run']}", sentence, row | {"excess": row["change"]})

    def _unusual(self) -> Iterator[Finding]:
        for row in self._rows("fleet_unusual"):
            where = ["fleet_in_run" if row["runs"] == 1 else "fleet_in_runs", *_place(row)]
            sentence = " ".join([unusual_sentence(row, self.language), *(self._say(key, **row) for key in where)])
            key = repr([row[name] for name in ("op_type", "software", "earlier_software", "host", "device")])
            yield Finding("slower_than_usual", key, sentence, row | {"began_run": row["run"]})

    def _recurring(self) -> Iterator[Finding]:
        for row in self.session.table("recurring_faults"):
            sentence = self._say("fleet_recurring_fault", **row, what=slow_part(row["cause"], self.language))
            yield Finding("job", f"job {row['rank']} {row['cause']}", sentence, row | {"began_run": row["first_run"]})

    def _causes(self, regression: Row) -> list[Row] | None:
        """Those of `compare` that made the step longer beyond their noise. Failing costs only them."""
        try:
            versions = (self.session.lake.version(regression[side]) for side in ("baseline_run", "run"))
            lake, (base, new) = up_to_date(self.session.lake, *versions)
            with PairSession(lake, Side(base), Side(new)) as pair:
                return pair.records(named_queries(QUERIES)["fleet_causes"].text)
        except TracelakeError as error:
            warnings.warn(f"the causes of {regression['run']} are left out: {error}", MissingRowsWarning, stacklevel=2)
            return None

    def _details(self, row: Row, causes: list[Row] | None) -> Iterator[str]:
        if causes:
            named = [f"{translated(one['cause'], self.language)} +{duration(one['change_ns'])}" for one in causes]
            yield self._say("fleet_causes", causes=named)
        elif row.get("op_type") and "differences" in row:
            yield self._say("fleet_grew_most", **row)
        if differences := row.get("differences"):
            more = [self._say("summary_more", count=len(differences) - _DIFFERENCES_SHOWN)]
            shown = differences[:_DIFFERENCES_SHOWN] + more * (len(differences) > _DIFFERENCES_SHOWN)
            yield self._say("fleet_differences", differences="; ".join(shown))
        elif "differences" in row:
            yield self._say("fleet_no_differences")


def _place(row: Row) -> list[str]:
    """The key of the sentence that says where, if that is known."""
    return ["fleet_on_host" if row["device"] is None else "fleet_on_device"] * bool(row["host"])
