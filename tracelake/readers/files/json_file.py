"""JSON files that are small enough to parse whole."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tracelake.dumps.folder import SMALL_FILE_LIMIT_BYTES, Folder, InputFile
from tracelake.errors import InputError
from tracelake.text import decode

SIZE_LIMIT_BYTES = 2 << 30


def read_whole(path: Path, limit: int = SMALL_FILE_LIMIT_BYTES) -> bytes:
    check_size(path, limit)
    return path.read_bytes()


def check_size(path: Path, limit: int) -> None:
    if path.stat().st_size > limit:
        raise InputError(f"it is larger than {limit >> 20:,} MiB, the limit for such a file")


def parse_object(content: bytes) -> dict[str, Any]:
    text = decode(content)
    if not text.strip():
        raise InputError("the file is empty")
    try:
        value = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        cause = "it is cut off" if error.pos >= len(text.rstrip()) or "Unterminated" in error.msg else error.msg
        raise InputError(f"broken JSON at line {error.lineno}, column {error.colno}: {cause}") from error
    except (RecursionError, ValueError) as error:
        raise InputError("its JSON is nested too deeply, or holds a number with thousands of digits") from error
    if not isinstance(value, dict):
        raise InputError("it should hold one JSON object")
    return value


def peek_object(folder: Folder, files: list[InputFile]) -> Mapping[str, Any]:
    """The first of some small files, for discovery. If it is broken, the reader says so."""
    with suppress(InputError, OSError):
        return parse_object(folder.read(files[0])) if files else {}
    return {}


def section(document: Mapping[str, Any], *keys: str) -> Mapping[str, Any]:
    """The object at a path of keys; empty if there is none."""
    for key in keys:
        found = document.get(key)
        document = found if isinstance(found, dict) else {}
    return document


def as_integer(value: object) -> int | None:
    """Writers give the same field as a number or as its text."""
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    is_integer = isinstance(value, int | str) and re.fullmatch(r"-?[0-9]{1,19}", str(value).strip())
    return int(str(value)) if is_integer and abs(int(str(value))) < 2**63 else None
