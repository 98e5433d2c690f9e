"""JSON files that are small enough to parse whole."""

import json
from typing import Any

from tracelake.errors import InputError
from tracelake.readers.encodings import decode

SIZE_LIMIT_BYTES = 2 << 30


def parse_object(content: bytes) -> dict[str, Any]:
    text, _ = decode(content)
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
