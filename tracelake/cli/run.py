from collections.abc import Collection, Sequence

import click

from tracelake.api.building import BuildOptions, build_runs
from tracelake.api.reading import Run
from tracelake.build.runs import Outcome
from tracelake.cli.building import build_options, outcome_record, print_summaries
from tracelake.cli.options import GATE_FAILED, PARTLY_READ, format_option, lake_option, language_option, named_values
from tracelake.cli.output import print_errors, print_records, to_json
from tracelake.dumps.exporter import EXPORTER_SECONDS
from tracelake.lake.query import run_kind

_VERDICTS = ("slow_rank", "slow_stage", "slow_network", "uneven_data", "cannot_tell")


def _verdicts(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> set[str]:
    names = {name.strip() for value in values for name in value.split(",")}
    if unknown := sorted(names - {*_VERDICTS, "any"}):
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(_VERDICTS)} or any")
    return set(_VERDICTS) if "any" in names else names


@click.command("run")
@click.argument("dumps")
@click.option("--name", metavar="RUN", help="What to call the run. [default: the job's folder]")
@click.option("--label", "labels", metavar="KEY=VALUE", multiple=True, help="Label the run, such as with its commit.")
@click.option("--hosts", metavar="FILE", help="A CSV of rank,host, for dumps that name no host. It stays with the run.")
@click.option(
    "--traces",
    metavar="all|none|RANKS",
    default="all",
    show_default=True,
    help="Whose traces to read, such as 0,4-7. `none` gives a quick first look, which a later run completes.",
)
@click.option(
    "--exporter", metavar="PATH", help="The vendor's msprof or msprof.py, for dumps that were never exported."
)
@click.option(
    "--exporter-seconds",
    type=click.FloatRange(0, 10**6, min_open=True),
    default=EXPORTER_SECONDS,
    show_default=True,
    help="How long the exporter may take for one rank.",
)
@click.option(
    "--fail-on",
    metavar="VERDICT,...",
    multiple=True,
    callback=_verdicts,
    help=f"Exit with 1 on these verdicts, and with 3 if there is none to trust: {', '.join(_VERDICTS)} or any.",
)
@build_options
@lake_option
@format_option
@language_option
def command(
    dumps: str,
    name: str | None,
    labels: tuple[str, ...],
    hosts: str | None,
    traces: str,
    exporter: str | None,
    exporter_seconds: float,
    fail_on: set[str],
    options: BuildOptions,
    location: str,
    form: str,
    language: str,
) -> None:
    """Read the dumps under DUMPS, build every table, and print the answers.

    Ranks that have not changed are not read again. Exits with 3 if some input could not be read.
    """
    options = options.with_hosts(hosts).with_traces(traces).with_labels(named_values(labels, "a label is KEY=VALUE"))
    lake, outcomes, refusals = build_runs(dumps, location, options, name, exporter, exporter_seconds)
    runs = [Run(lake, outcome.version) for outcome in outcomes]
    if form == "table":
        print_summaries(runs, location, language)
    else:
        _print_records(outcomes, runs, form)
    print_errors([*refusals, *(error for outcome in outcomes for error in outcome.errors[:3] if form != "table")])
    if fail_on:
        _gate(runs, fail_on)
    if refusals or any(outcome.errors for outcome in outcomes):
        raise SystemExit(PARTLY_READ)


def _print_records(outcomes: Sequence[Outcome], runs: Sequence[Run], form: str) -> None:
    records = [
        outcome_record(outcome) | {"verdict": run.verdict, "is_whole": run.is_whole, "unread_traces": run.unread_traces}
        for outcome, run in zip(outcomes, runs, strict=True)
    ]
    if form == "json":
        click.echo("\n".join(map(to_json, records)))
    else:
        print_records(records, form)


def _gate(runs: Sequence[Run], fail_on: Collection[str]) -> None:
    """It passes only runs that were judged on whole input. Other dumps may lie beside a profile."""
    verdicts = [(run, run.verdict) for run in runs if run_kind(run.lake, run.manifest) == "profile"]
    if failed := [f"{run.name} is {verdict}" for run, verdict in verdicts if verdict in fail_on]:
        print_errors(failed)
        raise SystemExit(GATE_FAILED)
    unjudged = [
        run
        for run, verdict in verdicts
        if verdict in (None, "cannot_tell") or not run.is_whole or run.manifest.has_failed_audits
    ]
    if unjudged or not verdicts:
        print_errors([f"the gate does not pass, as {run.name} could not be judged in full" for run in unjudged or runs])
        raise SystemExit(PARTLY_READ)
