"""The server as a script sees it."""

import json
import re
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from support import listing, rows, tracelake

from tracelake.lake.failures import Failure, keep_failure
from tracelake.lake.lake import Lake
from tracelake.messages import catalogue
from tracelake.reports.html.sections import sections

WHOLE = {"from_ns": -(10**9), "until_ns": 10**9, "cells": 4096}


def get(server, path, headers=None, **query):
    connection = HTTPConnection(urlsplit(server).netloc)
    connection.request("GET", path + f"?{urlencode(query)}" * bool(query), headers=headers or {})
    response = connection.getresponse()
    return response.status, response.read().decode()


def answer(server, part, **query):
    status, text = get(server, f"/runs/slow-rank@1/{part}", **query)
    assert status == 200, text
    return json.loads(text)


def total(tracks, rank, kind, column):
    rows = (row for track in tracks if (track["rank"], track["kind"]) == (rank, kind) for row in track["rows"])
    return sum(sum(row[column]) for row in rows)


def test_pages_say_their_main_things_as_served_and_change_nothing(server, served_lake):
    keep_failure(Lake(served_lake), Failure("broken-job", "nothing <usable>", 0, 0, attempts=3))
    tracelake("label", "slow-rank", "team=vision", "--lake", served_lake)
    before = listing(served_lake)
    index = get(server, "/")[1]
    assert '<a href="/runs/slow-rank">' in index
    assert "broken-job: nothing &lt;usable&gt;" in index
    assert "team=vision" in index
    assert "<h1>Rank 5 holds the job back.</h1>" in get(server, "/runs/slow-rank")[1]

    compared = get(server, "/compare", base="slow-rank", new="slow-rank@1", base_rank=4, new_rank=5, new_step="")[1]
    assert '<header id="overview" class="unsure">' in compared
    assert re.search(r"<h1[^>]*>MatMulV3 went from [\d.]+ ms to [\d.]+ ms a step\.", compared)
    assert "connect-src" not in get(server, "/runs/slow-rank/file")[1]
    assert answer(server, "whatif", op_type="MatMulV3", kernels=0.5, ranks="5")
    assert listing(served_lake) == before


def test_it_listens_on_loopback_and_answers_only_to_this_machine_s_names(server):
    port = urlsplit(server).port
    listeners = [one for child in psutil.Process().children() for one in child.net_connections() if not one.raddr]
    assert [one.laddr.ip for one in listeners if one.laddr.port == port] == ["127.0.0.1"]
    for name, status in {"localhost:9000": 200, "[::1]:9000": 200, "lake.example": 400}.items():
        assert get(server, "/runs/slow-rank/sections/problems", {"Host": name})[0] == status


@pytest.mark.parametrize(
    ("path", "query", "status", "cause"),
    [
        ("/lake.json", {}, 404, "Not Found"),
        ("/runs/slow-rank/versions/000001.json", {}, 404, "Not Found"),
        ("/runs/..%2Flake.json", {}, 404, "Not Found"),
        ("/runs/slow-rnak", {}, 404, "Did you mean slow-rank?"),
        ("/runs/slow-rank@7", {}, 400, "has no version 7"),
        ("/runs/slow-rank", {"lang": "fr"}, 400, "lang"),
        ("/compare", {"base": "data_samples/slow-rank", "new": "slow-rank"}, 404, "the lake has no run"),
        ("/runs/slow-rank/sections/drill", {"rank": "5 OR 1"}, 400, "rank"),
        ("/runs/slow-rank/span", {"span": "5,kernel"}, 400, "a span is"),
        ("/runs/slow-rank/view", {"ranks": "8", **WHOLE}, 400, "has no rank 8; it has 0-7"),
        ("/runs/slow-rank/view", {"ranks": "0-99", **WHOLE}, 400, "from 1 to 32 ranks"),
        ("/runs/slow-rank/view", {"ranks": "0", **WHOLE, "until_ns": -(10**9)}, 400, "must be later"),
        ("/runs/slow-rank/whatif", {"host": "nan"}, 400, "a factor is from 0"),
    ],
)
def test_a_wrong_address_is_refused_with_its_cause(server, path, query, status, cause):
    found, text = get(server, path, **query)
    assert (found, cause in text) == (status, True), text


def test_a_port_in_use_is_named(server, served_lake):
    result = tracelake("serve", "--port", urlsplit(server).port, "--lake", served_lake, status=2)
    assert "Choose another with --port" in result.stderr


def test_a_view_holds_every_kernel_and_the_critical_path_in_few_cells(server, sample_lake):
    tracks = answer(server, "view", ranks="0,5", **WHOLE | {"cells": 200})["tracks"]
    assert max(len(row["start"]) for track in tracks for row in track["rows"]) < 40
    for rank in (0, 5):
        [kernels] = rows(
            sample_lake, f"SELECT count(*), sum(duration_ns) FROM kernels WHERE rank = {rank} AND NOT is_communication"
        )
        assert (total(tracks, rank, "stream", "spans"), total(tracks, rank, "stream", "busy_ns")) == kernels
    [(path_ns,)] = rows(
        sample_lake, "SELECT sum(path_ns) FROM critical_path WHERE rank = 5 AND kind IN ('kernel', 'transfer', 'host')"
    )
    assert total(tracks, 5, "path", "busy_ns") == pytest.approx(path_ns, rel=0.01)


def test_ranks_of_two_hosts_are_on_one_clock(server, sample_lake):
    [(offset_ns,)] = rows(sample_lake, "SELECT max(abs(offset_ns)) FROM clock_offsets")
    view = answer(server, "view", ranks="0,4", **WHOLE)
    ends = [max(track["rows"][0]["end"]) for track in view["tracks"] if track["which"] == "pp"]
    assert view["is_aligned"]
    assert abs(ends[0] - ends[1]) < 50_000 < offset_ns / 100


def test_every_kind_of_span_is_told_in_words(server):
    told = set()
    for track in answer(server, "view", ranks="5", from_ns=0, until_ns=10**8, cells=4096)["tracks"]:
        row = track["rows"][-1]
        spans = sorted(
            (end - start, start)
            for start, end, count in zip(row["start"], row["end"], row["spans"], strict=True)
            if count == 1
        )
        for duration_ns, start_ns in spans[-1:]:
            figures = answer(server, "span", span=f"5,{track['span']},{start_ns},{duration_ns}")
            assert figures[0]["columns"], track["key"]
            assert not any("Could not" in figure["absence"] for figure in figures)
            told |= {f"column_{name}" for figure in figures for name in figure["columns"]}
    told |= {f"control_{figure.id}" for section in sections("span") for figure in section.figures}
    assert told - catalogue().keys() == {"column_leads_to", "column_is_marked"}
