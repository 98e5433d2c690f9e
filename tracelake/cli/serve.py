from contextlib import suppress

import click

from tracelake.cli.options import WholeNumber, lake_option, language_option, memory_option
from tracelake.lake.lake import Lake
from tracelake.server.app import serve


@click.command("serve")
@click.option(
    "--port", type=WholeNumber(0, 65535), default=8050, show_default=True, help="On 127.0.0.1; 0 takes a free one."
)
@memory_option
@lake_option
@language_option
def command(port: int, location: str, language: str) -> None:
    """Serve the lake's pages to this machine until Ctrl-C: the index, every run with its timeline, and comparisons."""
    with suppress(KeyboardInterrupt):
        serve(Lake(location), port, language, announce=click.echo)
