import json
import os
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from tracelake.affinity.cpu_list import format_cpus, parse_cpus
from tracelake.affinity.host import parse_lscpu, parse_topology
from tracelake.affinity.placement import plan_bindings
from tracelake.cli import cli

PAIRED = ["144-167", "144-167", "96-119", "96-119", "0-23", "0-23", "48-71", "48-71"]
CROSSED = ["144-167", "0-23", "144-167", "0-23", "96-119", "48-71", "96-119", "48-71"]
INFERENCE = ["144-167", "96-119", "48-71", "0-23"] * 2
LSCPU = (
    "Architecture:  aarch64\nCPU(s):  192\nOn-line CPU(s) list:  0-191\nThread(s) per core:  1\nSocket(s):  4\n"
    "NUMA node(s):  8\n" + "".join(f"NUMA node{n} CPU(s):  {24 * n}-{24 * n + 23}\n" for n in range(8))
)
HERE = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
needs_two_cpus = pytest.mark.skipif(len(HERE) < 2, reason="binding needs Linux and two CPUs")


def topo(near, link="HCCS", name="NPU"):
    ids = range(len(near))
    header = "\t   " + "   ".join(f"{name}{n}" for n in ids) + ("   CPU Affinity" if any(near) else "")
    rows = [f"{name}{n}   " + "   ".join("X" if m == n else link for m in ids) + f"   {near[n]}" for n in ids]
    return "\n".join([header, *rows, "", "Legend:", "  X    = Self", "  SYS  = Path traversing PCIe and NUMA nodes"])


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("ASCEND_RT_VISIBLE_DEVICES", "LOCAL_RANK"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def affinity(tmp_path):
    def run(topology, *options, lscpu=LSCPU, encoding="utf-8"):
        (tmp_path / "topo").write_text(topology, encoding=encoding)
        (tmp_path / "lscpu").write_text(lscpu, encoding=encoding)
        files = ["--topo", str(tmp_path / "topo"), "--lscpu", str(tmp_path / "lscpu")]
        return CliRunner().invoke(cli, ["affinity", *files, "--format", "json", *options])

    return run


def cpus(result):
    assert result.exit_code == 0, result.output
    return [row["cpus"] for row in json.loads(result.stdout)]


SPLIT = ["144-167", "168-191", "96-119", "120-143", "0-23", "24-47", "48-71", "72-95"]


@pytest.mark.parametrize(
    ("lscpu", "encoding"),
    [
        (LSCPU, "utf-8"),
        (LSCPU.replace("\n", "\r\n"), "utf-16"),
        (LSCPU.replace("Socket(s):  4", "Socket(s):  -\nCluster(s):  4"), "utf-8-sig"),
        (LSCPU.partition("NUMA node2")[0], "utf-8"),
        (LSCPU.replace("Socket(s):", "座\N{FULLWIDTH COLON}").replace("NUMA node", "NUMA 节点"), "gbk"),
    ],
    ids=["plain", "windows", "clusters", "shortened", "chinese"],
)
def test_a_pair_of_cards_splits_its_socket(affinity, lscpu, encoding):
    assert cpus(affinity(topo(PAIRED), lscpu=lscpu, encoding=encoding)) == SPLIT


def test_shared_ranges_are_the_vendors(affinity):
    assert cpus(affinity(topo(PAIRED), "--shared")) == [
        span for span in ("144-191", "96-143", "0-47", "48-95") for _ in range(2)
    ]


def test_a3_is_split_evenly_and_called_a_guess(affinity):
    result = affinity(topo([""] * 16, "HCCS_SW", "Phy-ID"))
    assert cpus(result) == [f"{12 * n}-{12 * n + 11}" for n in range(16)]
    assert all("guess" in row["reason"] for row in json.loads(result.stdout))


def test_threads_of_a_core_stay_together_and_each_range_is_named(affinity):
    lscpu = "CPU(s): 16\nThread(s) per core: 2\nSocket(s): 2\nNUMA node0 CPU(s): 0-3,8-11\nNUMA node1 CPU(s): 4-7,12-15"
    result = affinity(topo(["4-7,12-15"] * 2, "PIX"), "--format", "table", lscpu=lscpu)
    assert "taskset -c 4-5,12-13" in result.stdout
    assert "export CPU_AFFINITY_CONF=1,npu0:4-5,npu0:12-13,npu1:6-7,npu1:14-15\n" in result.stdout


def test_visible_devices_are_renumbered_for_torch_npu(affinity):
    rows = json.loads(affinity(topo(PAIRED), "--visible", "4,5").stdout)
    assert [row["npu"] for row in rows] == [4, 5]
    assert rows[0]["environment"] == "CPU_AFFINITY_CONF=1,npu0:0-23,npu1:24-47"


@pytest.mark.parametrize(
    ("visible", "cpuset", "cpus"),
    [("4,5", "0-47", ["0-23", "24-47"]), ("4", "24-47", ["24-47"]), ("4", "0-190", ["0-23"])],
)
def test_hidden_devices_take_nothing_of_the_job_s_own_cpuset(affinity, visible, cpuset, cpus):
    rows = json.loads(affinity(topo(PAIRED), "--visible", visible, "--cpuset", cpuset).stdout)
    assert [row["cpus"] for row in rows] == cpus


def test_a_cpuset_away_from_the_socket_is_called_remote(affinity):
    rows = json.loads(affinity(topo(PAIRED), "--cpuset", "0-47").stdout)
    assert [row["npu"] for row in rows if not row["reason"].startswith("remote")] == [4, 5]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    near=st.sampled_from([PAIRED, CROSSED, INFERENCE, [""] * 4, [""] * 16, [*PAIRED[:7], "N/A"], ["0-191"] * 8]),
    allowed=st.just(frozenset(range(192))) | st.frozensets(st.integers(0, 191), min_size=1, max_size=60),
    shared=st.booleans(),
)
def test_properties_of_a_plan(near, allowed, shared):
    plan = plan_bindings(parse_topology(topo(near, "PHB")), parse_lscpu(LSCPU), allowed=allowed, shared=shared)
    assert [one.npu for one in plan] == list(range(len(near)))
    assert all(one.cpus and one.cpus <= allowed for one in plan)
    if not shared and len(allowed) >= len(near):
        assert all(a.cpus.isdisjoint(b.cpus) for a, b in combinations(plan, 2))
    for one, span in zip(plan, near, strict=True):
        if span in PAIRED:
            socket = int(span.partition("-")[0]) // 48
            if sum(cpu // 48 == socket for cpu in allowed) >= 2:
                assert {cpu // 48 for cpu in one.cpus} == {socket}
    assert parse_cpus(format_cpus(allowed)) == allowed


@pytest.mark.parametrize(
    ("topology", "options", "message"),
    [
        (LSCPU, [], "topo: it has no row"),
        (topo(PAIRED).partition("\nNPU6")[0], [], "device 6, which has no row"),
        (topo(PAIRED) + "\n" + topo(PAIRED), [], "two rows"),
        (topo(["9-1"]), [], "not a list"),
        (topo(PAIRED), ["--cpuset", "500"], "none of the host's CPUs"),
        (topo(PAIRED), ["--cpuset", "0-999999999"], "limit"),
        (topo(PAIRED), ["--npu", "9"], "no NPU 9"),
        (topo(PAIRED), ["--pid", "0:0"], "--pid takes"),
    ],
    ids=range(8),
)
def test_bad_input_is_named(affinity, topology, options, message):
    result = affinity(topology, *options)
    assert (result.exit_code, message in result.stderr) == (2, True), result.output


THREADED = """
import os, sys, threading
for _ in range(3):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
print(os.environ.get("CPU_AFFINITY_CONF"), flush=True)
sys.stdin.read()
sys.exit(7)
"""


def masks(pid):
    return [os.sched_getaffinity(int(task.name)) for task in Path(f"/proc/{pid}/task").iterdir()]


@pytest.fixture
def stand_in_smi(tmp_path, monkeypatch):
    """Two devices, near the first two CPUs. Whatever is in the file `processes` runs on device 1."""
    (tmp_path / "topo").write_text(topo([str(cpu) for cpu in HERE[:2]]))
    script = tmp_path / "npu-smi"
    script.write_text(
        '#!/bin/sh\ncd "$(dirname "$0")"\n'
        'case "$3$5" in topo) cat topo;; proc-mem1) cat processes;; *) echo "No process in device.";; esac\n'
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return ["affinity", "--cpuset", format_cpus(HERE[:2])]


@needs_two_cpus
def test_every_thread_of_a_named_process_is_bound(stand_in_smi, tmp_path):
    with subprocess.Popen([sys.executable, "-c", THREADED], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        (tmp_path / "processes").write_text(f"\tProcess id:{child.pid}   Process name:   Process memory(MB):512\n")
        refused = CliRunner().invoke(cli, [*stand_in_smi, "--pid", f"{child.pid}:0", "--pid", f"{child.pid}:5"])
        assert (refused.exit_code, masks(child.pid)) == (2, [set(HERE)] * 4)
        for target, cpu in ((str(child.pid), HERE[1]), (f"{child.pid}:0", HERE[0])):
            result = CliRunner().invoke(cli, [*stand_in_smi, "--pid", target])
            assert "bound 4 threads" in result.stderr
            assert masks(child.pid) == [{cpu}] * 4


@needs_two_cpus
@pytest.mark.parametrize("one_device", [True, False])
def test_a_launched_command_is_bound_and_keeps_its_status(stand_in_smi, one_device):
    options = ["--npu", "1"] if one_device else []
    command = [sys.executable, "-m", "tracelake", *stand_in_smi, *options, "--", sys.executable, "-c", THREADED]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        conf = child.stdout.readline().strip()
        assert masks(child.pid) == [{HERE[1]} if one_device else set(HERE[:2])] * 4
    assert conf == ("None" if one_device else f"1,npu0:{HERE[0]}-{HERE[0]},npu1:{HERE[1]}-{HERE[1]}")
    assert child.returncode == 7


@needs_two_cpus
def test_a_launched_command_gets_none_of_the_settings_of_our_libraries(stand_in_smi):
    ours = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "_RJEM_MALLOC_CONF", "ARROW_DEFAULT_MEMORY_POOL")
    given = {name: value for name, value in os.environ.items() if name not in ours} | {"POLARS_MAX_THREADS": "7"}
    command = [sys.executable, "-m", "tracelake", *stand_in_smi, "--npu", "1", "--", "env"]
    shown = subprocess.run(command, env=given, capture_output=True, text=True, check=True).stdout
    assert [name for name in ours if f"{name}=" in shown] == []
    assert "POLARS_MAX_THREADS=7" in shown
