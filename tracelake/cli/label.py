import click

import tracelake
from tracelake.cli.options import format_option, lake_option, named_values
from tracelake.cli.output import print_rows


@click.command("label")
@click.argument("run")
@click.argument("labels", metavar="[KEY=VALUE]...", nargs=-1)
@lake_option
@format_option
def command(run: str, labels: tuple[str, ...], location: str, form: str) -> None:
    """Label a run, and list its labels. An empty value removes one. They are rows of the table run_labels."""
    held = tracelake.open(location).label(run, named_values(labels, "a label is KEY=VALUE"))
    print_rows(("run", "key", "value"), [(run, *label) for label in held.items()], form)
