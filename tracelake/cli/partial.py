"""How a command ends that has told of a run whose input is damaged."""

from tracelake.build.shortfalls import errors_of
from tracelake.cli.options import PARTLY_READ
from tracelake.cli.output import print_errors
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version


def exit_if_partial(lake: Lake, version: Version) -> None:
    if errors := errors_of(lake, version):
        print_errors(errors)
        raise SystemExit(PARTLY_READ)
