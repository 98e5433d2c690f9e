from contextlib import suppress

import click

from tracelake.cli.options import WholeNumber, lake_option, language_option, memory_option
from tracelake.errors import UsageError
from tracelake.lake.lake import Lake
from tracelake.machine import asked_bytes

# Room for the note that an answer was cut, and for something before it.
_LEAST_CHARACTERS = 1000


@click.command("mcp")
@click.option(
    "--max-characters", type=WholeNumber(_LEAST_CHARACTERS), default=50_000, show_default=True, help="Of one answer."
)
@click.option(
    "--time-limit",
    type=WholeNumber(1, 86_400),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="For one answer.",
)
@memory_option
@lake_option
@language_option
def command(max_characters: int, time_limit: int, location: str, language: str) -> None:
    """Answer an AI assistant's questions about the lake: a Model Context Protocol server on stdio, which only reads."""
    try:
        from tracelake.mcp.server import serve
        from tracelake.mcp.worker import Bounds
    except ImportError as error:
        raise UsageError("`tracelake mcp` needs the mcp extra: pip install '.[mcp]' in the checkout") from error
    with suppress(KeyboardInterrupt):
        serve(Lake(location), Bounds(max_characters, time_limit, asked_bytes()), language)
