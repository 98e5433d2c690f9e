"""A host's NPUs and CPUs, from the text that `npu-smi` and `lscpu` print."""

import os
import re
import subprocess
from dataclasses import dataclass

from tracelake.affinity.cpu_list import Cpus, parse_cpus
from tracelake.errors import UsageError
from tracelake.text import stretches

_DEVICE = re.compile(r"(NPU|Phy-ID)([0-9]{1,4})", re.IGNORECASE)
_LINK = re.compile(r"X|[A-Z][A-Z_/]+", re.IGNORECASE)
_COMMAND_SECONDS = 60


@dataclass(frozen=True)
class Topology:
    near_cpus: dict[int, Cpus]
    """The CPUs nearest to each device; empty where npu-smi does not say."""
    chips_per_card: int = 1


@dataclass(frozen=True)
class Processors:
    online: Cpus
    nodes: dict[int, Cpus]
    sockets: tuple[tuple[int, ...], ...]
    """Each socket's CPUs, ordered so that a slice keeps NUMA nodes and the threads of a core together."""


def parse_topology(text: str) -> Topology:
    """Read the output of `npu-smi info -t topo`."""
    near_cpus: dict[int, Cpus] = {}
    header: set[int] = set()
    has_affinity = False
    for line in text.splitlines():
        words = line.split()
        devices = [found for word in words if (found := _DEVICE.fullmatch(word))]
        if len(words) < 2 or not _DEVICE.fullmatch(words[0]):
            continue
        if len(devices) > 1 or words[1].upper() == "CPU":
            header = {int(found[2]) for found in devices}
            has_affinity = "affinity" in line.lower()
            continue
        npu = int(devices[0][2])
        cpus = " ".join(word for word in words[1:] if not _LINK.fullmatch(word) and word != "-")
        if npu in near_cpus:
            raise UsageError(f"{words[0]} has two rows; give the topology of one host")
        if len(words) <= len(header) + (has_affinity and bool(cpus)):
            raise UsageError(f"the row of {words[0]} is cut short")
        near_cpus[npu] = parse_cpus(cpus)
    if not near_cpus:
        raise UsageError("it has no row that starts with NPU0 or Phy-ID0, as `npu-smi info -t topo` prints")
    if missing := header - near_cpus.keys():
        raise UsageError(f"the header names device {min(missing)}, which has no row; is the text cut short?")
    return Topology(dict(sorted(near_cpus.items())), chips_per_card=2 if "phy-id" in text.lower() else 1)


def parse_lscpu(text: str) -> Processors:
    """Read the output of `lscpu`, in English or Chinese."""
    pairs = (line.replace("\N{FULLWIDTH COLON}", ":").partition(":") for line in text.splitlines())
    fields = {"".join(key.lower().split()): value.strip() for key, _, value in pairs}

    def number(*keys: str) -> int:
        return next((int(fields[key]) for key in keys if re.fullmatch("[0-9]{1,9}", fields.get(key, ""))), 0)

    online = parse_cpus(fields.get("on-linecpu(s)list") or fields.get("在线cpu列表", ""))
    if not online and (count := number("cpu(s)", "cpu")):
        online = parse_cpus(f"0-{count - 1}")
    if not online:
        raise UsageError("it has no line `On-line CPU(s) list` or `CPU(s)`, as `lscpu` prints")
    nodes = {
        int(found[1]): cpus
        for key, value in fields.items()
        if (found := re.fullmatch(r"numa(?:node|节点)([0-9]{1,4})cpu(?:\(s\))?", key))
        and (cpus := parse_cpus(value) & online)
    }
    socket_count = number("socket(s)", "座", "cluster(s)")
    threads = number("thread(s)percore", "每个核的线程数")
    return Processors(online, nodes, _sockets(online, nodes, socket_count, threads))


def _sockets(online: Cpus, nodes: dict[int, Cpus], count: int, threads: int) -> tuple[tuple[int, ...], ...]:
    # lscpu does not say which nodes a socket holds; firmware numbers them socket by socket.
    ordered = [_by_core(nodes[node], threads) for node in sorted(nodes)]
    if sorted(cpu for node in ordered for cpu in node) != sorted(online):
        whole = count > 0 and threads <= 1 and len(online) % count == 0
        cpus, size = sorted(online), len(online) // (count if whole else 1)
        return tuple(tuple(cpus[start : start + size]) for start in range(0, len(cpus), size))
    size = len(ordered) // count if count and len(ordered) % count == 0 else 1
    return tuple(
        tuple(cpu for node in ordered[start : start + size] for cpu in node) for start in range(0, len(ordered), size)
    )


def _by_core(node: Cpus, threads: int) -> list[int]:
    # x86 lists a node as `0-23,48-71`, where CPUs 0 and 48 are the two threads of one core.
    parts = stretches(node)
    if len(parts) == threads and len({len(part) for part in parts}) == 1:
        return [cpu for core in zip(*parts, strict=True) for cpu in core]
    return sorted(node)


def devices_of_processes(topology: Topology) -> dict[int, list[int]]:
    """Ask npu-smi which devices each process uses."""
    devices: dict[int, list[int]] = {}
    for npu in topology.near_cpus:
        card, chip = divmod(npu, topology.chips_per_card)
        text = output_of("npu-smi", "info", "-t", "proc-mem", "-i", str(card), "-c", str(chip))
        for pid in re.findall(r"Process id\s*:\s*([0-9]+)", text):
            devices.setdefault(int(pid), []).append(npu)
    return devices


def output_of(*command: str) -> str:
    spelled = " ".join(command)
    try:
        done = subprocess.run(
            command,
            capture_output=True,
            stdin=subprocess.DEVNULL,
            errors="replace",
            timeout=_COMMAND_SECONDS,
            env={**os.environ, "LC_ALL": "C"},
        )
    except FileNotFoundError:
        raise UsageError(
            f"{command[0]} is not installed here. On the NPU host, save the output of `npu-smi info -t topo` "
            "and of `lscpu`, and give them as --topo and --lscpu."
        ) from None
    except subprocess.TimeoutExpired:
        raise UsageError(f"`{spelled}` did not answer in {_COMMAND_SECONDS} s") from None
    if done.returncode:
        raise UsageError(f"`{spelled}` failed with status {done.returncode}: {(done.stderr or done.stdout).strip()}")
    return done.stdout
