"""The report of one run."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from tracelake.errors import UsageError
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.query import Session
from tracelake.messages import duration, percent, ranges
from tracelake.reports.advice import translated
from tracelake.reports.explain import Story
from tracelake.reports.html.document import Fact, Item, Overview, Panel, document
from tracelake.reports.html.figures import Filled, fill, result_of
from tracelake.reports.html.sections import sections
from tracelake.reports.html.sources import RowSource
from tracelake.reports.lead import bounds
from tracelake.reports.summary import Summary

_SENTENCES_SHOWN = 3
_ITEMS_SHOWN = 3
_TONES = {"healthy": "good", "cannot_tell": "unsure"}


def run_page(
    lake: Lake, version: Version, language: str = "en", *, ranks: Collection[int] = (), steps: Collection[int] = ()
) -> str:
    """The drill-down holds `ranks` and `steps`, beside those that it picks."""
    with Session(lake, {version.run: version.number}) as session:
        summary = Summary(session, version, language)
        source = RowSource(session.frame, version, ranks, steps, hints=summary.hints)
        _check_held(summary, "rank", ranks)
        _check_held(summary, "step", steps)
        filled = fill(sections("run"), source, language)
        culprits = summary.rows("culprits")
        return document(_overview(summary, source, filled), filled, language, culprits=[c["rank"] for c in culprits])


def _check_held(summary: Summary, column: str, asked: Collection[int]) -> None:
    held = {row[column] for row in summary.rows("held_steps")} - {None} if asked else set()
    if absent := set(asked) - held:
        raise UsageError(f"{summary.version.run} has no {column} {ranges(absent)}; it has {ranges(held) or 'none'}")


def _overview(summary: Summary, source: RowSource, filled: Sequence[Filled]) -> Overview:
    if leads := _leads(summary, source):
        panels = [_gaps(summary, [part for part in filled if part.section.id == "problems"])]
        label, evidence = summary.say("page_result"), filled[0].section.id
        return Overview(summary.title(), "unsure", label, leads[0], leads[1:], panels=panels, evidence=evidence)
    panels = [_findings(summary), _gaps(summary, filled)]
    healths = summary.rows("run_health")
    if not healths:
        label = summary.say("value_cannot_tell")
        return Overview(summary.title(), "unsure", label, summary.say("summary_verdict_unknown"), panels=panels)
    [health] = healths
    verdict, message = health["verdict"], summary.message(health)
    first, *story = (sentence for _, sentence in Story(summary).sentences())
    # The facts below give a fault's cost. What bounds the job may take several sentences.
    headline = message if first.startswith(message) else next(bounds(summary), first)
    story = story if headline == message else [first.removeprefix(headline).strip(), *story]
    return Overview(
        summary.title(),
        _TONES.get(verdict, "bad"),
        summary.say(f"value_{verdict}"),
        headline,
        [sentence for sentence in story if sentence][:_SENTENCES_SHOWN],
        list(_facts(summary, health)),
        panels,
        evidence=_evidence(summary, verdict),
    )


def _leads(summary: Summary, source: RowSource) -> list[str]:
    """A run without steps, such as an operator's profile, is headed by what its own sections say."""
    if summary.version.filled("step_times"):
        return []
    results = [result_of(section.lead, source, summary.language) for section in sections("run") if section.lead]
    return [sentence for result in results if result.row_count for sentence in result.rows["message"]]


def _evidence(summary: Summary, verdict: str) -> str:
    causes = [row["cause"] for row in summary.rows("culprits")[:1]]
    if verdict == "slow_network" or causes == ["link"]:
        return "communication"
    return "drill" if causes or verdict == "uneven_data" else "cluster"


def _facts(summary: Summary, health: dict[str, Any]) -> Iterator[Fact]:
    say = summary.say
    if health["lost_ns"] and health["captured_ns"] and health["verdict"] != "cannot_tell":
        # A stage's work can be moved, but not made to vanish.
        balanced = [
            row["balanced_gain_ns"] for row in summary.rows("slow_stages") if row["balanced_gain_ns"] is not None
        ]
        gain_ns = max(balanced, default=None) if health["verdict"] == "slow_stage" else health["lost_ns"]
        if gain_ns is not None:
            remark = say("page_gain_of", gain_ns=gain_ns, captured_ns=health["captured_ns"])
            yield Fact(say("page_gain"), percent(gain_ns / health["captured_ns"]), remark)
    for row in (row for row in summary.rows("run_summaries") if row["step_ns"]):
        yield Fact(say("column_step_ns"), duration(row["step_ns"]), say("page_median_step"))
        for part in ("computing_ns", "exposed_communication_ns", "idle_ns"):
            if row[part] is not None:
                remark = say("page_per_step", part_ns=row[part])
                yield Fact(say(f"column_{part}"), percent(row[part] / row["step_ns"]), remark)


def _findings(summary: Summary) -> Panel:
    rows = [translated(summary, row) for row in (summary.rows("changes") or summary.ordered("findings"))[:_ITEMS_SHOWN]]
    items = [Item(row["message"], duration(row["gain_ns"]) if row["gain_ns"] else "", row["action"]) for row in rows]
    nothing = "page_findings_failed" if summary.version.tables["findings"].error else "page_no_findings"
    return Panel(summary.say("page_top_findings"), items or [Item(summary.say(nothing))], "findings")


def _gaps(summary: Summary, filled: Sequence[Filled]) -> Panel:
    found = [result for part in filled for result in part.shown if result.figure.id == "problems"]
    problems = [_problem(summary, row) for result in found for row in result.rows.head(_ITEMS_SHOWN).to_dicts()]
    if found and found[0].row_count > _ITEMS_SHOWN:
        problems.append(summary.say("summary_more", count=found[0].row_count - _ITEMS_SHOWN))
    titles = [summary.say(f"figure_{result.figure.id}") for part in filled if part.shown for result in part.absent]
    titles += [summary.say(f"section_{part.section.id}") for part in filled if not part.shown]
    lines = [*problems, *([summary.say("page_no_data_for", titles=titles)] if titles else [])]
    items = [Item(line) for line in lines or [summary.say("summary_no_problems")]]
    return Panel(summary.say("summary_problems"), items, "problems")


def _problem(summary: Summary, row: dict[str, Any]) -> str:
    where = ", ".join(filter(None, [row["ranks"] and f"rank {row['ranks']}", row["path"]]))
    return ": ".join(filter(None, [row["severity"] == "error" and summary.say("value_error"), where, row["message"]]))
