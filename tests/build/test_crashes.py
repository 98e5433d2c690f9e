"""Real processes that die, fill the disk or race. TRACELAKE_KILLS sets how many kills are tried."""

import json
import os
import random
import resource
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

import duckdb
from support import answers, rows, run, small_job, start, tracelake, wait_until

from tracelake.lake.lake import Lake


def receipts(lake):
    return list(lake.glob("runs/job/receipts/[0-9]*.json"))


def finished(process):
    output, errors = process.communicate(timeout=300)
    assert process.returncode == 0, errors
    return json.loads(output)


def test_a_kill_at_any_moment_loses_nothing(job, built, tmp_path):
    small = answers(built, "job")
    base = shutil.move(built, tmp_path / "base")
    shutil.rmtree(job)
    small_job(job, dp=6)
    command = ["run", job, "--lake", built, "--name", "job", "--workers", 2, "--format", "json"]

    shutil.copytree(base, built, symlinks=True)
    began = time.monotonic()
    finished(start(*command))
    seconds, large = time.monotonic() - began, answers(built, "job")

    chance = random.Random(7)
    for _ in range(int(os.environ.get("TRACELAKE_KILLS", "3"))):
        shutil.rmtree(built)
        shutil.copytree(base, built, symlinks=True)
        process = start(*command, start_new_session=True)
        time.sleep(chance.uniform(0.1, 1) * seconds)
        with suppress(ProcessLookupError):
            # Either all its processes, or the coordinator alone.
            (os.killpg if chance.random() < 0.5 else os.kill)(process.pid, signal.SIGKILL)
        process.communicate()
        assert answers(built, "job") in (small, large)
        done = len(receipts(built)) - 4
        [report] = run(job, built, "--name", "job")
        assert report["ranks_reused"] >= done
        assert (report["version"], answers(built, "job")) == (2, large)
        assert duckdb.sql(f"SELECT count(*) FROM '{built}/tables/step_times/**/*.parquet'").fetchall() == [(12,)]
        tracelake("verify", "--lake", built)


def test_a_full_disk_leaves_the_last_version_whole(job, built, expected):
    shutil.rmtree(job)
    small_job(job, seed=1)

    def run_with_room(limit):
        # A write past the limit fails as on a full disk.
        def limited():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        process = start("run", job, "--lake", built, "--name", "job", "--workers", 1, preexec_fn=limited)
        errors = process.communicate(timeout=300)[1]
        assert (process.returncode, "Traceback" in errors, "error: " in errors) == (2, False, True), errors
        assert answers(built, "job") == expected

    run_with_room(2000)
    # Room for every table, but not for the manifest.
    run_with_room((built / "runs/job/versions/000001.json").stat().st_size - 2000)
    [report] = run(job, built, "--name", "job")
    assert (report["version"], report["ranks_reused"]) == (2, 4)


def test_a_dead_worker_costs_nothing(tmp_path, lake):
    job = small_job(tmp_path / "job", dp=12)
    process = start("run", job, "--lake", lake, "--workers", 2, "--format", "json")
    wait_until(lambda: receipts(lake))

    def children(pid):
        return [
            int(child)
            for task in Path(f"/proc/{pid}/task").iterdir()
            for child in (task / "children").read_text().split()
        ]

    os.kill(next(worker for server in children(process.pid) for worker in children(server)), signal.SIGKILL)
    assert finished(process)["version"] == 1
    assert rows(lake, "SELECT count(DISTINCT rank) FROM kernels") == [(12,)]
    assert rows(lake, "FROM problems WHERE severity = 'error'") == []


def test_writers_of_one_run_and_of_two_runs(job, lake, expected):
    names = ["job", "job", "other"]
    processes = [start("run", job, "--lake", lake, "--name", name, "--format", "json") for name in names]
    wait_until(lambda: receipts(lake))
    tracelake("gc", "--keep", 1, "--lake", lake)
    reports = [finished(process) for process in processes]
    assert sorted(report["ranks_converted"] for report in reports) == [0, 4, 4]
    assert Lake(lake).version_numbers("job") == [1]
    assert answers(lake, "job") == answers(lake, "other") == expected
    tracelake("verify", "--lake", lake)
