from dataclasses import asdict, fields
from warnings import catch_warnings

import click

from tracelake.cli.options import PARTLY_READ, format_option, lake_option
from tracelake.cli.output import print_records, printable
from tracelake.errors import LakeError, MissingRowsWarning
from tracelake.lake.definitions import warn_of_mixed_tables
from tracelake.lake.lake import Lake
from tracelake.lake.overview import refresh_overview
from tracelake.lake.switching import current_versions, finish_switch
from tracelake.messages import counted
from tracelake.storage import open_store
from tracelake.upkeep.verify import Damage, Verifier, marker_damage, repair_marker


@click.command("verify")
@click.argument("runs", metavar="[RUN]...", nargs=-1)
@click.option("--repair", "mend", is_flag=True, help="Move damaged files to damaged/, so that they are made anew.")
@lake_option
@format_option
def command(runs: tuple[str, ...], mend: bool, location: str, form: str) -> None:
    """Check every file of every version against its checksum. Exits with 3 if any is missing or damaged."""
    store, found = open_store(location), list[Damage]()
    if damage := marker_damage(store):
        found.append(damage)
        if not mend:
            _report(found, form)
        repair_marker(store)
    lake = Lake(location)
    if unknown := [run for run in runs if not lake.has_run(run)]:
        raise lake.no_such_run(unknown[0])
    if mend:
        finish_switch(lake)
    verifier, runs = Verifier(lake), runs or tuple(lake.runs())
    for run in runs:
        found += (damages := verifier.verify(run))
        if mend and damages:
            try:
                verifier.repair(run, damages)
            except (LakeError, OSError) as error:
                click.echo(f"error: {run} was not repaired: {printable(str(error))}", err=True)
    if mend:
        refresh_overview(lake, anew=True)
    with catch_warnings(action="ignore", category=MissingRowsWarning):
        # Those that cannot be read are among the damage.
        warn_of_mixed_tables(current_versions(lake))
    if found or form != "table":
        _report(found, form)
    else:
        click.echo(f"All files of {counted(len(runs), 'run')} are whole.")


def _report(found: list[Damage], form: str) -> None:
    records = [asdict(damage) | {"versions": list(damage.versions)} for damage in found]
    print_records(records, form, columns=[field.name for field in fields(Damage)])
    if records:
        raise SystemExit(PARTLY_READ)
