"""Users' models in a lake: they belong to it, keep to their directives, and can harm nothing else."""

import json
import shutil

import pytest
from support import listing, rows, run, tracelake

from tracelake.lake.lake import Lake
from tracelake.lake.user_models import UserModels, keep_user_models, user_models

CLAIM = """-- Feeds: claims
SELECT rank, 'Mine' AS subject, 'computing' AS budget, calls, total_ns, total_ns AS gain_ns, '{}' AS message_key,
  'fix_own' AS action_key, json_object('message', 'Slow.', 'action', 'Mend it.')::VARCHAR AS message_args
FROM operators_by_rank WHERE op_type = 'MatMulV3'"""


@pytest.fixture
def lake(template, tmp_path):
    return shutil.copytree(template / "lake", tmp_path / "lake", symlinks=True)


def folder_of(lake, **texts):
    folder = lake.with_name("models")
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.sql").write_text(text)
    return folder


def test_stored_models_that_no_longer_work_stop_no_command(lake):
    texts = {
        "lost_table": "FROM renamed_since",
        "lost_column": "SELECT renamed_since FROM ranks",
        "layout": "SELECT 1 AS rank",
        "harmful": CLAIM.format("no_such_message"),
        "harmless": CLAIM.format("advice_own"),
    }
    keep_user_models(Lake(lake), UserModels(None, texts), is_changed=True)
    errors = tracelake("rebuild", "--lake", lake, status=3).stderr
    assert [name for name in texts if f"{name} could" in errors or f"{name}.sql could" in errors] == list(texts)[:4]
    assert rows(lake, "SELECT verdict FROM run_health") == [("healthy",)]
    assert rows(lake, "SELECT count(*) > 0 FROM findings WHERE rule = 'harmless'") == [(True,)]
    for command in ("tables", "describe harmless", "lineage step_times", "compare job job", "diff job --table layout"):
        tracelake(*command.split(), "--lake", lake)
    tracelake("export", "job", "--to", "xlsx", "-o", lake.with_name("job.xlsx"), "--lake", lake)
    assert "no table renamed_since" in tracelake("sql", "FROM lost_table", "--lake", lake).stderr


@pytest.mark.parametrize(
    "text",
    [
        "FROM json_execute_serialized_sql(json_serialize_sql($$WITH x AS (COPY (SELECT 1) TO '{}') SELECT 1$$))",
        "-- Audit: a: true)) FROM ranks; COPY (SELECT 1) TO '{}'; SELECT count(*) FILTER ((true\nFROM ranks",
        "FROM enable_logging(storage = 'file', storage_path = '{}')",
    ],
)
def test_a_model_writes_nothing(lake, tmp_path, text):
    (tmp_path / "out").mkdir()
    models = folder_of(lake, mine=text.format(tmp_path / "out/written.csv"))
    tracelake("rebuild", "--models", models, "--lake", lake, status=(2, 3))
    assert listing(tmp_path / "out") == {}


def test_an_old_lake_keeps_the_models_of_all_its_runs(lake):
    shutil.rmtree(lake / "user_models")
    manifest = json.loads((lake / "runs/job/versions/000001.json").read_text())
    folder = folder_of(lake, late="SELECT 2 AS n")
    for name, published, settings in [
        ("job", "2025", {"models_folder": "/gone", "models": {"early": "SELECT 1 AS n"}}),
        ("next", "2026", {"models_folder": str(folder), "models": {"late": "SELECT 1 AS n"}}),
    ]:
        (lake / f"runs/{name}/versions").mkdir(parents=True, exist_ok=True)
        changed = manifest | {"run": name, "published": published, "settings": settings}
        (lake / f"runs/{name}/versions/000001.json").write_text(json.dumps(changed))
    tracelake("rebuild", "job", "--lake", lake)
    assert user_models(Lake(lake)).texts == {"early": "SELECT 1 AS n", "late": "SELECT 2 AS n"}
    assert "not yet built for next" in tracelake("sql", "FROM early", "--lake", lake).stderr


def test_models_over_runs_and_pairs_keep_their_directives_and_outlast_other_runs(job, lake):
    models = folder_of(
        lake,
        my_ranks="SELECT rank FROM ranks",
        my_lake="-- Scope: lake\n-- Grain: run\nSELECT run, getvariable('regression_share') AS share FROM my_ranks",
        my_unmet="-- Scope: lake\n-- Needs: probe_calls\nSELECT run FROM ranks",
        my_pair="-- Scope: pair\n-- Audit: few: n < 2\nSELECT count(*) AS n FROM base.my_ranks, new.ranks",
        my_failing="-- Scope: pair\nSELECT format::INT AS n FROM base.ranks",
    )
    tracelake("rebuild", "--models", models, "--set", "regression_share=0.25", "--lake", lake)
    shutil.rmtree(models)
    run(job, lake, "--name", "other")
    asked = tracelake("sql", "SELECT DISTINCT * FROM my_lake ORDER BY 1", "--lake", lake, "--format", "csv")
    assert asked.stdout.split() == ["run,share", "job,0.25", "other,0.25"]
    assert "6 rows of my_lake fail the audit grain" in asked.stderr
    assert rows(lake, "FROM my_unmet") == []

    pair = ["--base", "job", "--new", "other@1", "--lake", lake, "--format", "json"]
    query = "SELECT n, (SELECT count(*) FROM ranks) AS ranks, round(change, 6) AS change FROM my_pair, compare_summary"
    assert json.loads(tracelake("sql", query, *pair).stdout) == [{"n": 16, "ranks": 8, "change": 0}]
    assert "--base and --new" in tracelake("sql", "FROM my_pair", "--lake", lake, status=2).stderr
    page = lake.with_name("compared.html")
    compared = tracelake("compare", "job", "other", "--lake", lake, "-o", page)
    assert "my_pair" in compared.stdout and "<h3>my_pair" in page.read_text()
    assert "my_pair fails the audit few" in compared.stderr and "my_failing is left out" in compared.stderr
    assert json.loads(tracelake("compare", "job", "other", *pair[4:]).stdout)["my_pair"] == [{"n": 16}]
