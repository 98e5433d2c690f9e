"""The report of one run."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from tracelake.errors import UsageError
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.query import PageSession, Session
from tracelake.messages import duration, percent, ranges
from tracelake.reports.advice import translated
from tracelake.reports.explain import Story
from tracelake.reports.html.document import Fact, Item, Overview, Panel, Served, document
from tracelake.reports.html.experiment_page import experiment_sections
from tracelake.reports.html.figures import Filled, fill, lead_without_homes, result_of
from tracelake.reports.html.sections import sections
from tracelake.reports.html.sources import RowSource
from tracelake.reports.lead import bounds
from tracelake.reports.performance import launch_gaps
from tracelake.reports.summary import Summary

_SENTENCES_SHOWN = 3
_ITEMS_SHOWN = 3
_CULPRITS_SHOWN = 5
_TONES = {"healthy": "good", "cannot_tell": "unsure"}


def run_page(
    lake: Lake,
    version: Version,
    language: str = "en",
    *,
    ranks: Collection[int] = (),
    steps: Collection[int] = (),
    served: Served | None = None,
) -> str:
    """A file's drill-down holds `ranks` and `steps`, beside those that it picks. A served page asks for its rows."""
    with (Session if served else PageSession)(lake, {version.run: version.number}) as session:
        summary = Summary(session, version, language)
        asked = {"asked_ranks": sorted(ranks), "asked_steps": sorted(steps)}
        source = RowSource(session.frame, version, asked, lake.store.root, bool(served), hints=summary.hints)
        _check_held(summary, "rank", ranks)
        _check_held(summary, "step", steps)
        # The first screen tells the problems.
        deferred = {section.id for section in sections("run") if served} - {"problems"}
        filled = fill(sections("run"), source, language, deferred=deferred)
        if summary.kind != "profile":
            filled = _without_advice(filled)
        filled = [*experiment_sections(lake, summary), *filled]
        overview, culprits = _overview(summary, source, filled), [row["rank"] for row in summary.rows("culprits")]
        return document(overview, filled, language, source, served=served, culprits=culprits)


def _without_advice(filled: Sequence[Filled]) -> list[Filled]:
    """How to profile a job is nothing to the reader of another kind of dump."""
    kept = (replace(part, absent=[result for result in part.absent if result.is_failed]) for part in filled)
    return [part for part in kept if part.shown or part.absent]


def _check_held(summary: Summary, column: str, asked: Collection[int]) -> None:
    held = {row[column] for row in summary.rows("held_steps")} - {None} if asked else set()
    if absent := set(asked) - held:
        raise UsageError(f"{summary.version.run} has no {column} {ranges(absent)}; it has {ranges(held) or 'none'}")


def _overview(summary: Summary, source: RowSource, filled: Sequence[Filled]) -> Overview:
    overview = _result(summary, source, filled)
    troubles = _records(source, "SELECT trouble FROM troubles ORDER BY place")
    if troubles and overview.tone != "bad":
        return replace(overview, tone="bad", label=summary.say(f"value_{troubles[0]['trouble']}"))
    return overview


def _records(source: RowSource, query: str) -> list[dict[str, Any]]:
    return source.frame(source.whole_query(query)).to_dicts()


def _result(summary: Summary, source: RowSource, filled: Sequence[Filled]) -> Overview:
    if leads := _leads(summary, source):
        panels = [_gaps(summary, [part for part in filled if part.section.id == "problems"])]
        places = [part.section.id for part in filled if part.section.lead]
        evidence = [Item(summary.say("page_evidence"), leads_to=place) for place in places[:1]]
        label = summary.say("page_result")
        return Overview(summary.title(), "unsure", label, leads[0], leads[1:], panels=panels, evidence=evidence)
    panels = [_findings(summary, source), _gaps(summary, filled)]
    healths = summary.rows("run_health")
    if not healths:
        label = summary.say("value_cannot_tell")
        return Overview(summary.title(), "unsure", label, summary.say("summary_verdict_unknown"), panels=panels)
    [health] = healths
    verdict, message = health["verdict"], summary.message(health)
    told = Story(summary).sentences()
    first, *story = (sentence for topic, sentence in told if topic != "history")
    if history := [Item(sentence) for topic, sentence in told if topic == "history"]:
        panels.insert(1, Panel(summary.say("fleet_history"), history))
    # The facts below give a fault's cost. What bounds the job may take several sentences.
    headline = message if first.startswith(message) else next(bounds(summary), first)
    story = story if headline == message else [first.removeprefix(headline).strip(), *story]
    culprits = summary.rows("culprits")[:_CULPRITS_SHOWN]
    # A slow host has a sentence before those of its ranks.
    faults = len(culprits) + len(summary.rows("slow_hosts")[:_CULPRITS_SHOWN])
    return Overview(
        summary.title(),
        _TONES.get(verdict, "bad"),
        summary.say(f"value_{verdict}"),
        headline,
        [sentence for sentence in story if sentence][: max(_SENTENCES_SHOWN, faults)],
        list(_facts(summary, health)),
        panels,
        evidence=list(_evidence(summary, verdict, culprits)),
    )


def _leads(summary: Summary, source: RowSource) -> list[str]:
    """A run without steps, such as an operator's profile, is headed by what its own sections say."""
    if summary.version.filled("step_times"):
        return []
    results = [result_of(section.lead, source, summary.language) for section in sections("run") if section.lead]
    return [sentence for result in results if result.row_count for sentence in result.rows["message"]]


def _evidence(summary: Summary, verdict: str, culprits: Sequence[dict[str, Any]]) -> Iterator[Item]:
    if verdict == "slow_network" or (culprits and culprits[0]["cause"] == "link"):
        place = "communication"
    elif culprits:
        place = f"drill?rank={culprits[0]['rank']}"
    else:
        place = "drill" if verdict == "uneven_data" else "cluster"
    yield Item(summary.say("page_evidence"), leads_to=place)
    for row in culprits:
        steps = [step for step in row["steps"] or () if step is not None]
        text = summary.say("page_rank_in_steps" if steps else "page_rank", rank=row["rank"], steps=steps)
        yield Item(text, leads_to=f"drill?rank={row['rank']}")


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


def _findings(summary: Summary, source: RowSource) -> Panel:
    rows = [translated(summary, row) for row in (summary.rows("changes") or summary.ordered("findings"))[:_ITEMS_SHOWN]]
    leads = _records(source, "FROM finding_leads") if rows else []
    places = {row["position"]: lead_without_homes(row["leads_to"]) for row in leads}
    items = [
        Item(row["message"], duration(row["gain_ns"]) if row["gain_ns"] else "", row["action"], places[row["position"]])
        for row in rows
    ]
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
    lines += launch_gaps(summary)
    items = [Item(line) for line in lines or [summary.say("summary_no_problems")]]
    return Panel(summary.say("summary_problems"), items, "problems")


def _problem(summary: Summary, row: dict[str, Any]) -> str:
    where = ", ".join(filter(None, [row["ranks"] and f"rank {row['ranks']}", row["path"]]))
    return ": ".join(filter(None, [row["severity"] == "error" and summary.say("value_error"), where, row["message"]]))
