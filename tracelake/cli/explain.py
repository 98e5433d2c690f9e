import click

import tracelake
from tracelake.cli.options import format_option, lake_option, language_option, memory_option
from tracelake.cli.output import print_rows, wrapped
from tracelake.cli.partial import exit_if_partial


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
    told = tracelake.open(location).run(run)
    sentences = told.story(rank=rank, step=step, language=language)
    if form != "table":
        print_rows(["run", "topic", "sentence"], [(told.name, *sentence) for sentence in sentences], form)
    else:
        for _, sentence in sentences:
            click.echo(wrapped(sentence))
    exit_if_partial(told.current.lake, told.current.manifest)
