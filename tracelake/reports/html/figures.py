"""Running a page's declared figures: their rows, or why they have none."""

import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlencode

import msgspec
import polars as pl
import polars.selectors as cs

from tracelake.errors import MissingRowsWarning, QueryError
from tracelake.messages import UNITS, catalogue, ranges, render
from tracelake.privacy import without_homes
from tracelake.reports.html.sections import Figure, PageSection
from tracelake.reports.html.sources import RowSource

# Room for a deep Python stack.
_LONGEST_TEXT = 8000
_SENTENCES = ("message", "evidence", "action")


@dataclass(frozen=True)
class Result:
    figure: Figure
    query: str = ""
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)
    # Before the figure's limit.
    row_count: int = 0
    # In place of rows: what to capture, or what went wrong.
    absence: str = ""
    is_failed: bool = False
    # Its query has not been run: the page asks the server for it.
    is_deferred: bool = False

    def for_script(self, language: str) -> dict[str, Any]:
        """Text repeats, so each column of it is a list of words and their numbers."""
        counts = {"shown": self.rows.height, "count": self.row_count}
        return msgspec.structs.asdict(self.figure) | {
            "sql": self.query,
            "columns": {column.name: _packed(column) for column in self.rows},
            "left_out": render("page_left_out", counts, language) if self.row_count > self.rows.height else "",
            "absence": self.absence,
        }


@dataclass(frozen=True)
class Filled:
    section: PageSection
    shown: list[Result]
    absent: list[Result]


def fill(
    sections: Iterable[PageSection], source: RowSource, language: str, *, deferred: Collection[str] = ()
) -> list[Filled]:
    """Sections with something to show come first. `deferred` are the ids of those whose queries are run later."""
    filled = []
    for section in sections:
        results = results_of(section, source, language, is_deferred=section.id in deferred)
        shown, absent = [r for r in results if r.row_count or r.is_deferred], [r for r in results if r.absence]
        if shown or absent:
            filled.append(Filled(section, shown, absent))
    return sorted(filled, key=lambda section: not section.shown)


def results_of(section: PageSection, source: RowSource, language: str, *, is_deferred: bool = False) -> list[Result]:
    figures = (figure for figure in section.figures if figure.only in (None, "served" if source.is_served else "file"))
    return [result_of(figure, source, language, is_deferred=is_deferred) for figure in figures]


def result_of(figure: Figure, source: RowSource, language: str, *, is_deferred: bool = False) -> Result:
    hint = figure.capture and render(source.hints.get(figure.capture, figure.capture), {}, language)
    empty = Result(figure, absence=hint or "")
    for name in figure.needs if source.version else ():
        table = source.version.tables.get(name) if source.version else None
        if table is None:
            return Result(figure, absence=render("page_not_built", {}, language))
        if table.error:
            return _failed(figure, f"{name}: {table.error}", language)
        if not table.rows:
            return empty
    if is_deferred:
        return Result(figure, is_deferred=True)
    query = source.whole_query(figure.sql)
    try:
        rows = source.frame(query)
    except QueryError as error:
        warnings.warn(f"the figure {figure.id} is left out: {error}", MissingRowsWarning, stacklevel=2)
        return _failed(figure, str(error), language)
    if rows.is_empty():
        return empty
    return Result(figure, query, _worded(rows.head(figure.limit), language), rows.height)


def _failed(figure: Figure, error: str, language: str) -> Result:
    return Result(figure, absence=render("page_failed", {"error": error.partition("\n")[0]}, language), is_failed=True)


def _worded(rows: pl.DataFrame, language: str) -> pl.DataFrame:
    """Keys and arguments become sentences in the reader's language, and lists become text."""
    for column in rows.select(cs.list()):
        spell = ranges if column.dtype == pl.List(pl.Int64) else UNITS["list"]
        texts = [None if items is None else spell([i for i in items if i is not None]) for items in column.to_list()]
        rows = rows.with_columns(pl.Series(column.name, texts, pl.String))
    for name in (name for name in _SENTENCES if f"{name}_key" in rows.columns):
        sentences = [
            render(key, row["message_args"], language) if (key := row[f"{name}_key"]) in catalogue() else row.get(name)
            for row in rows.iter_rows(named=True)
        ]
        rows = rows.with_columns(pl.Series(name, sentences, pl.String)).drop(f"{name}_key")
    return rows.drop("message_args", strict=False)


def _packed(column: pl.Series) -> dict[str, Any]:
    if column.dtype.is_integer() or column.dtype == pl.Boolean:
        return {"values": column.to_list()}
    if column.dtype.is_numeric():
        numbers = column.cast(pl.Float64).to_frame().select(pl.when(cs.all().is_finite()).then(cs.all()))
        return {"values": numbers.to_series().round_sig_figs(7).to_list()}
    texts = column.cast(pl.String).str.slice(0, _LONGEST_TEXT)
    words = texts.drop_nulls().unique(maintain_order=True)
    cleaned = lead_without_homes if column.name == "leads_to" else without_homes
    return {"words": list(map(cleaned, words)), "values": texts.cast(pl.Enum(words)).to_physical().to_list()}


def lead_without_homes(lead: str) -> str:
    """The names in an address are encoded, which would hide a home folder."""
    place, mark, query = lead.partition("?")
    return place + mark + urlencode([(key, without_homes(value)) for key, value in parse_qsl(query)], safe=",:")
