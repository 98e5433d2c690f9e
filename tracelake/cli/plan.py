"""`tracelake plan`: recommend a parallel strategy."""

import re
import sys
from collections.abc import Callable
from dataclasses import MISSING, fields, replace
from pathlib import Path
from typing import Any

import click

import tracelake
from tracelake.build.shortfalls import errors_of
from tracelake.cli.options import WholeNumber, format_option, lake_option, memory_option
from tracelake.cli.output import print_records, printable
from tracelake.errors import UsageError, suggest
from tracelake.messages import duration
from tracelake.planning.calibration import calibrate
from tracelake.planning.cost_model import CostModel, Estimate
from tracelake.planning.costs import MIB, Profile
from tracelake.planning.fit import fitted
from tracelake.planning.megatron import LaunchScript, flags_of, spelled
from tracelake.planning.profiled_run import SETTINGS, read_run
from tracelake.planning.search import search, settings_of
from tracelake.planning.shape import Shape
from tracelake.planning.tinker import BLOCKS_FILE, read_tinker

_COUNT = WholeNumber(1, 1 << 30)
_PINNED = ("tp", "pp", "dp", "ep", "mbs")
_EXPERT_WIDTHS = ("--moe-ffn-hidden-size", "--moe-intermediate-size")
_TABLE_ROWS = 10
_TABLE_OMITS = ("stage_ns", "stage_bytes", "flags", "diff")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _size_options(function: Callable[..., None]) -> Callable[..., None]:
    for field in reversed(fields(Shape)):
        function = click.option(_flag(field.name), type=_COUNT, help="The model's shape.")(function)
    for name in reversed(_PINNED):
        function = click.option(_flag(name), type=_COUNT, help=f"Try only this {name}.")(function)
    return function


@click.command("plan")
@click.argument("source")
@click.option("--nodes", type=_COUNT, required=True, help="Hosts to plan for.")
@click.option("--devices-per-node", type=_COUNT, required=True, help="NPUs in each.")
@click.option("--global-batch", type=_COUNT, required=True, help="Sequences in a step.")
@click.option("--memory-limit", type=_COUNT, metavar="MIB", required=True, help="Per device; 57000 suits 64 GB.")
@click.option(
    "--cost-model",
    type=click.Choice(["full", "tinker"]),
    default="full",
    show_default=True,
    help="`tinker` keeps to Tinker's terms, and lists its leaner splits too.",
)
@click.option("--profiled", metavar="KEY=N,...", help=f"The run's own strategy: {', '.join(SETTINGS)}.")
@click.option(
    "--script",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A launch script: gives the model's shape, and gets a diff to the best strategy.",
)
@click.option("--top", type=_COUNT, help=f"Rows to print. [default: {_TABLE_ROWS} in a table, else all]")
@click.option("--split", metavar="N,N...", help="Try only these layers per stage.")
@click.option("--recompute/--no-recompute", default=None, help="Try only with, or without, full recomputation.")
@click.option("--dist-opt/--no-dist-opt", default=None, help="The same for the distributed optimizer.")
@_size_options
@memory_option
@lake_option
@format_option
def command(
    source: str,
    nodes: int,
    devices_per_node: int,
    global_batch: int,
    memory_limit: int,
    cost_model: str,
    profiled: str | None,
    script: Path | None,
    top: int | None,
    split: str | None,
    location: str,
    form: str,
    **sizes: int | None,
) -> None:
    """List the parallel strategies that fit, fastest first.

    SOURCE is a Tinker profiled_data folder, or a run in the lake. A run also needs --profiled mbs=N and the
    model's shape: at least --num-layers, --hidden-size, --seq-length and --vocab-size, or --script.
    """
    launch_script = LaunchScript(script) if script else None
    shape = _shape({field.name: sizes.pop(field.name) for field in fields(Shape)}, launch_script)
    profile = _profile(source, location, shape, profiled, devices_per_node)
    for kind, messages in (("note", profile.notes), ("error", profile.problems)):
        for message in messages:
            click.echo(printable(f"{kind}: {message}"), err=True)

    devices = nodes * devices_per_node
    estimates = search(
        CostModel(profile, devices_per_node, tinker=cost_model == "tinker"),
        devices=devices,
        global_batch=global_batch,
        limit_bytes=memory_limit * MIB,
        fixed={name: value for name, value in sizes.items() if value is not None},
        split=_split(split) if split else None,
    )
    rows = [
        _row(estimate, profile, nodes, devices)
        for estimate in estimates[: top or (_TABLE_ROWS if form == "table" else None)]
    ]
    diff = None
    if launch_script:
        flags = flags_of(estimates[0], overlaps=profile.step_end.overlaps)
        diff = launch_script.diff(flags, nodes=nodes, devices_per_node=devices_per_node)
        for row, estimate in zip(rows, estimates, strict=False):
            own = launch_script.in_its_own_words(flags_of(estimate, overlaps=profile.step_end.overlaps))
            row |= {"flags": " ".join(spelled(own)), "diff": diff if row is rows[0] else None}

    if form == "table":
        print_records(list(map(_for_reading, rows)), form)
        print(f"\nBest of {len(estimates)} that fit:\n{rows[0]['flags']}", flush=True)
        if diff is not None:
            sys.stdout.buffer.write(f"\n{diff or 'The script already says so.'}\n".encode(errors="surrogateescape"))
    else:
        print_records(rows, form)
    if profile.problems:
        raise click.exceptions.Exit(3)


def _for_reading(row: dict[str, Any]) -> dict[str, Any]:
    spelled_out = {
        "step_ns": ("step", duration(row["step_ns"])),
        "peak_bytes": ("peak", f"{row['peak_bytes'] / MIB:,.0f} MiB"),
    }
    return dict(spelled_out.get(name, (name, value)) for name, value in row.items() if name not in _TABLE_OMITS)


def _shape(given: dict[str, int | None], script: LaunchScript | None) -> dict[str, int]:
    shape = {name: size for name, size in given.items() if size}
    if not script:
        return shape
    for name in (name for name in given if name not in shape):
        flags = [*_EXPERT_WIDTHS * (name == "ffn_hidden_size"), _flag(name)]
        if flag := next((flag for flag in flags if script.passes(flag)), None):
            if (size := script.number(flag)) is None:
                raise UsageError(f"{script.path} does not give {flag} as one plain number. Give {_flag(name)} here")
            shape |= {name: size} if size else {}
    return shape


def _profile(source: str, location: str, shape: dict[str, int], profiled: str | None, devices_per_node: int) -> Profile:
    for folder in (Path(source), Path(source, "profiled_data")):
        if (folder / BLOCKS_FILE).is_file():
            if profiled:
                raise UsageError("--profiled describes a run; Tinker's data names its own strategies")
            profile = read_tinker(folder, layers=shape.get("num_layers"), seq_length=shape.get("seq_length"))
            return fitted(profile, shape, str(folder))
    if "/" in source or (Path(source).exists() and not (shape or profiled)):
        raise UsageError(f"{source} holds no {BLOCKS_FILE}. For a dump, call `tracelake run` on it and name the run.")
    needed = [field.name for field in fields(Shape) if field.default is MISSING]
    if missing := [_flag(name) for name in needed if name not in shape]:
        raise UsageError(f"{source} is no Tinker folder, and planning from a run needs {', '.join(missing)}")
    lake = tracelake.open(location)
    if source not in lake.runs():
        raise UsageError(f"{source} is neither a Tinker folder nor a run in the lake.{suggest(source, lake.runs())}")
    run = lake.run(source).current
    measured = read_run(run.sql, source, shape["num_layers"], _settings(profiled or ""))
    profile = calibrate(measured, Shape(**shape), devices_per_node=devices_per_node)
    return replace(profile, problems=(*profile.problems, *errors_of(run.lake, run.manifest)))


def _settings(text: str) -> dict[str, int]:
    settings = {}
    for item in filter(None, text.replace(" ", "").split(",")):
        name, _, value = item.replace("-", "_").partition("=")
        valid = "[01]" if name in ("sp", "recompute", "dist_opt") else "[1-9][0-9]{0,8}"
        if name not in SETTINGS or not re.fullmatch(valid, value):
            raise UsageError(
                f"--profiled takes items such as mbs=1,recompute=0 for {', '.join(SETTINGS)}; not {item!r}"
            )
        settings[name] = int(value)
    return settings


def _split(text: str) -> tuple[int, ...]:
    try:
        return tuple(map(int, text.split(",")))
    except ValueError:
        raise UsageError(f"--split takes layers per stage, such as 15,17, not {text!r}") from None


def _row(estimate: Estimate, profile: Profile, nodes: int, devices: int) -> dict[str, Any]:
    strategy = estimate.strategy
    settings = settings_of(strategy)
    sizes = {**settings, "nodes": nodes}
    unmeasured = [*strategy.blocks.extrapolated, *(name for name in profile.unmeasured if sizes[name] > 1)]
    unmeasured += [name for name, value in profile.measured_with if settings[name] != value]
    return {
        **settings,
        "split": list(estimate.split),
        "step_ns": round(estimate.step_ns),
        "peak_bytes": round(estimate.peak_bytes),
        "tokens_per_device_s": round(profile.seq_length * strategy.global_batch / devices / estimate.step_ns * 1e9, 1),
        "basis": "extrapolated: " + ", ".join(unmeasured) if unmeasured else "measured blocks",
        "stage_ns": [round(time) for time in estimate.stage_ns],
        "stage_bytes": [round(size) for size in estimate.stage_bytes],
        "flags": " ".join(spelled(flags_of(estimate, overlaps=profile.step_end.overlaps))),
    }
