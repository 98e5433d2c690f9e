"""A program that follows the manual of 0.1.0 keeps working."""

import json
import os
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import click
import duckdb
import polars as pl
import pytest
import yaml
from support import rows, run, small_job, tracelake

import tracelake as package
from tracelake.catalog.graph import load_catalog
from tracelake.cli import cli
from tracelake.simulation import Fault, Job, truth_of
from tracelake.upkeep.alerts import Alert

HERE = Path(__file__).parent
PROMISED = yaml.safe_load((HERE / "promises.yaml").read_text())
COMPARED = (
    "summary causes categories operators top_operators kernels shapes module_self modules communication "
    "communication_tasks api_self apis memory_peaks memory"
)
ENVIRONMENT = {
    "LAKE": "lake",
    "DUMPS_ROOT": "dumps",
    "MODELS": str(HERE / "models"),
    "SETTINGS": "job=a,soc=910B3",
    "WORKERS": "3",
    "DASK": "tcp://127.0.0.1:1",
    "SETTLE_SECONDS": "4.0",
    "KEEP": "5",
    "KEEP_DAYS": "6.0",
    "DROP_AFTER": "7.0",
}
DEFINITIONS = """
import json
from tracelake.pipelines.definitions import defs
graph, lake = defs.resolve_asset_graph(), defs.resources["lake"]
print(json.dumps({
    "assets": [key.to_user_string() for key in graph.get_all_asset_keys()],
    "checks": [key.to_user_string() for key in graph.asset_check_keys],
    "names": [defs.resolve_job_def("materialize_run").name, defs.resolve_sensor_def("new_dumps").name,
              defs.resolve_schedule_def("nightly").name],
    "lake": {name: str(getattr(lake, name)) for name in type(lake).model_fields if name != "webhook"},
    "posts": lake.webhook is not None,
}))
"""


def as_json(*arguments, **options):
    return json.loads(tracelake(*arguments, "--format", "json", **options).stdout)


@pytest.mark.parametrize("name", PROMISED["commands"])
def test_commands_and_flags(name):
    command = cli.get_command(click.Context(cli), name)
    flags = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
    assert set(PROMISED["commands"][name]) - flags == set()


def test_tables_and_columns():
    catalog = load_catalog()
    assert PROMISED["tables"].keys() - catalog.schemas.keys() - catalog.models.keys() == set()
    present = {(table, column.name) for table in PROMISED["tables"] for column in catalog.columns(table)}
    assert {(table, column) for table, columns in PROMISED["tables"].items() for column in columns} - present == set()


def test_a_setting_goes_only_with_an_upgrade_step():
    changelog = (HERE.parents[1] / "CHANGELOG.md").read_text()
    gone = set(PROMISED["settings"]) - load_catalog().settings.keys()
    assert [name for name in gone if f"`{name}`" not in changelog] == []


def test_json_keys(rebuilt):
    advice = as_json("advisor", "train", "--lake", rebuilt)
    assert advice.keys() >= {"findings", "rule_checks", "model_performance", "roofline", "operator_profiles"}
    comparison = as_json("compare", "train", "train", "--lake", rebuilt)
    assert comparison.keys() >= set(COMPARED.split())
    posted = {"run", "version", "verdict", "text", "slow_ranks", "failed_audits", "errors"}
    assert {field.name for field in fields(Alert)} >= posted


def test_exit_statuses(released):
    lake, job = released / "new", released / "dumps/train"
    run(released / "absent", lake, status=2)
    tracelake("run", job, "--no-such-flag", status=2)
    next(job.rglob("communication.json")).write_text("{")
    [report] = run(job, lake, status=3)
    assert report.keys() >= {"run", "version", "ranks_converted", "ranks_reused", "models_built"}
    slower = small_job(released / "slower", steps=3, faults=(Fault("compute", rank=2, factor=3),))
    tracelake("rebuild", "--lake", released / "lake", "--workers", 1)
    gate = ["compare", "train", slower, "--lake", released / "lake", "--workers", 1, "--fail-above"]
    tracelake(*gate, 3, status=1)
    tracelake(*gate, 1000)
    next(lake.glob("data/run=train/kernels-*")).unlink()
    tracelake("verify", "--lake", lake, status=3)


def test_variables_of_the_command_line(rebuilt, monkeypatch):
    monkeypatch.setenv("TRACELAKE_LAKE", str(rebuilt))
    monkeypatch.setenv("TRACELAKE_LANG", "zh")
    assert any("\u4e00" <= letter <= "\u9fff" for letter in tracelake("explain", "train").stdout)
    assert package.open().sql("SELECT verdict FROM run_health").rows() == [("slow_rank",)]


def test_python_names(rebuilt):
    assert package.open(rebuilt).sql("SELECT rank, cause FROM slow_ranks").rows() == [(2, "compute")]
    faults = (Fault("compute", rank=1, factor=1.5),)
    job = Job(
        tp=1, pp=1, dp=4, layers=1, trace=False, faults=faults, dump_format="db", step_marks=True, missing_ranks=()
    )
    truth = truth_of(job)
    assert (truth.verdict, truth.slow_ranks, truth.clock_offsets_ns[0]) == ("slow_rank", {1: "compute"}, 0)
    [planted] = truth.planted
    assert (list(planted.ranks), planted.cause, planted.lost_ns) == ([1], "compute", truth.lost_ns)
    assert planted.detail and truth.capture_ns > truth.lost_ns


def test_dagster_names_and_variables(tmp_path):
    variables = {f"TRACELAKE_{name}": value for name, value in ENVIRONMENT.items()}
    environment = os.environ | variables | {"TRACELAKE_WEBHOOK": "http://127.0.0.1:1"}
    command = [sys.executable, "-c", DEFINITIONS]
    found = json.loads(subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, check=True).stdout)
    assert {*PROMISED["assets"], "report", "my_products"} - set(found["assets"]) == set()
    assert {"run_health:verdict", "problems:no_errors", "my_products:audits"} <= set(found["checks"])
    assert found["names"] == ["materialize_run", "new_dumps", "nightly"]
    assert {name: found["lake"][name.lower()] for name in ENVIRONMENT} == ENVIRONMENT
    assert found["posts"]


def test_paths(rebuilt):
    assert json.loads((rebuilt / "lake.json").read_text())["format"] >= 1
    assert duckdb.sql(f"SELECT count(*) FROM '{rebuilt}/tables/kernels/**/*.parquet'").fetchall() == [(372,)]
    assert pl.read_parquet(rebuilt / "tables/slow_ranks/**/*.parquet")["rank"].to_list() == [2]
    assert pl.read_parquet(rebuilt / "tables/probe_calls/**/*.parquet").is_empty()
    assert len(list(rebuilt.glob("tables/kernels/run=train/rank=*/*.parquet"))) == 4
    for pattern in ("data/run=train/*.parquet", "runs/train/versions/*.json", "runs/train/source.json"):
        assert list(rebuilt.glob(pattern))


def test_directives_macros_unions_and_rules_of_a_users_models(released):
    lake = released / "new"
    run(released / "dumps/train", lake, "--models", HERE / "models")
    sentence = "Not searched: folders are nested more than 7 deep."
    assert rows(lake, "SELECT model, calls, sentence FROM my_sum") == [("my_products", 180, sentence)]
    windows = rows(lake, "SELECT n, before, after, most FROM my_windows ORDER BY n")
    assert windows == [(3, 5, None, 5), (4, None, None, 4), (5, None, 3, 5)]
    found = rows(lake, "SELECT message, action, gain_ns > 0 FROM findings WHERE rule = 'my_rule'")
    assert found == [("Products are slow.", "Make them quick.", True)]
