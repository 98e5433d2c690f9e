"""An answer as JSON of a bounded size, which says what was cut. Text from a dump is only ever a string in it."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any

# A key of the answer, and the next item of its list.
Part = tuple[str, Any]

_ADVICE = "Ask for less: filter, aggregate, name fewer columns, or page with LIMIT and OFFSET."
# Room for the note of a cut.
_NOTE_CHARACTERS = 300
# The share of an answer that is kept for warnings, which are known only at its end.
_WARNINGS_SHARE = 0.1


def answer_text(parts: Iterable[Part], limit: int, warned: Callable[[], Iterable[str]] = tuple) -> str:
    """Parts are taken only while they fit, so a query's further rows are never fetched."""
    answer: dict[str, list[Any]] = {}
    for_warnings = int(_WARNINGS_SHARE * limit)
    cut = _fill(answer, parts, limit - for_warnings - _NOTE_CHARACTERS)
    cuts = [*cut, *_fill(answer, (("warnings", warning) for warning in warned()), for_warnings)]
    note = f"This answer was cut to {limit:,} characters, {' and '.join(cuts)}. {_ADVICE if cut else ''}".strip()
    return _json({"cut": note, **answer} if cuts else answer)


def error_text(message: str, limit: int) -> str:
    """A message may quote a dump's text, or a whole query."""
    return answer_text([("error", message)], limit)


def _fill(answer: dict[str, list[Any]], parts: Iterable[Part], room: int) -> list[str]:
    """Gives where it had to stop, if it did."""
    for key, item in parts:
        room -= 0 if key in answer else len(key) + len('"":[],')
        items, text = answer.setdefault(key, []), _json(item := _plain(item))
        if len(text) >= room:
            if items:
                return [f"after {len(items):,} of its {key}"]
            items.append(_start_of(item if isinstance(item, str) else text, room))
            return [f"within the first of its {key}"]
        items.append(item)
        room -= len(text) + len(",")
    return []


def _start_of(text: str, room: int) -> str:
    text = text[: max(room, 0)]
    while text and (length := len(_json(text))) > room:
        text = text[: len(text) * room // length]
    return text


def _json(value: Any) -> str:
    """Characters that do not show, such as those that reorder text or hide it, are spelled out."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.translate({ord(one): json.dumps(one)[1:-1] for one in set(text) if not one.isprintable()})


def _plain(value: Any) -> Any:
    match value:
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        # JSON has no NaN, and null would read as unknown.
        case float():
            return value if math.isfinite(value) else str(value)
    return value if value is None or isinstance(value, int | str) else str(value)
