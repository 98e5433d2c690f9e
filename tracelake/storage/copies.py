"""Local copies of a bucket's small files. A run has hundreds, and reads each several times."""

import os
import re
import shutil
import tempfile
import weakref
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from glob import has_magic
from io import BytesIO
from pathlib import Path
from typing import Any

import fsspec

from tracelake.fingerprints import fingerprint
from tracelake.storage.bucket import Bucket

# A name with a random part is never given to other content.
_IMMUTABLE = re.compile(r"-[0-9a-f]{16}\.parquet$")
_ESCAPED = re.compile(r"\[([*?[])\]")
# Past this, a file's bytes cost more than a request for it. Together these keep the folder under 1 GB.
_SMALL_BYTES = 512 << 10
_MOST_FILES = 2000


class Copies:
    """Shared with the workers on this machine, and removed with the store that made it."""

    @cached_property
    def _folder(self) -> Path:
        folder = Path(tempfile.mkdtemp(prefix="tracelake-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder

    def __getstate__(self) -> dict[str, Path]:
        return {"_folder": self._folder}

    def get(self, key: str) -> Path | None:
        return copy if (copy := self._folder / fingerprint(key)).exists() else None

    def add(self, key: str, content: bytes) -> None:
        # A worker on another machine has no such folder.
        with suppress(OSError):
            if len(content) <= _SMALL_BYTES and len(os.listdir(self._folder)) < _MOST_FILES:  # noqa: PTH208
                aside = self._folder / os.urandom(8).hex()
                aside.write_bytes(content)
                aside.rename(self._folder / fingerprint(key))

    def add_file(self, key: str, file: Path) -> None:
        if _IMMUTABLE.search(key) and file.stat().st_size <= _SMALL_BYTES:
            self.add(key, file.read_bytes())


class ParquetFiles(fsspec.AbstractFileSystem):  # type: ignore[misc]
    """What DuckDB reads a bucket through. One request gives a file's size, and all of it if it is small."""

    protocol, cachable = "s3", False

    def __init__(self, copies: Copies) -> None:
        super().__init__()
        self._copies, self._sizes = copies, dict[str, int]()

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        path = self._strip_protocol(path)
        if path not in self._sizes:
            self._sizes[path] = copy.stat().st_size if (copy := self._copies.get(path)) else self._fetch_start(path)
        return {"name": path, "size": self._sizes[path], "type": "file"}

    def glob(self, path: str, **_: Any) -> list[str]:
        """DuckDB takes every path for a pattern, so that of a file comes with its special characters in brackets."""
        path = self._strip_protocol(path)
        if has_magic(_ESCAPED.sub("", path)):
            return list(Bucket(path.partition("/")[0]).files.glob(path))
        return [_ESCAPED.sub(r"\1", path)]

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(0, UTC)

    def _open(self, path: str, mode: str = "rb", **_: Any) -> Any:
        size = self.info(path)["size"]
        if copy := self._copies.get(path):
            return copy.open("rb")
        return Bucket(path.partition("/")[0]).files.open(path, "rb", size=size)

    def _fetch_start(self, path: str) -> int:
        bucket, _, key = path.partition("/")
        reply = Bucket(bucket).download(key, start := BytesIO(), _SMALL_BYTES)
        size = int(reply["ContentRange"].rpartition("/")[2] if "ContentRange" in reply else reply["ContentLength"])
        if size <= _SMALL_BYTES and _IMMUTABLE.search(path):
            self._copies.add(path, start.getvalue())
        return size
