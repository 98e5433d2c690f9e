"""The diagnosis of a run, a rank or a step, in sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tracelake.errors import UsageError
from tracelake.messages import ranges
from tracelake.reports.performance import launch_sections
from tracelake.reports.remarks import accuracy_sections, memory_sections

if TYPE_CHECKING:
    from tracelake.reports.summary import Summary

_SHOWN = 5
# Less than this share of the time is not worth a sentence.
_NOTABLE = 0.01
_CAUSE_OF = {"uneven_data": "data", "slow_network": "network", "cannot_tell": "not_captured"}


def verdict(summary: "Summary") -> Iterator[str]:
    """Who or what holds the job back, and what that costs."""
    for health in summary.rows("run_health", "FROM run_health"):
        culprits = summary.rows("slow_ranks", "FROM slow_ranks ORDER BY lost_ns DESC NULLS LAST, excess_ns DESC, rank")
        is_said_below = len(culprits) == 1 or health["verdict"] == "cannot_tell"
        yield summary.message(health) + ("" if is_said_below else _cost(summary, health, health))
        for host in summary.rows("slow_hosts", f"FROM slow_hosts LIMIT {_SHOWN}"):
            yield summary.message(host) + ("" if host["lost_ns"] == health["lost_ns"] else _cost(summary, host, health))
        for row in culprits[:_SHOWN]:
            yield summary.message(row, "evidence") + _cost(summary, row, health, is_alone=len(culprits) == 1)
        if len(culprits) > _SHOWN:
            yield summary.say("summary_more", count=len(culprits) - _SHOWN)
        for place, stage in enumerate(summary.rows("slow_stages", f"FROM slow_stages LIMIT {_SHOWN}")):
            if health["verdict"] == "slow_stage" or (stage["lost_ns"] or 0) > _NOTABLE * health["captured_ns"]:
                is_gain = not place and stage["balanced_gain_ns"]
                yield summary.message(stage) + (" " + summary.say("explain_balanced", **stage) if is_gain else "")
        network = """
            SELECT transport, count(*) AS count, median(gb_per_s) AS gb_per_s, median(normal_gb_per_s) AS normal
            FROM slow_links WHERE rank IS NULL GROUP BY ALL ORDER BY ALL"""
        yield from (summary.say("explain_network", **row) for row in summary.rows("slow_links", network))


def _cost(summary: "Summary", row: dict[str, Any], health: dict[str, Any], *, is_alone: bool = False) -> str:
    if row["lost_ns"] is None or not health["captured_ns"]:
        return ""
    share = row["lost_ns"] / health["captured_ns"]
    if share < _NOTABLE and not is_alone:
        return ""
    # A stage's work can be moved, but not made to vanish.
    key = "explain_stage_cost" if row.get("verdict") == "slow_stage" else "explain_cost"
    return " " + summary.say(key, lost_ns=row["lost_ns"], captured_ns=health["captured_ns"], share=share)


@dataclass(frozen=True)
class Story:
    summary: "Summary"
    rank: int | None = None
    step: int | None = None

    def sentences(self) -> list[tuple[str, str]]:
        """Each sentence with its topic."""
        if self.summary.is_operator_profile or self.summary.dump_table:
            return list(self._without_a_profile())
        self._check()
        if self.rank is None and self.step is None:
            parts = {
                "verdict": self._verdict(),
                "waiting": self._victims(),
                "counters": self._counters("rank IN (SELECT rank FROM slow_ranks)"),
                "steps": self._slow_steps("true"),
                "other_causes": self._other_causes(),
                "method": self._method(),
                "unread": self._errors(),
            }
        else:
            rank = self._rank_behind_step() if self.rank is None else self.rank
            parts = {} if self.step is None else {"step": self._step()}
            if rank is not None:
                parts |= {"rank": self._rank(rank), "counters": self._counters(f"rank = {rank}")}
                parts |= {"waiting": self._waits(rank), "comparison": self._comparison(rank)}
        return [(topic, sentence) for topic, sentences in parts.items() for sentence in sentences]

    @property
    def _in_step(self) -> str:
        return "true" if self.step is None else f"step = {self.step}"

    def _said(self, key: str, table: str, query: str) -> Iterator[str]:
        return (self.summary.say(key, **row) for row in self.summary.rows(table, query))

    def _check(self) -> None:
        rows, run = self.summary.rows, self.summary.version.run
        if "rank_steps" not in self.summary.version.tables:
            raise UsageError(f"{run} was built without the diagnosis. Run `tracelake rebuild {run}` first")
        ranks = [row["rank"] for row in rows("ranks", "SELECT rank FROM ranks")]
        if self.rank is not None and self.rank not in ranks:
            raise UsageError(f"{run} has no rank {self.rank}; it has {ranges(ranks)}")
        if self.step is not None:
            where = "step IS NOT NULL" + ("" if self.rank is None else f" AND rank = {self.rank}")
            steps = [row["step"] for row in rows("step_times", f"SELECT DISTINCT step FROM step_times WHERE {where}")]
            if self.step not in steps:
                subject = run if self.rank is None else f"rank {self.rank} of {run}"
                raise UsageError(f"{subject} has no step {self.step}; it has {ranges(steps) or 'no step marks'}")

    def _without_a_profile(self) -> Iterator[tuple[str, str]]:
        """Operator profiles, accuracy dumps and memory dumps have stories of their own, and no slow rank."""
        if self.rank is not None or self.step is not None:
            raise UsageError(f"{self.summary.version.run} is no profile of a job, so --rank and --step do not apply")
        for section in launch_sections(self.summary):
            yield from (("operator", line) for line in section.lines and [section.heading, *section.lines])
        for topic, part in (("accuracy", accuracy_sections), ("memory", memory_sections)):
            yield from ((topic, line) for section in part(self.summary) for line in section.lines)
        yield from (("unread", line) for line in self._errors())

    def _errors(self) -> Iterator[str]:
        query = "FROM problems WHERE severity = 'error' ORDER BY rank, path, message LIMIT 3"
        for row in self.summary.rows("problems", query):
            yield ": ".join(filter(None, [row["path"], self.summary.message(row)]))

    def _verdict(self) -> Iterator[str]:
        yield from list(verdict(self.summary)) or [self.summary.say("summary_verdict_unknown")]
        uneven = """
            SELECT name, max(total_ns - peer_ns) AS more_ns FROM step_comparison
            WHERE part = 'operator' AND total_ns > peer_ns AND (SELECT verdict FROM run_health) = 'uneven_data'
            GROUP BY name ORDER BY sum(total_ns - peer_ns) DESC LIMIT 1"""
        yield from self._said("explain_uneven", "step_comparison", uneven)

    def _victims(self) -> Iterator[str]:
        query = f"""
            WITH victims AS (
              SELECT root_rank, rank, sum(wait_ns) AS wait_ns,
                list(waited_for) FILTER (waited_for <> root_rank AND wait_ns > 0.1 * longest_ns) AS through
              FROM (SELECT *, max(wait_ns) OVER (PARTITION BY root_rank) AS longest_ns FROM wait_chain)
              WHERE rank <> root_rank AND root_rank IN (SELECT rank FROM slow_ranks WHERE cause <> 'link')
              GROUP BY ALL HAVING sum(wait_ns) > {_NOTABLE} * (SELECT captured_ns FROM run_health)
            )
            SELECT root_rank, list(rank) AS ranks, max(wait_ns) AS wait_ns, flatten(list(through)) AS through
            FROM victims GROUP BY ALL ORDER BY sum(wait_ns) DESC LIMIT 2"""
        for row in self.summary.rows("wait_chain", query):
            yield self.summary.say("explain_victims", **row)
            culprits = {culprit["rank"] for culprit in self.summary.rows("slow_ranks", "SELECT rank FROM slow_ranks")}
            if through := set(row["through"]) - culprits:
                yield self.summary.say("explain_second_hand", ranks=through)

    def _counters(self, condition: str) -> Iterator[str]:
        query = f"FROM system_flags WHERE {condition} ORDER BY rank, module, metric LIMIT {_SHOWN}"
        return map(self.summary.message, self.summary.rows("system_flags", query))

    def _slow_steps(self, condition: str) -> Iterator[str]:
        query = f"FROM slow_steps WHERE {condition} ORDER BY step_ns DESC LIMIT 3"
        for row in self.summary.rows("slow_steps", query):
            keys = [
                "explain_slow_step",
                f"explain_step_{row['cause']}",
                *["explain_step_rank"] * (row["rank"] is not None),
            ]
            yield " ".join(self.summary.say(key, **row) for key in keys)

    def _other_causes(self) -> Iterator[str]:
        query = f"""
            SELECT suspect, what_if.lost_ns, verdict FROM what_if, run_health
            WHERE suspect IN ('data', 'network', 'not_captured') AND share > {2 * _NOTABLE} ORDER BY share DESC"""
        for row in self.summary.rows("what_if", query):
            if _CAUSE_OF.get(row["verdict"]) != row["suspect"]:
                yield self.summary.say(f"explain_also_{row['suspect']}", **row)

    def _method(self) -> Iterator[str]:
        yield from self._said("explain_slowdown", "run_health", "FROM run_health WHERE slowdown >= 1.01")
        query = "SELECT * REPLACE (greatest(error, 0.001) AS error) FROM replay_fidelity"
        for row in self.summary.rows("replay_fidelity", query):
            yield self.summary.say("explain_replay" if row["is_trusted"] else "explain_withheld", **row)
        cut = "SELECT list(step) AS steps FROM rank_steps WHERE is_cut AND step IS NOT NULL HAVING count(*) > 0"
        yield from self._said("explain_cut", "rank_steps", cut)
        apart = "SELECT max(offset_ns) - min(offset_ns) AS apart_ns FROM clock_offsets HAVING apart_ns > 1_000_000"
        yield from self._said("explain_clocks", "clock_offsets", apart)

    def _rank_behind_step(self) -> int | None:
        """The rank that made the step slow, else the one at fault in it, else the one that did most."""
        query = f"""
            SELECT rank FROM rank_steps WHERE {self._in_step}
            ORDER BY rank IN (SELECT rank FROM slow_steps WHERE {self._in_step}) IS true DESC,
              slow_kernels_ns + stalled_ns DESC, computing_ns + idle_ns DESC, rank LIMIT 1"""
        return next((int(row["rank"]) for row in self.summary.rows("rank_steps", query)), None)

    def _step(self) -> Iterator[str]:
        if slow := list(self._slow_steps(self._in_step)):
            yield from slow
            return
        query = f"""
            SELECT step, median(step_ns) AS step_ns,
              bool_and(is_judged AND NOT is_cut) AND (SELECT count(DISTINCT step) > 1 FROM rank_steps WHERE is_judged)
                AS is_compared
            FROM rank_steps WHERE {self._in_step} GROUP BY step"""
        for row in self.summary.rows("rank_steps", query):
            yield self.summary.say("explain_normal_step" if row["is_compared"] else "explain_step_length", **row)

    def _rank(self, rank: int) -> Iterator[str]:
        summary = self.summary
        healths = summary.rows("run_health", "FROM run_health")
        faults = summary.rows("slow_ranks", f"FROM slow_ranks WHERE rank = {rank}")
        for row in faults:
            yield summary.message(row, "evidence") + "".join(_cost(summary, row, one, is_alone=True) for one in healths)
        if not faults:
            yield summary.say("explain_rank_innocent", rank=rank)
            yield from (summary.message(row) for row in healths if row["verdict"] == "cannot_tell")
        yield from map(summary.message, summary.rows("slow_stages", f"FROM slow_stages WHERE {rank} IN ranks"))
        times = f"""
            SELECT rank, sum(step_ns) AS step_ns, sum(computing_ns) AS computing_ns, min(source) AS source,
              sum(exposed_communication_ns) AS communication_ns, sum(coalesce(preparing_ns, 0) + free_ns) AS idle_ns
            FROM step_times WHERE rank = {rank} AND {self._in_step} GROUP BY rank"""
        for row in summary.rows("step_times", times):
            yield summary.say("explain_rank_time", **row)
            if row["source"] == "summary":
                yield summary.say("explain_rank_summary_only", rank=rank)

    def _notable_ns(self, rank: int) -> str:
        return f"{_NOTABLE} * (SELECT sum(step_ns) FROM step_times WHERE rank = {rank} AND {self._in_step})"

    def _waits(self, rank: int) -> Iterator[str]:
        query = f"""
            SELECT waited_for, root_rank, sum(wait_ns) AS wait_ns FROM wait_chain
            WHERE rank = {rank} AND {self._in_step}
            GROUP BY ALL HAVING sum(wait_ns) > {self._notable_ns(rank)} ORDER BY 3 DESC LIMIT 3"""
        for row in self.summary.rows("wait_chain", query):
            if row["waited_for"] is None:
                yield self.summary.say("explain_waited_unseen", **row)
            elif row["root_rank"] == rank:
                yield self.summary.say("explain_waited_for_itself", **row)
            else:
                is_direct = row["root_rank"] in (row["waited_for"], None)
                yield self.summary.say("explain_waited" if is_direct else "explain_waited_through", **row)

    def _comparison(self, rank: int) -> Iterator[str]:
        """What grew most in each part: against the rank's normal step or against its peers, whichever shows more."""
        own_steps = "NULL" if self.step is None else "sum(normal_ns)"
        query = f"""
            SELECT part, name, sum(total_ns) AS total_ns, least({own_steps}, sum(peer_ns)) AS usual_ns,
              coalesce({own_steps} <= usual_ns + 0.2 * (sum(total_ns) - usual_ns), false) AS is_own,
              if(is_own, {own_steps}, usual_ns) AS said_ns
            FROM step_comparison WHERE rank = {rank} AND {self._in_step}
            GROUP BY part, name HAVING sum(total_ns) - usual_ns > {self._notable_ns(rank)}
            QUALIFY row_number() OVER (PARTITION BY part ORDER BY sum(total_ns) - usual_ns DESC, name)
              <= if(part = 'operator', 3, 1)
            ORDER BY part = 'api', sum(total_ns) - usual_ns DESC"""
        say, unnamed = self.summary.say, self.summary.say("explain_no_call")
        for row in self.summary.rows("step_comparison", query):
            against = say("explain_against_step" if row["is_own"] else "explain_against_peers")
            figures = {"total_ns": row["total_ns"], "usual_ns": row["said_ns"]}
            yield say(f"explain_{row['part']}", name=row["name"] or unnamed, against=against, **figures)
        longest = f"""
            FROM idle_gaps WHERE rank = {rank} AND {self._in_step} AND duration_ns > {self._notable_ns(rank)}
            ORDER BY duration_ns DESC LIMIT 1"""
        for row in self.summary.rows("idle_gaps", longest):
            yield say("explain_longest_gap", duration_ns=row["duration_ns"], name=row["host_call"] or unnamed)
