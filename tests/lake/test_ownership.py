"""tracelake removes or replaces only what it made, and says truly what is damaged."""

import json
import os
import shutil
import stat
import tracemalloc
import warnings

import duckdb
import polars as pl
import pytest
from invented import put
from lake_users import held, snapshot, state_of
from support import rows, run, tracelake

from tracelake.errors import QueryError
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session
from tracelake.reports.html.kept import keep_pages
from tracelake.upkeep.watch import Cursor, look

FOREIGN = """index.html runs/job/report.html runs/job/model.pt runs/job/.hydra/config.yaml runs/job/scratch/notes.txt
runs/job/scratch/0123456789ab/x runs/job/receipts/2024.json runs/job/versions/1.json runs/job/posted/1 runs/job/.env
runs/other/.hydra/config.yaml runs/other/source.json runs/other/versions/000001.json runs/other/scratch/x
data/run=job/mine.parquet data/run=job/kernels-0123456789abcdef.parquet data/run=job/sub/x data/train.bin
tables/kernels/run=job/rank=0/mine.parquet tables/mine/run=job/x.parquet seen/job@home queue/job queue/todo.txt
empty/.keep damaged/x"""


@pytest.fixture
def copied(template, tmp_path):
    return shutil.copytree(template / "lake", tmp_path / "lake", symlinks=True)


def test_a_lake_over_a_users_folder_loses_none_of_their_files(template, copied, tmp_path):
    paths = [put(copied / path, "mine") for path in FOREIGN.split()]
    other = shutil.copytree(template / "lake", tmp_path / "other", symlinks=True)
    links = {"runs/latest": "job", "runs/job/scratch/link": other, "tables/linked": other / "tables/kernels"}
    for path, target in (links | {"runs/ghost": other / "runs/job", "data/run=ghost": other / "data/run=job"}).items():
        paths.append(copied / path)
        paths[-1].symlink_to(target)
    for source in ("runs/job", "tables/kernels", "tables/probe_calls"):
        paths += snapshot(shutil.copytree(other / source, copied / f"{source}.bak", symlinks=True))
    before = {path: state_of(path) for path in paths} | snapshot(other)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        keep_pages(Lake(copied), "job")
        assert held(copied) == {"job": [0, 1, 2, 3]}
    look(None, Lake(copied), Cursor(), 0, 0)
    for command in ["rebuild --set job=x --workers 1", "verify --repair", "gc --keep 1", "gc --drop-after 0", "gc"]:
        tracelake(*command.split(), "--lake", copied)
    for name in ("other", "latest", "ghost", "job.bak"):
        tracelake("drop", name, "--lake", copied, status=2)
    assert {path: state_of(path) for path in before} == before
    assert {path.name for path in copied.glob("runs/other/*")} == {".hydra", "source.json", "versions", "scratch"}
    assert len(list(copied.glob("data/run=job/*.parquet"))) == 2


def test_nothing_is_removed_behind_a_link(copied, tmp_path):
    moved = shutil.move(copied / "data", tmp_path / "disk")
    (copied / "data").symlink_to(moved)
    before = snapshot(moved)
    assert "through a link" in tracelake("gc", "--drop-after", 0, "--lake", copied, status=3).stdout
    tracelake("drop", "job", "--lake", copied, status=2)
    assert (snapshot(moved), held(copied)) == (before, {"job": [0, 1, 2, 3]})


def test_gc_removes_what_a_dead_writer_left(copied):
    kernels = next(copied.glob("data/run=job/kernels-*"))
    left = [shutil.copy(kernels, kernels.with_name("kernels-0123456789abcdef.parquet"))]
    left += [put(copied / "runs/job/versions/.000002.json.0123456789ab", "{")]
    with Lake(copied).store.scratch("runs/job/scratch") as scratch:
        left.append(put(scratch / "deep/spill", "x"))
        tracelake("gc", "--lake", copied)
        assert not any(path.exists() for path in left)


def test_a_new_lake_needs_an_empty_folder_and_holds_no_dumps(job, tmp_path, no_models):
    put(tmp_path / "project/notes.txt", "mine")
    assert "new or empty folder" in tracelake("run", job, "--lake", tmp_path / "project", status=2).stderr
    assert [path.name for path in (tmp_path / "project").iterdir()] == ["notes.txt"]
    (tmp_path / "volume/lost+found").mkdir(parents=True)
    run(job, tmp_path / "volume")
    inside = shutil.copytree(job, tmp_path / "volume/runs/exp")
    for command in ("run", "backfill"):
        assert "inside the lake" in tracelake(command, inside, "--lake", tmp_path / "volume", status=2).stderr


@pytest.mark.parametrize(
    ("command", "private", "mode", "expected"),
    [
        ("run", "job", 0o755, 0o755),
        ("run", "job", 0o750, 0o750),
        ("run", ".", 0o700, 0o700),
        ("run", "job/*/*/kernel_details.csv", 0o600, 0o700),
        ("backfill", "job", 0o700, 0o700),
    ],
)
def test_a_new_lake_is_no_more_open_than_its_dumps(job, lake, no_models, command, private, mode, expected):
    for path in [job.parent, *job.parent.rglob("*")]:
        path.chmod(0o755)
    (job.parent if private == "." else next(job.parent.glob(private))).chmod(mode)
    (own := lake.with_name("own")).mkdir()
    own.chmod(0o775)
    umask = os.umask(0o022)
    try:
        for folder in (lake, own):
            tracelake(command, job.parent, "--lake", folder, "--format", "json")
    finally:
        os.umask(umask)
    assert [stat.S_IMODE(folder.stat().st_mode) for folder in (lake, own)] == [expected, 0o775]


@pytest.mark.parametrize("pattern", ["empty/*", "runs/job/source.json", "lake.json"])
def test_verify_finds_and_mends_what_a_power_cut_emptied(copied, pattern):
    emptied = {str(put(path, "").relative_to(copied)) for path in list(copied.glob(pattern))}
    for flags in ([], ["--repair"]):
        found = json.loads(tracelake("verify", *flags, "--lake", copied, "--format", "json", status=3).stdout)
        assert {damage["path"] for damage in found} == emptied
    tracelake("verify", "--lake", copied)
    assert pl.read_parquet(copied / "tables/slow_links/**/*.parquet").is_empty()


def test_a_run_outlives_its_only_manifest(copied):
    kernels = rows(copied, "SELECT rank, count(*) FROM kernels GROUP BY ALL ORDER BY ALL")
    put(copied / "runs/job/versions/000001.json", "")
    tracelake("verify", "--repair", "--lake", copied, status=3)
    for command in ("gc", "verify"):
        tracelake(command, "--lake", copied)
    assert rows(copied, "SELECT rank, count(*) FROM kernels GROUP BY ALL ORDER BY ALL") == kernels
    assert pl.read_parquet(copied / "tables/kernels/**/*.parquet").height == sum(count for _, count in kernels)


def test_a_lake_without_runs_gets_its_marker_back_too(copied):
    tracelake("drop", "job", "--lake", copied)
    (copied / "lake.json").unlink()
    tracelake("verify", "--repair", "--lake", copied, status=3)
    assert Lake(copied).runs() == []


def test_repair_makes_no_lake_of_a_folder_that_is_none(tmp_path):
    put(tmp_path / "lake.json", "mine")
    tracelake("verify", "--repair", "--lake", tmp_path, status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_full_disk_while_the_view_is_written_is_said_plainly(copied, monkeypatch):
    class Full:
        def __enter__(self):
            return self

        def __exit__(self, *_):
            pass

        def execute(self, query):
            raise duckdb.IOException("Could not write file: No space left on device")

    shutil.rmtree(copied / "empty")
    monkeypatch.setattr("tracelake.duck.connect", lambda **_: Full())
    assert f"cannot write {copied}/empty" in tracelake("gc", "--lake", copied, status=3).stdout


def test_a_run_that_may_not_be_read_costs_that_run_alone(copied, monkeypatch):
    (copied / "runs/locked/versions").mkdir(parents=True)
    scandir = os.scandir

    def refusing(path):
        if "locked" in str(path):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    listed = tracelake("runs", "--lake", copied)
    assert ("healthy" in listed.stdout, "locked is left out" in listed.stderr) == (True, True)
    for command in ("gc", "verify"):
        assert "Permission denied" in tracelake(command, "--lake", copied, status=3).stdout


def test_a_dry_run_writes_nothing(copied):
    (copied / "runs/job/lock").unlink()
    before = snapshot(copied)
    assert "dropped" in tracelake("gc", "--dry-run", "--drop-after", 0, "--lake", copied).stdout
    assert snapshot(copied) == before


def test_a_run_takes_less_memory_in_a_listing_than_its_manifest_does_on_disk(copied):
    manifest = (copied / "runs/job/versions/000001.json").read_text()
    for number in range(50):
        put(copied / f"runs/r{number}/versions/000001.json", manifest.replace('"run":"job"', f'"run":"r{number}"'))
    tracemalloc.start()
    versions = Lake(copied).newest_versions()
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert used < len(versions) * len(manifest)
    assert dict(versions[0].tables) == Lake(copied).version("job").tables
    assert rows(copied, "SELECT count(*) FROM ranks") == [(4 * 51,)]


def test_a_reader_whose_version_was_just_removed_is_not_told_of_damage(copied):
    with Session(Lake(copied)) as session:
        assert session.records("FROM ranks")
        tracelake("drop", "job", "--lake", copied)
        with pytest.raises(QueryError, match="version 1 of job was removed"):
            session.records("FROM kernels")
