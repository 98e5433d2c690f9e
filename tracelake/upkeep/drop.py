"""Removing a whole run. A record of its dumps stays, so that `backfill` and the sensor do not bring it back."""

from collections.abc import Collection
from contextlib import suppress

import msgspec

from tracelake.errors import LakeError
from tracelake.lake.lake import Lake, data_folder, dropped_path, version_path
from tracelake.lake.manifest import Version
from tracelake.lake.overview import refresh_overview
from tracelake.lake.ownership import INDEX_PATH, own_files, remove_own
from tracelake.lake.switching import finish_switch
from tracelake.lake.view import view_of
from tracelake.storage import Stamp

_PARQUET_START = b"PAR1"


def drop_run(lake: Lake, run: str) -> list[int]:
    """Gives the size of each file removed."""
    if not lake.has_run(run):
        raise lake.no_such_run(run)
    check_removable(lake, run)
    finish_switch(lake)
    with lake.writing(run):
        sizes = remove_run(lake, run)
    refresh_overview(lake)
    return sizes


def check_removable(lake: Lake, run: str) -> None:
    for folder in (f"runs/{run}/versions", data_folder(run)):
        if lake.store.is_linked(folder):
            raise LakeError(f"{lake.store.address(folder)} is reached through a link, behind which nothing is removed")


def remove_run(lake: Lake, run: str, *, dry_run: bool = False, is_remembered: bool = True) -> list[int]:
    """For whoever holds the run's lock. Gives the size of each file removed."""
    store, versions = lake.store, list[Version]()
    # A damaged manifest goes with its run.
    manifests = [version_path(run, number) for number in lake.version_numbers(run)]
    for path in manifests:
        with suppress(LakeError):
            versions += filter(None, [lake.record(path, Version)])
    files = own_files(store, f"runs/{run}")
    files |= data_files(lake, run, named={file.path for version in versions for file in version.files})
    files.pop(dropped_path(run), None)
    if not dry_run:
        source = lake.source_of(versions[-1]) if versions else lake.claim(run)
        # A kept index would go on listing it.
        remove_own(store, [dropped_path(run), INDEX_PATH])
        if source and is_remembered:
            store.create(dropped_path(run), msgspec.json.encode(source))
        # The view and the manifests first, so that nothing ever names a file that is gone.
        store.remove(view_of(lake, run, *versions))
        with lake.changing(run):
            store.remove(manifests)
        store.remove(files)
    return [stamp.size for stamp in files.values()]


def data_files(lake: Lake, run: str, *, named: Collection[str]) -> dict[str, Stamp]:
    """The run's Parquet files: those `named` by its manifests, and what writers left who never published."""
    return {
        path: stamp
        for path, stamp in own_files(lake.store, data_folder(run)).items()
        if path in named or (not lake.store.is_linked(path) and lake.store.read(path, 4) == _PARQUET_START)
    }
