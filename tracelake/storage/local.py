"""A folder on a local or shared file system."""

import errno
import fcntl
import os
import posixpath
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tracelake.storage.base import Stamp, Store

if TYPE_CHECKING:
    import duckdb

_UNSUPPORTED = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS, errno.ENOLCK)


class LocalStore(Store):
    def __init__(self, root: str) -> None:
        self.path = Path(root).expanduser().resolve()
        self.root = str(self.path)

    def is_linked(self, path: str) -> bool:
        return os.path.realpath(self.path / path) != str(self.path / path)

    def entries(self, folder: str) -> tuple[dict[str, Stamp], list[str]]:
        files, folders = {}, []
        for entry in self._scan(folder):
            # Pipes and devices are never listed.
            try:
                if entry.is_dir():
                    folders.append(entry.name)
                elif entry.is_file():
                    files[entry.name] = _stamp(entry.stat())
            except OSError as error:
                # A link may dangle or loop, and a file may go while we look. Any other failure hides real files.
                if not entry.is_symlink() and not isinstance(error, FileNotFoundError):
                    raise OSError(error.errno, f"{error.strerror} in {self.address(folder)}") from error
        return files, folders

    def names(self, folder: str) -> list[str]:
        return [entry.name for entry in self._scan(folder)]

    def walk(self, folder: str) -> dict[str, Stamp]:
        found: dict[str, Stamp] = {}
        for entry in self._scan(folder):
            path = f"{folder}/{entry.name}" if folder else entry.name
            if entry.is_dir(follow_symlinks=False):
                found |= self.walk(path)
            else:
                with suppress(FileNotFoundError):
                    found[path] = _stamp(entry.stat(follow_symlinks=False))
        return found

    def stamp(self, path: str) -> Stamp | None:
        try:
            return _stamp((self.path / path).stat())
        except (FileNotFoundError, NotADirectoryError):
            return None

    def read(self, path: str, limit: int = -1) -> bytes:
        with (self.path / path).open("rb") as file:
            return file.read(limit)

    def fetch(self, path: str, scratch: Path) -> Path:
        return self.path / path

    def create(self, path: str, content: bytes) -> bool:
        final = self._prepared(path)
        aside = final.with_name(f".{final.name}.{os.urandom(6).hex()}")
        try:
            aside.write_bytes(content)
            os.link(aside, final)
        except FileExistsError:
            return False
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
            # Without hard links, the run's lock is what keeps two writers apart.
            if final.exists():
                return False
            aside.rename(final)
        finally:
            aside.unlink(missing_ok=True)
        return True

    def keep(self, finished: Path, path: str) -> None:
        finished.rename(self._prepared(path))

    def link(self, target: str, path: str) -> None:
        if self.is_linked(posixpath.dirname(path)):
            return
        link = self._prepared(path)
        try:
            # Relative, so that a lake can be moved or copied.
            link.symlink_to("../" * path.count("/") + target)
        except FileExistsError:
            pass
        except OSError as error:
            if error.errno not in _UNSUPPORTED:
                raise
            self.create(path, self.read(target))

    def remove(self, paths: Iterable[str]) -> None:
        is_linked = cache(self.is_linked)
        for path in (path for path in paths if not is_linked(posixpath.dirname(path))):
            (self.path / path).unlink(missing_ok=True)
            # Folders two deep and more belong to one run, so no other writer can be about to use them.
            with suppress(OSError):
                for parent in Path(path).parents[:-3]:
                    (self.path / parent).rmdir()

    @contextmanager
    def scratch(self, folder: str) -> Iterator[Path]:
        # Inside the store, so that keeping a file is a rename and a small /tmp sets no limit.
        path = self.path / folder / f"tracelake-{os.urandom(6).hex()}"
        path.mkdir(parents=True)
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)

    @contextmanager
    def lock(self, path: str, *, wait: bool = True) -> Iterator[None]:
        with os.fdopen(os.open(self._prepared(path), os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666), "wb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                if error.errno not in _UNSUPPORTED:
                    raise
            yield

    def attach(self, connection: "duckdb.DuckDBPyConnection") -> None:
        """DuckDB reads local files as it is."""

    def _scan(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(self.address(folder)) as entries:
                return sorted(entries, key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError):
            return []

    def _prepared(self, path: str) -> Path:
        file = self.path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        return file


def _stamp(status: os.stat_result) -> Stamp:
    return Stamp(status.st_size, status.st_mtime_ns, str(status.st_ctime_ns))
