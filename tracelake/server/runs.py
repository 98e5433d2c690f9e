"""One version of a run as the server gives it: its page, and the rows that the page asks for."""

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from tracelake.api.reading import Run
from tracelake.errors import UsageError
from tracelake.messages import ranges
from tracelake.reports.html.document import Served
from tracelake.reports.html.figures import results_of
from tracelake.reports.html.run_page import run_page
from tracelake.reports.html.sections import PageSection, sections
from tracelake.reports.html.sources import RowSource
from tracelake.reports.prediction import prediction_sentences
from tracelake.server.asking import Choice, Span
from tracelake.server.sessions import RankSession
from tracelake.server.spans import RankSpans, read_spans

# Ranks out of view stay in memory while all together are within both of these. A span takes 20 bytes.
_SPANS_KEPT = 5_000_000
_RANKS_KEPT = 64


class ServedRun:
    def __init__(self, run: Run, held: "HeldSpans") -> None:
        self.run, self._held = run, held
        self._lake, self._version = run.current.lake, run.current.manifest

    def page(self, language: str, served: Served) -> str:
        return run_page(self._lake, self._version, language, served=served)

    def file(self, language: str) -> str:
        return run_page(self._lake, self._version, language)

    def section(self, name: str, choice: Choice) -> list[Any]:
        """The figures of the drill-down need a rank. Without one, a section that has a menu gives only that."""
        section = _named(sections("run"), name)
        menus = [figure for figure in section.figures if figure.chart == "menu"]
        others = [figure for figure in section.figures if figure not in menus]
        figures = menus if menus and choice.rank is None else others
        values = {"rank": choice.rank, "step": choice.step, "peer": choice.peer, "peer_step": choice.peer_step}
        ranks = [one for one in (choice.rank, choice.peer) if one is not None]
        return self._figures(PageSection(name, tuple(figures)), choice.lang, ranks, values)

    def span(self, span: Span, language: str) -> list[Any]:
        """All that is known of it."""
        zero_ns = self.spans_of(span.rank).zero_ns
        values = {"rank": span.rank, "start_ns": span.start_ns + zero_ns, "duration_ns": span.duration_ns}
        return self._figures(_named(sections("span"), span.kind), language, [span.rank], values | {"zero_ns": zero_ns})

    def whatif(self, language: str, **changes: Any) -> list[str]:
        prediction = self.run.whatif(**changes)
        with self.run.summary(language) as summary:
            return list(prediction_sentences(summary, prediction))

    def spans_of(self, rank: int) -> RankSpans:
        """One of the ranks in view. The others stay in memory."""
        return self.spans([rank], may_forget=False)[rank]

    def spans(self, ranks: Sequence[int], *, may_forget: bool = True) -> dict[int, RankSpans]:
        held = {part.rank for part in self._version.parts}
        if absent := set(ranks) - held:
            raise UsageError(f"{self.run.name} has no rank {ranges(absent)}; it has {ranges(held)}")
        return self._held.of(self, ranks, may_forget=may_forget)

    def read_spans(self, rank: int) -> RankSpans:
        with RankSession(self._lake, self._version, [rank]) as session:
            return read_spans(session, rank, self.clocks.get(rank, {}).get("zero_ns"))

    @cached_property
    def clocks(self) -> dict[int, dict[str, int]]:
        """By rank. Ranks with the same `clock_rank` have been aligned."""
        with self._source() as source:
            return source.frame(source.whole_query("FROM clocks")).rows_by_key("rank", named=True, unique=True)

    @cached_property
    def _hints(self) -> dict[str, str]:
        with self.run.summary() as summary:
            return summary.hints

    def _figures(
        self, section: PageSection, language: str, ranks: Collection[int], values: Mapping[str, int | None]
    ) -> list[Any]:
        with self._source(ranks, values) as source:
            return [result.for_script(language) for result in results_of(section, source, language)]

    @contextmanager
    def _source(
        self, ranks: Collection[int] = (), values: Mapping[str, int | None] | None = None
    ) -> Iterator[RowSource]:
        with RankSession(self._lake, self._version, ranks) as session:
            yield RowSource(session.frame, session.versions[0], values or {}, is_served=True, hints=self._hints)


class HeldSpans:
    """The spans of the ranks last looked at, over all runs."""

    def __init__(self) -> None:
        self._spans: dict[tuple[ServedRun, int], RankSpans] = {}
        self._lock = threading.Lock()

    def of(self, run: ServedRun, ranks: Sequence[int], *, may_forget: bool) -> dict[int, RankSpans]:
        wanted = [(run, rank) for rank in ranks]
        with self._lock:
            for key in [key for key in self._spans if may_forget and key not in wanted]:
                if len(self._spans) <= _RANKS_KEPT and sum(map(len, self._spans.values())) <= _SPANS_KEPT:
                    break
                del self._spans[key]
            for key in wanted:
                self._spans[key] = self._spans.pop(key) if key in self._spans else run.read_spans(key[1])
            return {rank: self._spans[run, rank] for rank in ranks}


def _named(offered: Sequence[PageSection], name: str) -> PageSection:
    for section in offered:
        if section.id == name:
            return section
    raise UsageError(f"{name!r} is none of {', '.join(section.id for section in offered)}")
