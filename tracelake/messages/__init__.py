"""The message catalogue: every sentence that is stored in a table or shown in more than one language.

Each YAML file here maps keys to templates by language. A template names its arguments as `{name}` or `{name:unit}`,
where the unit is one of `UNITS` or an ordinary Python format. `{name:rank/ranks}` is the first form for a count of 1 or
a list of one, and else the second.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from decimal import Decimal
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from tracelake.declarations import load_yaml
from tracelake.errors import UsageError
from tracelake.text import stretches

LANGUAGES = ("en", "zh")
_LISTED_RANGES = 8
_LISTED_NAMES = 3
# The word, but not an argument, a flag, a call or the profiler's marks.
_STEP = re.compile(r"(?<![-{.\w])[Ss]teps?\b(?![(=]| marks| are marked)|迭代(?!标记|在 host)")
_PASS = {"step": "pass", "steps": "passes", "Step": "Pass", "Steps": "Passes", "迭代": "前向"}


@cache
def catalogue() -> dict[str, dict[str, str]]:
    files = sorted(Path(__file__).parent.glob("*.yaml"))
    return {key: texts for file in files for key, texts in load_yaml(file).items()}


def checked_language(language: str) -> str:
    if language not in LANGUAGES:
        raise UsageError(f"the language is one of {', '.join(LANGUAGES)}, not {language!r}")
    return language


def render(
    key: str, arguments: Mapping[str, Any] | str | None = None, language: str = "en", *, of_passes: bool = False
) -> str:
    """The sentence for a key. Arguments may be the JSON text that tables store. A server's steps are its passes."""
    texts = catalogue()[key]
    values = json.loads(arguments) if isinstance(arguments, str) else arguments or {}
    text = texts.get(language, texts["en"])
    return _Units().vformat(_STEP.sub(lambda word: _PASS[word[0]], text) if of_passes else text, (), values)


def duration(nanoseconds: float) -> str:
    return _scaled(nanoseconds, {"s": 1e9, "ms": 1e6, "µs": 1e3}, "ns")


def size(byte_count: float) -> str:
    return _scaled(byte_count, {"TB": 1e12, "GB": 1e9, "MB": 1e6, "kB": 1e3}, "B")


def figure(value: float) -> str:
    """Three significant digits, and never an exponent."""
    return f"{Decimal(f'{value:.3g}'):,f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def some_of(names: Sequence[str]) -> str:
    """`a, b, c and 5 more`."""
    more = len(names) - _LISTED_NAMES
    return ", ".join(names[:_LISTED_NAMES]) + f" and {more:,} more" * (more > 0)


def percent(share: float) -> str:
    return f"{share:.0%}" if abs(share) >= 0.0995 or not share else f"{share:.1%}"


def ranges(numbers: Iterable[int]) -> str:
    """`0-3, 8` for the numbers 0, 1, 2, 3 and 8."""
    texts = [f"{span[0]}-{span[-1]}" if len(span) > 2 else ", ".join(map(str, span)) for span in stretches(numbers)]
    return ", ".join(texts[:_LISTED_RANGES]) + (", ..." if len(texts) > _LISTED_RANGES else "")


def named_ranks(numbers: Iterable[int]) -> str:
    """`rank 3`, or `ranks 0-3, 8`."""
    ranks = set(numbers)
    return f"rank{'s' * (len(ranks) != 1)} {ranges(ranks)}"


UNITS: dict[str, Callable[[Any], str]] = {
    "duration": duration,
    "size": size,
    "figure": figure,
    "percent": percent,
    "ranges": ranges,
    "list": lambda items: ", ".join(map(str, items)),
}


class _Units(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if "/" in format_spec:
            one, _, many = format_spec.partition("/")
            return one if (len(value) if isinstance(value, Sized) else value) == 1 else many
        if value is None:
            return "?"
        return UNITS[format_spec](value) if format_spec in UNITS else format(value, format_spec)


def _scaled(value: float, units: Mapping[str, float], smallest: str) -> str:
    for unit, scale in units.items():
        scaled = value / scale
        if abs(scaled) >= 0.9995:
            return f"{scaled:,.{0 if abs(scaled) >= 99.95 else 1 if abs(scaled) >= 9.995 else 2}f} {unit}"
    return f"{value:.0f} {smallest}"
