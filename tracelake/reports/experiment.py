"""A reinforcement learning experiment on one screen."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tracelake.declarations import named_queries
from tracelake.lake.query import Session
from tracelake.messages import catalogue, duration, percent, render
from tracelake.reports.section import Section
from tracelake.reports.summary import QUERIES, Row

# Of many rounds, the first show the pattern.
_PHASES_SHOWN = 24


@dataclass(frozen=True)
class ExperimentStory:
    """`session` holds the experiment's runs."""

    session: Session
    name: str
    language: str = "en"

    @cached_property
    def phases(self) -> list[Row]:
        return self._rows("phases_in_order", experiment=self.name)

    def say(self, key: str, **arguments: Any) -> str:
        return render(key, arguments, self.language)

    def title(self) -> str:
        counts = {"runs": len(self.session.versions), "rounds": self.phases[-1]["round"]}
        return self.say("experiment_title", name=self.name, **counts)

    def sections(self, lake_flag: str = "") -> Iterator[Section]:
        yield Section(self.say("summary_verdict"), list(self.lead()))
        head = [
            self.say(f"experiment_{name}") for name in ("phase", "start", "length", "share", "gap", "ranks", "slow")
        ]
        rows = [head, *map(self._phase_row, self.phases[:_PHASES_SHOWN])]
        more = len(self.phases) - _PHASES_SHOWN
        rows += [[self.say("summary_more", count=more), *[""] * 6]] * (more > 0)
        yield Section(self.say("experiment_phases"), rows=rows, figures=[False, *[True] * 5, False])
        if problems := list(self.problems()):
            yield Section(self.say("summary_problems"), problems)
        main = max(self.phases, key=lambda phase: (phase["excess_ns"] or 0, phase["duration_ns"]))
        commands = [f"explain {main['slow_run'] or main['runs'][0]}", f"report {self.name} -o {self.name}.html"]
        commands.append(f"sql \"FROM experiment_phases WHERE experiment = '{self.name}'\"")
        yield Section(
            self.say("summary_next"), rows=[[f"tracelake {one}{lake_flag}"] for one in commands], figures=[False]
        )

    def lead(self) -> Iterator[str]:
        longest = max(self.phases, key=lambda phase: phase["duration_ns"])
        yield self.say("experiment_longest", **self._named(longest))
        if gaps := [phase for phase in self.phases if (phase["gap_ns"] or 0) > 0]:
            widest = max(gaps, key=lambda phase: phase["gap_ns"])
            yield self.say("experiment_gaps", **self._named(widest), all_ns=sum(phase["gap_ns"] for phase in gaps))
        if tails := [phase for phase in self.phases if phase["tail_ns"]]:
            tail = max(tails, key=lambda phase: phase["tail_ns"])
            last = (
                tail["last_run"]
                if tail["last_rank"] is None
                else self.say("summary_on_ranks", ranks=[tail["last_rank"]])
            )
            yield self.say("experiment_tail", **tail, last=last)
        slow = sorted((phase for phase in self.phases if phase["cause"]), key=lambda phase: phase["excess_ns"])
        for phase in {phase["phase"]: phase for phase in slow}.values():
            yield self.say(f"experiment_slow_{phase['cause']}", **self._named(phase))
        named = {phase["slow_run"] for phase in slow}
        yield from (
            f"{row['run']}: {self._message(row)}" for row in self._rows("role_verdicts") if row["run"] not in named
        )

    def _phase_row(self, phase: Row) -> list[str]:
        ranks = [] if phase["slow_rank"] is None else [phase["slow_rank"]]
        slow = (
            self.say("summary_on_ranks", ranks=ranks)
            if ranks
            else self.say("experiment_none")
            if phase["is_compared"]
            else "?"
        )
        times = (phase["start_ns"] - self.phases[0]["start_ns"], phase["duration_ns"])
        gap = "" if phase["gap_ns"] is None else duration(phase["gap_ns"])
        return [
            self._named(phase)["label"],
            *map(duration, times),
            percent(phase["share"] or 0),
            gap,
            f"{phase['rank_count']:,}",
            slow,
        ]

    def problems(self) -> Iterator[str]:
        if any(phase["is_rough"] for phase in self.phases):
            yield self.say("experiment_rough")
        for row in self._rows("role_problems"):
            yield f"{', '.join(run.removeprefix(f'{self.name}-') for run in row['runs'])}: {self._message(row)}"

    def _named(self, phase: Row) -> Row:
        return phase | {"label": self.say(f"value_{phase['phase']}")}

    def _message(self, row: Row) -> str:
        return (
            render(row["message_key"], row["message_args"], self.language)
            if row["message_key"] in catalogue()
            else str(row["message"])
        )

    def _rows(self, query: str, **parameters: Any) -> list[Row]:
        return self.session.records(named_queries(QUERIES)[query].text, parameters)
