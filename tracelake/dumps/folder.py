"""A view of an input folder that lists each level once, on demand."""

import os
import posixpath
import re
from dataclasses import dataclass, field
from functools import cached_property

from tracelake.errors import InputError
from tracelake.storage import Stamp, Store

SMALL_FILE_LIMIT_BYTES = 64 << 20


def unpacked_limit(packed_bytes: int) -> int:
    """The most that a compressed file may hold. Real dumps shrink 10 to 40 times."""
    return (256 << 20) + 200 * packed_bytes


def rank_in_name(name: str) -> int | None:
    named = re.search(r"rank[-_ ]?(\d{1,6})(?!\d)", name, re.IGNORECASE)
    return int(named[1]) if named else None


@dataclass(frozen=True)
class InputFile:
    path: str
    stamp: Stamp

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)


@dataclass
class Folder:
    store: Store
    path: str
    parent: "Folder | None" = field(default=None, repr=False)
    # What its files turned out to hold, since several formats ask.
    kinds: dict[InputFile, list[str]] = field(default_factory=dict, repr=False)

    @property
    def name(self) -> str:
        return posixpath.basename(self.store.address(self.path))

    @cached_property
    def files(self) -> dict[str, InputFile]:
        """By name. Hidden files are left out: they are copies in progress, and the litter of other systems."""
        stamps = self._entries[0].items()
        return {name: InputFile(self._below(name), stamp) for name, stamp in stamps if not name.startswith(".")}

    @cached_property
    def folders(self) -> dict[str, "Folder"]:
        names = (name for name in self._entries[1] if not name.startswith(".") and name != "__MACOSX")
        return {name: Folder(self.store, self._below(name), self) for name in names}

    def files_like(self, pattern: str) -> list[InputFile]:
        """Files whose whole name matches a regular expression, in any letter case."""
        return [file for name, file in self.files.items() if re.fullmatch(pattern, name, re.IGNORECASE)]

    def folders_like(self, pattern: str) -> list["Folder"]:
        return [folder for name, folder in self.folders.items() if re.fullmatch(pattern, name, re.IGNORECASE)]

    def is_link(self, name: str) -> bool:
        return os.path.islink(self.store.address(self._below(name)))  # noqa: PTH114

    def read(self, file: InputFile) -> bytes:
        """The content of a small file that says what a dump is."""
        if file.stamp.size > SMALL_FILE_LIMIT_BYTES:
            raise InputError(f"it is larger than {SMALL_FILE_LIMIT_BYTES >> 20} MiB, far more than such a file holds")
        return self.store.read(file.path)

    @cached_property
    def _entries(self) -> tuple[dict[str, Stamp], list[str]]:
        return self.store.entries(self.path)

    def _below(self, name: str) -> str:
        return posixpath.join(self.path, name)
