import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import dagster as dg
import pytest
from receivers import receiver
from support import free_port, rows, run, small_job, start, tracelake, wait_until
from tracelake.assets import attempt
from tracelake.assets.partitions import runs
from tracelake.assets.resources import LakeResource
from tracelake.pipelines.build import build_definitions
from tracelake.pipelines.sensors import new_dumps
from tracelake.pipelines.serve import resume

from tracelake.catalog.graph import load_catalog
from tracelake.errors import TransientError
from tracelake.lake.failures import failures
from tracelake.lake.lake import Lake
from tracelake.simulation import Fault
from tracelake.upkeep import attempts

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
PUBLIC = {name for name in [*load_catalog().schemas, *load_catalog().stored()] if not name.startswith("_")}


class Service:
    """The sensor and the jobs, driven by hand."""

    def __init__(self, home, *others, **fields):
        self.resource = LakeResource(lake=str(home / "lake"), workers=1, settle_seconds=0, **fields)
        self.definitions = dg.Definitions.merge(build_definitions(self.resource), *others)
        self.instance = dg.DagsterInstance.local_temp(str(home), {"telemetry": {"enabled": False}})
        self.cursor = None

    def tick(self):
        context = dg.build_sensor_context(
            cursor=self.cursor,
            instance_ref=self.instance.get_ref(),
            resources={"lake": self.resource},
            definitions=self.definitions,
        )
        result = new_dumps.evaluate_tick(context)
        self.cursor = result.cursor
        for request in result.dynamic_partitions_requests:
            self.instance.add_dynamic_partitions(runs.name, request.partition_keys)
        return result.run_requests

    def materialize(self, request, *tables, **options):
        selection = [self.resource.key(table) for table in tables] or None
        return self.definitions.resolve_job_def("materialize_run").execute_in_process(
            QUIET, self.instance, request.partition_key, asset_selection=selection, tags=request.tags, **options
        )

    def nightly(self):
        assert self.definitions.resolve_job_def("reconcile").execute_in_process(QUIET, self.instance).success

    def tags(self, result):
        return self.instance.get_run_by_id(result.run_id).tags


def test_sensor_job_checks_webhook_and_reconciling(tmp_path, lake):
    root, models = tmp_path / "root", tmp_path / "models"
    job = small_job(root / "job", faults=(Fault("compute", rank=2, factor=2),))
    for folder in small_job(tmp_path / "again", first_step=20, dp=2, steps=6).iterdir():
        shutil.move(folder, job / f"later-{folder.name}")
    models.mkdir()
    (models / "mine.sql").write_text("-- Mine.\n-- Grain: rank\nSELECT rank FROM step_times")
    with receiver((503, {})) as hook:
        service = Service(tmp_path, dumps_root=str(root), models=str(models), webhook=hook.url, pages_url="http://p")
        tick, materialize = service.tick, service.materialize

        assert tick() == []
        [request] = tick()
        result = materialize(request)
        made = {event.asset_key.path[-1]: event.materialization for event in result.get_asset_materialization_events()}
        assert made.keys() == {*PUBLIC, "mine", "report"}
        tags = service.tags(result)
        assert (tags["tracelake/verdict"], tags["tracelake/page"]) == ("slow_rank", "http://p/runs/job")
        assert tags["tracelake/finding"].startswith("Rank 2 holds the job back")
        assert made["report"].metadata["url"].value == "http://p/runs/job"
        assert "Rank 2 holds the job back" in Path(made["report"].metadata["path"].value).read_text()
        assert "runs/job/report.html" in (lake / "index.html").read_text()
        assert made["step_times"].metadata["dagster/row_count"].value == 8
        checks = result.get_asset_check_evaluations()
        failed = {(check.asset_key.path[-1], check.check_name) for check in checks if not check.passed}
        assert failed == {("run_health", "verdict"), ("mine", "audits")}
        assert hook.taken == []

        # The second capture in the folder is a run of its own. That tick also delivers what met the 503.
        [second] = tick()
        [post] = hook.taken
        assert (post["run"], post["verdict"], post["slow_ranks"][0]["rank"]) == ("job", "slow_rank", 2)
        assert post["failed_audits"] == [{"table": "mine", "audit": "grain", "rows": 4}]
        assert second.partition_key == "job-2"
        events = materialize(second, "kernels").get_asset_materialization_events()
        assert {event.asset_key.path[-1] for event in events} == made.keys() - {"report"}
        assert tick() == []
        assert [(row["ranks_converted"], row["models_built"]) for row in run(job, lake)] == [(0, 0), (0, 0)]

        # After an edit, with the dumps gone, reconciling finds both runs stale. They are no news.
        shutil.rmtree(job)
        shutil.rmtree(lake / "alerted")
        hook.taken.clear()
        (models / "mine.sql").write_text("SELECT DISTINCT rank FROM step_times")
        service.nightly()
        stale = sorted(tick(), key=lambda request: request.partition_key)
        assert [request.partition_key for request in stale] == ["job", "job-2"]
        materialize(stale[0], "kernels", "mine")
        assert rows(lake, "SELECT count(*) FROM mine WHERE run = 'job'") == [(4,)]

        # A model that is gone since the definitions were loaded, and one with a slip, cost only themselves.
        (models / "mine.sql").rename(models / "slip.sql").write_text("SELEC 1 2")
        assert materialize(stale[0], "step_times", "mine").success
        with pytest.raises(dg.Failure, match="no longer a model: mine"):
            materialize(stale[0], "mine")
        assert hook.taken == []

    # Dagster's records go with the run, and with old versions; what they told of the tables that stay is told anew.
    tracelake("drop", "job-2", "--lake", lake)
    service.nightly()
    kept = service.instance.get_runs(dg.RunsFilter(job_name="materialize_run"))
    assert [each.tags["dagster/partition"] for each in kept] == ["job"] * 3
    assert service.instance.get_dynamic_partitions(runs.name) == ["job"]
    assert not list(tmp_path.rglob(f"{result.run_id}*"))
    [record] = service.instance.fetch_materializations(dg.AssetKey("activity"), limit=5).records
    assert record.partition_key == "job"
    assert record.asset_materialization.metadata["version"].value == Lake(lake).version("job").number


def test_passing_trouble_is_retried_and_a_broken_job_is_told_once(job, lake, tmp_path, monkeypatch):
    for file in job.rglob("ASCEND_PROFILER_OUTPUT/*"):
        file.write_bytes(b"\0" * 9)
    troubles, refresh = [TransientError("the disk is full")], attempt.refresh

    def troubled(*arguments):
        if troubles:
            raise troubles.pop()
        return refresh(*arguments)

    monkeypatch.setattr(attempt, "refresh", troubled)
    monkeypatch.setattr(attempt, "PAUSES_SECONDS", (0,))
    with receiver() as hook:
        service = Service(tmp_path, dumps_root=str(job.parent), webhook=hook.url)
        [request] = service.tick() + service.tick()
        results = [service.materialize(request, "kernels", raise_on_error=False) for _ in range(2)]
        service.nightly()
        assert service.tick() == service.tick() == []
    assert [sum(event.is_step_up_for_retry for event in result.all_events) for result in results] == [1, 0]
    assert (results[0].success, service.tags(results[0])["tracelake/verdict"]) == (False, "failed")
    [post] = hook.taken
    assert post["reasons"] == ["failed"] and "nothing usable" in post["text"]


def test_of_the_runs_that_ended_without_a_word_only_the_interrupted_start_again(lake, tmp_path, monkeypatch):
    monkeypatch.setattr(attempts, "_FIRST_PAUSE_SECONDS", 0)
    with receiver() as hook:
        service = Service(tmp_path, webhook=hook.url, time_limit=1)
        instance = service.instance

        def started(name):
            tags = {"dagster/partition": name, "tracelake/verdict": "pending"}
            dagster_run = instance.add_run(dg.DagsterRun("materialize_run", tags=tags))
            instance.report_dagster_event(dg.DagsterEvent("PIPELINE_START", "materialize_run"), dagster_run.run_id)
            return dagster_run

        started("dead")
        instance.report_run_canceling(endless := started("endless"))
        time.sleep(1.1)
        instance.report_run_failed(endless)
        instance.report_run_canceled(started("terminated"))
        resume(instance)
        assert [request.partition_key for request in service.tick()] == ["dead"]
        resume(instance)
        assert service.tick() == []
    assert [(each.run, each.attempts) for each in failures(Lake(lake))] == [
        ("dead", 1),
        ("endless", 1),
        ("terminated", 1),
    ]
    assert [(post["run"], "--time-limit" in post["text"]) for post in hook.taken] == [("endless", True)]


def test_a_teams_assets_stay_theirs_and_can_follow_ours(tmp_path, template):
    @dg.asset(partitions_def=dg.DailyPartitionsDefinition(start_date="2026-01-01"))
    def steps(): ...

    @dg.asset(deps=[["npu", "kernels"]], partitions_def=runs)
    def report(): ...

    theirs = dg.define_asset_job("theirs", ["npu/kernels", "report"], executor_def=dg.in_process_executor)
    shutil.copytree(template / "lake", tmp_path / "lake", symlinks=True)
    service = Service(tmp_path, dg.Definitions(assets=[steps, report], jobs=[theirs]), key_prefix="npu")
    dg.Definitions.validate_loadable(service.definitions)
    ours = service.definitions.resolve_job_def("materialize_run").asset_layer.executable_asset_keys
    assert ours == {dg.AssetKey(["npu", name]) for name in [*PUBLIC, "report"]}
    service.tick()
    result = service.definitions.resolve_job_def("theirs").execute_in_process(QUIET, service.instance, "job")
    assert [event.asset_key.path for event in result.get_asset_materialization_events()] == [
        ["npu", "kernels"],
        ["report"],
    ]


def test_assets_carry_lineage_and_column_docs():
    graph = build_definitions(LakeResource()).resolve_asset_graph()
    node = graph.get(dg.AssetKey("step_times"))
    assert dg.AssetKey("activity") in node.parent_keys
    assert dg.AssetKey("kernels") in graph.get(dg.AssetKey("activity")).parent_keys
    # Through private tables, which are no assets.
    assert dg.AssetKey("probe_calls") in graph.get(dg.AssetKey("nan_origin")).parent_keys
    assert not [key for key in graph.get_all_asset_keys() if key.path[-1].startswith("_")]
    assert all(column.description for column in node.metadata["dagster/column_schema"].columns)


def test_the_library_never_imports_dagster():
    code = "import sys, tracelake.cli.run, tracelake.cli.up, tracelake.cli.backfill; sys.exit('dagster' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_up_runs_a_job_that_arrives_rank_by_rank_and_stops_cleanly(job, lake, tmp_path):
    root, port = tmp_path / "root", free_port()
    (root / "job").mkdir(parents=True)
    marker = f"TRACELAKE_LAKE={lake}".encode()

    def its_processes():
        found = []
        for environment in Path("/proc").glob("[0-9]*/environ"):
            try:
                found += [environment] * (marker in environment.read_bytes().split(b"\0"))
            except OSError:
                continue
        return found

    def rank_count():
        assert up.poll() is None, (tmp_path / "log").read_text()
        version = Lake(lake).latest("job") if (lake / "lake.json").exists() else None
        return len(version.parts) if version else 0

    (models := tmp_path / "models").mkdir()
    (models / "slip.sql").write_text("SELEC 1 2")
    (models / "mine.sql").write_text("SELECT rank FROM ranks")
    options = ["--port", port, "--settle", 1, "--workers", 1, "--models", models]
    with (tmp_path / "log").open("w") as log:
        up = start("up", root, "--lake", lake, *options, stdout=log, stderr=log)
    try:
        first, *others = sorted(job.iterdir())
        shutil.move(first, root / "job")
        wait_until(lambda: rank_count() == 1, 400)
        # The next run was planned with this asset, and loads the definitions anew.
        (models / "mine.sql").unlink()
        for folder in others:
            shutil.move(folder, root / "job")
        wait_until(lambda: rank_count() == 4, 400)
        assert rows(lake, "SELECT count(*) FROM step_times") == [(8,)]
        instance = dg.DagsterInstance.from_config(str(lake / "dagster"))
        wait_until(lambda: all(each.is_finished for each in instance.get_runs()) or time.sleep(1))
        assert [each.is_success for each in instance.get_runs(dg.RunsFilter(job_name="materialize_run"))] == [True] * 2
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"dagster_version" in opener.open(f"http://127.0.0.1:{port}/server_info").read()
        page = instance.get_runs(dg.RunsFilter(job_name="materialize_run"))[0].tags["tracelake/page"]
        assert b"No rank is slow" in opener.open(page).read()
        listening = [
            line.split()[1] for line in Path("/proc/net/tcp").read_text().splitlines() if line.split()[3] == "0A"
        ]
        assert [address for address in listening if address.endswith(f":{port:04X}")] == [f"0100007F:{port:04X}"]
    finally:
        os.kill(up.pid, signal.SIGTERM)
    assert up.wait(120) == 0
    wait_until(lambda: not its_processes())
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_setting_may_hold_a_comma():
    names = '{"a": "b", "c": "d"}'
    assert LakeResource(settings=f"op_name_map={names},soc=910B3").choices().values == {
        "op_name_map": names,
        "soc": "910B3",
    }
