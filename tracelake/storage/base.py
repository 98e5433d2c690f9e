"""What every kind of storage can do. Paths are relative to the store's root, with forward slashes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import duckdb

SCRATCH_NAME = r"tracelake-[0-9a-f]{12}"


def final_path(path: str) -> str:
    """The path that a file was meant for, if `create` died while writing it; else the path itself."""
    return re.sub(r"(^|/)\.([^/]+)\.[0-9a-f]{12}$", r"\1\2", path)


class Stamp(NamedTuple):
    """What a listing says of a file. Equal stamps are taken to mean equal content."""

    size: int
    modified_ns: int
    # The change time or ETag, which moves even when a tool restores the modification time.
    tag: str


class Store(ABC):
    root: str

    def address(self, path: str) -> str:
        return f"{self.root}/{path}" if path else self.root

    def is_linked(self, path: str) -> bool:
        """Whether the path is a link, or lies behind one."""
        return False

    def for_search(self) -> "Store":
        """The same files for one search, to which a listing made a moment ago will do."""
        return self

    def stamp_after_reading(self, path: str) -> Stamp | None:
        """It differs from the listing's if what `fetch` gave may have changed since."""
        return self.stamp(path)

    @abstractmethod
    def entries(self, folder: str) -> tuple[dict[str, Stamp], list[str]]:
        """The files and the subfolders directly in a folder; none if it does not exist."""

    @abstractmethod
    def names(self, folder: str) -> list[str]:
        """The names directly in a folder, sorted; none if it does not exist."""

    @abstractmethod
    def walk(self, folder: str) -> dict[str, Stamp]:
        """Every file at any depth, by its path from the root. Links to folders are not followed."""

    @abstractmethod
    def stamp(self, path: str) -> Stamp | None:
        """None if there is no such file."""

    @abstractmethod
    def read(self, path: str, limit: int = -1) -> bytes:
        """The file's content, or its first `limit` bytes."""

    @abstractmethod
    def fetch(self, path: str, scratch: Path) -> Path:
        """A local file with this content, not to be changed. A copy, if one is needed, goes under `scratch`."""

    @abstractmethod
    def create(self, path: str, content: bytes) -> bool:
        """Write a whole file, or nothing. False if it exists already: of two writers, exactly one succeeds."""

    @abstractmethod
    def keep(self, finished: Path, path: str) -> None:
        """Move a file from `scratch()` into the store."""

    @abstractmethod
    def link(self, target: str, path: str) -> None:
        """Make `path` show the content of `target`, unless something is there or its folder lies behind a link."""

    @abstractmethod
    def remove(self, paths: Iterable[str]) -> None:
        """Remove files; those already gone are no fault. One whose folder lies behind a link stays."""

    @abstractmethod
    def scratch(self, folder: str) -> AbstractContextManager[Path]:
        """A local folder for work in progress, removed afterwards. It lies under `folder` where the store allows."""

    @abstractmethod
    def lock(self, path: str, *, wait: bool = True) -> AbstractContextManager[None]:
        """Hold a lock that outlives no process. If it is taken: wait, or raise BlockingIOError."""

    @abstractmethod
    def attach(self, connection: "duckdb.DuckDBPyConnection") -> None:
        """Let DuckDB read this store's addresses."""
