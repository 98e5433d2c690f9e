from pathlib import Path
from typing import Literal

import click

import tracelake
from tracelake.cli.options import WholeNumber, lake_option, memory_option, rank_list
from tracelake.cli.output import print_written
from tracelake.cli.partial import exit_if_partial
from tracelake.errors import UsageError

_TARGETS = ("msprof-analyze", "perfetto", "xlsx", "lake")


@click.command("export")
@click.argument("run")
@click.option("--to", "target", type=click.Choice(_TARGETS), required=True, help="The tool or format.")
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="Where to write.")
@click.option("--base", metavar="RUN", help="With --to xlsx: write the comparison of RUN against this run.")
@click.option("--ranks", metavar="0,4-7", multiple=True, help="With --to perfetto: only these ranks.")
@click.option("--step", type=WholeNumber(), help="With --to perfetto: only this step.")
@click.option("--anonymous", is_flag=True, help="With --to lake: replace hosts, addresses, user names and folders.")
@click.option("--name", metavar="RUN", help="With --to lake: what to call the run there.")
@click.argument("more_ranks", nargs=-1, metavar="")
@memory_option
@lake_option
def command(
    run: str,
    target: Literal["msprof-analyze", "perfetto", "xlsx", "lake"],
    output: Path,
    base: str | None,
    ranks: tuple[str, ...],
    step: int | None,
    anonymous: bool,
    name: str | None,
    more_ranks: tuple[str, ...],
    location: str,
) -> None:
    """Write RUN, or RUN@VERSION, for another tool, or as a lake to send.

    Prints the files written, and exits with 3 if the run is partial.
    """
    if more_ranks and not ranks:
        raise UsageError(f"unexpected argument {more_ranks[0]}")
    chosen = rank_list(",".join(ranks + more_ranks)) if ranks else None
    if (ranks or step is not None) and target != "perfetto":
        raise UsageError("--ranks and --step go with --to perfetto")
    if (anonymous or name) and target != "lake":
        raise UsageError("--anonymous and --name go with --to lake")
    if base:
        if target != "xlsx":
            raise UsageError("--base goes with --to xlsx")
        from tracelake.cli.compare import command as compare

        click.get_current_context().invoke(compare, subjects=(base, run), output=str(output), location=location)
        return
    told = tracelake.open(location).run(run)
    if target == "lake":
        print_written(told.send(output, anonymous=anonymous, name=name))
    else:
        for file in told.export(output, to=target, ranks=chosen, step=step):
            print_written(file)
    exit_if_partial(told.current.lake, told.current.manifest)
