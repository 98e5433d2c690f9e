"""`tracelake migrate`: list what ties a PyTorch project to CUDA, and port a copy."""

import sys
from collections import Counter
from pathlib import Path

import click

from tracelake.cli.options import format_option, lake_option
from tracelake.cli.output import print_rows, printable
from tracelake.errors import UsageError
from tracelake.migration.project import scan_project, unified_diff, write_copy
from tracelake.migration.support import SupportTable
from tracelake.migration.uses import Status

_COLUMNS = ("file", "line", "api", "status", "advice")
_STDOUT = Path("-")


@click.command("migrate")
@click.argument("project", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="DIR", help="Write a migrated copy here.")
@click.option(
    "--diff",
    is_flag=False,
    flag_value="-",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    metavar="[FILE]",
    help="Write the changes as a patch; without FILE, print it in place of the table.",
)
@click.option("--rewrite", is_flag=True, help="Change each use to its NPU form, rather than import transfer_to_npu.")
@click.option(
    "--apis",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="YAML lists `supported` and `unsupported`, which overrule the shipped table.",
)
@lake_option
@format_option
def command(
    project: Path, output: Path | None, diff: Path | None, rewrite: bool, apis: Path | None, location: str, form: str
) -> None:
    """List a PyTorch project's uses of CUDA, and port a copy of it to NPUs.

    PROJECT is a folder or a file. It is never run and never changed.
    """
    for target in (output, diff):
        if target and target != _STDOUT and target.resolve().is_relative_to(project.resolve()):
            raise UsageError(f"{target} is inside the project, which is never changed; choose a path outside it")
    migration = scan_project(project, rewrite=rewrite, table=SupportTable(apis))
    if output:
        write_copy(migration, output)

    rows = [
        (path.as_posix(), use.line, use.api, use.status.value, use.advice)
        for path, uses in migration.uses.items()
        for use in uses
    ]
    if diff == _STDOUT:
        sys.stdout.buffer.write(unified_diff(migration))
    else:
        if diff:
            diff.write_bytes(unified_diff(migration))
        print_rows(_COLUMNS, rows, form)

    counts = Counter(row[3] for row in rows)
    summary = ", ".join(f"{counts[status]} {status}" for status in Status)
    changed = "changed" if output or diff else "would change with -o or --diff"
    click.echo(f"{summary}; {len(migration.changes)} of {len(migration.uses)} files {changed}.", err=True)
    click.echo("This is a reading of the source: only a run on an NPU shows that the result trains.", err=True)
    for path, cause in migration.problems.items():
        click.echo(printable(f"error: {path} was not scanned, and is left as it is: {cause}"), err=True)
    if migration.problems:
        raise click.exceptions.Exit(3 if migration.uses else 2)
