"""The page of a lake: its runs, and how their jobs change."""

from collections.abc import Mapping

from tracelake.declarations import named_queries
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session
from tracelake.messages import render
from tracelake.reports.html.document import Fact, Overview, document
from tracelake.reports.html.figures import fill
from tracelake.reports.html.sections import sections
from tracelake.reports.html.sources import RowSource
from tracelake.reports.summary import QUERIES


def index_page(lake: Lake, language: str = "en", links: Mapping[str, str] | None = None) -> str:
    """`links` gives the address of each run's page, for those that have one."""
    with Session(lake) as session:
        counts = {"runs": len(session.versions), **session.records(named_queries(QUERIES)["lake_counts"].text)[0]}
        filled = fill(sections("index"), RowSource(session.frame), language)
        newest = session.versions[-1].published if session.versions else None
    overview = Overview(
        render("page_index_title", {}, language),
        "unsure",
        render("page_index_title", {}, language),
        render("page_index_headline", counts, language),
        [render("page_index_as_of", {"time": newest.replace("T", " ")[:16]}, language)] if newest else [],
        [Fact(render(f"page_index_{name}", {}, language), f"{count:,}") for name, count in counts.items()],
    )
    return document(overview, filled, language, links=links)
