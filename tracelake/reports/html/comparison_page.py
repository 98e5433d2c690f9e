"""The pages of comparisons: of two profiles, and of two runs of `msprof op`, msProbe or msMemScope."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any

import polars as pl

from tracelake.duck import connect, identifier
from tracelake.lake.pairs import Side
from tracelake.messages import catalogue, duration, render
from tracelake.reports.comparison import Compared, Comparison, Timed, label, signed, signed_percent
from tracelake.reports.dump_comparison import DumpComparison
from tracelake.reports.html.document import Fact, Overview, Served, document
from tracelake.reports.html.figures import fill
from tracelake.reports.html.sections import Figure, PageSection, sections
from tracelake.reports.html.sources import RowSource
from tracelake.reports.launch_comparison import LaunchComparison

_TONES = {"slower": "bad", "cannot_tell": "unsure"}
_Parts = tuple[Mapping[str, pl.DataFrame], Overview, Sequence[PageSection]]


def comparison_page(compared: Compared, lake: str, language: str = "en", served: Served | None = None) -> str:
    """Its figures query the comparison's tables, and name the command that prints them."""
    tables, overview, shown = _parts(compared, language)
    command = f"tracelake compare {_words(compared.base, 'base')} {_words(compared.new, 'new')} --format json"
    own = PageSection("own", tuple(Figure(name, f"FROM {identifier(name)}", limit=1000) for name in compared.own))
    with connect() as connection:
        for name, rows in {**compared.own, **tables}.items():
            connection.register(name, rows)
        source = RowSource(lambda query: connection.sql(query).pl(), lake=lake, printed_by=command)
        filled = fill([*shown, own], source, language)
    return document(_framed(overview, compared, language), filled, language, source, served=served)


@singledispatch
def _parts(compared: Compared, language: str) -> _Parts:
    raise NotImplementedError


@_parts.register
def _of_profiles(comparison: Comparison, language: str) -> _Parts:
    tables = dict(comparison.tables)
    named = {"compare_summary": tables.pop("summary"), "compare_causes": tables.pop("causes")}
    named["compare_items"] = pl.concat(rows.with_columns(section=pl.lit(name)) for name, rows in tables.items())
    named["_rank_changes"] = comparison.by_rank
    return named, _overview(comparison, language), sections("comparison")


@_parts.register
def _of_dumps(comparison: DumpComparison, language: str) -> _Parts:
    tables = comparison.tables
    if "accuracy_summary" in tables:
        subject, is_bad = "accuracy", tables["accuracy_summary"]["differing"][0] > 0
        headline, *sentences = comparison.accuracy_sentences(language)
    else:
        subject, is_bad = "memory", not tables["leaked_blocks"].is_empty()
        headline, sentences = comparison.leak_sentence(language), []
    overview = Overview(
        "", "bad" if is_bad else "good", render(f"section_{subject}", {}, language), headline, sentences
    )
    return tables, overview, [section for section in sections("dump_comparison") if section.id == subject]


@_parts.register
def _of_launches(comparison: LaunchComparison, language: str) -> _Parts:
    verdict = comparison.summary["verdict"]
    headline, *sentences = comparison.lead(language)
    for kernel in comparison.shared_kernels()[:1]:
        first, *rest = comparison.kernel_sentences(kernel, language)
        sentences += [f"{kernel['kernel']}: {first}", *rest]
    tone, tag = _TONES.get(verdict, "good"), render(f"value_{verdict}", {}, language)
    overview = Overview("", tone, tag, headline, sentences, _facts(comparison, "column_launch_change_ns", language))
    return comparison.tables, overview, sections("launch_comparison")


def _framed(overview: Overview, compared: Compared, language: str) -> Overview:
    """With what the sides are. What could not be compared comes first, and then nothing is green."""
    gaps = compared.gap_sentences(language)
    lines = [*gaps, overview.headline, *overview.sentences]
    sides = {"base": compared.base, "new": compared.new}
    return replace(
        overview,
        title=render("page_compare_title", {name: label(side) for name, side in sides.items()}, language),
        tone="unsure" if gaps and overview.tone == "good" else overview.tone,
        headline=lines[0],
        sentences=[*lines[1:], render("page_compare_sources", {k: _source(v) for k, v in sides.items()}, language)],
    )


def _source(side: Side) -> str:
    """The job's folder; or its file, if that is all there is."""
    location, parts = side.version.location, side.version.parts
    return posixpath.join(location, parts[0].path).removesuffix("/.") if len(parts) == 1 else location


def _words(side: Side, name: str) -> str:
    flags = [f"--{name}-rank {rank}" for rank in side.ranks or ()]
    flags += [] if side.step is None else [f"--{name}-step {side.step}"]
    return " ".join([f"{side.version.run}@{side.version.number}", *flags])


def _facts(comparison: Timed, change_key: str, language: str) -> list[Fact]:
    summary = comparison.summary
    return [
        Fact(
            render(change_key, {}, language),
            signed(summary["change_ns"], "ns"),
            signed_percent(summary["change"]),
        ),
        Fact(render("column_base_ns", {}, language), duration(summary["base_ns"]), comparison.base.version.run),
        Fact(render("column_new_ns", {}, language), duration(summary["new_ns"]), comparison.new.version.run),
    ]


def _overview(comparison: Comparison, language: str) -> Overview:
    summary = comparison.summary
    verdict = summary["verdict"]
    tone, tag, sentences = _TONES.get(verdict, "good"), f"value_{verdict}", [comparison.verdict(language)]
    if cause := comparison.main_cause():
        sentences.append(" ".join([*_cause_sentences(cause, language), *comparison.lone_rank(language)]))
    elif hidden := comparison.hidden_change(language):
        tone, tag, sentences = "unsure", "page_own_work", [*hidden, *sentences]
    headline, *rest = *sentences, *comparison.call_times(language), render("compare_scope", summary, language)
    return Overview(
        "", tone, render(tag, {}, language), headline, rest, _facts(comparison, "column_change_ns", language)
    )


def _cause_sentences(cause: dict[str, Any], language: str) -> Iterator[str]:
    word = f"value_{cause['cause']}"
    name = render(word, {}, language).lower() if word in catalogue() else cause["cause"]
    yield render("page_main_cause", cause | {"cause": name}, language)
    if cause["induced_ns"] * cause["change_ns"] > 0 and cause["cause"] != "waiting":
        yield render("page_cause_parts", cause | {"own_ns": cause["new_ns"] - cause["base_ns"]}, language)
