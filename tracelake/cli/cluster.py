import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from tracelake.api.building import BuildOptions, run_newest
from tracelake.build.finding import find_dumps, lake_for
from tracelake.cli.building import build_options
from tracelake.cli.options import PARTLY_READ, WholeNumber, lake_option
from tracelake.cli.output import printable, to_json
from tracelake.errors import TracelakeError, UsageError
from tracelake.exports.files import check_outside
from tracelake.exports.msprof_analyze.output import (
    DATABASE,
    FOLDER,
    PARALLEL_TYPES,
    ClusterOutput,
    Request,
    write_output,
)
from tracelake.exports.msprof_analyze.recipes import RECIPES
from tracelake.lake.pairs import Side
from tracelake.messages import ranges


@click.command("cluster", context_settings={"help_option_names": ["-h", "-H", "--help"]})
@click.option("-d", "--profiling_path", "dumps", required=True, metavar="DIR", help="The folder of dumps.")
@click.option("-m", "--mode", type=click.Choice(list(RECIPES)), default="all", metavar="MODE", help=", ".join(RECIPES))
@click.option("-o", "--output_path", "output", default=".", metavar="DIR", help="[default: the current folder]")
@click.option("--export_type", type=click.Choice(["db", "text", "notebook"]), default="db", help="Form of a recipe.")
@click.option("--rank_list", default="all", metavar="0,1", help="Only these ranks.")
@click.option("--step_id", type=WholeNumber(-1), default=-1, help="Only this step.")
@click.option("--top_num", type=WholeNumber(1, 2**31), help="Rows of a top list.")
@click.option("--rank_id", type=WholeNumber(), help="communication_bottleneck: the rank to explain.")
@click.option("--parallel_types", default=PARALLEL_TYPES, help="computational_op_masking: sets of groups.")
@click.option("--exclude_op_name", is_flag=True, help="compute_op_sum: leave out the table by name.")
@click.option("--bp", "--baseline_profiling_path", "baseline", metavar="DIR", help="The dumps to compare with.")
@click.option("--fuzzy_threshold", type=click.FloatRange(0, 1), help="calibrate_npu_gpu: likeness of layers' paths.")
@click.option("--agent", is_flag=True, help="Print the result as one JSON object.")
@click.option("--parallel_mode", type=click.Choice(["concurrent"]), expose_value=False, help="Has no effect.")
@click.option("--force", "--dump_intermediate_results", is_flag=True, expose_value=False, help="Have no effect.")
@build_options
@lake_option
def command(
    dumps: str, mode: str, output: str, baseline: str | None, options: BuildOptions, location: str, **flags: Any
) -> None:
    """Do what `msprof-analyze cluster` does, with its flags, and write cluster_analysis_output/.

    The dumps are read into the lake once; further modes use that. Exits with 3 if some input could not be read.
    """
    with _failure_as_json(flags["agent"]):
        if RECIPES[mode].needs_baseline != bool(baseline):
            raise UsageError(f"{mode} {'takes no' if baseline else 'needs a'} baseline, --bp DIR")
        ranks, types = _ranks(flags["rank_list"]), _parallel_types(flags["parallel_types"])
        step = None if flags["step_id"] < 0 else flags["step_id"]
        found = [
            find_dumps(Path(folder).expanduser() if folder.startswith("~") else folder, location)
            for folder in filter(None, (dumps, baseline))
        ]
        path = Path(output).expanduser()
        check_outside(path / FOLDER, *(each.store.address(each.top) for each in found))
        lake = lake_for(location, *found)
        with options.builder(lake) as builder:
            outcomes = [run_newest(builder, each) for each in found]
        held = ranks or [part.rank for part in outcomes[0].version.parts]
        if flags["rank_id"] not in (None, *held):
            raise UsageError(f"--rank_id {flags['rank_id']} is not among the ranks {ranges(held)}")
        request = Request(
            Side(outcomes[0].version, ranks, step),
            [mode],
            Side(outcomes[1].version, step=step if mode == "cluster_time_compare_summary" else None)
            if baseline
            else None,
            flags["export_type"],
            flags["top_num"],
            flags["rank_id"],
            types,
            ["ComputeOpPerRankStatsByOpName"] * flags["exclude_op_name"],
            {} if flags["fuzzy_threshold"] is None else {"module_similarity": flags["fuzzy_threshold"]},
        )
        written = write_output(lake, request, path)
    errors = [error for outcome in outcomes for error in outcome.errors]
    errors += [str(problem) for each in found for problem in each.problems]
    _report(mode, written, errors, as_json=flags["agent"])


def _ranks(text: str) -> list[int] | None:
    if text.strip().lower() == "all":
        return None
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*(,\s*[0-9]{1,9}\s*)*", text):
        raise UsageError(f"--rank_list takes `all` or ranks such as 0,1, not {text!r}")
    return [int(rank) for rank in text.split(",")]


def _parallel_types(text: str) -> str:
    compact = "".join(text.split())
    if not re.fullmatch(r"[^,;]+([,;][^,;]+)*", compact):
        raise UsageError(f"--parallel_types takes sets of groups such as 'dp;mp,tp', not {text!r}")
    return compact


@contextmanager
def _failure_as_json(is_wanted: bool) -> Iterator[None]:
    try:
        yield
    except (TracelakeError, OSError) as error:
        if is_wanted:
            click.echo(to_json({"status": "error", "code": 2, "message": {"error": str(error)}, "suggestion": ""}))
        raise


def _report(mode: str, written: ClusterOutput, errors: list[str], *, as_json: bool) -> None:
    has_result = written.tables or any(file.name != DATABASE for file in written.files)
    notes = written.notes or ([] if has_result else [f"{mode} found nothing."])
    for label, lines in (("note", notes), ("error", errors)):
        for line in lines:
            click.echo(f"{label}: {printable(line)}", err=True)
    status = PARTLY_READ if errors else 0
    if as_json:
        message = {
            "db_path": next((str(file) for file in written.files if file.name == DATABASE), None),
            "tables": written.tables,
            "csv_path": [str(file) for file in written.files if file.suffix == ".csv"],
            "files": [str(file) for file in written.files],
        }
        outcome = {"status": "error" if errors else "success", "code": status, "message": message}
        click.echo(to_json(outcome | {"suggestion": " ".join([*notes, *errors])}))
    else:
        for file in written.files:
            click.echo(printable(str(file)))
    if status:
        raise SystemExit(status)
