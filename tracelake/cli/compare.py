import ast
import json
import warnings
from pathlib import Path
from typing import Any

import click
import polars as pl

import tracelake
from tracelake.api.building import BuildOptions
from tracelake.api.comparing import Changes
from tracelake.api.subjects import subjects_of
from tracelake.cli.building import build_options, print_sections
from tracelake.cli.options import GATE_FAILED, PARTLY_READ, WholeNumber, format_option, lake_option, language_option
from tracelake.cli.output import print_errors, print_rows, printable, to_json
from tracelake.errors import PartialInputWarning, UsageError
from tracelake.exports.files import check_outside
from tracelake.reports.comparison import PARTS, Comparison

_CSV_COLUMNS = "section name detail unit base new change ratio base_calls new_calls presence"
_CSV_NAMES = {"cause": "name", "kind": "detail", "base_ns": "base", "new_ns": "new", "change_ns": "change"}
_SWITCHED_PARTS = [part for part in PARTS if part != "module"]


def _peer_switches(command: Any) -> Any:
    for part in reversed(_SWITCHED_PARTS):
        command = click.option(f"--enable_{part}_compare", part, is_flag=True, help=f"Only the parts named: {part}.")(
            command
        )
    return command


@click.command("compare", context_settings={"help_option_names": ["-h", "-H", "--help"]})
@click.argument("subjects", metavar="BASE NEW", nargs=-1)
@click.option("--base-rank", type=WholeNumber(), multiple=True, help="Only this rank of the base. May be repeated.")
@click.option("--new-rank", type=WholeNumber(), multiple=True, help="Only this rank of the new run.")
@click.option("--base-step", "--base_step", type=WholeNumber(), help="Only this step of the base.")
@click.option("--new-step", "--comparison_step", "new_step", type=WholeNumber(), help="Only this step of the new run.")
@click.option(
    "--fail-above",
    type=float,
    metavar="PERCENT",
    help="Exit with 1 if a step is slower by more than this, and with 3 if that cannot be told.",
)
@click.option(
    "-o",
    "--output",
    "--output_path",
    "output",
    metavar="PATH",
    help="Also write a .html page, a .xlsx workbook, or a workbook in a folder.",
)
@click.option(
    "-bp", "--benchmark_profiling_path", "base_path", metavar="DIR", help="The base's dumps, in place of BASE."
)
@click.option("-d", "--profiling_path", "new_path", metavar="DIR", help="The new run's dumps, in place of NEW.")
@_peer_switches
@click.option("--disable_module", is_flag=True, help="Leave out the modules.")
@click.option("--op_name_map", metavar="\"{'a': 'b'}\"", help="Names to treat as equal.")
@click.option(
    "--disable_details",
    "--use_input_shape",
    "--use_kernel_type",
    "--force",
    "--debug",
    is_flag=True,
    expose_value=False,
    help="Have no effect: every cut is always made.",
)
@click.option("--max_kernel_num", "--gpu_flow_cat", expose_value=False, help="Have no effect.")
@build_options
@lake_option
@format_option
@language_option
def command(
    subjects: tuple[str, ...], options: BuildOptions, location: str, form: str, language: str, **flags: Any
) -> None:
    """Show what changed from BASE to NEW, each a RUN[@VERSION] or a path to dumps.

    Give one run and --base-rank and --new-rank, or the steps, to compare within it. Two experiments of
    reinforcement learning compare phase by phase, and two profiles of `msprof op` pipe by pipe.
    """
    paths = [path for path in (flags["base_path"], flags["new_path"]) if path]
    is_narrowed = bool(flags["base_rank"] or flags["new_rank"] or flags["base_step"] is not None)
    given = paths or list(subjects * 2 if is_narrowed and len(subjects) == 1 else subjects)
    if len(given) != 2 or (paths and subjects):
        raise UsageError("give BASE and NEW, or -bp and -d")
    settings = {"op_name_map": _name_map(flags["op_name_map"])} if flags["op_name_map"] else {}
    # The vendor's tool always writes its workbook.
    output = Path(flags["output"] or ".").expanduser() if flags["output"] or paths else None
    if output:
        check_outside(output, *(subject for subject in given if Path(subject).is_dir() and (paths or "/" in subject)))
    (base, new), errors = subjects_of(given, location, options, are_paths=bool(paths), are_runs=is_narrowed)
    if options.choices.models_folder is not None:
        with options.builder(base.lake) as builder:
            builder.adopt_models()
    parts = {part for part in _SWITCHED_PARTS if flags[part]} or set(_SWITCHED_PARTS)
    parts |= {"module"} if "operator" in parts and not flags["disable_module"] else set()
    # They are printed last, as errors.
    with warnings.catch_warnings(action="ignore", category=PartialInputWarning):
        changes = tracelake.compare(
            base,
            new,
            base_ranks=flags["base_rank"] or None,
            new_ranks=flags["new_rank"] or None,
            base_step=flags["base_step"],
            new_step=flags["new_step"],
            settings={**options.choices.values, **settings},
            parts=parts,
        )
    limit = flags["fail_above"]
    is_slower = False if limit is None else changes.is_slower_than(limit)
    written = changes.report(output, language=language) if output else None
    _print(changes, form, language)
    if written:
        click.echo(f"wrote {printable(str(written))}", err=True)
    print_errors(errors)
    if is_slower and changes.summary:
        what = "a step" if isinstance(changes.compared, Comparison) else "the kernel time"
        click.echo(f"error: {what} is {changes.summary['gated_change']:.1%} slower, above {limit:g}%", err=True)
        raise SystemExit(GATE_FAILED)
    if is_slower is None:
        print_errors([f"the gate does not pass, as {changes.compared.doubt()}", *changes.compared.gap_sentences("en")])
    if errors or is_slower is None:
        raise SystemExit(PARTLY_READ)


def _print(changes: Changes, form: str, language: str) -> None:
    compared = changes.compared
    if form == "table":
        print_sections(compared.title(language), changes.sections(language))
        return
    if form == "json":
        click.echo(to_json({name: rows.to_dicts() for name, rows in changes.tables.items()}))
        return
    frames = {
        name: rows.select(pl.lit(name).alias("section"), pl.exclude("section")) for name, rows in changes.tables.items()
    }
    parts = list(frames.values())
    if isinstance(compared, Comparison):
        # One file has one header, so the step and its causes take the columns of the other sections.
        frames["summary"] = frames["summary"].select(
            "section", "base_ns", "new_ns", "change_ns", cause=pl.lit("step"), kind="verdict"
        )
        alike = pl.concat(
            (frames.pop(name).rename(_CSV_NAMES, strict=False) for name in compared.tables), how="diagonal_relaxed"
        )
        parts = [alike.with_columns(pl.col("unit").fill_null("ns")).select(_CSV_COLUMNS.split()), *frames.values()]
    rows = pl.concat(parts, how="diagonal_relaxed")
    print_rows(rows.columns, rows.iter_rows(), form)


def _name_map(text: str) -> str:
    try:
        names = ast.literal_eval(text)
    except (ValueError, SyntaxError, RecursionError, MemoryError):
        names = None
    if not isinstance(names, dict) or not all(isinstance(name, str) for pair in names.items() for name in pair):
        raise UsageError("--op_name_map takes pairs of names, such as \"{'aten::a': 'aten::b'}\"")
    return json.dumps(names)
