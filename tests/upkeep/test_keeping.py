"""Pins, restoring, a run's age, labels, and the tables over all runs."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import duckdb
import polars as pl
import pytest
import sqlglot
from invented import put
from lake_users import backfill, held
from support import answers, rows, run, tracelake

from tracelake.catalog.graph import load_catalog
from tracelake.lake.lake import Lake


@pytest.fixture
def copied(two_runs, tmp_path):
    return shutil.copytree(two_runs, tmp_path / "lake", symlinks=True)


def plain(lake, table):
    return pl.read_parquet(lake / f"tables/{table}/**/*.parquet")


def test_a_pinned_version_outlasts_gc_and_comes_back_without_its_dumps(copied, expected):
    tracelake("pin", "job@1", "--lake", copied)
    tracelake("drop", "job", "--ranks", 3, "--lake", copied)
    tracelake("gc", "--keep", 1, "--drop-after", 0, "--lake", copied)
    assert held(copied) == {"job": [0, 1, 2]}
    assert plain(copied, "runs")["run", "version", "rank_count"].rows() == [("job", 2, 3)]

    tracelake("restore", "job@1", "--lake", copied)
    history = json.loads(tracelake("history", "job", "--lake", copied, "--format", "json").stdout)
    assert [row["is_pinned"] for row in history] == [True, False, False]
    assert history[-1]["change"] == "restored version 1; rank 3 added"
    tracelake("pin", "job@1", "--remove", "--lake", copied)
    tracelake("gc", "--keep", 1, "--lake", copied)
    assert (Lake(copied).version_numbers("job"), answers(copied, "job")) == ([3], expected)
    tracelake("verify", "--lake", copied)
    for command in (
        "restore job@1",
        "restore job",
        "pin job@1",
        "pin none",
        "label none a=b",
        "label job a",
        "label job =b",
    ):
        tracelake(*command.split(), "--lake", copied, status=2)


def test_only_reading_dumps_renews_a_run(job, lake, no_models, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr("tracelake.lake.lake.now", lambda: (datetime.now(UTC) - timedelta(days=100)).isoformat())
        backfill(job.parent, lake)

    def states():
        found = tracelake("gc", "--drop-after", 90, "--dry-run", "--lake", lake, "--format", "json")
        return [row["state"] for row in json.loads(found.stdout)]

    for command in ("rebuild --set job=a", "restore job@1", f"run {job} --set job=b --format json", "gc --keep 1"):
        tracelake(*command.split(), "--lake", lake)
        assert states() == ["dropped"], command
    kernels = next(job.rglob("kernel_details.csv"))
    kernels.write_bytes(kernels.read_bytes().replace(b",MatMulV3,", b",MatMulV9,", 1))
    backfill(job.parent, lake)
    assert "dropped" not in states()


@pytest.mark.parametrize(
    "content",
    [
        b"# Of the job.\ncommit=4f2a\n\nnote = a, b\n",
        'commit: "4f2a"\r\nnote: a, b'.encode("utf-16"),
        b'\xef\xbb\xbfKey,Value\ncommit,4f2a\n,\nnote,"a, b"\n',
    ],
)
def test_labels_come_from_the_folder_the_run_and_later(job, lake, no_models, content):
    (job / "Tracelake-Labels.txt").write_bytes(content)
    run(job, lake, "--label", "experiment=it's =1")
    labels = {"commit": "4f2a", "experiment": "it's =1", "note": "a, b"}
    assert dict(rows(lake, "SELECT key, value FROM run_labels")) == labels

    tracelake("label", "job", "note=", "commit=77", "--lake", lake)
    backfill(job.parent, lake)
    put(job / "Tracelake-Labels.txt", "two words")
    assert "line 1 is not KEY=VALUE" in backfill(job.parent, lake).stderr
    assert plain(lake, "runs")["version", "labels"].rows() == [(1, "commit=77, experiment=it's =1")]
    tracelake("drop", "job", "--lake", lake)
    run(job, lake)
    assert plain(lake, "run_labels").is_empty()


@pytest.mark.parametrize("gathered_rows", [5000, 2])
def test_tables_over_all_runs_equal_their_queries_and_read_no_other_manifest(copied, monkeypatch, gathered_rows):
    monkeypatch.setattr("tracelake.lake.overview._GATHERED_ROWS", gathered_rows)
    put(
        copied.with_name("models") / "steps_of.sql",
        "-- Scope: lake\nSELECT run, sum(step_ns) AS ns FROM step_times GROUP BY 1",
    )
    failing = put(copied.with_name("models") / "failing.sql", "-- Scope: lake\nSELECT format::INT AS n FROM ranks")
    assert "failing is not in tables/" in tracelake("rebuild", "--models", failing.parent, "--lake", copied).stderr

    (other := copied / "runs/other/versions/000001.json").rename(aside := copied.with_name("aside"))
    tracelake("rebuild", "job", "--set", "job=other", "--lake", copied)
    aside.rename(other)
    for table in ("runs", "run_trends", "regressions", "operator_trends", "steps_of"):
        assert sorted(plain(copied, table).rows()) == sorted(rows(copied, f"FROM {table}")), table
    assert plain(copied, "run_trends")["run", "earlier_runs"].rows() == [("job", 0), ("other", 1)]
    [(captured_ns,)] = rows(copied, "SELECT max(captured_ns) FROM ranks")
    assert set(plain(copied, "runs")["captured_at"].dt.epoch("us")) == {captured_ns // 1000}


@pytest.mark.parametrize("table", ["run_trends", "regressions", "operator_trends"])
def test_the_trends_call_their_instant_an_instant(table):
    columns = {column.name: column for column in load_catalog().columns(table)}
    assert "since the Unix epoch" in columns["captured_ns"].doc
    assert columns["captured_at"].type == "TIMESTAMP"


def test_a_damaged_digest_is_made_anew(copied):
    for path in copied.glob("overview/*.parquet"):
        path.write_bytes(b"")
    tracelake("label", "job", "a=b", "--lake", copied)
    assert "a=b" in tracelake("runs", "--lake", copied).stdout
    assert sorted(plain(copied, "runs")["run", "verdict"].rows()) == [("job", "healthy"), ("other", "healthy")]


def test_the_declarations_name_every_table(two_runs, tmp_path):
    lake = shutil.copytree(two_runs, tmp_path / "it's [a] rank=7", symlinks=True)
    public = sorted(load_catalog().published())
    with duckdb.connect() as connection:
        connection.execute(tracelake("tables", "--dialect", "duckdb", "--lake", lake).stdout)
        assert [name for (name,) in connection.execute("SHOW TABLES").fetchall()] == public
        joined = "SELECT count(*), count(DISTINCT rank) FROM runs JOIN ranks USING (run) WHERE year(captured_at) > 2000"
        assert connection.execute(joined).fetchall() == [(8, 4)]
    for dialect, members in {"trino": '"members" ARRAY(BIGINT)', "spark": "`members` ARRAY<BIGINT>"}.items():
        text = tracelake("tables", "--dialect", dialect, "--lake", lake).stdout
        assert [statement.this.this.name for statement in sqlglot.parse(text, dialect)] == public
        assert members in text
