"""`tracelake affinity`: plan CPU binding, and apply it on request."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from tracelake.affinity.binding import allowed_cpus, bind_process, launch, threads_of
from tracelake.affinity.cpu_list import format_cpus, parse_cpus
from tracelake.affinity.host import Processors, Topology, devices_of_processes, output_of, parse_lscpu, parse_topology
from tracelake.affinity.placement import Binding, affinity_conf, plan_for_job
from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_records
from tracelake.errors import UsageError
from tracelake.text import decode

T = TypeVar("T")

_SAVED = click.Path(exists=True, dir_okay=False, path_type=Path)
_MAX_BYTES = 1 << 20
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


@click.command("affinity", context_settings={"allow_interspersed_args": False})
@click.argument("program", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--topo", type=_SAVED, help="Saved output of `npu-smi info -t topo`. [default: ask this host]")
@click.option("--lscpu", type=_SAVED, help="Saved output of `lscpu`. [default: ask this host]")
@click.option("--cpuset", metavar="LIST", help="Use only these CPUs, such as 0-47,96-143.")
@click.option(
    "--visible",
    envvar="ASCEND_RT_VISIBLE_DEVICES",
    metavar="LIST",
    help="The devices that the job sees, counted from 0. [default: $ASCEND_RT_VISIBLE_DEVICES, else all]",
)
@click.option("--shared/--disjoint", help="Let a socket's devices share its CPUs, or split them. [default: disjoint]")
@click.option("--pid", "pids", multiple=True, metavar="PID[:NPU]", help="Bind this process's threads. Repeatable.")
@click.option("--npu", type=int, help="The device that COMMAND or a bare --pid drives.")
@lake_option
@format_option
def command(
    program: tuple[str, ...],
    topo: Path | None,
    lscpu: Path | None,
    cpuset: str | None,
    visible: str | None,
    shared: bool,
    pids: tuple[str, ...],
    npu: int | None,
    location: str,
    form: str,
) -> None:
    """Plan which CPUs should drive each NPU.

    Nothing is bound unless you name processes with --pid, or give a COMMAND to launch.
    """
    topology = _read(parse_topology, topo, "npu-smi", "info", "-t", "topo")
    processors = _read(parse_lscpu, lscpu, "lscpu")
    unknown_cpus = frozenset[int]().union(*topology.near_cpus.values()) - processors.online
    if unknown_cpus and topo and not lscpu:
        raise UsageError(f"{topo} names CPUs {format_cpus(unknown_cpus)}, which this host lacks; give --lscpu too")
    if unknown_cpus:
        click.echo(f"warning: npu-smi names CPUs {format_cpus(unknown_cpus)}, which lscpu does not list", err=True)

    allowed = processors.online if cpuset is None else parse_cpus(cpuset)
    if program or pids or not (lscpu or cpuset):
        allowed &= allowed_cpus()
    bindings = plan_for_job(
        topology, processors, _visible(list(topology.near_cpus), visible), allowed=allowed, shared=shared
    )
    if npu is not None:
        _binding_of(npu, bindings)

    for pid, binding in _targets(pids, npu, topology, bindings):
        threads = bind_process(pid, binding.cpus)
        click.echo(f"bound {threads} threads of process {pid} to CPUs {format_cpus(binding.cpus)}", err=True)
    if program:
        _launch(program, npu, bindings)
    _print(bindings, processors, form)


def _read(parse: Callable[[str], T], saved: Path | None, *live: str) -> T:
    text = _saved_text(saved) if saved else output_of(*live)
    try:
        return parse(_COLOUR_CODE.sub("", text))
    except UsageError as error:
        raise UsageError(f"{saved or ' '.join(live)}: {error}") from None


def _saved_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise UsageError(f"{path} is over 1 MiB, too large for the output of npu-smi or lscpu")
    return decode(data)


def _visible(npus: list[int], visible: str | None) -> list[int]:
    positions = sorted(parse_cpus(visible or ""))
    if positions and positions[-1] >= len(npus):
        raise UsageError(f"the visible devices are {visible}, but the host has only {len(npus)}, counted from 0")
    return [npus[position] for position in positions] or npus


def _binding_of(npu: int, bindings: list[Binding]) -> Binding:
    for binding in bindings:
        if binding.npu == npu:
            return binding
    raise UsageError(f"there is no NPU {npu}; the devices are {format_cpus(one.npu for one in bindings)}")


def _targets(
    pids: tuple[str, ...], npu: int | None, topology: Topology, bindings: list[Binding]
) -> list[tuple[int, Binding]]:
    """Check every process before any is bound."""
    running = devices_of_processes(topology) if npu is None and any(":" not in text for text in pids) else {}
    targets = []
    for text in pids:
        found = re.fullmatch(r"([1-9][0-9]{0,8})(?::([0-9]{1,4}))?", text)
        if not found:
            raise UsageError(f"--pid takes PID or PID:NPU, such as 4711:0, not {text!r}")
        pid = int(found[1])
        threads_of(pid)
        devices = [int(found[2])] if found[2] else running.get(pid, []) if npu is None else [npu]
        if len(devices) != 1:
            seen = f"NPUs {format_cpus(devices)}" if devices else "no NPU"
            raise UsageError(f"npu-smi shows process {pid} on {seen}; name its device, as in --pid {pid}:0")
        targets.append((pid, _binding_of(devices[0], bindings)))
    return targets


def _launch(program: tuple[str, ...], npu: int | None, bindings: list[Binding]) -> None:
    local_rank = os.environ.get("LOCAL_RANK", "")
    if npu is None and local_rank.isdecimal():
        if int(local_rank) >= len(bindings):
            raise UsageError(f"LOCAL_RANK is {local_rank}, but only {len(bindings)} devices are visible")
        npu = bindings[int(local_rank)].npu
    if npu is None:
        # A launcher's workers do not exist yet: torch_npu narrows each one as it starts.
        cpus = frozenset[int]().union(*(binding.cpus for binding in bindings))
        environment = {"CPU_AFFINITY_CONF": affinity_conf(bindings)}
    else:
        cpus, environment = _binding_of(npu, bindings).cpus, {}
    click.echo(f"launching on CPUs {format_cpus(cpus)}", err=True)
    launch(program, cpus, environment)


def _print(bindings: list[Binding], processors: Processors, form: str) -> None:
    conf = f"CPU_AFFINITY_CONF={affinity_conf(bindings)}"
    rows: list[dict[str, Any]] = [
        {
            "npu": one.npu,
            "cpus": format_cpus(one.cpus),
            "numa_nodes": format_cpus(node for node, cpus in processors.nodes.items() if cpus & one.cpus) or None,
            "taskset": f"taskset -c {format_cpus(one.cpus)}",
            "reason": one.reason,
            **({} if form == "table" else {"environment": conf}),
        }
        for one in bindings
    ]
    print_records(rows, form)
    if form == "table":
        print(f"\nexport {conf}")
    if any(one.npu != position for position, one in enumerate(bindings)):
        click.echo("note: CPU_AFFINITY_CONF counts the devices above from 0, as torch_npu does", err=True)
