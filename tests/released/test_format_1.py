"""A lake that 0.1.0 wrote opens whole."""

import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import listing, rows, run, tracelake

from tracelake import open as open_lake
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
