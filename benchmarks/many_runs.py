"""How long adding a run, and `fleet`, take in lakes of each size: `python benchmarks/many_runs.py [RUNS...]`.

The lakes are filled with copies of one run's manifest. Only the tables that the lake-wide ones read get files of
their own, since adding a run opens no other.
"""

import statistics
import sys
from pathlib import Path

import msgspec
import polars as pl
from measuring import TRACELAKE, WORK, emptied, measure

from tracelake.catalog.graph import load_catalog
from tracelake.fingerprints import checksum
from tracelake.lake.lake import Lake, data_folder, version_path
from tracelake.lake.manifest import File, Piece, Table
from tracelake.lake.overview import stored_inputs

SAMPLE = Path(__file__).resolve().parents[1] / "data_samples" / "slow-rank"
REPEATS = 3


def add(lake: Path, name: str) -> float:
    return measure([*TRACELAKE, "run", SAMPLE, "--name", name, "--lake", lake, "--workers", 1]).seconds


def filled(runs: int) -> Path:
    add(folder := emptied(WORK / f"lake-of-{runs}"), "job-0")
    lake = Lake(folder)
    first = lake.version("job-0")
    inputs = {name: first.tables[name] for name in stored_inputs(load_catalog()) if first.tables[name].files}
    rows = {
        name: pl.read_parquet([lake.store.read(file.path) for file in table.files]) for name, table in inputs.items()
    }
    for run in (f"job-{number}" for number in range(1, runs)):
        tables = dict(first.tables)
        (folder / data_folder(run)).mkdir()
        for name, table in inputs.items():
            path = f"{data_folder(run)}/{name}-{'0' * 16}.parquet"
            rows[name].with_columns(run=pl.lit(run)).write_parquet(folder / path)
            file = File(path, table.rows, (folder / path).stat().st_size, checksum(folder / path))
            tables[name] = Table(table.columns, (Piece("", (file,)),))
        lake.store.create(
            version_path(run, 1), msgspec.json.encode(msgspec.structs.replace(first, run=run, tables=tables))
        )
    print(f"{runs} runs: {add(folder, 'first'):.2f} s for the first write, which reads every manifest")
    return folder


if __name__ == "__main__":
    lakes = {runs: filled(runs) for runs in map(int, sys.argv[1:] or ["30", "3000"])}
    # In turns, so that the machine's load falls on all alike.
    turns = [[add(lake, f"new-{turn}") for lake in lakes.values()] for turn in range(REPEATS)]
    medians = [statistics.median(times) for times in zip(*turns, strict=True)]
    for (runs, lake), seconds in zip(lakes.items(), medians, strict=True):
        listed = pl.read_parquet(lake / "tables/runs/*.parquet").height
        print(f"{runs} runs: {seconds:.2f} s, {seconds / medians[0]:.2f} times; tables/runs has {listed} rows")
        for how in ("from the digest", "from each run's files"):
            fleet = measure([*TRACELAKE, "fleet", "--lake", lake], watch_memory=True)
            print(f"  fleet, {how}: {fleet.seconds:.2f} s, {fleet.total_mb:.0f} MB")
            emptied(lake / "overview")
