"""From a folder of dumps to named captures, and the lake that they go to."""

import os
from collections.abc import Iterator
from itertools import chain, groupby

from tracelake.build.naming import Namer, check_name, default_name, distinct_name, path_name
from tracelake.dumps.captures import Capture, find_captures
from tracelake.dumps.discovery import Found, discover
from tracelake.errors import UsageError
from tracelake.lake.lake import Lake
from tracelake.readers.formats import FORMATS
from tracelake.readers.formats.loose.unusable import advice
from tracelake.storage import open_store


def find_dumps(dumps: str | os.PathLike[str], lake: str | os.PathLike[str]) -> Found:
    """The dumps under a folder. It is an error if there are none, or if the lake would be written among them."""
    found = discover(dumps, list(FORMATS.values()))
    top = found.store.address(found.top)
    if not found.dumps:
        reasons = "".join(f"\n  {line}" for line in advice(found))
        raise UsageError(f"no profiler dump was found in {os.fspath(dumps)}{reasons}")
    check_apart(top, lake)
    return found


def check_apart(top: str, lake: str | os.PathLike[str]) -> None:
    target = open_store(lake).root
    if f"{target}/".startswith(f"{top.rstrip('/')}/"):
        raise UsageError(f"the lake {target} would lie inside {top}, and input is never written to. Use --lake")
    if top.startswith(f"{target.rstrip('/')}/"):
        raise UsageError(f"{top} lies inside the lake {target}, which is no place for dumps. Use another --lake")


def lake_for(location: str | os.PathLike[str], *found: Found) -> Lake:
    """The lake, made for these dumps if there is none."""
    folders = (each.store.address(each.top) for each in found)
    files = (each.store.address(file.path) for each in found for dump in each.dumps for file in dump.files)
    return Lake(location, create=bool(found), dumps=chain(folders, files))


def name_captures(lake: Lake, found: Found, name: str | None = None) -> Iterator[tuple[str, Capture]]:
    """Each capture with its run, whose name is claimed in the lake."""
    jobs = [list(captures) for _, captures in groupby(find_captures(found, FORMATS), lambda capture: capture.job)]
    top = found.store.address(found.top)
    namer = Namer(lake, top, is_by_hand=True, is_name_given=name is not None)
    for captures in jobs:
        location = captures[0].location
        base = default_name(location, top)
        if name is not None:
            base = check_name(name if len(jobs) == 1 else f"{name}-{path_name(location, top)}")
        if name is None or len(jobs) > 1:
            base = check_name(distinct_name(lake, base, location, top))
        yield from namer.claim(base, captures)
