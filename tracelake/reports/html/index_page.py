"""The page of a lake: its runs, and how their jobs change."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from tracelake.declarations import named_queries
from tracelake.lake.failures import Failure, failures
from tracelake.lake.lake import Lake
from tracelake.lake.overview import AllRuns
from tracelake.messages import render
from tracelake.reports.html.document import Fact, Item, Overview, Panel, Served, document
from tracelake.reports.html.figures import fill
from tracelake.reports.html.sections import sections
from tracelake.reports.html.sources import RowSource
from tracelake.reports.summary import QUERIES

_FAILURES_SHOWN = 20


def index_page(lake: Lake, language: str, links: Mapping[str, str], served: Served | None = None) -> str:
    """`links` gives the address of each run's page, for those that have one."""
    with AllRuns(lake) as session:
        counts = {"runs": len(session.versions), **session.records(named_queries(QUERIES)["lake_counts"].text)[0]}
        source = RowSource(session.frame, lake=lake.store.root, is_served=bool(served))
        filled = fill(sections("index"), source, language)
        counts["troubled"] = session.frame(source.whole_query("SELECT count(DISTINCT run) FROM troubles")).item()
        newest = session.versions[-1].published if session.versions else None
        unlinked = sum(version.run not in links for version in session.versions)
    failed = failures(lake)
    sentences = [render("page_index_as_of", {"time": newest.replace("T", " ")[:16]}, language)] if newest else []
    sentences += [render("page_index_unlinked", {"count": unlinked}, language)] if unlinked else []
    overview = Overview(
        render("page_index_title", {}, language),
        "unsure",
        render("page_index_title", {}, language),
        render("page_index_headline", counts, language),
        sentences,
        [Fact(render(f"page_index_{name}", {}, language), f"{count:,}") for name, count in counts.items()],
        [_failed_jobs(failed, language)] if failed else [],
    )
    return document(overview, filled, language, source, served=served, links=links)


def _failed_jobs(failed: Sequence[Failure], language: str) -> Panel:
    items = []
    for failure in sorted(failed, key=lambda failure: -failure.failed_at)[:_FAILURES_SHOWN]:
        tries = {
            "attempts": failure.attempts,
            "time": f"{datetime.fromtimestamp(failure.failed_at, UTC):%Y-%m-%d %H:%M}",
        }
        items.append(Item(f"{failure.run}: {failure.cause}", remark=render("page_index_attempts", tries, language)))
    if len(failed) > len(items):
        items.append(Item(render("summary_more", {"count": len(failed) - len(items)}, language)))
    return Panel(render("page_index_failed", {}, language), items)
