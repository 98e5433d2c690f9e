import click

from tracelake.build.runs import find_dumps, name_captures
from tracelake.cli.building import BuildOptions, build_options, print_outcomes, print_summary
from tracelake.cli.options import PARTLY_READ, format_option, lake_option, language_option
from tracelake.cli.output import printable
from tracelake.errors import NothingUsableError
from tracelake.lake.lake import Lake
from tracelake.messages import render


@click.command("run")
@click.argument("dumps")
@click.option("--name", metavar="RUN", help="What to call the run. [default: the job's folder]")
@build_options
@lake_option
@format_option
@language_option
def command(dumps: str, name: str | None, options: BuildOptions, location: str, form: str, language: str) -> None:
    """Read the dumps under DUMPS, build every table, and print the answers.

    Ranks that have not changed are not read again. Exits with 3 if some input could not be read.
    """
    found = find_dumps(dumps, location)
    lake = Lake(location, create=True)
    outcomes, refusals = [], []
    with options.builder(lake) as builder:
        for run, capture in list(name_captures(lake, found, name)):
            try:
                outcomes.append(builder.run(run, capture))
            except NothingUsableError as error:
                refusals.append(str(error))
    if not outcomes:
        raise NothingUsableError("\n".join(refusals))
    if form == "table":
        for index, outcome in enumerate(outcomes):
            click.echo("\n" * bool(index), nl=False)
            print_summary(lake, outcome.version, location, language)
    else:
        print_outcomes(outcomes, form)
    refusals += [f"{problem.path}: {render(problem.key, problem.arguments)}" for problem in found.problems]
    refusals += [error for outcome in outcomes for error in outcome.errors[:3] if form != "table"]
    for refusal in refusals:
        click.echo(f"error: {printable(refusal, keep_lines=True)}", err=True)
    if refusals or any(outcome.errors for outcome in outcomes):
        raise SystemExit(PARTLY_READ)
