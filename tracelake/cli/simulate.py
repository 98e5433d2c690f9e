"""`tracelake simulate`: write the dumps of an invented job, and print what was planted in it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_records
from tracelake.errors import UsageError

if TYPE_CHECKING:
    from tracelake.simulation import Truth


def _option(name: str, default: Any, text: str, **settings: Any) -> Callable[[Any], Any]:
    return click.option(name, default=default, show_default=True, help=text, **settings)


@click.command("simulate")
@click.argument("out", type=click.Path(path_type=Path))
@_option("--tp", 2, "Tensor-parallel size.")
@_option("--pp", 2, "Pipeline stages.")
@_option("--dp", 2, "Data-parallel size.")
@_option("--ep", 1, "Expert-parallel size, which divides dp; above 1, layers have experts.")
@_option("--steps", 3, "Steps captured.")
@_option("--first-step", 1, "Number of the first.")
@_option("--layers", 2, "Layers in each stage.")
@_option("--microbatches", 4, "Microbatches in each step.")
@_option("--devices-per-host", 4, "Links are HCCS inside a host and RDMA between hosts.")
@_option("--p2p", "batch", "How stages talk.", type=click.Choice(["batch", "send_receive"]))
@_option("--workload", "training", "What a step is.", type=click.Choice(["training", "decoding"]))
@_option("--sharding", "optimizer", "What data parallelism shards.", type=click.Choice(["optimizer", "ddp", "fsdp"]))
@_option("--virtual-stages", 1, "Chunks of layers in each stage; above 1, the pipeline is interleaved.")
@click.option("--fused-communication", is_flag=True, help="Tensor-parallel and expert ranks meet inside kernels.")
@_option("--host-pace", 1.0, "A factor on all host work. Training is host-bound from about 25.")
@_option("--host-spread", 0.0, "Standard deviation of a host's pace, between ranks and between steps.")
@_option("--seed", 0, "The same seed and options give the same files.")
@_option("--noise", 0.01, "Standard deviation of a kernel's time, as a share of it.")
@click.option(
    "--fault",
    "faults",
    multiple=True,
    metavar="KIND[:NAME=VALUE,...]",
    help="A fault to plant, or `none`; may be repeated. [default: slower kernels on one rank]",
)
@_option("--dump-format", "text", "The form of each rank's dump.", type=click.Choice(["text", "db", "mixed"]))
@_option("--level", 1, "Profiler level.", type=click.IntRange(0, 2))
@_option("--trace/--no-trace", True, "Write trace_view.json in text dumps.")
@_option("--counters/--no-counters", True, "Record pipe counters.")
@_option("--memory/--no-memory", True, "Record memory.")
@_option("--modules/--no-modules", True, "Record nn.Module calls.")
@_option("--marks/--no-marks", True, "Record mstx ranges round forward and backward passes.")
@_option("--step-marks/--no-step-marks", True, "Record where steps start and end.")
@_option("--metadata/--no-metadata", True, "Record the groups and the parallel layout.")
@_option("--clock-skew-s", 0.05, "The most by which a host's clock differs from host 0's.")
@click.option("--shifted-numbers", is_flag=True, help="Number each collective differently on different ranks.")
@click.option("--cut-edges", is_flag=True, help="Start late in the first step and stop early in the last.")
@click.option("--missing-rank", "missing_ranks", type=int, multiple=True, help="Leave a rank out; may be repeated.")
@format_option
@lake_option
def command(out: Path, faults: tuple[str, ...], form: str, location: str, **settings: Any) -> None:
    """Write the dumps of an invented job into OUT, and print the faults planted in it.

    \b
    Faults, each of which also takes factor=1.3 and steps=2+3:
      compute:rank=R[,op_type=MatMulV3]   slower kernels; host=H stands for all its ranks
      throttle:rank=R                     slower kernels and a lower clock
      older_chip:rank=R                   slower kernels on fewer cores
      slow_host:rank=R                    all host work is slower
      data_loading:rank=R[,delay_ms=50]   a stalled host; likewise gc, launch, sync and compile
      link:rank=R[,peer=P]                all links of a rank, or the one to P
      network                             all links between hosts
      stage:stage=S                       a stage with more work
      uneven_data                         sequences of different lengths
      packed_data                         the same, packed into equal shapes
      random_gc[:delay_ms=50]             every host collects garbage, in steps drawn at random
      uneven_experts:rank=R               more tokens for one rank's experts; needs --ep
    """
    from rich.console import Console
    from rich.progress import Progress

    from tracelake.simulation import Fault, Job, simulate

    job = Job(**settings)
    if not faults:
        job = replace(job, faults=(Fault("compute", rank=job.world_size * 5 // 8),))
    elif "none" not in faults:
        job = replace(job, faults=tuple(map(Fault.parse, faults)))
    elif set(faults) != {"none"}:
        raise UsageError("--fault none cannot go with another fault")

    captured = job.world_size - len(set(job.missing_ranks))
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Writing ranks", total=captured)
        truth = simulate(job, out, on_rank=lambda _: progress.advance(task))
    click.echo(f"Wrote {captured} of {job.world_size} ranks. The truth:", err=True)
    print_records(_rows(truth), form)


def _rows(truth: "Truth") -> list[dict[str, Any]]:
    """One row for each fault, or one for a job that has none."""
    rows: list[dict[str, Any]] = [
        {
            "ranks": list(one.ranks),
            "cause": one.cause,
            "detail": one.detail,
            "lost_ns": one.lost_ns,
            "fault": str(one.fault),
        }
        for one in truth.planted
    ] or [{"ranks": [], "cause": None, "detail": None, "lost_ns": 0, "fault": "none"}]
    return [{"verdict": truth.verdict, **row, "capture_ns": truth.capture_ns} for row in rows]
