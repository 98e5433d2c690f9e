"""A lake that 0.1.0 wrote opens whole."""

import json

import polars as pl
import pytest
from invented import put
from polars.testing import assert_frame_equal
from support import listing, rows, run, tracelake

from tracelake import open as open_lake
from tracelake.fingerprints import checksum
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session

# Counted in the dumps' own files.
KERNELS, PRODUCTS = 372, 180


def test_every_table_has_the_rows_that_were_stored_and_reading_changes_nothing(released):
    lake = released / "lake"
    before = listing(lake)
    manifest = json.loads((lake / "runs/train/versions/000002.json").read_text())
    compared = 0
    with Session(Lake(lake)) as session:
        for name, table in manifest["tables"].items():
            files = [lake / file["path"] for piece in table.get("pieces", ()) for file in piece.get("files", ())]
            if files and not name.startswith("_"):
                stored = pl.read_parquet(files, hive_partitioning=False)
                assert_frame_equal(session.frame(f"FROM {name}").select(stored.columns), stored, check_row_order=False)
                compared += 1
    assert compared > 40
    for command in (["verify"], ["runs"], ["tables"], ["history", "train"], ["diff", "train"], ["gc", "--dry-run"]):
        tracelake(*command, "--lake", lake)
    assert listing(lake) == before


def test_reports_need_no_rebuild_and_say_what_they_would_after_one(released, rebuilt):
    lake = released / "lake"
    before = listing(lake)
    old, new = (open_lake(each).run("train") for each in (lake, rebuilt))
    with pytest.warns(UserWarning, match="earlier release") as caught:
        assert old.explain().startswith("Rank 2 holds the job back")
        assert old.explain(rank=1) == new.explain(rank=1)
        assert old.findings().equals(new.findings())
        assert old.whatif(kernels=0.5, ranks=[2]) == new.whatif(kernels=0.5, ranks=[2])
        old.report(released / "train.html")
    # A figure that is left out would warn too, and so would a rebuilt run that is taken for an old one.
    assert len(caught) == 1
    assert listing(lake) == before


def test_an_old_run_is_compared_with_a_new_one_and_exported(released):
    lake = released / "lake"
    run(released / "dumps/train", lake, "--name", "again")
    result = tracelake("compare", "train", "again", "--fail-above", 1, "--format", "json", "--lake", lake)
    assert json.loads(result.stdout)["summary"][0]["change"] == 0
    tracelake("export", "train", "--to", "msprof-analyze", "-o", released / "out", "--lake", lake)
    assert list(released.rglob("cluster_analysis.db"))


def test_it_rebuilds_from_the_lake_alone(rebuilt):
    assert rows(rebuilt, "SELECT count(*) FROM kernels") == [(KERNELS,)]
    assert rows(rebuilt, "SELECT count(issued_ns) FROM kernels") == [(0,)]
    assert rows(rebuilt, "SELECT verdict FROM run_health") == [("slow_rank",)]
    assert rows(rebuilt, "SELECT rank, cause FROM slow_ranks") == [(2, "compute")]
    assert rows(rebuilt, "SELECT sum(calls) FROM my_products") == [(PRODUCTS,)]
    assert rows(rebuilt, "SELECT message FROM problems WHERE severity = 'error'") == []
    assert Lake(rebuilt).version("train").settings.values == {"regression_share": 0.1}
    tracelake("verify", "--lake", rebuilt)


def test_its_dumps_are_still_its_run_and_gc_keeps_it_whole(released):
    lake = released / "lake"
    assert [report["run"] for report in run(released / "dumps/train", lake, "--name", "train")] == ["train"]
    tracelake("gc", "--keep", 1, "--lake", lake)
    tracelake("verify", "--lake", lake)
    assert pl.read_parquet(lake / "tables/kernels/**/*.parquet").height == KERNELS


def test_runs_with_different_definitions_lose_no_row_and_are_settled_by_a_rebuild(released):
    lake = released / "lake"
    manifest = json.loads((lake / "runs/train/versions/000002.json").read_text().replace("run=train", "run=twice"))
    models = manifest["settings"]["models"]
    models["my_products"] = models["my_products"].replace("count(*)", "(2 * count(*))")
    manifest["tables"]["my_products"]["pieces"][0]["key"] = "of the other text"
    (lake / "data/run=twice").mkdir()
    for name, table in manifest["tables"].items():
        for file in (file for piece in table.get("pieces", ()) for file in piece.get("files", ())):
            stored = pl.read_parquet((lake / file["path"].replace("twice", "train")).read_bytes())
            doubled = {"calls": pl.col("calls") * 2} if name == "my_products" else {}
            stored.with_columns(run=pl.lit("twice"), **doubled).write_parquet(path := lake / file["path"])
            file |= {"size": path.stat().st_size, "checksum": checksum(path)}
    put(
        lake / "runs/twice/versions/000001.json",
        json.dumps(manifest | {"run": "twice", "number": 1, "published": "2000-01-01T00:00:00+00:00"}),
    )

    def calls(*flags):
        query = "SELECT sum(calls) FROM my_products GROUP BY run ORDER BY run"
        result = tracelake("sql", query, *flags, "--lake", lake, "--format", "csv")
        return list(map(int, result.stdout.split()[1:])), "`tracelake rebuild` settles" in result.stderr

    assert calls() == ([PRODUCTS, 2 * PRODUCTS], True)
    assert "my_products holds rows from 2 definitions" in tracelake("runs", "--lake", lake).stderr
    assert rows(lake, "SELECT run, verdict FROM runs") == [("twice", "slow_rank"), ("train", "slow_rank")]
    trends = tracelake("sql", "SELECT run, change FROM run_trends", "--lake", lake, "--format", "csv")
    assert trends.stdout.split()[1:] == ["train,", "twice,0.0"]
    stale = json.loads(tracelake("rebuild", "--dry-run", "--lake", lake, "--format", "json").stdout)
    assert [row["run"] for row in stale if row["why"] == "your model my_products changed"] == ["twice"]
    assert {row["run"] for row in stale if "changed from 0.1.0" in row["why"]} == {"train", "twice"}
    tracelake("rebuild", "twice", "--lake", lake, "--workers", 1)
    assert (calls(), calls("--at", "twice@1")) == (([PRODUCTS, PRODUCTS], False), ([2 * PRODUCTS], False))
    assert pl.read_parquet(lake / "tables/my_products/**/*.parquet")["calls"].sum() == 2 * PRODUCTS
