"""A prefix in S3-compatible storage. The endpoint and credentials come from the usual AWS settings."""

import posixpath
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from tracelake.storage.base import Stamp, Store
from tracelake.storage.bucket import Bucket, Reply, status_of
from tracelake.storage.copies import Copies, ParquetFiles
from tracelake.storage.lease import lease

if TYPE_CHECKING:
    import duckdb

_Entries = tuple[dict[str, Stamp], list[str]]


class S3Store(Store):
    def __init__(self, address: str) -> None:
        self.root = address.rstrip("/")
        name, _, self._prefix = self.root.removeprefix("s3://").partition("/")
        self._bucket, self._copies = Bucket(name), Copies()
        self._fetched: dict[str, Stamp] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_fetched": {}}

    def for_search(self) -> Store:
        return _SearchedStore(self.root)

    def entries(self, folder: str) -> _Entries:
        start = self._start(folder)
        pages = list(self._bucket.pages(start, Delimiter="/"))
        folders = (each["Prefix"][len(start) : -1] for page in pages for each in page.get("CommonPrefixes", ()))
        return _entries(_files(pages, start), folders)

    def names(self, folder: str) -> list[str]:
        files, folders = self.entries(folder)
        return sorted([*files, *folders])

    def walk(self, folder: str) -> dict[str, Stamp]:
        files = _files(self._bucket.pages(self._start(folder)), self._start(""))
        return {path: stamp for path, stamp in files.items() if posixpath.basename(path)}

    def stamp(self, path: str) -> Stamp | None:
        return _stamp(reply) if self._key(path) and (reply := self._bucket.head(self._key(path))) else None

    def stamp_after_reading(self, path: str) -> Stamp | None:
        """A download is of one whole object, whatever is written meanwhile."""
        return self._fetched.get(path) or self.stamp(path)

    def read(self, path: str, limit: int = -1) -> bytes:
        self._bucket.download(self._key(path), content := BytesIO(), limit)
        return content.getvalue() if limit < 0 else content.getvalue()[:limit]

    def fetch(self, path: str, scratch: Path) -> Path:
        if copy := self._copies.get(self._whole(path)):
            return copy
        # A key may hold anything, such as "..", so only its last part names the copy.
        copy = Path(tempfile.mkdtemp(dir=scratch)) / posixpath.basename(path)[-200:]
        with copy.open("wb") as file:
            self._fetched[path] = _stamp(self._bucket.download(self._key(path), file))
        return copy

    def create(self, path: str, content: bytes) -> bool:
        return self._bucket.put_if(self._key(path), content, IfNoneMatch="*") is not None

    def keep(self, finished: Path, path: str) -> None:
        with self._bucket.reaching():
            self._bucket.files.put_file(str(finished), self._whole(path))
        self._copies.add_file(self._whole(path), finished)
        finished.unlink()

    def link(self, target: str, path: str) -> None:
        source = {"Bucket": self._bucket.name, "Key": self._key(target)}
        try:
            self._bucket.call("copy_object", Key=self._key(path), CopySource=source)
        except OSError as error:
            if status_of(error) != 400:
                raise
            # Past 5 GB it has to be copied in parts.
            with self._bucket.reaching():
                self._bucket.files.cp_file(self._whole(target), self._whole(path))

    def remove(self, paths: Iterable[str]) -> None:
        for path in paths:
            with suppress(FileNotFoundError):
                self._bucket.call("delete_object", Key=self._key(path))

    @contextmanager
    def scratch(self, folder: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="tracelake-") as path:
            yield Path(path)

    def lock(self, path: str, *, wait: bool = True) -> AbstractContextManager[None]:
        return lease(self._bucket, self._key(path), wait=wait)

    def attach(self, connection: "duckdb.DuckDBPyConnection") -> None:
        connection.register_filesystem(ParquetFiles(self._copies))

    def _key(self, path: str) -> str:
        return "/".join(filter(None, [self._prefix, path]))

    def _whole(self, path: str) -> str:
        return f"{self._bucket.name}/{self._key(path)}"

    def _start(self, folder: str) -> str:
        """How the keys in a folder begin."""
        return f"{key}/" if (key := self._key(folder)) else ""


class _SearchedStore(S3Store):
    """A folder with less than a page of keys under it is listed with one request, and a small file is read once."""

    def __init__(self, address: str) -> None:
        super().__init__(address)
        self._trees: dict[str, dict[str, Stamp]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_trees": {}}

    def read(self, path: str, limit: int = -1) -> bytes:
        if limit >= 0:
            return super().read(path, limit)
        stamp = _stamp(self._bucket.download(self._key(path), content := BytesIO()))
        self._copies.add(f"stamp of {path}", msgspec.json.encode(stamp))
        self._copies.add(self._whole(path), content.getvalue())
        return content.getvalue()

    def stamp_after_reading(self, path: str) -> Stamp | None:
        if self._copies.get(self._whole(path)) and (noted := self._copies.get(f"stamp of {path}")):
            return msgspec.json.decode(noted.read_bytes(), type=Stamp)
        return super().stamp_after_reading(path)

    def entries(self, folder: str) -> _Entries:
        start = self._start(folder)
        tree = next((keys for top, keys in self._trees.items() if start.startswith(top)), None)
        if tree is None:
            page = next(self._bucket.pages(start), {})
            if page.get("IsTruncated"):
                return super().entries(folder)
            # A search goes depth first, so it has no more use for the tree before.
            self._trees = {start: (tree := _files([page], ""))}
        below = {key.removeprefix(start): stamp for key, stamp in tree.items() if key.startswith(start)}
        files = {name: stamp for name, stamp in below.items() if "/" not in name}
        return _entries(files, (path.partition("/")[0] for path in below.keys() - files.keys()))


def _files(pages: Iterable[Reply], start: str) -> dict[str, Stamp]:
    return {each["Key"].removeprefix(start): _stamp(each) for page in pages for each in page.get("Contents", ())}


def _entries(files: dict[str, Stamp], folders: Iterable[str]) -> _Entries:
    """Some tools stand for a folder with a key that ends in a slash, and so has no name."""
    return {name: stamp for name, stamp in sorted(files.items()) if name}, sorted(set(folders) - {"", *files})


def _stamp(entry: Reply) -> Stamp:
    size = entry["Size"] if "Size" in entry else entry["ContentLength"]
    return Stamp(size, int(entry["LastModified"].timestamp()) * 10**9, entry["ETag"])
