from typing import Any

import click

from tracelake.api.arguments import run_and_version
from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import aligned, print_records, printable
from tracelake.lake.lake import Lake
from tracelake.text import patch
from tracelake.upkeep.history import history

_LONG = ("settings", "models")


@click.command("history")
@click.argument("subject", metavar="RUN[@VERSION]")
@lake_option
@format_option
def command(subject: str, location: str, form: str) -> None:
    """List a run's versions, what made each, and what changed. For RUN@VERSION, also its settings and models."""
    lake, (run, number) = Lake(location), run_and_version(subject)
    lake.version(run, number)
    records = [record for record in history(lake, run) if number is None or record["version"] <= number]
    if form != "table":
        print_records(records if number is None else records[-1:], form)
    elif number is None:
        print_records(records, form, columns=[column for column in records[0] if column not in _LONG])
    else:
        _print_version(records[-1], records[-2]["models"] if len(records) > 1 else {})


def _print_version(record: dict[str, Any], earlier_models: dict[str, str]) -> None:
    facts = [(name, value) for name, value in record.items() if name not in _LONG and value is not None]
    facts += [("setting", f"{name}={value}") for name, value in record["settings"].items()]
    click.echo("\n".join(aligned([(name, printable(str(value))) for name, value in facts], [False, False])))
    for name, text in record["models"].items():
        _print_sql(f"{name}.sql", text)
        if (old := earlier_models.get(name, text)) != text:
            lines = (f"{each.rstrip()}\n".encode() for each in (old, text))
            _print_sql(f"What changed in {name}.sql", patch(f"{name}.sql", *lines).decode())


def _print_sql(heading: str, text: str) -> None:
    click.secho(f"\n{printable(heading)}", bold=True)
    click.echo(printable("\n".join(text.expandtabs().splitlines()), keep_lines=True))
