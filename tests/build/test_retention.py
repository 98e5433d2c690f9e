"""What was ingested stays until it is dropped."""

import json
import os
import shutil

import polars as pl
import pytest
from invented import prof, put, summary
from lake_users import backfill, capture_again, folder_of, held, probe, sense
from support import copy, rows, run, small_job, tracelake

from tracelake.build import ingest
from tracelake.catalog.schemas import schemas
from tracelake.lake.lake import Lake

pytestmark = pytest.mark.usefixtures("no_models")


def contents(lake):
    tables = Lake(lake).version("job").tables
    filled = [name for name, table in tables.items() if table.rows]
    return {name: rows(lake, f"FROM {name} ORDER BY ALL") for name in filled}


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    return small_job(tmp_path_factory.mktemp("traced") / "job", dp=2, trace=True, memory=True)


def test_deleting_dumps_file_by_file_changes_nothing(traced, tmp_path, lake):
    job = copy(traced, tmp_path / "root/job")
    backfill(job.parent, lake)
    files = sorted(path for path in folder_of(job, 1).rglob("*") if path.is_file())
    for path in files[::2] + files[1::2]:
        path.unlink()
        assert "keeps what was read of rank 1" in backfill(job.parent, lake).stderr
    assert Lake(lake).version_numbers("job") == [1]
    assert Lake(lake).runs() == ["job"]


@pytest.mark.parametrize("name", ["kernel_details.csv", "trace_view.json", "communication.json"])
def test_a_file_that_is_damaged_for_a_while_keeps_its_rows(traced, tmp_path, lake, name):
    job = copy(traced, tmp_path / "job")
    run(job, lake)
    before, path = contents(lake), folder_of(job, 1) / "ASCEND_PROFILER_OUTPUT" / name
    content = path.read_bytes()
    for damaged in (b"", content[: len(content) // 2]):
        path.write_bytes(damaged)
        assert name in tracelake("run", job, "--lake", lake, "--format", "json", status=3).stderr
        assert contents(lake) == before
    path.write_bytes(content)
    assert run(job, lake)[0]["version"] == 1


def test_a_table_that_is_cut_between_two_rows_keeps_the_rest(job, lake):
    run(job, lake)
    before, path = contents(lake), folder_of(job, 1) / "ASCEND_PROFILER_OUTPUT/kernel_details.csv"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:5]))
    for _ in range(2):
        assert "keeps what was read of rank 1" in backfill(job, lake).stderr
        assert contents(lake)["kernels"] == before["kernels"]


def test_a_mended_file_is_read_beside_the_rows_of_a_deleted_one(traced, tmp_path, lake):
    job = copy(traced, tmp_path / "job")
    run(job, tmp_path / "whole")
    output = folder_of(job, 1) / "ASCEND_PROFILER_OUTPUT"
    content = (output / "communication.json").read_bytes()
    (output / "communication.json").write_text("{")
    run(job, lake, status=3)
    (output / "trace_view.json").unlink()
    (output / "communication.json").write_bytes(content)
    assert [run(job, lake)[0]["version"] for _ in range(2)] == [2, 2]
    mixed, whole = contents(lake), contents(tmp_path / "whole")
    # Without its trace, a dump also gives totals of the framework's calls.
    assert set(mixed.pop("reported_totals")) >= set(whole.pop("reported_totals"))
    assert mixed == whole


def test_deleting_a_file_that_gave_nothing_ends_its_error(job, lake):
    damaged = put(folder_of(job, 1) / "ASCEND_PROFILER_OUTPUT/operator_memory.csv", b"\0\1")
    run(job, lake, status=3)
    damaged.unlink()
    run(job, lake)


def test_a_folder_that_may_not_be_read_is_named_and_keeps_its_rank(job, lake, monkeypatch):
    run(job, lake)
    locked, scandir = str(folder_of(job, 2) / "ASCEND_PROFILER_OUTPUT"), os.scandir

    class Unsearchable:
        """An entry of a folder of mode 744: its name can be read, and nothing else."""

        def __init__(self, entry):
            self.name, self.is_dir, self.is_file, self.is_symlink = entry.name, bool, lambda: True, bool

        def stat(self):
            raise PermissionError(13, "Permission denied")

    class Listed(list):
        def __enter__(self):
            return self

        def __exit__(self, *_):
            pass

    monkeypatch.setattr(os, "scandir", lambda p: Listed(map(Unsearchable, scandir(p))) if p == locked else scandir(p))
    said = tracelake("run", job, "--lake", lake, "--format", "json", status=3).stderr
    assert f"Permission denied in {locked}" in said
    assert Lake(lake).version_numbers("job") == [1]


def test_an_export_in_another_form_takes_the_place_of_the_first(job, lake, tmp_path):
    run(job, lake)
    shutil.rmtree(job)
    small_job(job, dump_format="db")
    assert [report["run"] for report in run(job, lake)] == ["job"]
    assert rows(lake, "SELECT format, count(*) FROM ranks GROUP BY 1") == [("torch-db", 4)]


def test_raw_data_does_not_take_the_place_of_a_deleted_export(corpus, tmp_path, lake):
    job = copy(corpus / "msprof-910b-aclnn", tmp_path / "job")
    run(job, lake)
    before = contents(lake)
    for path in [*job.rglob("mindstudio_profiler_output/*"), *job.rglob("msprof_*.db")]:
        path.unlink()
    run(job, lake)
    assert contents(lake) == before


def test_steps_that_are_deleted_stay_while_others_come(tmp_path, lake):
    job = probe(tmp_path / "job", 1, steps=(0, 1))
    for step in (2, 3):
        run(job, lake)
        shutil.rmtree(job / f"step{step - 2}")
        probe(job, step, steps=(step,))
    run(job, lake)
    outputs = rows(lake, "SELECT run, step, max FROM probe_tensors WHERE role = 'output' ORDER BY ALL")
    assert outputs == [("job", 0, 1), ("job", 1, 1), ("job", 2, 2), ("job", 3, 3)]


def test_assumed_ranks_keep_their_numbers_when_one_goes(tmp_path, lake):
    job = tmp_path / "job"
    for device in (4, 5, 6):
        prof(job, f"PROF_{device}", (device,), exports={"op_summary.csv": summary((device, "mm", 1, device))})
    run(job, lake)
    shutil.rmtree(job / "PROF_4")
    run(job, lake)
    assert rows(lake, "SELECT run, rank, duration_ns FROM kernels ORDER BY ALL") == [
        ("job", rank, (rank + 4) * 1000) for rank in range(3)
    ]


def test_a_kept_rank_gets_the_columns_of_a_later_release(job, lake):
    run(job, lake)
    shutil.rmtree(folder_of(job, 0))
    path = lake / "runs/job/versions/000001.json"
    manifest = json.loads(path.read_text())
    del manifest["tables"]["kernels"]["columns"]["op_type"]
    [file] = manifest["tables"]["kernels"]["pieces"][0]["files"]
    pl.read_parquet(lake / file["path"], hive_partitioning=False).drop("op_type").write_parquet(lake / file["path"])
    file["size"] = (lake / file["path"]).stat().st_size
    path.write_text(json.dumps(manifest))
    run(job, lake)
    assert list(Lake(lake).version("job").tables["kernels"].columns) == list(schemas()["kernels"].types)
    assert rows(lake, "SELECT rank, count(op_type) > 0 FROM kernels GROUP BY 1 ORDER BY 1") == [
        (rank, rank > 0) for rank in range(4)
    ]


def test_a_rank_whose_dump_and_files_are_both_gone_is_given_up_only_on_request(job, lake):
    run(job, lake)
    shutil.rmtree(folder_of(job, 0))
    (lake / Lake(lake).version("job").tables["kernels"].files[0].path).unlink()
    assert "drop job --ranks 0" in tracelake("run", job, "--lake", lake, status=2).stderr
    tracelake("drop", "job", "--ranks", 0, "--lake", lake)
    run(job, lake)
    assert held(lake) == {"job": [1, 2, 3]}


@pytest.mark.parametrize("follow", [backfill, sense])
def test_what_is_dropped_comes_back_only_by_run(template, job, lake, follow):
    def follow_after_a_touch():
        for path in job.rglob("*.*"):
            os.utime(path)
        follow(job.parent, lake)
        return held(lake)

    follow(job.parent, lake)
    assert "has no rank 7" in tracelake("drop", "job", "--ranks", "1,7", "--lake", lake, status=2).stderr
    tracelake("drop", "job", "--ranks", "1-2", "--lake", lake)
    assert follow_after_a_touch() == {"job": [0, 3]}
    run(job, lake)
    assert follow_after_a_touch() == {"job": [0, 1, 2, 3]}
    tracelake("drop", "job", "--lake", lake)
    assert not [*lake.glob("data/*/*"), *lake.glob("tables/*/*")]
    tracelake("gc", "--lake", lake)
    assert follow_after_a_touch() == {}
    run(job, lake)
    assert held(lake) == {"job": [0, 1, 2, 3]}
    tracelake("gc", "--drop-after", 0, "--lake", lake)
    assert follow_after_a_touch() == {}
    capture_again(template / "job", job, day=1)
    assert follow_after_a_touch() == {"job-2": [0, 1, 2, 3]}


def test_gc_keeps_the_last_version_of_a_capture_that_was_replaced(template, job, lake):
    for day in range(3):
        run(capture_again(template / "job", job, day), lake, "--name", "job")
        tracelake("rebuild", "--set", f"job=day{day}", "--lake", lake)
    tracelake("gc", "--keep", 1, "--lake", lake)
    versions = [Lake(lake).version("job", number) for number in Lake(lake).version_numbers("job")]
    assert [version.number for version in versions] == [2, 4, 6]


def test_nothing_is_published_while_a_file_is_not_in_the_lake(job, lake, monkeypatch):
    late = shutil.move(folder_of(job, 3), job.parent / "late")
    run(job, lake)
    shutil.move(late, job)
    convert = ingest.convert

    def on_another_disk(task, **options):
        converted = convert(task, **options)
        (lake / converted.receipt.pieces["kernels"].files[0].path).unlink()
        return converted

    monkeypatch.setattr(ingest, "convert", on_another_disk)
    assert "nothing was published" in tracelake("run", job, "--lake", lake, status=2).stderr
    assert Lake(lake).version_numbers("job") == [1]
