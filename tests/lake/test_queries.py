import csv
import io
import json

import duckdb
import polars as pl
import pytest
from support import listing, rows, tracelake

import tracelake as library
from tracelake.catalog.graph import load_catalog
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session


def sql(lake, query, *arguments, status=0):
    return tracelake("sql", query, "--lake", lake, *arguments, status=status)


def test_the_summary_names_the_planted_rank_on_one_screen(samples, sample_lake):
    screen = tracelake("run", samples, "--lake", sample_lake).stdout
    assert "rank 5" in screen.lower().partition("Where a step")[0]
    assert all(heading in screen for heading in ("Verdict", "Links", "Top operators", "Not captured", "Next"))
    assert len(screen.splitlines()) <= 50


def test_formats_keep_numbers_exact_and_text_inert(sample_lake):
    query = "SELECT 1736408883704643212 AS ns, sum(rank) AS total, '=1+1' AS text, chr(27) AS escape, NULL AS unknown FROM ranks"
    [row] = json.loads(sql(sample_lake, query, "--format", "json").stdout)
    assert row == {"ns": 1736408883704643212, "total": 28, "text": "=1+1", "escape": "\x1b", "unknown": None}
    assert list(csv.reader(io.StringIO(sql(sample_lake, query, "--format", "csv").stdout)))[1][:3] == [
        "1736408883704643212",
        "28",
        "'=1+1",
    ]
    assert "\x1b" not in sql(sample_lake, query).stdout


def test_json_keeps_columns_of_one_name(sample_lake):
    printed = sql(sample_lake, "SELECT 1 AS a, 2 AS a, 3 AS a_1", "--format", "json").stdout
    assert json.loads(printed) == [{"a": 1, "a_2": 2, "a_1": 3}]


def test_python_gets_a_polars_frame(sample_lake):
    frame = library.open(sample_lake).sql("SELECT run, rank FROM slow_ranks")
    assert isinstance(frame, pl.DataFrame)
    assert frame.rows() == [("slow-rank", 5)]


@pytest.mark.parametrize(
    ("query", "suggestion"),
    [
        ("FROM step_time", "step_times"),
        ("SELECT computng_ns FROM step_times", "computing_ns"),
        ("SELECT k.nam FROM kernels k", "name"),
    ],
)
def test_a_mistyped_name_gets_a_suggestion(sample_lake, query, suggestion):
    assert f"Did you mean {suggestion}" in sql(sample_lake, query, status=2).stderr


@pytest.mark.parametrize(
    "query",
    [
        "COPY ranks TO '{lake}/lake.json'",
        "SELECT 1; COPY (SELECT 1) TO '{lake}/lake.json'",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO '{lake}/lake.json'",
        "WITH x AS (COPY (SELECT 1) TO '{lake}/lake.json') SELECT 1",
        "EXPLAIN (ANALYZE) WITH x AS (COPY (SELECT 1) TO '{lake}/lake.json') SELECT 1",
        "WITH x AS (COPY (SELECT 1) TO '{lake}/lake.json') PIVOT ranks ON rank",
        "FROM {hidden}",
        "FROM query($q$FROM {hidden}$q$)",
        "PIVOT (FROM {hidden}) ON a",
        "SELECT 1) UNION ALL (SELECT 2",
        "ATTACH '{lake}/x.db'",
        "CREATE TABLE x AS SELECT 1",
        "INSTALL httpfs",
        "FROM enable_logging(storage = 'file', storage_path = '{lake}/logs')",
        "SELECT '湖' FROM query /* */ ('FROM enable_' || 'logging()')",
        "",
        "SELECT '\udcff'",
    ],
)
def test_a_query_never_changes_the_lake(sample_lake, query):
    before = listing(sample_lake)
    copy = f"WITH x AS (COPY (SELECT 1) TO '{sample_lake}/lake.json') SELECT 1 AS a"
    hidden = f"json_execute_serialized_sql(json_serialize_sql($${copy}$$))"
    sql(sample_lake, query.format(lake=sample_lake, hidden=hidden), status=2)
    assert listing(sample_lake) == before


@pytest.mark.parametrize(
    "query",
    [
        "FROM ranks;",
        "DESCRIBE kernels",
        "SUMMARIZE step_times",
        "SHOW TABLES",
        "EXPLAIN FROM ranks",
        "explain analyze FROM ranks; -- Timed.",
        "SELECT 1 AS copy, 2 AS update FROM query_table('ranks'), unnest([1]), range(1)",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) FROM n, (VALUES (1), (2))",
        "PIVOT step_times ON step USING sum(free_ns) GROUP BY rank",
    ],
)
def test_other_ways_of_asking_work(sample_lake, query):
    assert json.loads(sql(sample_lake, query, "--format", "json").stdout)


def test_a_query_may_join_a_file_of_the_users(sample_lake, tmp_path):
    (tmp_path / "racks.csv").write_text("rank,rack\n5,B\n")
    assert rows(sample_lake, f"SELECT rack FROM slow_ranks JOIN '{tmp_path}/racks.csv' USING (rank)") == [("B",)]


def test_runs_tables_and_describe(sample_lake):
    def listed(*arguments):
        return json.loads(tracelake(*arguments, "--lake", sample_lake, "--format", "json").stdout)

    assert [(run["run"], run["ranks"], run["verdict"]) for run in listed("runs")] == [("slow-rank", 8, "slow_rank")]
    assert {table["table"]: table["rows"] for table in listed("tables")}["step_times"] == 24
    assert [column["column"] for column in listed("describe", "step_times")][:4] == ["run", "rank", "step", "step_ns"]
    assert "Did you mean kernels" in tracelake("describe", "kernel", "--lake", sample_lake, status=2).stderr


def test_a_plain_glob_gives_other_tools_the_same_rows(torch_lake):
    folders = sorted((torch_lake / "tables").iterdir())
    tables = Lake(torch_lake).version("torch-db-level1").tables
    assert [folder.name for folder in folders] == sorted(load_catalog().published())
    with Session(Lake(torch_lake)) as session:
        for folder in folders:
            pattern = f"{folder}/**/*.parquet"
            columns = list(tables[folder.name].columns if folder.name in tables else load_catalog().types(folder.name))
            frames = [
                session.frame(f"FROM {folder.name}"),
                duckdb.sql(f"FROM '{pattern}'").pl(),
                pl.read_parquet(pattern),
            ]
            assert all(frame.columns == columns for frame in frames), folder.name
            ours, *theirs = (frame.hash_rows().sort().to_list() for frame in frames)
            assert theirs == [ours, ours], folder.name


@pytest.mark.parametrize(
    ("query", "looked_at"),
    [
        ("SELECT count(*) FROM ranks WHERE rank > 0 AND run = 'torch-db-level0'", 1),
        ("SELECT count(*) FROM ranks WHERE run IN ('torch-db-level0', 'torch-db-level1')", 2),
        ("SELECT count(*) FROM ranks WHERE run = 'torch-db-level0' OR rank = 3", 5),
        ("SELECT (SELECT count(*) FROM ranks) FROM steps WHERE run = 'torch-db-level0'", 5),
        ("SELECT earlier_runs FROM run_trends WHERE run = 'torch-db-level1'", 5),
    ],
)
def test_a_query_on_one_run_looks_at_no_other(torch_lake, query, looked_at):
    with Session(Lake(torch_lake), only_query=query) as session:
        assert len(session.versions) == looked_at
        assert list(session.rows(query)[1]) == rows(torch_lake, query)
