import dataclasses
import json
import os
import shutil

import pytest
from support import answers, listing, rows, run, small_job, tracelake

from tracelake.build.derive import is_stale
from tracelake.build.runs import Builder
from tracelake.build.settings import Choices
from tracelake.catalog.graph import load_catalog
from tracelake.lake.lake import Lake
from tracelake.lake.user_models import lake_catalog
from tracelake.readers.formats import FORMATS


def rank_folder(job, rank):
    return next(job.glob(f"*/profiler_info_{rank}.json")).parent


def work(report):
    [one] = report
    return one["version"], one["ranks_converted"], one["ranks_reused"]


def as_json(*arguments, **options):
    return json.loads(tracelake(*arguments, "--format", "json", **options).stdout)


def test_only_what_changed_is_converted_and_each_change_is_a_version(job, lake, tmp_path):
    before = listing(job)
    assert work(run(job, lake)) == (1, 4, 0)
    assert listing(job) == before
    assert work(again := run(job, lake)) == (1, 0, 4) and again[0]["models_built"] == 0

    for path in job.rglob("*.*"):
        os.utime(path)
    assert work(again := run(job, lake)) == (1, 0, 4) and again[0]["models_built"] == 0

    # The same size and the same time, as after `rsync -t`.
    kernels = next(rank_folder(job, 2).rglob("kernel_details.csv"))
    times = kernels.stat().st_atime_ns, kernels.stat().st_mtime_ns
    kernels.write_bytes(kernels.read_bytes().replace(b",MatMulV3,", b",MatMulV9,", 1))
    os.utime(kernels, ns=times)
    assert work(run(job, lake)) == (2, 1, 3)
    changes = as_json("diff", "job", "--table", "kernels", "--lake", lake)
    assert [(row["change"], row["rank"], row["op_type"]) for row in changes] == [
        ("removed", 2, "MatMulV3"),
        ("added", 2, "MatMulV9"),
    ]
    assert {"table": "kernels", "removed": 1, "added": 1} in as_json("diff", "job@1", "job@2", "--lake", lake)

    shutil.move(rank_folder(job, 3), tmp_path / "gone")
    assert work(run(job, lake)) == (2, 0, 4)
    tracelake("drop", "job", "--ranks", 3, "--lake", lake)
    assert work(run(job, lake)) == (3, 0, 3)
    count = "SELECT count(*) AS n FROM ranks"
    assert as_json("sql", count, "--lake", lake) == [{"n": 3}]
    assert as_json("sql", count, "--lake", lake, "--at", "job@2") == [{"n": 4}]
    assert sorted(path.name for path in (lake / "tables/kernels/run=job").iterdir()) == ["rank=0", "rank=1", "rank=2"]
    history = as_json("history", "job", "--lake", lake)
    assert [row["change"].split(";")[0] for row in history] == ["first", "rank 2 changed", "rank 3 removed"]


def test_a_changed_reader_converts_its_dumps_again(job, built, monkeypatch):
    for name, kind in FORMATS.items():
        if name != "torch_npu":
            monkeypatch.setitem(FORMATS, name, dataclasses.replace(kind, version=99))
    assert work(run(job, built)) == (1, 0, 4)
    monkeypatch.setitem(FORMATS, "torch_npu", dataclasses.replace(FORMATS["torch_npu"], version=99))
    assert work(run(job, built)) == (2, 4, 0)


def test_models_are_rebuilt_from_the_lake_alone_and_only_when_stale(job, built, tmp_path):
    shutil.rmtree(job)
    models = tmp_path / "models"
    (models / ".ipynb_checkpoints").mkdir(parents=True)
    (models / ".ipynb_checkpoints/mine-checkpoint.sql").write_text("SELECT 1")

    def rebuild(**files):
        for name, text in files.items():
            (models / f"{name}.sql").write_text(text)
        return Builder(Lake(built), choices=Choices(models_folder=str(models))).rebuild("job").models_built

    assert rebuild(
        mine="SELECT rank, sum(step_ns) AS ns FROM step_times GROUP BY rank", top="SELECT * FROM mine WHERE rank = 0"
    ) == {"mine", "top"}
    assert rows(built, "SELECT typeof(ns), count(*) FROM mine GROUP BY 1") == [("BIGINT", 4)]
    assert rebuild(mine="-- Mine.\nselect rank,\n  SUM(step_ns) AS ns -- All.\nfrom step_times GROUP BY rank;") == set()
    assert rebuild(top="SELECT * FROM mine WHERE rank = 1") == {"top"}
    assert rebuild(mine="SELECT rank, max(step_ns) AS ns FROM step_times GROUP BY rank") == {"mine", "top"}

    # The models stay with the lake.
    shutil.rmtree(models)
    assert as_json("rebuild", "--lake", built)[0]["models_built"] == 0
    assert "mine" in [row["table"] for row in as_json("tables", "--lake", built)]
    version = Lake(built).version("job")
    own, plain = lake_catalog(Lake(built)), load_catalog()
    assert not is_stale(Lake(built), version, own, own.values({}))
    assert is_stale(Lake(built), version, own, own.values({"job": "other"}))
    assert is_stale(Lake(built), version, plain, plain.values({}))


def test_faulty_models_are_named_and_cost_nothing_stored(job, built, tmp_path):
    models = tmp_path / "models"
    models.mkdir()
    for text, cause in [
        ("SELECT rnak FROM ranks", "rnak"),
        ("SELECT * FROM step_time", "Did you mean step_times"),
        ("SELECT 1; SELECT 2", "exactly one SELECT"),
        ("COPY ranks TO 'x.csv'", "exactly one SELECT"),
        ("SELECT * FROM mine", "circle"),
        ("-- Scope: rank\nSELECT * FROM run_health", "cannot read"),
        ("-- Scope: rank\nSELECT count(*) AS calls FROM kernels", "must select rank"),
        ("FROM kernels WHERE duration_ns > getvariable('long_ns')", "no setting long_ns"),
    ]:
        (models / "mine.sql").write_text(text)
        assert cause in tracelake("rebuild", "--models", models, "--lake", built, status=2).stderr
    assert Lake(built).version_numbers("job") == [1]

    (models / "mine.sql").write_text("SELECT format::INT AS n FROM ranks")
    (models / "twice.sql").write_text("-- Grain: one\n-- Audit: small: one < 1\nSELECT 1 AS one FROM ranks")
    tracelake("rebuild", "--models", models, "--lake", built, status=3)
    found = rows(built, "SELECT message FROM problems WHERE message_key IN ('model_failed', 'audit_failed') ORDER BY 1")
    assert [message[:30] for (message,) in found] == [
        "3 rows of twice fail the audit",
        "4 rows of twice fail the audit",
        "The table mine could not be bu",
    ]
    assert "mine has no rows for job" in tracelake("sql", "FROM mine", "--lake", built).stderr

    (models / "twice.sql").write_text("SELECT 1::INT AS a, 2::INT AS a UNION ALL SELECT 2.5, 3")
    run(job, built, status=3)
    assert rows(built, "SELECT sum(a), sum(a_1) FROM twice") == [(3.5, 5)]


def test_gc_keeps_what_kept_versions_need(job, built, tmp_path, expected):
    moved = shutil.move(rank_folder(job, 3), tmp_path / "gone")
    tracelake("drop", "job", "--ranks", 3, "--lake", built)
    before = listing(built / "data")
    [planned] = as_json("gc", "--keep", 1, "--dry-run", "--lake", built)
    assert listing(built / "data") == before
    assert as_json("gc", "--keep", 1, "--keep-days", 1, "--lake", built) == []
    with Lake(built).writing("job"):
        assert as_json("gc", "--keep", 1, "--lake", built)[0]["state"] == "busy"
    assert as_json("gc", "--keep", 1, "--lake", built) == [planned]
    assert planned["versions_removed"] == [1]
    kept = {file.path for table in Lake(built).version("job").tables.values() for file in table.files}
    assert {str(path.relative_to(built)) for path in built.glob("data/*/*")} == kept
    tracelake("verify", "--lake", built)

    shutil.move(moved, job / "back")
    assert work(run(job, built)) == (3, 1, 3)
    assert answers(built, "job") == expected
    assert as_json("gc", "--drop-after", 0, "--lake", built)[0]["state"] == "dropped"
    assert as_json("runs", "--lake", built) == []
    assert not [*built.glob("data/*/*"), *built.glob("tables/*/*")]


def test_verify_finds_damage_and_a_run_mends_it(job, built, expected):
    tables = Lake(built).version("job").tables
    missing, flipped = (built / tables[name].files[0].path for name in ("step_times", "kernels"))
    missing.unlink()
    content = bytearray(flipped.read_bytes())
    content[100] ^= 1
    flipped.write_bytes(content)
    assert "tracelake verify" in tracelake("sql", "FROM step_times", "--lake", built, status=2).stderr
    found = as_json("verify", "--repair", "--lake", built, status=3)
    assert {(built / row["path"], row["fault"]) for row in found} == {(missing, "missing"), (flipped, "damaged")}
    assert "only its dumps" in tracelake("rebuild", "--lake", built, status=2).stderr
    assert work(run(job, built)) == (2, 1, 3)
    assert answers(built, "job") == expected
    tracelake("gc", "--keep", 1, "--lake", built)
    tracelake("verify", "--lake", built)
    assert work(run(job, built)) == (2, 0, 4)

    (built / "runs/job/versions/000002.json").write_text("")
    assert "left alone" in as_json("gc", "--lake", built, status=3)[0]["state"]


@pytest.mark.parametrize("keep_links", [True, False])
def test_a_lake_can_be_copied_anywhere(template, tmp_path, expected, keep_links):
    copy = shutil.copytree(template / "lake", tmp_path / "it's [a] *copy* rank=7" / "湖", symlinks=keep_links)
    assert answers(copy, "job") == expected
    tracelake("verify", "--lake", copy)
    assert work(run(template / "job", copy)) == (1, 0, 4)


def test_a_newer_lake_is_refused(template, tmp_path):
    (tmp_path / "lake.json").write_text('{"format": 2}')
    for command in (["sql", "SELECT 1"], ["run", template / "job"], ["gc"], ["tables"]):
        assert "newer format 2" in tracelake(*command, "--lake", tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["lake.json"]


def test_names_are_recorded_with_their_source(job, built, tmp_path):
    other = shutil.copytree(job, tmp_path / "elsewhere" / "job")
    assert "--name" in tracelake("run", other, "--lake", built, status=2).stderr
    assert "cannot name a run" in tracelake("run", other, "--lake", built, "--name", "../x", status=2).stderr
    assert work(run(other, built, "--name", "job")) == (2, 0, 4)
    assert "never written to" in tracelake("run", job, "--lake", job / "lake", status=2).stderr

    # An earlier capture that turns up later does not take the name.
    for folder in small_job(tmp_path / "again", first_step=20).iterdir():
        shutil.move(folder, other / f"a-{folder.name}")
    assert {row["run"]: row["ranks_converted"] for row in run(other, built)} == {"job": 0, "job-2": 4}
    assert rows(built, "SELECT run, min(step) FROM step_times GROUP BY 1 ORDER BY 1") == [("job", 1), ("job-2", 20)]
