from dataclasses import asdict, fields

import click

from tracelake.cli.options import PARTLY_READ, format_option, lake_option
from tracelake.cli.output import print_records
from tracelake.lake.lake import Lake
from tracelake.upkeep.verify import Damage, repair, verify


@click.command("verify")
@click.argument("runs", metavar="[RUN]...", nargs=-1)
@click.option("--repair", "mend", is_flag=True, help="Move damaged files to damaged/, so that they are made anew.")
@lake_option
@format_option
def command(runs: tuple[str, ...], mend: bool, location: str, form: str) -> None:
    """Check every file of every version against its checksum. Exits with 3 if any is missing or damaged."""
    lake = Lake(location)
    if unknown := [run for run in runs if run not in lake.runs()]:
        raise lake.no_such_run(unknown[0])
    found = {run: verify(lake, run) for run in runs or lake.runs()}
    records = [asdict(damage) | {"versions": list(damage.versions)} for damages in found.values() for damage in damages]
    if records or form != "table":
        print_records(records, form, columns=[field.name for field in fields(Damage)])
    else:
        click.echo(f"All files of {len(found)} run(s) are whole.")
    for run, damages in found.items():
        if mend and damages:
            repair(lake, run, damages)
    if records:
        raise SystemExit(PARTLY_READ)
