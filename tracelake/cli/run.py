import click

from tracelake.api.building import BuildOptions, build_runs
from tracelake.api.reading import Run
from tracelake.cli.building import build_options, print_outcomes, print_summary
from tracelake.cli.options import PARTLY_READ, format_option, lake_option, language_option
from tracelake.cli.output import printable
from tracelake.dumps.exporter import EXPORTER_SECONDS


@click.command("run")
@click.argument("dumps")
@click.option("--name", metavar="RUN", help="What to call the run. [default: the job's folder]")
@click.option("--hosts", metavar="FILE", help="A CSV of rank,host, for dumps that name no host. It stays with the run.")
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
@build_options
@lake_option
@format_option
@language_option
def command(
    dumps: str,
    name: str | None,
    hosts: str | None,
    exporter: str | None,
    exporter_seconds: float,
    options: BuildOptions,
    location: str,
    form: str,
    language: str,
) -> None:
    """Read the dumps under DUMPS, build every table, and print the answers.

    Ranks that have not changed are not read again. Exits with 3 if some input could not be read.
    """
    lake, outcomes, refusals = build_runs(dumps, location, options.with_hosts(hosts), name, exporter, exporter_seconds)
    if form == "table":
        for index, outcome in enumerate(outcomes):
            click.echo("\n" * bool(index), nl=False)
            print_summary(Run(lake, outcome.version), location, language)
    else:
        print_outcomes(outcomes, form, as_lines=True)
    refusals += [error for outcome in outcomes for error in outcome.errors[:3] if form != "table"]
    for refusal in refusals:
        click.echo(f"error: {printable(refusal, keep_lines=True)}", err=True)
    if refusals or any(outcome.errors for outcome in outcomes):
        raise SystemExit(PARTLY_READ)
