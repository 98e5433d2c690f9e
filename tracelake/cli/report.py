import os
from pathlib import Path
from urllib.parse import quote

import click

import tracelake
from tracelake.api.experiments import find_experiment
from tracelake.cli.options import WholeNumber, lake_option, language_option, memory_option, rank_list
from tracelake.cli.output import print_written
from tracelake.cli.partial import exit_if_partial
from tracelake.errors import UsageError
from tracelake.exports.files import check_output, write_text
from tracelake.lake.lake import Lake
from tracelake.reports.html.index_page import index_page
from tracelake.reports.html.kept import kept_reports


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
    if not run and (ranks or steps):
        raise UsageError("--ranks and --step go with a RUN")
    opened = tracelake.open(location)
    if run and run not in opened.lake.names() and (experiment := find_experiment(opened.lake, run)):
        print_written(experiment.report(output, language=language))
        return
    if run:
        told = opened.run(run)
        print_written(told.report(output, language=language, ranks=rank_list(ranks) if ranks else (), steps=steps))
        exit_if_partial(told.current.lake, told.current.manifest)
        return
    lake, output = opened.lake, (output or Path()).expanduser()
    output = output / "index.html" if output.is_dir() else output
    check_output(output, lake, *lake.newest_versions())
    print_written(write_text(index_page(lake, language, _links(lake, output.absolute().parent)), output))


def _links(lake: Lake, folder: Path) -> dict[str, str]:
    """To RUN.html beside the index, else to the report that a local lake keeps."""
    kept = {} if "://" in lake.store.root else kept_reports(lake)
    links = {run: quote(os.path.relpath(lake.store.address(path), folder)) for run, path in kept.items()}
    return links | {run: f"{run}.html" for run in lake.names() if (folder / f"{run}.html").is_file()}
