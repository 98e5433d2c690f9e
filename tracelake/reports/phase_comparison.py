"""Two experiments of reinforcement learning, phase by phase."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tracelake.declarations import named_queries
from tracelake.errors import UsageError
from tracelake.lake.lake import Lake
from tracelake.lake.pairs import Side
from tracelake.lake.query import Session
from tracelake.messages import duration, render
from tracelake.reports.comparison import Compared, signed, signed_percent
from tracelake.reports.section import Section
from tracelake.reports.summary import QUERIES


@dataclass(frozen=True, kw_only=True)
class PhaseComparison(Compared):
    """Its sides are each experiment's first role."""

    names: Mapping[str, str]

    @classmethod
    def of(cls, lake: Lake, names: Mapping[str, str], runs: Mapping[str, Sequence[str]]) -> "PhaseComparison":
        """Both are by side."""
        queries = named_queries(QUERIES)
        with Session(lake, dict.fromkeys([*runs["base"], *runs["new"]])) as session:
            phases = session.frame(queries["phase_changes"].text, names)
            gaps = session.frame(queries["role_gaps"].text, {"base": list(runs["base"])})
        base, new = (Side(lake.version(runs[side][0])) for side in ("base", "new"))
        return cls(base, new, {"phases": phases}, gaps, names=names)

    def needs_runs(self, what: str) -> UsageError:
        return UsageError(f"{what} takes two runs, such as {self.base.version.run} and {self.new.version.run}")

    def is_slower_than(self, share: float) -> bool | None:
        raise self.needs_runs("a gate")

    def title(self, language: str) -> str:
        return render("compare_title", self.names, language)

    def sections(self, language: str) -> Iterator[Section]:
        phases = self.tables["phases"]
        rows = [
            [
                render(f"value_{row['phase']}", {}, language),
                " -> ".join("-" if row[side] is None else duration(row[side]) for side in ("base_ns", "new_ns")),
                "" if row["change_ns"] is None else signed(row["change_ns"], "ns"),
                signed_percent(row["change"]),
            ]
            for row in phases.iter_rows(named=True)
        ]
        yield Section(render("experiment_changes", {}, language), rows=rows, figures=[False, True, True, True])
        caveats = ["experiment_lengths_vary", *["experiment_unlike"] * (not phases["is_like_for_like"].all())]
        yield Section(render("experiment_caveats", {}, language), [render(key, {}, language) for key in caveats])
        yield from self.gap_sections(language)
