"""Bytes become text here: as UTF-8, GBK or UTF-16, whatever the locale."""

import codecs
import difflib
import io
import os
import re
from collections.abc import Iterable
from pathlib import Path

UTF8 = ("utf-8", "utf-8-sig")
_BLOCK_BYTES = 1 << 20
# The bytes that can be part of a longer character.
_INSIDE_CHARACTERS = bytes(range(0x30, 0x100))


def encoding_of(content: bytes) -> str:
    from charset_normalizer import from_bytes

    # Any even number of bytes passes for UTF-16, but a real table has zeros in it.
    wide = ["utf_16", "utf_16_le", "utf_16_be"] if b"\0" in content else []
    # Tables of numbers are no language, so no reading is rejected for looking odd.
    fits = from_bytes(content, cp_isolation=["utf_8", "gb18030", *wide], threshold=1.0, preemptive_behaviour=False)
    # Accents in UTF-8 are Chinese in GBK, and the library likes those better.
    found = next((fit for fit in fits if wide or "utf_8" in fit.could_be_from_charset), fits.best())
    name = codecs.lookup(found.encoding).name if found else "utf-8"
    return "utf-8-sig" if found and found.bom and name == "utf-8" else name


def decode(content: bytes) -> str:
    return content.decode("utf-8" if _is_plain(content) else encoding_of(content), errors="replace")


def file_encoding(path: Path) -> str:
    """Of a file of any size, by the whole characters of its first stretch that is more than ASCII."""
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            if not _is_plain(block):
                whole = (block + file.read(_BLOCK_BYTES)).rstrip(_INSIDE_CHARACTERS)
                return encoding_of(block if _is_plain(whole) else whole[: len(whole) // 2 * 2])
    return "utf-8"


def _is_plain(content: bytes) -> bool:
    return content.isascii() and b"\0" not in content[:64]


def numbers_in(text: str, below: int) -> set[int] | None:
    """`0,4-7` as numbers; None if it is no such list, or goes up to the limit."""
    spans = [
        re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", item)
        for item in re.findall(r"[^,\s]+", re.sub(r"\s*-\s*", "-", text))
    ]
    ends = [(int(span[1]), int(span[2] or span[1])) for span in spans if span]
    if len(ends) < len(spans) or not all(first <= last < below for first, last in ends):
        return None
    return {number for first, last in ends for number in range(first, last + 1)}


def stretches(numbers: Iterable[int]) -> list[range]:
    """The stretches of consecutive numbers, in order."""
    found: list[range] = []
    for number in sorted(set(numbers)):
        first = found.pop().start if found and found[-1].stop == number else number
        found.append(range(first, number + 1))
    return found


def patch(path: str, old: bytes, new: bytes) -> bytes:
    """One file's change, for `patch -p1` or `git apply`."""
    # The tab tells `patch` where a name with spaces ends.
    name = os.fsencode(path) + b"\t" * (" " in path)
    before, after = list(io.BytesIO(old)), list(io.BytesIO(new))
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, b"a/" + name, b"b/" + name)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
