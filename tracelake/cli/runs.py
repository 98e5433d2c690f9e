from collections.abc import Mapping

import click

from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_rows
from tracelake.lake.definitions import warn_of_mixed_tables
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session

_COLUMNS = ("run", "version", "published", "ranks", "verdict", "problems", "source", "labels")


@click.command("runs")
@lake_option
@format_option
def command(location: str, form: str) -> None:
    """List the runs in the lake, oldest first."""

    def shown(labels: Mapping[str, str]) -> object:
        return labels if form == "json" else ", ".join(map("=".join, labels.items()))

    with Session(Lake(location)) as session:
        warn_of_mixed_tables(session.versions)
        verdicts = {health["run"]: health.get("verdict") for health in session.records("FROM run_health")}
        rows = [
            (
                v.run,
                v.number,
                v.published,
                v.tables["ranks"].rows,
                verdicts.get(v.run),
                v.tables["problems"].rows,
                v.location,
                shown(session.labels(v.run)),
            )
            for v in session.versions
        ]
    print_rows(_COLUMNS, rows, form)
