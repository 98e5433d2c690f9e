import json
import os
import signal
import threading
import time

import dask
import pytest
from distributed import Client, LocalCluster
from support import answers, run, small_job, start, tracelake, wait_until

from tracelake.build import cluster as clusters
from tracelake.build.workers import Workers
from tracelake.errors import TransientError
from tracelake.storage import LocalStore


def test_dask_gives_the_same_tables_though_a_worker_is_killed(tmp_path):
    job = small_job(tmp_path / "job", dp=12)
    run(job, tmp_path / "local")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options, local_directory=tmp_path, silence_logs=50) as cluster, Client(cluster) as client:
        victim, _ = client.run(os.getpid).values()
        process = start(
            "run", job, "--lake", tmp_path / "lake", "--dask", cluster.scheduler_address, "--format", "json"
        )
        wait_until(lambda: len(list(tmp_path.glob("lake/runs/job/receipts/*.json"))) >= 2 or process.poll() is not None)
        os.kill(victim, signal.SIGKILL)
        output, errors = process.communicate(timeout=300)
        assert process.returncode == 0, errors
        done = sum(prefix.state_counts["memory"] for prefix in cluster.scheduler.task_prefixes.values())
    assert json.loads(output)["ranks_converted"] == 12
    # Each rank, and their batch of models.
    assert done >= 13
    assert answers(tmp_path / "lake", "job") == answers(tmp_path / "local", "job")


@pytest.fixture
def cluster(tmp_path, no_models):
    """Its worker is a thread of this process."""
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        LocalCluster(**options, processes=False, protocol="tcp", local_directory=tmp_path, silence_logs=50) as cluster,
    ):
        yield cluster


def is_on_a_worker():
    return threading.current_thread() is not threading.main_thread()


@pytest.mark.parametrize("what", ["the lake", "the dumps"])
def test_a_worker_that_lacks_a_mount_stops_the_run_before_any_work(cluster, job, lake, monkeypatch, what):
    hidden, stamp = str(lake if what == "the lake" else job.parent), LocalStore.stamp
    monkeypatch.setattr(
        LocalStore,
        "stamp",
        lambda store, path: None if is_on_a_worker() and store.root == hidden else stamp(store, path),
    )
    errors = tracelake("run", job, "--lake", lake, "--dask", cluster.scheduler_address, status=2).stderr
    assert "1 of 1 Dask workers" in errors and f"does not see {what}" in errors
    assert not list(lake.rglob("*.parquet"))


def test_a_worker_with_other_code_is_refused(cluster, job, lake, monkeypatch):
    monkeypatch.setattr(clusters, "installed_code", lambda: "0.1.0" if is_on_a_worker() else "0.2.0")
    errors = tracelake("run", job, "--lake", lake, "--dask", cluster.scheduler_address, status=2).stderr
    assert "has tracelake 0.1.0, and not 0.2.0" in errors


@pytest.mark.parametrize(("lost", "words"), [("worker", "has had no worker"), ("scheduler", "was lost")])
def test_losing_the_cluster_is_passing_trouble(cluster, monkeypatch, lost, words):
    monkeypatch.setattr(clusters, "SILENCE_SECONDS", 1)
    monkeypatch.setattr(clusters, "_POLL_SECONDS", 0.2)
    monkeypatch.setattr(clusters, "_ANSWER_SECONDS", 2)
    with Workers(dask=cluster.scheduler_address) as workers, pytest.raises(TransientError, match=words):
        results = workers.map(time.sleep, [0.1] * 50, is_small=False, on_death=None)
        next(results)
        cluster.sync((cluster.workers[0] if lost == "worker" else cluster.scheduler).close)
        list(results)
