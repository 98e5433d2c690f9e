"""A store in which each archive is also a folder, so that formats need not know of archives."""

import atexit
import errno
import fcntl
import os
import posixpath
import re
import shutil
import weakref
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from tracelake.dumps.archive import (
    ARCHIVE,
    ArchiveError,
    Index,
    damage_reported,
    decompressed,
    is_compressed,
    is_zip,
    read_index,
)
from tracelake.dumps.caches import hold_cache, new_cache_path, sweep_caches
from tracelake.errors import TransientError
from tracelake.fingerprints import fingerprint
from tracelake.storage import Stamp, Store

_BLOCK_BYTES = 1 << 20
_Listing = tuple[dict[str, Stamp], set[str]]


class ArchiveStore(Store):
    """Read-only within archives. A compressed tar file is decompressed once, to a folder that workers share."""

    def __init__(self, outer: Store) -> None:
        self.root, self._outer = outer.root, outer
        sweep_caches()
        self._cache = new_cache_path()
        weakref.finalize(self, hold_cache(self._cache))
        self._stamps: dict[str, Stamp] = {}
        self._indexes: dict[str, Index] = {}
        self._listings: dict[str, _Listing] = defaultdict(lambda: ({}, set()))

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_indexes": {}, "_listings": {}}

    def open(self, archive: str, stamp: Stamp) -> Index:
        """Make an archive a folder."""
        self._stamps[archive] = stamp
        index = self._indexes[archive] = read_index(self._local(archive))
        for name, entry in index.entries.items():
            folder, _, file = f"{archive}/{name}".rpartition("/")
            self._listings[folder][0][file] = stamp._replace(size=entry.size)
            while folder != archive:
                folder, _, below = folder.rpartition("/")
                self._listings[folder][1].add(below)
        return index

    def holds(self, path: str) -> bool:
        """Whether the path lies inside an archive."""
        return self._split(path) is not None

    def entries(self, folder: str) -> tuple[dict[str, Stamp], list[str]]:
        if folder not in self._stamps and not self.holds(folder):
            return self._outer.entries(folder)
        files, folders = self._listings.get(folder, ({}, set()))
        return dict(sorted(files.items())), sorted(folders)

    def stamp(self, path: str) -> Stamp | None:
        if (inside := self._split(path)) is None:
            return self._outer.stamp(path)
        stamp = self._outer.stamp(inside[0])
        if stamp is None or stamp != self._stamps[inside[0]]:
            return None
        entry = self._index(inside[0]).entries.get(inside[1])
        return stamp._replace(size=entry.size) if entry else None

    def stamp_after_reading(self, path: str) -> Stamp | None:
        return self.stamp(path) if self.holds(path) else self._outer.stamp_after_reading(path)

    def outermost(self, path: str) -> tuple[Store, str]:
        """The file that is the path, or holds it."""
        return self._outer, inside[0] if (inside := self._split(path)) else path

    def read(self, path: str, limit: int = -1) -> bytes:
        if (inside := self._split(path)) is None:
            return self._outer.read(path, limit)
        index = self._index(inside[0])
        size = index.entries[inside[1]].size if limit < 0 else min(limit, index.entries[inside[1]].size)
        if len(head := index.heads.get(inside[1], b"")) >= size:
            return head[:size]
        with self._entry(*inside) as (file, _):
            return file.read(size)

    def fetch(self, path: str, scratch: Path) -> Path:
        if (inside := self._split(path)) is None:
            return self._outer.fetch(path, scratch)
        copy = scratch / f"{os.urandom(8).hex()}.entry"
        with self._entry(*inside) as (file, left), copy.open("wb") as target:
            while left and (block := file.read(min(left, _BLOCK_BYTES))):
                left -= target.write(block)
        if left:
            raise ArchiveError("the archive is cut off")
        return copy

    def _split(self, path: str) -> tuple[str, str] | None:
        for slash in re.finditer("/", path):
            if path[: slash.start()] in self._stamps:
                return path[: slash.start()], path[slash.end() :]
        return None

    def _index(self, archive: str) -> Index:
        return self._indexes.get(archive) or _index_of(self._seekable(archive), self._stamps[archive])

    @contextmanager
    def _entry(self, archive: str, name: str) -> Iterator[tuple[IO[bytes], int]]:
        path, entry = self._seekable(archive), self._index(archive).entries.get(name)
        if entry is None:
            raise ArchiveError("the archive changed while it was being read")
        with damage_reported():
            if is_zip(path):
                zipped = _zip_of(path, self._stamps[archive], os.getpid())
                with zipped.open(zipped.infolist()[entry.place]) as file:
                    yield file, entry.size
            else:
                with path.open("rb") as file:
                    file.seek(entry.place)
                    yield file, entry.size

    def _local(self, archive: str) -> Path:
        """The archive itself; one in object storage is downloaded once."""
        with self._turn(archive) as folder:
            noted = folder / "fetched"
            if not noted.exists():
                noted.write_bytes(os.fsencode(self._outer.fetch(archive, folder)))
            return Path(os.fsdecode(noted.read_bytes()))

    def _seekable(self, archive: str) -> Path:
        packed = self._local(archive)
        if not is_compressed(packed):
            return packed
        with self._turn(archive) as folder:
            plain, aside = folder / "plain.tar", folder / "aside"
            if not plain.exists():
                self._make_room(40 * packed.stat().st_size)
                with (
                    _room_checked(archive),
                    damage_reported(),
                    decompressed(packed) as source,
                    aside.open("wb") as target,
                ):
                    shutil.copyfileobj(source, target, _BLOCK_BYTES)
                aside.rename(plain)
            return plain

    def _make_room(self, wanted: int) -> None:
        """A backfill passes through more archives than fit."""
        for plain in sorted(self._cache.glob("*/plain.tar"), key=lambda path: path.stat().st_mtime)[:-1]:
            if shutil.disk_usage(self._cache).free < wanted:
                plain.unlink(missing_ok=True)

    @contextmanager
    def _turn(self, archive: str) -> Iterator[Path]:
        if not self._cache.exists():
            # A worker on another machine.
            atexit.register(hold_cache(self._cache))
        folder = self._cache / fingerprint(ascii(archive))
        folder.mkdir(exist_ok=True)
        with (folder / "lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield folder

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError("input is only listed and read")

    names = walk = create = keep = link = remove = scratch = lock = attach = _refuse


@contextmanager
def _room_checked(archive: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        folder = new_cache_path().parent
        raise TransientError(f"{folder} has no room to unpack {archive}. Free some, or set TMPDIR") from error


def is_archive(path: str) -> bool:
    return bool(re.fullmatch(ARCHIVE, posixpath.basename(path), re.IGNORECASE))


@lru_cache(maxsize=4)
def _index_of(path: Path, stamp: Stamp) -> Index:
    return read_index(path)


@lru_cache(maxsize=4)
def _zip_of(path: Path, stamp: Stamp, process: int) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)
