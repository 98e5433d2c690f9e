import click

import tracelake
from tracelake.api.arguments import run_and_version
from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_records


@click.command("restore")
@click.argument("subject", metavar="RUN@VERSION")
@click.option("--with-models", is_flag=True, help="Also bring back your models as they were then, for every run.")
@lake_option
@format_option
def command(subject: str, with_models: bool, location: str, form: str) -> None:
    """Publish an earlier version as the newest. It needs no dumps, and the versions between stay."""
    run = tracelake.open(location).restore(subject, with_models=with_models)
    print_records([{"run": run.name, "version": run.version, "restored": run_and_version(subject)[1]}], form)
