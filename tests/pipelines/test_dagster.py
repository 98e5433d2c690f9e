import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import dagster as dg
import pytest
from support import free_port, rows, run, small_job, start, wait_until
from tracelake.assets.partitions import runs
from tracelake.assets.resources import LakeResource
from tracelake.pipelines.build import build_definitions
from tracelake.pipelines.sensors import new_dumps
from tracelake.pipelines.serve import resume

from tracelake.catalog.graph import load_catalog
from tracelake.lake.lake import Lake
from tracelake.simulation import Fault
from tracelake.upkeep.watch import Cursor, look

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@pytest.fixture
def webhook():
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", posts
        server.shutdown()


def test_sensor_job_checks_webhook_and_reconciling(tmp_path, lake, webhook):
    root, models = tmp_path / "root", tmp_path / "models"
    job = small_job(root / "job", faults=(Fault("compute", rank=2, factor=2),))
    for folder in small_job(tmp_path / "again", first_step=20, dp=2, steps=6).iterdir():
        shutil.move(folder, job / f"later-{folder.name}")
    models.mkdir()
    (models / "mine.sql").write_text("-- Mine.\n-- Grain: rank\nSELECT rank FROM step_times")
    resource = LakeResource(
        lake=str(lake), dumps_root=str(root), models=str(models), workers=1, settle_seconds=0, webhook=webhook[0]
    )
    definitions, instance, cursor = (
        build_definitions(resource),
        dg.DagsterInstance.local_temp(str(tmp_path), {"telemetry": {"enabled": False}}),
        None,
    )

    def tick():
        nonlocal cursor
        context = dg.build_sensor_context(
            cursor=cursor, instance_ref=instance.get_ref(), resources={"lake": resource}, definitions=definitions
        )
        result = new_dumps.evaluate_tick(context)
        cursor = result.cursor
        for request in result.dynamic_partitions_requests:
            instance.add_dynamic_partitions(runs.name, request.partition_keys)
        return result.run_requests

    def materialize(request, *tables):
        selection = [dg.AssetKey(table) for table in tables] or None
        return definitions.resolve_job_def("materialize_run").execute_in_process(
            QUIET, instance, request.partition_key, asset_selection=selection, tags=request.tags
        )

    assert tick() == []
    [request] = tick()
    result = materialize(request)
    made = {event.asset_key.path[-1]: event.materialization for event in result.get_asset_materialization_events()}
    catalog = load_catalog()
    assert made.keys() == {*catalog.schemas, *catalog.stored(), "mine", "report"}
    assert made["report"].metadata["url"].value == (lake / "runs/job/report.html").as_uri()
    assert "Rank 2 holds the job back" in Path(made["report"].metadata["path"].value).read_text()
    assert "runs/job/report.html" in (lake / "index.html").read_text()
    assert made["step_times"].metadata["dagster/row_count"].value == 8
    failed = {
        (check.asset_key.path[-1], check.check_name)
        for check in result.get_asset_check_evaluations()
        if not check.passed
    }
    assert failed == {("run_health", "verdict"), ("mine", "audits")}
    [post] = webhook[1]
    assert (post["run"], post["verdict"], post["slow_ranks"][0]["rank"]) == ("job", "slow_rank", 2)
    assert post["failed_audits"] == [{"table": "mine", "audit": "grain", "rows": 4}]

    # The second capture in the folder is a run of its own.
    [second] = tick()
    assert second.partition_key == "job-2"
    events = materialize(second, "kernels").get_asset_materialization_events()
    assert {event.asset_key.path[-1] for event in events} == made.keys() - {"report"}
    assert tick() == []
    assert [(row["ranks_converted"], row["models_built"]) for row in run(job, lake)] == [(0, 0), (0, 0)]

    # After an edit, with the dumps gone, reconciling finds both runs stale.
    shutil.rmtree(job)
    (models / "mine.sql").write_text("SELECT DISTINCT rank FROM step_times")
    assert definitions.resolve_job_def("reconcile").execute_in_process(QUIET, instance).success
    stale = sorted(tick(), key=lambda request: request.partition_key)
    assert [request.partition_key for request in stale] == ["job", "job-2"]
    materialize(stale[0], "kernels", "mine")
    assert rows(lake, "SELECT count(*) FROM mine WHERE run = 'job'") == [(4,)]

    # A model that is gone since the definitions were loaded, and one with a slip, cost only themselves.
    (models / "mine.sql").rename(models / "slip.sql").write_text("SELEC 1 2")
    assert materialize(stale[0], "step_times", "mine").success
    with pytest.raises(dg.Failure, match="no longer a model: mine"):
        materialize(stale[0], "mine")


def test_a_run_that_died_with_the_last_start_is_queued_again(lake):
    instance, opened = dg.DagsterInstance.ephemeral(), Lake(lake, create=True)
    for name, status in {"dead": "STARTED", "fine": "SUCCESS"}.items():
        instance.add_run(
            dg.DagsterRun("materialize_run", status=dg.DagsterRunStatus[status], tags={"dagster/partition": name})
        )
    resume(instance, opened)
    assert sorted(run.status.name for run in instance.get_runs()) == ["FAILURE", "SUCCESS"]
    assert [due.run for due in look(None, opened, Cursor(), 0, 0)] == ["dead"]


def test_assets_carry_lineage_and_column_docs():
    graph = build_definitions(LakeResource()).resolve_asset_graph()
    node = graph.get(dg.AssetKey("step_times"))
    assert dg.AssetKey("activity") in node.parent_keys
    assert dg.AssetKey("kernels") in graph.get(dg.AssetKey("activity")).parent_keys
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

    with (tmp_path / "log").open("w") as log:
        up = start("up", root, "--lake", lake, "--port", port, "--settle", 1, "--workers", 1, stdout=log, stderr=log)
    try:
        first, *others = sorted(job.iterdir())
        shutil.move(first, root / "job")
        wait_until(lambda: rank_count() == 1, 400)
        for folder in others:
            shutil.move(folder, root / "job")
        wait_until(lambda: rank_count() == 4, 400)
        assert rows(lake, "SELECT count(*) FROM step_times") == [(8,)]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"dagster_version" in opener.open(f"http://127.0.0.1:{port}/server_info").read()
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
