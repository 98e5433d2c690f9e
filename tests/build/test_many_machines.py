import json
import os
import signal

import pytest
import s3fs
from distributed import Client, LocalCluster
from moto.server import ThreadedMotoServer
from support import answers, free_port, run, small_job, start, tracelake, wait_until

from tracelake.storage import open_store, s3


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
        functions = {name for name, *_ in (key.partition("-") for key in cluster.scheduler.task_prefixes)}
    assert json.loads(output)["ranks_converted"] == 12
    assert functions >= {"convert", "run_batch"}
    assert answers(tmp_path / "lake", "job") == answers(tmp_path / "local", "job")


@pytest.fixture
def bucket(monkeypatch):
    port = free_port()
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    settings = {"ENDPOINT_URL": f"http://127.0.0.1:{port}", "ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test"}
    for name, value in (settings | {"DEFAULT_REGION": "us-east-1", "EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    s3fs.S3FileSystem.clear_instance_cache()
    files = s3fs.S3FileSystem(use_listings_cache=False)
    name = f"bucket{port}"
    files.mkdir(name)
    yield files, name
    server.stop()


def test_dumps_and_lake_on_s3(bucket, job, expected):
    files, name = bucket
    files.put(str(job), f"{name}/dumps/job", recursive=True)
    dumps, lake = f"s3://{name}/dumps/job", f"s3://{name}/lake"
    assert run(dumps, lake)[0]["ranks_converted"] == 4
    assert answers(lake, "job") == expected
    [again] = run(dumps, lake)
    assert [again[key] for key in ("version", "ranks_converted", "ranks_reused", "models_built")] == [1, 0, 4, 0]

    files.rm(files.ls(f"{name}/dumps/job")[0], recursive=True)
    tracelake("backfill", f"s3://{name}/dumps", "--lake", lake, "--workers", 1)
    assert answers(lake, "job") == expected
    tracelake("drop", "job", "--ranks", 0, "--lake", lake)
    assert len(files.glob(f"{name}/lake/tables/kernels/run=job/rank=*/*.parquet")) == 3
    [freed] = json.loads(tracelake("gc", "--keep", 1, "--lake", lake, "--format", "json").stdout)
    assert freed["versions_removed"] == [1]
    tracelake("verify", "--lake", lake)


def test_s3_writes_once_and_a_dead_writers_lock_lapses(bucket, monkeypatch):
    store = open_store(f"s3://{bucket[1]}/lake")
    assert [store.create("a", b"1"), store.create("a", b"2"), store.read("a")] == [True, False, b"1"]
    store.create("empty", b"")
    store.create("long", b"123456")
    assert [store.read(path, 4) for path in ("empty", "a", "long")] == [b"", b"1", b"1234"]
    monkeypatch.setattr(s3, "LEASE_SECONDS", 0.5)
    with store.lock("a"), pytest.raises(BlockingIOError), store.lock("a", wait=False):
        pass
    assert store.stamp("a") is None
