"""A prefix in S3-compatible storage. The endpoint and credentials come from the usual AWS settings."""

import os
import posixpath
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import botocore.exceptions
import s3fs

from tracelake.errors import LakeError
from tracelake.storage.base import Stamp, Store

if TYPE_CHECKING:
    import duckdb

# A lock is a lease that its holder renews. One left unrenewed this long belongs to a dead process.
LEASE_SECONDS = 30.0


class S3Store(Store):
    def __init__(self, address: str) -> None:
        self.root = address.rstrip("/")
        self._prefix = self.root.removeprefix("s3://")

    @property
    def _files(self) -> Any:
        # A cached listing would miss what other clients write. fsspec keeps one instance a process.
        return s3fs.S3FileSystem(use_listings_cache=False)

    def entries(self, folder: str) -> tuple[dict[str, Stamp], list[str]]:
        listed: list[dict[str, Any]] = []
        with suppress(FileNotFoundError), self._reaching():
            listed = self._files.ls(self._key(folder), detail=True)
        inside = {posixpath.basename(e["name"]): e for e in listed if posixpath.dirname(e["name"]) == self._key(folder)}
        inside.pop("", None)
        files = {name: _stamp(entry) for name, entry in sorted(inside.items()) if entry["type"] == "file"}
        return files, sorted(inside.keys() - files.keys())

    def names(self, folder: str) -> list[str]:
        files, folders = self.entries(folder)
        return sorted([*files, *folders])

    def walk(self, folder: str) -> dict[str, Stamp]:
        found: dict[str, dict[str, Any]] = {}
        with suppress(FileNotFoundError), self._reaching():
            found = self._files.find(self._key(folder), detail=True)
        return {key.removeprefix(f"{self._prefix}/"): _stamp(entry) for key, entry in found.items()}

    def stamp(self, path: str) -> Stamp | None:
        with suppress(FileNotFoundError), self._reaching():
            entry = self._files.info(self._key(path))
            return _stamp(entry) if entry["type"] == "file" else None
        return None

    def read(self, path: str, limit: int = -1) -> bytes:
        # A range is refused for an empty object.
        is_whole = limit < 0 or not (stamp := self.stamp(path)) or stamp.size <= limit
        with self._reaching():
            return bytes(self._files.cat_file(self._key(path), **({} if is_whole else {"start": 0, "end": limit})))

    def fetch(self, path: str, scratch: Path) -> Path:
        # A key may hold anything, such as "..", so only its last part names the copy.
        copy = Path(tempfile.mkdtemp(dir=scratch)) / posixpath.basename(path)[-200:]
        with self._reaching():
            self._files.get_file(self._key(path), str(copy))
        return copy

    def create(self, path: str, content: bytes) -> bool:
        with suppress(FileExistsError), self._reaching():
            self._files.pipe_file(self._key(path), content, mode="create", chunksize=max(len(content), 50 << 20))
            return True
        return False

    def keep(self, finished: Path, path: str) -> None:
        with self._reaching():
            self._files.put_file(str(finished), self._key(path))
        finished.unlink()

    def link(self, target: str, path: str) -> None:
        with self._reaching():
            self._files.cp_file(self._key(target), self._key(path))

    def remove(self, paths: Iterable[str]) -> None:
        with self._reaching():
            for path in paths:
                self._files.rm_file(self._key(path))

    @contextmanager
    def scratch(self, folder: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="tracelake-") as path:
            yield Path(path)

    @contextmanager
    def lock(self, path: str, *, wait: bool = True) -> Iterator[None]:
        self._acquire(path, wait)
        is_done = threading.Event()

        def renew() -> None:
            while not is_done.wait(LEASE_SECONDS / 6):
                with suppress(OSError, LakeError), self._reaching():
                    self._files.pipe_file(self._key(path), os.urandom(8))

        renewer = threading.Thread(target=renew, daemon=True)
        renewer.start()
        try:
            yield
        finally:
            is_done.set()
            renewer.join()
            self.remove([path])

    def attach(self, connection: "duckdb.DuckDBPyConnection") -> None:
        connection.register_filesystem(self._files)

    def _acquire(self, path: str, wait: bool) -> None:
        # Only our own clock is used: a lease is stale once we have watched it stay the same.
        seen, since = None, time.monotonic()
        while not self.create(path, os.urandom(8)):
            if not wait:
                raise BlockingIOError(path)
            if (stamp := self.stamp(path)) != seen:
                seen, since = stamp, time.monotonic()
            elif time.monotonic() - since > LEASE_SECONDS:
                self.remove([path])
            time.sleep(0.25)

    def _key(self, path: str) -> str:
        return f"{self._prefix}/{path}" if path else self._prefix

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except botocore.exceptions.BotoCoreError as error:
            raise LakeError(f"cannot reach {self.root}: {error}") from error


def _stamp(entry: dict[str, Any]) -> Stamp:
    return Stamp(entry["size"], int(entry["LastModified"].timestamp()) * 10**9, entry["ETag"])
