import json
import os
import time
from collections import Counter

import polars as pl
import pytest
from distributed import LocalCluster
from invented import put
from s3_server import minio
from support import answers, run, tracelake, wait_until

from tracelake.catalog.graph import load_catalog
from tracelake.duck import connect
from tracelake.errors import TransientError
from tracelake.lake.overview import stored_inputs
from tracelake.storage import lease, open_store
from tracelake.storage.bucket import Bucket


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with minio(tmp_path_factory.mktemp("minio")) as relay, pytest.MonkeyPatch.context() as patch:
        for name, value in relay.environment.items():
            patch.setenv(name, value)
        yield relay


@pytest.fixture
def bucket(server):
    bucket = Bucket(f"b{os.urandom(6).hex()}")
    bucket.files.mkdir(bucket.name)
    return bucket


def test_dumps_and_lake_on_s3(server, bucket, job, expected):
    files, name = bucket.files, bucket.name
    files.put(str(job), f"{name}/dumps/job", recursive=True)
    dumps, lake = f"s3://{name}/dumps/job", f"s3://{name}/lake"
    server.requests.clear()
    assert run(dumps, lake)[0]["ranks_converted"] == 4
    # Each file is written once. Only those behind the tables over all runs are read back.
    of_files = Counter(request for request in server.requests if request.endswith(".parquet"))
    asked = {request.rpartition("/")[2].partition("-")[0] for request in of_files if not request.startswith("PUT")}
    assert (asked <= set(stored_inputs(load_catalog())), set(of_files.values())) == (True, {1})
    assert max(Counter(request for request in server.requests if "/dumps/job/" in request).values()) == 1
    assert answers(lake, "job") == expected
    server.requests.clear()
    [again] = run(dumps, lake, "--name", "job")
    assert [again[key] for key in ("version", "ranks_converted", "ranks_reused", "models_built")] == [1, 0, 4, 0]
    assert len(server.requests) < 80

    # A writer that died before the view was whole has left no mark.
    files.rm([*files.find(f"{name}/lake/runs/job/shown"), *files.find(f"{name}/lake/tables/ranks")])
    files.rm(files.ls(f"{name}/dumps/job")[0], recursive=True)
    tracelake("backfill", f"s3://{name}/dumps", "--lake", lake, "--workers", 1)
    assert answers(lake, "job") == expected
    assert len(files.find(f"{name}/lake/tables/ranks")) == 4
    tracelake("drop", "job", "--ranks", 0, "--lake", lake)
    assert len(files.glob(f"{name}/lake/tables/kernels/run=job/rank=*/*.parquet")) == 3
    tracelake("verify", "--lake", lake)
    for text in ("SELECT 1 AS n", "SELECT 2 AS n"):
        tracelake("rebuild", "--models", put(job.with_name("models") / "mine.sql", text).parent, "--lake", lake)
    tracelake("label", "job", "a=b", "--lake", lake)
    [mine], [runs] = (files.cat(f"{name}/lake/tables/{table}/**/*.parquet").values() for table in ("mine", "runs"))
    assert (pl.read_parquet(mine)["n"].item(), pl.read_parquet(runs)["version", "labels"].row(0)) == (2, (4, "a=b"))
    [freed] = json.loads(tracelake("gc", "--keep", 1, "--lake", lake, "--format", "json").stdout)
    assert freed["versions_removed"] == [1, 2, 3]
    tracelake("verify", "--lake", lake)


def test_dask_on_s3(bucket, job, no_models, tmp_path):
    bucket.files.put(str(job), f"{bucket.name}/dumps/job", recursive=True)
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options, local_directory=tmp_path, silence_logs=50) as cluster:
        root = f"s3://{bucket.name}"
        tracelake("backfill", f"{root}/dumps", "--lake", f"{root}/lake", "--dask", cluster.scheduler_address)
    assert len(bucket.files.glob(f"{bucket.name}/lake/tables/kernels/run=job/rank=*/*.parquet")) == 4


def test_files_of_any_size_and_name(bucket, tmp_path):
    store = open_store(f"s3://{bucket.name}/a [1]")
    assert [store.create("a", b"1"), store.create("a", b"2"), store.read("a")] == [True, False, b"1"]
    store.create("empty", b"")
    store.create("deep/er/长 +?", b"123456")
    assert [store.read(path, 4) for path in ("empty", "a", "deep/er/长 +?")] == [b"", b"1", b"1234"]
    searched = store.for_search()
    for folder in ("", "deep", "deep/er", "dee"):
        assert searched.entries(folder) == store.entries(folder)
    assert store.walk("deep") == {"deep/er/长 +?": store.stamp("deep/er/长 +?")}
    assert (store.names(""), store.stamp("deep")) == (["a", "deep", "empty"], None)

    pl.DataFrame({"x": [os.urandom(8) for _ in range(100_000)]}).write_parquet(tmp_path / "large")
    store.keep(tmp_path / "large", "t-0123456789abcdef.parquet")
    with connect(threads=1) as connection:
        store.attach(connection)
        for name in ("t-0123456789abcdef.parquet", "t-*.parquet"):
            query = f"SELECT count(DISTINCT x) FROM 's3://{bucket.name}/a [[]1]/{name}'"
            assert connection.sql(query).fetchall() == [(100_000,)]


def test_a_lock_holds_while_it_is_renewed_and_lapses_after_an_outage(server, bucket, monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 1.5)
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    store = open_store(f"s3://{bucket.name}/lake")

    def is_free():
        try:
            with store.lock("lock", wait=False):
                return True
        except BlockingIOError:
            return False

    with store.lock("lock"):
        time.sleep(3)
        assert not is_free()
        server.is_down = True
        with pytest.raises(TransientError, match="cannot reach s3://"):
            store.read("lock")
    server.is_down = False
    assert store.stamp("lock")
    wait_until(is_free)
    assert store.stamp("lock") is None
