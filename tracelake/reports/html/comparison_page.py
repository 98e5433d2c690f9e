"""The pages of comparisons: of two profiles, and of two runs of msProbe or of msMemScope."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from tracelake.duck import connect, identifier
from tracelake.lake.pairs import Side
from tracelake.messages import catalogue, duration, percent, render
from tracelake.reports.comparison import Compared, Comparison
from tracelake.reports.dump_comparison import DumpComparison
from tracelake.reports.html.document import Fact, Overview, document
from tracelake.reports.html.figures import fill
from tracelake.reports.html.sections import Figure, PageSection, sections
from tracelake.reports.html.sources import RowSource

_TONES = {"slower": "bad", "cannot_tell": "unsure"}


def comparison_page(comparison: Comparison, language: str = "en") -> str:
    tables = dict(comparison.tables)
    named = {"compare_summary": tables.pop("summary"), "compare_causes": tables.pop("causes")}
    named["compare_items"] = pl.concat(rows.with_columns(section=pl.lit(name)) for name, rows in tables.items())
    return _page(comparison, named, _overview(comparison, language), sections("comparison"), language)


def dump_comparison_page(comparison: DumpComparison, language: str = "en") -> str:
    tables = comparison.tables
    if "accuracy_summary" in tables:
        subject, is_bad = "accuracy", tables["accuracy_summary"]["differing"][0] > 0
        headline, *sentences = comparison.accuracy_sentences(language)
    else:
        subject, is_bad = "memory", not tables["leaked_blocks"].is_empty()
        headline, sentences = comparison.leak_sentence(language), []
    label = render(f"section_{subject}", {}, language)
    gaps = comparison.gap_sentences(language)
    tone = "bad" if is_bad else "unsure" if gaps else "good"
    overview = Overview(comparison.title(language), tone, label, headline, [*sentences, *gaps])
    shown = [section for section in sections("dump_comparison") if section.id == subject]
    return _page(comparison, tables, overview, shown, language)


def _page(
    compared: Compared,
    tables: Mapping[str, pl.DataFrame],
    overview: Overview,
    shown: Sequence[PageSection],
    language: str,
) -> str:
    """A page whose figures query these tables, and name the command that prints them."""
    command = f"tracelake compare {_words(compared.base, 'base')} {_words(compared.new, 'new')} --format json"
    own = PageSection("own", tuple(Figure(name, f"FROM {identifier(name)}", limit=1000) for name in compared.own))
    with connect() as connection:
        for name, rows in {**compared.own, **tables}.items():
            connection.register(name, rows)
        source = RowSource(lambda query: connection.sql(query).pl(), printed_by=command)
        return document(overview, fill([*shown, own], source, language), language)


def _words(side: Side, name: str) -> str:
    flags = [f"--{name}-rank {rank}" for rank in side.ranks or ()]
    flags += [] if side.step is None else [f"--{name}-step {side.step}"]
    return " ".join([f"{side.version.run}@{side.version.number}", *flags])


def _overview(comparison: Comparison, language: str) -> Overview:
    summary = comparison.summary
    sign = "+" * (summary["change_ns"] > 0)
    change = "" if summary["change"] is None else sign + percent(summary["change"])
    facts = [
        Fact(render("column_change_ns", {}, language), sign + duration(summary["change_ns"]), change),
        Fact(render("column_base_ns", {}, language), duration(summary["base_ns"]), comparison.base.version.run),
        Fact(render("column_new_ns", {}, language), duration(summary["new_ns"]), comparison.new.version.run),
    ]
    causes = comparison.tables["causes"].sort("position").head(summary["verdict"] in ("slower", "faster"))
    # Where only computing is beyond its noise, the largest cause may be chance.
    causes = causes.filter(summary["decided_by"] == "step")
    sentences = [_main_cause(cause, language) for cause in causes.iter_rows(named=True)]
    return Overview(
        comparison.title(language),
        _TONES.get(summary["verdict"], "good"),
        render(f"value_{summary['verdict']}", {}, language),
        comparison.verdict(language),
        [
            *sentences,
            *comparison.call_times(language),
            render("compare_scope", summary, language),
            *comparison.gap_sentences(language),
        ],
        facts,
    )


def _main_cause(cause: dict[str, Any], language: str) -> str:
    word = f"value_{cause['cause']}"
    name = render(word, {}, language).lower() if word in catalogue() else cause["cause"]
    return render("page_main_cause", cause | {"cause": name}, language)
