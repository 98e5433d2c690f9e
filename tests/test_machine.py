import os

import pytest
from support import run, tracelake

from tracelake import machine
from tracelake.build.workers import Workers
from tracelake.errors import UsageError

GIB = 1 << 30


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A server of 192 cores and 1 TiB, whose cgroup files a test writes."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(192)))
    monkeypatch.setattr(os, "sysconf", {"SC_PAGE_SIZE": 4096, "SC_PHYS_PAGES": 1 << 28}.get)
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIPS", tmp_path / "memberships")

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        machine._quota.cache_clear()

    yield write
    machine._quota.cache_clear()


VERSION_1 = {"cpu/cpu.cfs_quota_us": 550000, "cpu/cpu.cfs_period_us": 100000, "memory/memory.limit_in_bytes": 5 * GIB}


@pytest.mark.parametrize(
    "files",
    [
        {"memberships": "0::/", "cpu.max": "550000 100000", "memory.max": 5 * GIB},
        {"memberships": "0::/job/step", "job/cpu.max": "600000 100000", "job/step/cpu.max": "max 100000"}
        | {"job/memory.max": 5 * GIB, "job/step/memory.max": "max"},
        {"memberships": "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n0::/"} | VERSION_1,
    ],
)
def test_threads_workers_and_memory_follow_the_quota(host, files):
    host(files)
    assert (machine.core_count(), machine.budget_bytes(), Workers().count) == (6, 4 * GIB, 4)
    assert machine.allowance().threads == 6
    assert machine.allowance().most_bytes < 4 * GIB


def test_a_large_host_is_not_taken_over_unless_the_budget_says_so(host):
    host({"memberships": "3:cpu:/", "cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000})
    assert (machine.allowance().threads, machine.allowance().memory_bytes, Workers().count) == (16, 2 * GIB, 16)
    with machine.memory_limited("100GiB"):
        assert machine.allowance().threads == 192
    with machine.memory_limited("1GB"):
        assert (machine.allowance().threads, Workers().count) == (4, 1)


def test_sizes_are_read_as_schedulers_write_them():
    assert [machine.parse_size(text) for text in ("2GB", "2Gi", "2G", "0.5 gib")] == [
        2 * 10**9,
        2 * GIB,
        2 * GIB,
        GIB // 2,
    ]
    for text in ("4", "lots", "-1GB", "0GB", "nan"):
        with pytest.raises(UsageError, match="4GB"):
            machine.parse_size(text)


def test_a_query_spills_past_its_budget_and_says_when_it_cannot(sample_lake):
    def ask(query, **options):
        return tracelake("sql", query, "--memory", "300MB", "--lake", sample_lake, "--format", "csv", **options)

    assert ask("SELECT count(*) AS n FROM (SELECT DISTINCT range, -range FROM range(4000000))").stdout == "n\n4000000\n"
    assert "--memory" in ask("SELECT len(list(range)) FROM range(30000000)", status=75).stderr


def test_a_run_that_lacks_memory_leaves_nothing_that_a_retry_would_meet(samples, lake):
    assert "memory" in tracelake("run", samples, "--lake", lake, "--memory", "8MB", status=75).stderr.lower()
    assert not list(lake.glob("runs/*/versions/*"))
    run(samples, lake)
