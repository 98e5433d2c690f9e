"""The diagnosis of a run, a rank or a step, in sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

from tracelake.errors import UsageError
from tracelake.messages import ranges
from tracelake.reports.advice import best_change, unadvised_parts
from tracelake.reports.history import history
from tracelake.reports.lead import NOTABLE, cost, lead
from tracelake.reports.performance import launch_gaps, launch_sections
from tracelake.reports.prediction import graph_basis
from tracelake.reports.remarks import accuracy_sections, memory_sections
from tracelake.reports.summary import Row, Summary

_CAUSE_OF = {"uneven_data": "data", "slow_network": "network", "cannot_tell": "not_captured"}


@dataclass(frozen=True)
class Story:
    summary: Summary
    rank: int | None = None
    step: int | None = None

    def sentences(self) -> list[tuple[str, str]]:
        """Each sentence with its topic."""
        if self.summary.kind != "profile":
            return list(self._without_a_profile())
        self._check()
        if self.rank is None and self.step is None:
            parts = {
                "verdict": self._verdict(),
                "history": history(self.summary),
                "waiting": self._victims(),
                "counters": self._counters(None),
                "steps": self._slow_steps(),
                "other_causes": self._other_causes(),
                "as_it_should_be": unadvised_parts(self.summary),
                "method": self._method(),
                "unread": self._errors(),
            }
        else:
            rank = (
                next((row["rank"] for row in self._rows("rank_behind_step")), None) if self.rank is None else self.rank
            )
            parts = {} if self.step is None else {"step": self._step()}
            if rank is not None:
                parts |= {"rank": self._rank(rank), "counters": self._counters(rank)}
                parts |= {"waiting": self._waits(rank), "comparison": self._comparison(rank)}
                parts |= {"idle": self._idling(rank)}
        return [(topic, sentence) for topic, sentences in parts.items() for sentence in sentences]

    def _rows(self, name: str, rank: int | None = None) -> list[Row]:
        values = {"rank": rank, "step": self.step, "notable": NOTABLE}
        # Of a rank, what is less than that share of its own time.
        times = [] if rank is None else self.summary.rows("rank_time", **values)
        return self.summary.rows(
            name, **values, notable_ns=NOTABLE * float(times[0]["step_ns"] or 0) if times else None
        )

    def _said(self, key: str, name: str) -> Iterator[str]:
        return (self.summary.say(key, **row) for row in self._rows(name))

    def _check(self) -> None:
        rows, run = self.summary.rows, self.summary.version.run
        if self.rank is not None and self.rank not in (ranks := [row["rank"] for row in rows("ranks")]):
            raise UsageError(f"{run} has no rank {self.rank}; it has {ranges(ranks)}")
        if self.step is not None:
            steps = {row["step"] for row in rows("held_steps") if self.rank in (None, row["rank"])} - {None}
            if self.step not in steps:
                subject = run if self.rank is None else f"rank {self.rank} of {run}"
                raise UsageError(f"{subject} has no step {self.step}; it has {ranges(steps) or 'no step marks'}")

    def _without_a_profile(self) -> Iterator[tuple[str, str]]:
        """Operator profiles, accuracy dumps and memory dumps have stories of their own, and no slow rank."""
        if self.rank is not None or self.step is not None:
            raise UsageError(f"{self.summary.version.run} is no profile of a job, so --rank and --step do not apply")
        for section in launch_sections(self.summary):
            yield from (("operator", line) for line in section.lines and [section.heading, *section.lines])
        yield from (("method", line) for line in launch_gaps(self.summary))
        for topic, part in (("accuracy", accuracy_sections), ("memory", memory_sections)):
            yield from ((topic, line) for section in part(self.summary) for line in section.lines)
        yield from (("unread", line) for line in self._errors())

    def _errors(self) -> Iterator[str]:
        for row in self._rows("errors"):
            yield ": ".join(filter(None, [row["path"], self.summary.message(row)]))

    def _verdict(self) -> Iterator[str]:
        yield from lead(self.summary, tuple(best_change(self.summary))) or [self.summary.say("summary_verdict_unknown")]
        yield from self._said("explain_uneven", "uneven_operator")

    def _victims(self) -> Iterator[str]:
        for row in self._rows("victims"):
            yield self.summary.say("explain_victims", **row)
            culprits = {culprit["rank"] for culprit in self._rows("culprits")}
            if through := set(row["through"]) - culprits:
                yield self.summary.say("explain_second_hand", ranks=through)

    def _counters(self, rank: int | None) -> Iterator[str]:
        return map(self.summary.message, self.summary.rows("flagged_counters", rank=rank))

    def _slow_steps(self) -> Iterator[str]:
        for row in self._rows("slowest_steps"):
            keys = [
                "explain_slow_step",
                f"explain_step_{row['cause']}",
                *["explain_step_rank"] * (row["rank"] is not None),
            ]
            yield " ".join(self.summary.say(key, **row) for key in keys)

    def _other_causes(self) -> Iterator[str]:
        for row in self._rows("other_causes"):
            if _CAUSE_OF.get(row["verdict"]) != row["suspect"]:
                yield self.summary.say(f"explain_also_{row['suspect']}", **row)

    def _method(self) -> Iterator[str]:
        yield from self._said("explain_slowdown", "slowdown")
        yield from graph_basis(self.summary)
        yield from self._said("explain_cut", "cut_steps")
        yield from self._said("explain_clocks", "clocks_apart")

    def _step(self) -> Iterator[str]:
        if slow := list(self._slow_steps()):
            yield from slow
            return
        for row in self._rows("step_length"):
            yield self.summary.say("explain_normal_step" if row["is_compared"] else "explain_step_length", **row)

    def _rank(self, rank: int) -> Iterator[str]:
        summary = self.summary
        healths = summary.rows("run_health")
        faults = [row for row in summary.rows("culprits") if row["rank"] == rank]
        for row in faults:
            yield summary.message(row, "evidence") + "".join(cost(summary, row, one, is_alone=True) for one in healths)
        if not faults:
            yield summary.say("explain_rank_innocent", rank=rank)
            yield from (summary.message(row) for row in summary.rows("gaps_of_rank", rank=rank))
            yield from (summary.message(row) for row in healths if row["verdict"] == "cannot_tell")
        yield from (summary.message(row) for row in summary.rows("slow_stages") if rank in row["ranks"])
        for row in summary.rows("rank_time", rank=rank, step=self.step):
            yield summary.say("explain_rank_time", **row)
            if row["source"] == "summary":
                yield summary.say("explain_rank_summary_only", rank=rank)

    def _waits(self, rank: int) -> Iterator[str]:
        for row in self._rows("waits", rank):
            if row["waited_for"] is None:
                yield self.summary.say("explain_waited_unseen", **row)
            elif row["is_ordinary"]:
                yield self.summary.say("explain_waited_ordinarily", **row)
            elif row["root_rank"] == rank:
                yield self.summary.say("explain_waited_for_itself", **row)
            else:
                is_direct = row["root_rank"] in (row["waited_for"], None)
                yield self.summary.say("explain_waited" if is_direct else "explain_waited_through", **row)

    def _idling(self, rank: int) -> Iterator[str]:
        say = self.summary.say
        if stages := [say(f"explain_stage_{row['launch_stage']}", **row) for row in self._rows("idle_stages", rank)]:
            yield say("explain_stages", stages=stages)
        for row in self._rows("idle_calls", rank):
            yield say("explain_idle_line" if row["source"] else "explain_idle_call", **row)

    def _comparison(self, rank: int) -> Iterator[str]:
        say, unnamed = self.summary.say, self.summary.say("explain_no_call")
        for row in self._rows("grown_parts", rank):
            against = say("explain_against_step" if row["is_own"] else "explain_against_peers")
            figures = {"total_ns": row["total_ns"], "usual_ns": row["said_ns"]}
            yield say(f"explain_{row['part']}", name=row["name"] or unnamed, against=against, **figures)
        for row in self._rows("longest_gap", rank):
            yield say("explain_longest_gap", duration_ns=row["duration_ns"], name=row["host_call"] or unnamed)
