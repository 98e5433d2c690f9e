"""A new capture is a new run, and the same capture is the same run."""

import gzip
import json
import os
import shutil
import sys

import pytest
from invented import prof, put, summary
from lake_users import DAY_NS, capture_again, folder_of, held, probe
from support import copy, rows, run, tracelake

from tracelake.build.naming import default_name
from tracelake.lake.lake import Lake
from tracelake.storage import on_disk, storable

pytestmark = pytest.mark.usefixtures("no_models")
ALL = [0, 1, 2, 3]


def names(*arguments, **options):
    return [report["run"] for report in run(*arguments, **options)]


def test_each_nights_capture_in_one_folder_is_a_run(template, job, lake):
    nights = [names(capture_again(template / "job", job, day), lake) for day in (0, 1, 2, 1, 0)]
    assert nights == [["job"], ["job-2"], ["job-3"], ["job-2"], ["job"]]


@pytest.mark.parametrize("days", [1, 0.01])
def test_a_folder_that_is_overwritten_rank_by_rank_mixes_no_captures(template, job, lake, days):
    run(job, lake)
    for rank in ALL:
        run(capture_again(template / "job", job, days, [rank]), lake)
    days = rows(
        lake, f"SELECT run, count(*), max(captured_ns) - min(captured_ns) < {DAY_NS // 200} FROM ranks GROUP BY 1"
    )
    assert sorted(days) == [("job", 4, True), ("job-2", 4, True)]


def test_a_late_rank_joins_though_the_others_are_gone_but_another_days_does_not(template, tmp_path, lake):
    job = tmp_path / "job"
    for day, ranks in [(0, [0, 1]), (0, [2]), (1, [3])]:
        shutil.rmtree(job, ignore_errors=True)
        run(capture_again(template / "job", job, day, ranks), lake)
    assert held(lake) == {"job": [0, 1, 2], "job-2": [3]}


def test_renaming_folders_makes_no_run(job, lake):
    run(job, lake)
    for rank in ALL:
        folder_of(job, rank).rename(job / f"rank{rank}")
    run(job, lake)
    assert held(lake) == {"job": ALL}


def test_a_collection_that_stops_later_is_the_same_capture(tmp_path, lake):
    folder = prof(tmp_path / "job", exports={"op_summary.csv": summary((0, "mm", 1, 1))})
    ends = {path: path.read_bytes() for path in folder.rglob("end_info*")}
    for path in ends:
        path.unlink()
    run(folder.parent, lake)
    for path, content in ends.items():
        path.write_bytes(content)
    assert [(report["run"], report["version"]) for report in run(folder.parent, lake)] == [("job", 2)]


def test_an_accuracy_dump_is_known_by_its_content(tmp_path, lake):
    job = probe(tmp_path / "job", 1, ranks=(0, 1))
    assert names(job, lake) == names(probe(job, 1, ranks=(0, 1), steps=(0, 1)), lake) == ["job"]
    put(job / "step1/rank1/dump.json", '{"data": {"Torch')
    assert names(job, lake, status=3) == ["job"]
    assert names(probe(job, 2, ranks=(1,), steps=(1,)), lake) == ["job-2"]
    sums = rows(lake, "SELECT run, sum(max) FROM probe_tensors WHERE role = 'output' GROUP BY 1 ORDER BY 1")
    assert sums == [("job", 4), ("job-2", 5)]


def test_a_dump_that_was_read_by_the_first_release_is_known_by_its_age(tmp_path, lake):
    job = probe(tmp_path / "job", 1)
    run(job, lake)
    path = lake / "runs/job/versions/000001.json"
    path.write_text(json.dumps({key: value for key, value in json.loads(path.read_text()).items() if key != "origins"}))
    before = shutil.copytree(lake, tmp_path / "before", symlinks=True)
    assert names(job, before) == ["job"]
    os.utime(path, (path.stat().st_mtime - 60,) * 2)
    assert names(probe(job, 2), lake) == ["job-2"]


def test_a_lone_file_is_the_same_while_it_grows_or_is_mended(job, tmp_path, lake):
    first, second = (next(folder_of(job, rank).rglob("kernel_details.csv")).read_text() for rank in (0, 1))
    path = tmp_path / "handed/kernel_details.csv"
    for text, status in [(first[:3000] + '"', 3), ("".join(first.splitlines(True)[:30]), 0), (first, 0)]:
        assert names(put(path, text), lake, status=status) == ["handed"]
    assert names(put(path, second), lake) == ["handed-2"]
    # Nothing showed that the file with an error was the same capture, so its rows are not collected.
    tracelake("gc", "--keep", 1, "--lake", lake)
    assert Lake(lake).version_numbers("handed") == [1, 3]


@pytest.mark.parametrize(
    ("sample", "pattern", "number"),
    [
        ("kineto-2rank", "*.json.gz", b'"dur": '),
        ("opprof-910b2-vecadd", "*.csv", b"0.0"),
        ("probe-monitor-v2", "module_step0*.csv", b"0.0"),
        ("memscope-2025", "*.csv", b"size:"),
    ],
)
def test_other_content_under_the_same_names_is_another_run(corpus, tmp_path, lake, sample, pattern, number):
    job = copy(corpus / sample, tmp_path / "job")
    first = names(job, lake, status=(0, 3))
    for path in job.rglob("*.*"):
        os.utime(path)
    assert names(job, lake, status=(0, 3)) == first
    for path in job.rglob(pattern):
        unpack, pack = (gzip.decompress, gzip.compress) if path.suffix == ".gz" else (bytes, bytes)
        path.write_bytes(pack(unpack(path.read_bytes()).replace(number, number + b"1")))
    assert set(names(job, lake, status=(0, 3))) - set(first)


def test_one_rank_after_the_whole_job_is_a_run_of_its_own(job, lake):
    kernels = next(folder_of(job, 1).rglob("kernel_details.csv"))
    assert names(folder_of(job, 0), lake) == names(job, lake) == ["job"]
    assert names(kernels, lake) == names(folder_of(job, 1), lake) == ["job-rank1"]
    assert names(job, lake) == ["job"]
    assert held(lake) == {"job": ALL, "job-rank1": [1]}


def test_a_name_does_not_depend_on_the_locale(monkeypatch):
    name, as_gbk_sees_it = default_name("/d/训练甲", "/d"), "/d/训练甲".encode().decode("gbk", "surrogateescape")
    monkeypatch.setattr(os, "fsencode", lambda text: text.encode("gbk", sys.getfilesystemencodeerrors()))
    assert (default_name(as_gbk_sees_it, "/d"), storable(as_gbk_sees_it)) == (name, "/d/训练甲")


def test_a_name_that_is_not_utf_8_is_found_again(tmp_path):
    (folder := tmp_path / os.fsdecode("训练".encode("gbk"))).mkdir()
    assert on_disk(storable(str(folder))) == str(folder)
