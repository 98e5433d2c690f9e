"""Options that several commands share."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from tracelake.errors import UsageError
from tracelake.machine import memory_limited
from tracelake.text import numbers_in

# The exit status for "done, but some input could not be read".
GATE_FAILED = 1
PARTLY_READ = 3


class WholeNumber(click.ParamType):  # type: ignore[type-arg]  # Not generic in click 8.2.
    """An `IntRange` whose bounds only guard against overflow, and so are left out of the help."""

    name = "n"

    def __init__(self, least: int = 0, most: int = 2**62) -> None:
        self._range = click.IntRange(least, most)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return int(self._range.convert(value, param, ctx))


lake_option = click.option(
    "--lake",
    "location",
    envvar="TRACELAKE_LAKE",
    default="lake",
    metavar="DIR_OR_URL",
    help="Where the tables are kept. [default: $TRACELAKE_LAKE, else ./lake]",
)


def _keep_to(context: click.Context, _: click.Parameter, size: str | None) -> None:
    context.with_resource(memory_limited(size))


memory_option = click.option(
    "--memory",
    "memory_budget",
    metavar="SIZE",
    callback=_keep_to,
    expose_value=False,
    help="Memory for all processes together, such as 8GB; work past it spills to disk. [default: $TRACELAKE_MEMORY]",
)

format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "csv"]),
    default="table",
    show_default=True,
    help="How results are printed.",
)

language_option = click.option(
    "--lang",
    "language",
    type=click.Choice(["en", "zh"]),
    envvar="TRACELAKE_LANG",
    default="en",
    show_default=True,
    help="Language of the sentences.",
)


def retention_options(command: Callable[..., None]) -> Callable[..., None]:
    days = click.FloatRange(min=0)
    options = [
        click.option(
            "--keep", type=click.IntRange(min=1), default=3, show_default=True, help="Versions kept of a run."
        ),
        click.option("--keep-days", type=days, default=0, metavar="DAYS", help="Also keep versions younger than this."),
        click.option("--drop-after", type=days, metavar="DAYS", help="Remove runs last read this long ago."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def named_values(pairs: Sequence[str], rule: str) -> dict[str, str]:
    if odd := [pair for pair in pairs if "=" not in pair]:
        raise UsageError(f"{rule}, not {odd[0]}")
    return {name: value for name, _, value in (pair.partition("=") for pair in pairs)}


def rank_list(text: str) -> list[int]:
    if not (ranks := numbers_in(text, 1_000_000)):
        raise UsageError(f"{text!r}: give ranks such as 0,4-7")
    return sorted(ranks)
