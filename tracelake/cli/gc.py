import click

from tracelake.cli.options import PARTLY_READ, format_option, lake_option, retention_options
from tracelake.cli.output import print_records
from tracelake.dumps.caches import sweep_caches
from tracelake.lake.lake import Lake
from tracelake.messages import size
from tracelake.upkeep.collect import Retention, collect_all


@click.command("gc")
@click.argument("runs", metavar="[RUN]...", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@retention_options
@lake_option
@format_option
def command(
    runs: tuple[str, ...],
    dry_run: bool,
    keep: int,
    keep_days: float,
    drop_after: float | None,
    location: str,
    form: str,
) -> None:
    """Remove old versions, and the files that no kept version needs. A run that is being written is left alone."""
    lake = Lake(location)
    if unknown := [run for run in runs if run not in lake.names()]:
        raise lake.no_such_run(unknown[0])
    results = collect_all(lake, Retention(keep, keep_days, drop_after), runs, dry_run=dry_run)
    if not dry_run:
        sweep_caches()
    columns = ("run", "state", "versions_removed", "files_removed", "bytes_freed")
    rows = [(r.run, r.state, list(r.versions), r.files, r.bytes) for r in results if r.files or r.state != "kept"]
    print_records([dict(zip(columns, row, strict=True)) for row in rows], form, columns=columns)
    click.echo(f"{'would free' if dry_run else 'freed'} {size(sum(result.bytes for result in results))}", err=True)
    if any(result.state not in ("kept", "dropped", "busy") for result in results):
        raise SystemExit(PARTLY_READ)
