import shutil
import textwrap

import click

from tracelake.cli.options import format_option, lake_option, language_option
from tracelake.cli.output import print_rows, printable
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session
from tracelake.reports.explain import Story
from tracelake.reports.summary import Summary


@click.command("explain")
@click.argument("run")
@click.option("--rank", type=int, help="Tell of this rank: its time, whom it waited for, and how it differs.")
@click.option("--step", type=int, help="Tell of this step, against a normal one.")
@lake_option
@format_option
@language_option
def command(run: str, rank: int | None, step: int | None, location: str, form: str, language: str) -> None:
    """Say in a few sentences what holds RUN back, why, and what a fix would buy."""
    lake = Lake(location)
    version = lake.version(run)
    with Session(lake, {run: version.number}) as session:
        sentences = Story(Summary(session, version, language), rank, step).sentences()
    if form != "table":
        print_rows(["run", "topic", "sentence"], [(run, *sentence) for sentence in sentences], form)
        return
    width = min(shutil.get_terminal_size((110, 40)).columns, 120)
    for _, sentence in sentences:
        click.echo(
            textwrap.fill(
                printable(sentence), width, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
            )
        )
