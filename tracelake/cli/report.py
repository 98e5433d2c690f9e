from pathlib import Path

import click

import tracelake
from tracelake.api.reading import Run
from tracelake.cli.options import WholeNumber, lake_option, language_option, memory_option, rank_list
from tracelake.cli.output import print_written
from tracelake.cli.partial import exit_if_partial
from tracelake.errors import UsageError


@click.command("report")
@click.argument("run", required=False)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="The file to write. [default: RUN.html, or index.html]"
)
@click.option("--ranks", metavar="0,4-7", help="Ranks that the drill-down must hold.")
@click.option("--step", "steps", type=WholeNumber(), multiple=True, help="A step that it must hold.")
@memory_option
@lake_option
@language_option
def command(
    run: str | None, output: Path | None, ranks: str | None, steps: tuple[int, ...], location: str, language: str
) -> None:
    """Write one page about RUN, RUN@VERSION or an experiment, that opens offline. Without RUN, write the index."""
    lake = tracelake.open(location)
    told = lake.find(run) if run else lake
    if isinstance(told, Run):
        print_written(told.report(output, language=language, ranks=rank_list(ranks) if ranks else (), steps=steps))
        exit_if_partial(told.current.lake, told.current.manifest)
    elif ranks or steps:
        raise UsageError("--ranks and --step go with a RUN")
    else:
        print_written(told.report(output, language=language))
