"""A lake that 0.1.0 wrote opens whole."""

import json

import polars as pl
from polars.testing import assert_frame_equal
from support import listing, rows, run, tracelake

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
