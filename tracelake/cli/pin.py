import click

import tracelake
from tracelake.api.arguments import run_and_version
from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_records


@click.command("pin")
@click.argument("subject", metavar="RUN[@VERSION]")
@click.option("--remove", is_flag=True, help="Let `gc` have it again.")
@lake_option
@format_option
def command(subject: str, remove: bool, location: str, form: str) -> None:
    """Keep a version from `gc`, and its run from `gc --drop-after`. `history` shows which are pinned."""
    number = tracelake.open(location).pin(subject, remove=remove)
    print_records([{"run": run_and_version(subject)[0], "version": number, "is_pinned": not remove}], form)
