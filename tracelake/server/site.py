"""What each address answers. Nothing here writes to the lake, or takes a path from a request."""

import threading
from functools import lru_cache
from typing import Any

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from tracelake.api.arguments import run_and_version
from tracelake.api.comparing import compare
from tracelake.api.reading import Run
from tracelake.errors import UsageError, is_transient
from tracelake.lake.lake import Lake, version_path
from tracelake.messages import LANGUAGES, render
from tracelake.reports.html.comparison_page import comparison_page
from tracelake.reports.html.document import Overview, Served, document, library
from tracelake.reports.html.index_page import index_page
from tracelake.server import asking, timeline
from tracelake.server.asking import asked, listed_ranks, ranks_in_view, span_in
from tracelake.server.flames import flames
from tracelake.server.runs import HeldSpans, ServedRun
from tracelake.server.spans import RankSpans

_RUNS_KEPT = 8


class Site:
    """`language` is that of addresses which name none."""

    def __init__(self, lake: Lake, language: str) -> None:
        self.lake, self.language = lake, language
        self._held, self._opening = HeldSpans(), threading.Lock()
        self._opened = lru_cache(_RUNS_KEPT)(self._open)

    def routes(self) -> list[Route]:
        parts = (self.view, self.span, self.search, self.longest, self.flame, self.whatif, self.file)
        return [
            Route("/", self.index),
            Route("/plotly.js", self.plotly),
            Route("/compare", self.comparison),
            Route("/runs/{run}", self.run_page),
            Route("/runs/{run}/sections/{section}", self.section),
            *(Route(f"/runs/{{run}}/{part.__name__}", part) for part in parts),
        ]

    def index(self, request: Request) -> Response:
        language = asked(request, asking.Page, self.language).lang
        served = self._served(language)
        links = {run: f"/runs/{run}{served.query}" for run in served.runs}
        return HTMLResponse(index_page(self.lake, language, links, served))

    def plotly(self, _: Request) -> Response:
        headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=3600"}
        return Response(library()[0], headers=headers, media_type="text/javascript")

    def comparison(self, request: Request) -> Response:
        pair = asked(request, asking.Pair, self.language)
        changes = compare(
            self._run(pair.base.strip()).run,
            self._run(pair.new.strip()).run,
            base_ranks=listed_ranks(pair.base_rank),
            new_ranks=listed_ranks(pair.new_rank),
            base_step=pair.base_step,
            new_step=pair.new_step,
        )
        return HTMLResponse(comparison_page(changes.compared, self.lake.store.root, pair.lang, self._served(pair.lang)))

    def run_page(self, request: Request) -> Response:
        run, language = self._run_of(request), asked(request, asking.Page, self.language).lang
        return HTMLResponse(run.page(language, self._served(language, run.run)))

    def file(self, request: Request) -> Response:
        run, language = self._run_of(request), asked(request, asking.Page, self.language).lang
        saved_as = {"Content-Disposition": f'attachment; filename="{run.run.name}.html"'}
        return HTMLResponse(run.file(language), headers=saved_as)

    def section(self, request: Request) -> Response:
        choice, name = asked(request, asking.Choice, self.language), request.path_params["section"]
        return _json(self._run_of(request).section(name, choice))

    def view(self, request: Request) -> Response:
        run, view = self._run_of(request), asked(request, asking.View, self.language)
        ranks = _in_view(run, view)
        clocks = {run.clocks[rank]["clock_rank"] if rank in run.clocks else rank for rank in ranks}
        return _json(timeline.view(ranks, view) | {"is_aligned": len(clocks) == 1})

    def span(self, request: Request) -> Response:
        picked = asked(request, asking.Picked, self.language)
        return _json(self._run_of(request).span(span_in(picked.span), picked.lang))

    def search(self, request: Request) -> Response:
        search = asked(request, asking.Search, self.language)
        ranks = _in_view(self._run_of(request), search)
        return _json(timeline.neighbour(ranks, search.find, span_in(search.span), is_before=search.is_before))

    def longest(self, request: Request) -> Response:
        sought = asked(request, asking.Longest, self.language)
        spans = self._run_of(request).spans_of(sought.rank)
        return _json(timeline.longest(sought.rank, spans, sought.kind, sought.name, sought.from_ns, sought.until_ns))

    def flame(self, request: Request) -> Response:
        stretch = asked(request, asking.RankStretch, self.language)
        spans = self._run_of(request).spans_of(stretch.rank)
        return _json(flames(spans, stretch.from_ns, stretch.until_ns))

    def whatif(self, request: Request) -> Response:
        change = asked(request, asking.Change, self.language)
        kernels = {"op_types": {change.op_type: change.kernels}} if change.op_type else {"kernels": change.kernels}
        others = {"host": change.host, "transfers": change.transfers, "ranks": listed_ranks(change.ranks)}
        return _json(self._run_of(request).whatif(change.lang, **kernels, **others))

    def refusal(self, request: Request, error: Exception) -> Response:
        """A page for a reader, and the bare message for a script."""
        if isinstance(error, HTTPException):
            status, message = error.status_code, error.detail
        else:
            status, message = 503 if is_transient(error) else 400 if isinstance(error, UsageError) else 500, str(error)
        if "text/html" not in request.headers.get("accept", ""):
            return PlainTextResponse(message, status)
        language = given if (given := request.query_params.get("lang", "")) in LANGUAGES else self.language
        label = render("value_error", {}, language)
        overview = Overview(label, "bad", label, render("page_refused", {}, language), [message])
        return HTMLResponse(document(overview, [], language, served=Served(self._query(language))), status)

    def _served(self, language: str, run: Run | None = None) -> Served:
        about = (run.name, f"/runs/{run.name}@{run.version}") if run else ()
        return Served(self._query(language), self.lake.names(), *about)

    def _query(self, language: str) -> str:
        return "" if language == self.language else f"?lang={language}"

    def _run_of(self, request: Request) -> ServedRun:
        return self._run(request.path_params["run"])

    def _run(self, text: str) -> ServedRun:
        name, number = run_and_version(text)
        if not (numbers := self.lake.version_numbers(name)):
            raise HTTPException(404, str(self.lake.no_such_run(name)))
        number = numbers[-1] if number is None else number
        # A run that is dropped and made again counts its versions from 1 again.
        stamp = self.lake.store.stamp(version_path(name, number))
        with self._opening:
            return self._opened(name, number, stamp and stamp.modified_ns)

    def _open(self, name: str, number: int, _stamp: int | None) -> ServedRun:
        return ServedRun(Run(self.lake, self.lake.version(name, number)), self._held)


def _in_view(run: ServedRun, shown: asking.View | asking.Search) -> dict[int, RankSpans]:
    ranks = run.spans(ranks_in_view(shown.ranks))
    return {rank: spans.on_device() for rank, spans in ranks.items()} if shown.is_device_only else ranks


def _json(value: Any) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")
