"""The command line. Each command is a module here, imported only when called, which keeps start-up short."""

import sys
import warnings
from importlib import import_module
from typing import Any

import click

from tracelake.cli.output import printable
from tracelake.errors import TracelakeError

# Everyday commands first: this is the order of `--help`.
COMMANDS = (
    "run",
    "explain",
    "sql",
    "runs",
    "tables",
    "describe",
    "export",
    "cluster",
    "compare",
    "up",
    "backfill",
    "rebuild",
    "history",
    "diff",
    "lineage",
    "verify",
    "gc",
    "simulate",
    "affinity",
    "migrate",
    "plan",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (TracelakeError, OSError) as error:
            click.echo(f"error: {printable(str(error), keep_lines=True)}", err=True)
            ctx.exit(2)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(f"warning: {printable(str(message))}", err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="tracelake")
def cli() -> None:
    """Find what holds an Ascend training job back, from its profiler dumps."""


def main() -> None:
    # Names in dumps are UTF-8 whatever the locale is.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    cli(prog_name="tracelake")
