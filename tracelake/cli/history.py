import click

from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_records
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.messages import ranges


@click.command("history")
@click.argument("run")
@lake_option
@format_option
def command(run: str, location: str, form: str) -> None:
    """List a run's versions, and what changed in each."""
    lake = Lake(location)
    lake.version(run)
    records, before = [], None
    for version in (lake.version(run, number) for number in lake.version_numbers(run)):
        facts = {"version": version.number, "published": version.published, "ranks": version.tables["ranks"].rows}
        size = sum(file.size for table in version.tables.values() for file in table.files)
        change = _change(before, version) if before else "first" if version.number == 1 else "oldest kept"
        records.append({"run": run, **facts, "bytes": size, "change": change})
        before = version
    print_records(records, form)


def _change(before: Version, after: Version) -> str:
    old, new = ({part.rank: part.key for part in version.parts} for version in (before, after))
    ranks = {
        "added": new.keys() - old.keys(),
        "changed": {rank for rank in new.keys() & old.keys() if new[rank] != old[rank]},
        "removed": old.keys() - new.keys(),
    }
    changes = [f"rank {ranges(which)} {how}" for how, which in ranks.items() if which]
    if before.capture != after.capture:
        changes.insert(0, "capture replaced")
    built = [name for name, table in after.tables.items() if not table.is_ingested and table != before.tables.get(name)]
    if before.settings.values != after.settings.values:
        changes.append("settings changed")
    if built:
        changes.append(f"built {', '.join(built) if len(built) <= 3 else f'{len(built)} models'}")
    if dropped := sorted(before.tables.keys() - after.tables.keys()):
        changes.append(f"dropped {', '.join(dropped)}")
    return "; ".join(changes) or "source or models' folder changed"
