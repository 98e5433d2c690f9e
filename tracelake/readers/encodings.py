"""Text is UTF-8 whatever the locale, unless its bytes show otherwise."""

import codecs
import shutil
from pathlib import Path

from tracelake.errors import InputError

UTF8 = ("utf-8", "utf-8-sig")
_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def detect_encoding(path: Path) -> str:
    with path.open("rb") as file:
        if marked := _marked(file.read(4)):
            return marked
        for encoding in ("utf-8", "gb18030"):
            file.seek(0)
            decoder = codecs.getincrementaldecoder(encoding)()
            try:
                while block := file.read(1 << 20):
                    if not block.isascii() or decoder.getstate()[0]:
                        decoder.decode(block)
            except UnicodeDecodeError:
                continue
            return encoding
    return "cp1252"


def decode(content: bytes) -> tuple[str, str]:
    """A small file's text, and its encoding."""
    for encoding in filter(None, [_marked(content[:4]), "utf-8", "gb18030", "cp1252"]):
        try:
            return content.decode(encoding), encoding
        except UnicodeDecodeError:
            continue
    raise InputError("it is not text in any known encoding")


def copy_as_utf8(path: Path, encoding: str, copy: Path) -> Path:
    with path.open(encoding=encoding, errors="replace") as source, copy.open("w", encoding="utf-8") as target:
        shutil.copyfileobj(source, target)
    return copy


def _marked(head: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero beside each ASCII character.
    zeros = [byte == 0 for byte in head]
    return {(False, True, False, True): "utf-16-le", (True, False, True, False): "utf-16-be"}.get(tuple(zeros))  # type: ignore[arg-type]
