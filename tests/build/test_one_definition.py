"""A user's model has one definition in all runs, through tracelake and through a plain glob, whatever goes wrong."""

import json
import os
import shutil
import warnings

import polars as pl
import pytest
from invented import put
from support import listing, rows, tracelake

from tracelake.build.runs import Builder
from tracelake.build.settings import Choices
from tracelake.lake import switching
from tracelake.lake.lake import Lake
from tracelake.storage import LocalStore

SHARE, PERCENT = "SELECT 0.5::DOUBLE AS idle", "SELECT 50::DOUBLE AS idle, 1 AS more"


@pytest.fixture(scope="module")
def with_model(two_runs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    lake = shutil.copytree(two_runs, folder / "lake", symlinks=True)
    tracelake("rebuild", "--models", put(folder / "models/mine.sql", SHARE).parent, "--lake", lake)
    shutil.rmtree(folder / "models")
    return lake


@pytest.fixture
def lake(with_model, tmp_path):
    return shutil.copytree(with_model, tmp_path / "lake", symlinks=True)


def models(lake, text):
    return put(lake.with_name("models") / "mine.sql", text).parent


def idle(lake):
    """By run: through tracelake, which must have nothing to warn of, and through a glob."""
    with warnings.catch_warnings(action="error"):
        asked = dict(rows(lake, "SELECT run, idle FROM mine WHERE run IN ('job', 'other', 'late')"))
    return asked, dict(pl.read_parquet(lake / "tables/mine/**/*.parquet")["run", "idle"].rows())


def in_all(value):
    return ({"job": value, "other": value},) * 2


def as_json(*arguments, **options):
    return json.loads(tracelake(*arguments, "--format", "json", **options).stdout)


def test_a_change_is_foretold_reaches_every_run_and_shows_in_history(lake):
    assert as_json("rebuild", "--dry-run", "--lake", lake) == []
    change, before = ["job", "--models", models(lake, PERCENT), "--set", "job=x", "--lake", lake], listing(lake)
    assert [(row["run"], row["why"], row["tables"][0]) for row in as_json("rebuild", "--dry-run", *change)] == [
        ("job", "your model mine changed", "mine"),
        ("job", "the setting job changed", "run_summaries"),
        ("other", "your model mine changed", "mine"),
    ]
    assert listing(lake) == before
    tracelake("rebuild", *change)
    assert idle(lake) == in_all(50)

    *_, old, new = as_json("history", "job", "--lake", lake)
    assert new["change"].startswith("settings changed: job default -> x; model mine changed")
    assert (old["models"], new["models"], new["settings"]) == ({"mine": SHARE}, {"mine": PERCENT}, {"job": "x"})
    assert new["command"].startswith("tracelake rebuild job --models") and new["tracelake"]
    assert f"-{SHARE}\n+{PERCENT}" in tracelake("history", "job@3", "--lake", lake).stdout
    assert "2 definitions" in tracelake("sql", "FROM mine", "--at", "job@2", "--at", "other", "--lake", lake).stderr

    assert "--with-models" in tracelake("restore", "job@2", "--lake", lake).stderr
    assert (idle(lake), rows(lake, "SELECT job FROM runs WHERE run = 'job'")) == (in_all(50), [("job",)])
    tracelake("restore", "job@2", "--with-models", "--lake", lake)
    # The folder still holds the newer text, and counts again once it changes.
    tracelake("rebuild", "--lake", lake)
    assert idle(lake) == in_all(0.5)
    models(lake, "SELECT 7 AS idle")
    tracelake("rebuild", "other", "--lake", lake)
    assert idle(lake) == in_all(7)


@pytest.mark.parametrize(
    ("target", "call", "asked", "globbed"),
    [
        ("tracelake.build.runs.stage", 2, 0.5, 0.5),
        ("tracelake.build.switch.commit", 1, 0.5, 0.5),
        ("tracelake.lake.switching.switch_view", 1, 50, 0.5),
        ("tracelake.lake.switching.refresh_view", 1, 50, 50),
    ],
)
def test_a_writer_that_dies_leaves_one_whole_table(lake, monkeypatch, target, call, asked, globbed):
    calls = []

    def dying(*arguments):
        calls.append(arguments)
        if len(calls) == call:
            raise KeyboardInterrupt
        switching.stage(*arguments)

    change = ["rebuild", "--models", models(lake, PERCENT), "--lake", lake]
    with monkeypatch.context() as patched:
        patched.setattr(target, dying)
        tracelake(*change, status=1)
    assert idle(lake) == (in_all(asked)[0], in_all(globbed)[0])
    tracelake("gc", "--keep", 1, "--lake", lake)
    assert idle(lake) == in_all(asked)
    tracelake(*change)
    assert idle(lake) == in_all(50)
    tracelake("verify", "--lake", lake)


def test_a_damaged_record_of_a_switch_stops_nothing(lake):
    put(lake / "user_models/switch.json", "")
    assert idle(lake) == in_all(0.5)
    tracelake("rebuild", "--models", models(lake, PERCENT), "--lake", lake)
    assert idle(lake) == in_all(50)


def test_a_run_that_was_being_built_during_a_switch_gets_the_new_definition(lake):
    builder, change = (
        Builder(Lake(lake), choices=Choices({"job": "x"})),
        Choices(models_folder=str(models(lake, PERCENT))),
    )
    slow = builder.choices.models(builder.lake)
    Builder(Lake(lake), choices=change).rebuild("other")
    previous = builder.lake.version("job")
    builder.finish(builder._redraft(previous, builder.choices), previous, slow)
    assert idle(lake) == in_all(50)


@pytest.mark.parametrize("slip", ["SELEC 1 2", "SELECT rnak FROM ranks"])
def test_a_slip_in_the_folder_costs_no_table(lake, slip):
    tracelake("rebuild", "--models", models(lake, SHARE), "--lake", lake)
    models(lake, slip)
    assert "mine stays as it was" in tracelake("rebuild", "--lake", lake, status=3).stderr
    assert (idle(lake), Lake(lake).version_numbers("job")) == (in_all(0.5), [1, 2])


def test_models_that_this_user_cannot_read_are_kept(lake, monkeypatch):
    folder, scandir = put(lake.with_name("models") / "team/mine.sql", SHARE).parent, os.scandir
    tracelake("rebuild", "--models", folder.parent, "--lake", lake)

    def refusing(path):
        if str(path) == str(folder):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    tracelake("rebuild", "--lake", lake)
    assert idle(lake) == in_all(0.5)


def test_a_run_that_may_not_be_written_costs_only_itself(lake, monkeypatch):
    lock = LocalStore.lock

    def refusing(store, path, **options):
        if path == "runs/job/lock":
            raise PermissionError(13, "Permission denied", path)
        return lock(store, path, **options)

    with monkeypatch.context() as patched:
        patched.setattr(LocalStore, "lock", refusing)
        assert "job: " in tracelake("rebuild", "--models", models(lake, PERCENT), "--lake", lake, status=3).stderr
    tracelake("gc", "--lake", lake)
    assert pl.read_parquet(lake / "tables/mine/**/*.parquet")["run", "idle"].rows() == [("other", 50)]
    assert "2 definitions" in tracelake("sql", "FROM mine", "--lake", lake).stderr
    tracelake("rebuild", "--lake", lake)
    assert idle(lake) == in_all(50)
