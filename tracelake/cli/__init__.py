"""The command line. Each command is a module here, imported only when called, which keeps start-up short."""

import sys
import warnings
from gc import set_threshold
from importlib import import_module
from typing import Any

import click

from tracelake import __version__
from tracelake.cli.output import printable
from tracelake.errors import TracelakeError, exit_status, is_transient, suggest
from tracelake.lake.invocation import arguments
from tracelake.machine import configure_libraries

# In the order of `--help`, which lists them from here so that it need not import them.
_GROUPS = {
    "Get answers": {
        "run": "Read dumps, build every table, and print the answers.",
        "explain": "Tell why a run, a rank or a step is slow.",
        "report": "Write one page that opens offline.",
        "serve": "Serve the lake's pages, with a timeline of every rank.",
        "advisor": "List what to change, by the time that it saves.",
        "whatif": "Predict a run with faster or slower kernels, hosts or transfers.",
        "compare": "Show what changed between two runs, ranks or steps.",
        "fleet": "Name suspect machines and regressions, over all runs.",
        "sql": "Query the tables of all runs.",
    },
    "See what there is": {
        "runs": "List the runs.",
        "tables": "List the tables, or declare them to DuckDB, Trino or Spark.",
        "describe": "Show a table's columns.",
        "lineage": "Show what a model's columns are made from.",
        "history": "List a run's versions.",
        "diff": "Show the rows by which two versions differ.",
    },
    "Work with other tools": {
        "export": "Write a run for Perfetto, a spreadsheet or MindStudio Insight, or to send.",
        "import": "Add the runs of a lake that was sent.",
        "mcp": "Answer an AI assistant, over the Model Context Protocol.",
        "cluster": "Stand in for `msprof-analyze cluster`.",
    },
    "Look after a lake": {
        "up": "Start Dagster, and run each job that appears under a folder.",
        "backfill": "Run every job under a folder.",
        "rebuild": "Build stale models from the lake alone.",
        "label": "Label a run, such as with its commit.",
        "restore": "Make an earlier version the newest.",
        "pin": "Keep a version from gc.",
        "verify": "Find missing or damaged files.",
        "gc": "Remove old versions.",
        "drop": "Remove a run, or ranks of it.",
    },
    "Need no dump": {
        "simulate": "Write a job's dumps, with a planted fault.",
        "plan": "Recommend a parallel strategy.",
        "affinity": "Plan or apply CPU binding.",
        "migrate": "List what CUDA code needs to run on an NPU.",
    },
}
COMMANDS = tuple(name for group in _GROUPS.values() for name in group)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in _GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(8), summary) for name, summary in commands.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing and (near := suggest(args[0], COMMANDS)):
            ctx.fail(f"No such command {args[0]!r}.{near}")
        token = arguments.set(tuple(args))
        ctx.call_on_close(lambda: arguments.reset(token))
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        # Not only an Exception: a panic of polars is none.
        except BaseException as error:
            # DuckDB answers Ctrl-C with an error of its own.
            if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
                raise click.Abort from error
            if not isinstance(error, TracelakeError | OSError) and not is_transient(error):
                raise
            advice = "\n  This may pass, and nothing stored is lost. Run the command again." * is_transient(error)
            click.echo(f"error: {printable(_worded(error), keep_lines=True)}{advice}", err=True)
            ctx.exit(exit_status(error))


def _worded(error: BaseException) -> str:
    if not isinstance(error, OSError) or not error.filename or not error.strerror:
        return str(error) or type(error).__name__
    # `mkdir` says "File exists" of a file that stands where a folder is needed.
    is_in_the_way = isinstance(error, FileExistsError) and not error.filename2
    return f"{error.filename2 or error.filename}: {'Not a directory' if is_in_the_way else error.strerror}"


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(f"warning: {printable(str(message))}", err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="tracelake")
def cli() -> None:
    """Find what holds an Ascend training or inference job back, from its profiler dumps."""


def main() -> None:
    # Names in dumps are UTF-8 whatever the locale is.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    configure_libraries()
    # At its default the collector spends a twentieth of a small run on objects that all stay alive.
    set_threshold(50_000)
    cli(prog_name="tracelake")
