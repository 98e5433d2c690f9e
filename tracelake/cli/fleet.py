import click

import tracelake
from tracelake.cli.building import print_sections
from tracelake.cli.options import format_option, lake_option, language_option, memory_option
from tracelake.cli.output import print_records
from tracelake.reports.fleet import COLUMNS, SHOWN


@click.command("fleet")
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=SHOWN,
    show_default=True,
    help="Findings of each kind to print. JSON and CSV have all, and the causes of so many regressions.",
)
@memory_option
@lake_option
@format_option
@language_option
def command(limit: int, location: str, form: str, language: str) -> None:
    """Name the machines that are slow in run after run, and the runs that are slower than their workload was."""
    with tracelake.open(location).fleet().story(language) as story:
        if form == "table":
            print_sections(story.title(), story.sections(limit))
        else:
            print_records(story.records(limit), form, columns=COLUMNS)
