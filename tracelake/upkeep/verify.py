"""Checking a lake's files against its manifests."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tracelake.errors import LakeError
from tracelake.fingerprints import checksum
from tracelake.lake.lake import Lake, data_folder, version_path
from tracelake.lake.manifest import File, Version
from tracelake.lake.view import refresh_view, view_links, view_of


@dataclass(frozen=True)
class Damage:
    run: str
    path: str
    # missing, damaged, or stale in the view.
    fault: str
    versions: tuple[int, ...]
    remedy: str


def verify(lake: Lake, run: str) -> list[Damage]:
    versions, found = [], []
    for number in lake.version_numbers(run):
        try:
            versions.append(lake.version(run, number))
        except LakeError:
            found.append(Damage(run, version_path(run, number), "damaged", (number,), "verify --repair, then run"))
    users: dict[File, list[int]] = {}
    remedies: dict[File, str] = {}
    for version in versions:
        for table in version.tables.values():
            for file in table.files:
                users.setdefault(file, []).append(version.number)
                command = "run" if table.is_ingested else "rebuild"
                remedies[file] = f"verify --repair, then {command}" if version is versions[-1] else "gc"
    sizes = {path: stamp.size for path, stamp in lake.store.walk(data_folder(run)).items()}
    for file, numbers in users.items():
        if file.path not in sizes or sizes[file.path] != file.size or _checksum(lake, file.path) != file.checksum:
            fault = "damaged" if file.path in sizes else "missing"
            found.append(Damage(run, file.path, fault, tuple(numbers), remedies[file]))
    return [*found, *(_view_damage(lake, versions[-1], sizes) if versions else ())]


def repair(lake: Lake, run: str, found: list[Damage]) -> None:
    """Set damaged files aside, so that the next build makes them anew instead of reusing them; and mend the view."""
    with lake.writing(run):
        for damage in (damage for damage in found if damage.fault == "damaged"):
            if not damage.path.startswith("tables/"):
                lake.store.create(f"damaged/{damage.path}", lake.store.read(damage.path))
            lake.store.remove([damage.path])
        if latest := lake.latest(run):
            refresh_view(lake, latest)


def _view_damage(lake: Lake, version: Version, sizes: dict[str, int]) -> Iterator[Damage]:
    wanted, present = view_links(version), view_of(lake, version.run)
    for path in sorted(wanted.keys() | present):
        if path not in wanted or path not in present:
            fault = "stale" if path in present else "missing"
        else:
            stamp, size = lake.store.stamp(path), sizes.get(wanted[path])
            is_whole = (stamp and size in (None, stamp.size)) or (size is None and wanted[path].startswith("data/"))
            fault = "" if is_whole else "damaged"
        if fault:
            yield Damage(version.run, path, fault, (version.number,), "verify --repair")


def _checksum(lake: Lake, path: str) -> str | None:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return checksum(lake.store.fetch(path, Path(scratch)))
    except OSError:
        return None
