"""What a scan finds in a file, and how it would change the file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    AUTOMATIC = "automatic"
    NEEDS_EDIT = "needs_edit"
    UNSUPPORTED = "unsupported"
    UNKNOWN = "unknown"


@dataclass(frozen=True, order=True)
class Use:
    line: int
    api: str
    status: Status
    advice: str


@dataclass(frozen=True, order=True)
class Edit:
    """A replacement within one line. Columns count UTF-8 bytes, as those of `ast` do."""

    line: int
    column: int
    old: str
    new: str


def apply_edits(lines: Sequence[bytes], edits: Iterable[Edit], encoding: str) -> bytes:
    """Only edited lines are decoded and encoded again, so the others keep their bytes."""
    edited = list(lines)
    for edit in sorted(set(edits), reverse=True):
        text = edited[edit.line - 1].decode(encoding).encode()
        text = text[: edit.column] + edit.new.encode() + text[edit.column + len(edit.old.encode()) :]
        edited[edit.line - 1] = text.decode().encode(encoding)
    return b"".join(edited)
