import click

from tracelake.cli.options import format_option, lake_option, language_option, memory_option, run_and_version
from tracelake.cli.output import print_rows, wrapped
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session
from tracelake.reports.explain import Story
from tracelake.reports.summary import Summary


@click.command("explain")
@click.argument("run")
@click.option(
    "--rank", type=int, metavar="N", help="Tell of this rank: its time, whom it waited for, and how it differs."
)
@click.option("--step", type=int, metavar="N", help="Tell of this step, against a normal one.")
@memory_option
@lake_option
@format_option
@language_option
def command(run: str, rank: int | None, step: int | None, location: str, form: str, language: str) -> None:
    """Say in a few sentences what holds RUN, or RUN@VERSION, back, why, and what a fix would buy."""
    lake = Lake(location)
    version = lake.version(*run_and_version(run))
    with Session(lake, {version.run: version.number}) as session:
        sentences = Story(Summary(session, version, language), rank, step).sentences()
    if form != "table":
        print_rows(["run", "topic", "sentence"], [(version.run, *sentence) for sentence in sentences], form)
        return
    for _, sentence in sentences:
        click.echo(wrapped(sentence))
