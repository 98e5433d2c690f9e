"""Checking a lake's files against its manifests."""

import os
import posixpath
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from tracelake.errors import LakeError
from tracelake.fingerprints import checksum
from tracelake.lake.founding import MARKER, Marker, write_marker
from tracelake.lake.lake import Lake, source_path, version_path
from tracelake.lake.manifest import File, Source, Version
from tracelake.lake.ownership import is_own
from tracelake.lake.view import refresh_view, view_links, view_of
from tracelake.storage import LocalStore, Store

_REPAIR = "verify --repair"


@dataclass(frozen=True)
class Damage:
    # None for a file of the whole lake.
    run: str | None
    path: str
    # missing, damaged, unreadable, or stale in the view.
    fault: str
    versions: tuple[int, ...]
    remedy: str


def marker_damage(store: Store) -> Damage | None:
    """Only in a folder whose other files show that it is a lake."""
    try:
        msgspec.json.decode(store.read(MARKER), type=Marker)
    except (FileNotFoundError, NotADirectoryError):
        fault = "missing"
    except (msgspec.DecodeError, UnicodeDecodeError):
        fault = "damaged"
    else:
        return None
    folders = ["empty", *(f"runs/{run}{below}" for run in store.names("runs") for below in ("/versions", ""))]
    is_lake = any(is_own(store, f"{folder}/{name}") for folder in folders for name in store.names(folder))
    return Damage(None, MARKER, fault, (), _REPAIR) if is_lake else None


def repair_marker(store: Store) -> None:
    _set_aside(store, MARKER)
    write_marker(store)


@dataclass
class Verifier:
    lake: Lake
    # What is wrong with each file in `empty/`, which runs share.
    _empty_faults: dict[str, str] = field(default_factory=dict)

    def verify(self, run: str) -> list[Damage]:
        try:
            return list(self._verify(run))
        except OSError as error:
            path = str(error.filename or f"runs/{run}").removeprefix(f"{self.lake.store.root}/")
            return [Damage(run, path, "unreadable", (), f"make it readable ({error.strerror or error})")]

    def repair(self, run: str, found: list[Damage]) -> None:
        """Set damaged files aside, so that the next build makes them anew instead of reusing them; mend the rest."""
        if any(damage.fault == "unreadable" for damage in found):
            return
        store, numbers = self.lake.store, self.lake.version_numbers(run)
        with self.lake.writing(run):
            for path in (damage.path for damage in found if damage.fault == "damaged"):
                if path.startswith(("tables/", "empty/")):
                    store.remove([path])
                    self._empty_faults.pop(path, None)
                # A manifest that was tampered with could name any file.
                elif path.startswith(f"runs/{run}/") or is_own(store, path):
                    _set_aside(store, path)
            if versions := self._versions(run)[0]:
                store.create(source_path(run), msgspec.json.encode(Source.of(versions[-1])))
                refresh_view(self.lake, versions[-1], *versions)
        # The receipts behind several versions may be of several captures.
        if len(numbers) == 1 and not versions:
            from tracelake.build.runs import Builder

            Builder(self.lake).recover(run)

    def _versions(self, run: str) -> tuple[list[Version], list[Damage]]:
        versions, found = [], []
        for number in self.lake.version_numbers(run):
            try:
                versions.append(self.lake.version(run, number))
            except LakeError:
                found.append(Damage(run, version_path(run, number), "damaged", (number,), f"{_REPAIR}, then run"))
        return versions, found

    def _verify(self, run: str) -> Iterator[Damage]:
        versions, found = self._versions(run)
        yield from found
        if not versions:
            return
        if self.lake.store.stamp(source_path(run)) and not self.lake.claim(run):
            yield Damage(run, source_path(run), "damaged", (), _REPAIR)
        users: dict[File, list[int]] = {}
        remedies: dict[File, str] = {}
        for version in versions:
            for table in version.tables.values():
                for file in table.files:
                    users.setdefault(file, []).append(version.number)
                    command = "run" if table.is_ingested else "rebuild"
                    remedies[file] = f"{_REPAIR}, then {command}" if version is versions[-1] else "gc"
        sizes = self.lake.sizes(run)
        for file, numbers in users.items():
            if sizes.get(file.path) != file.size or self._checksum(file.path) != file.checksum:
                fault = "damaged" if file.path in sizes else "missing"
                yield Damage(run, file.path, fault, tuple(numbers), remedies[file])
        for path, fault in self._view_faults(versions, sizes):
            if fault:
                yield Damage(run, path, fault, (versions[-1].number,), _REPAIR)

    def _view_faults(self, versions: list[Version], sizes: dict[str, int]) -> Iterator[tuple[str, str]]:
        store, newest = self.lake.store, versions[-1]
        wanted, present = view_links(self.lake, newest), view_of(self.lake, newest.run, *versions)
        linked = wanted.values() if isinstance(store, LocalStore) else ()
        for target in sorted({target for target in linked if target.startswith("empty/")}):
            if target not in self._empty_faults:
                self._empty_faults[target] = self._empty_fault(target)
            yield target, self._empty_faults[target]
        for path in sorted(wanted.keys() | present):
            if path not in wanted or path not in present:
                yield path, "stale" if path in present else "missing"
            elif wanted[path] in sizes:
                stamp = store.stamp(path)
                yield path, "" if stamp and stamp.size == sizes[wanted[path]] else "damaged"
            elif wanted[path].startswith("empty/") and not store.is_linked(path):
                # A copy, where there are no links.
                yield path, self._empty_fault(path)

    def _empty_fault(self, path: str) -> str:
        import polars as pl

        if not self.lake.store.stamp(path):
            return "missing"
        with suppress(pl.exceptions.PolarsError):
            return "" if pl.read_parquet(self.lake.store.read(path)).is_empty() else "damaged"
        return "damaged"

    def _checksum(self, path: str) -> str | None:
        try:
            with tempfile.TemporaryDirectory() as scratch:
                return checksum(self.lake.store.fetch(path, Path(scratch)))
        except PermissionError:
            # That says nothing of its content.
            raise
        except OSError:
            return None


def _set_aside(store: Store, path: str) -> None:
    target = f"damaged/{path}"
    if any(store.is_linked(posixpath.dirname(each)) for each in (path, target)):
        raise LakeError(f"{path} is not moved to {target}, since a link leads to one of them")
    if posixpath.basename(target) in store.names(posixpath.dirname(target)):
        target = f"{target}.{os.urandom(4).hex()}"
    if store.stamp(path):
        with tempfile.TemporaryDirectory() as scratch:
            store.keep(store.fetch(path, Path(scratch)), target)
        store.remove([path])
