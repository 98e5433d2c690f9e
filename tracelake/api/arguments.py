"""Checking what a caller gives."""

import operator
import os
import re
from collections.abc import Iterable

from tracelake.errors import UsageError

Location = str | os.PathLike[str]


def whole_numbers(given: Iterable[int], name: str) -> list[int]:
    """A column of a frame will do, or a generator, which can be gone through only once."""
    try:
        return list(map(operator.index, given))
    except TypeError:
        raise UsageError(f"{name} takes whole numbers, such as [0, 5]") from None


def chosen_ranks(given: Iterable[int] | None, name: str = "ranks") -> list[int] | None:
    """None stands for all. An answer about no rank would look like one about all."""
    if given is None:
        return None
    if not (ranks := whole_numbers(given, name)):
        raise UsageError(f"{name} is empty. Leave it out for all ranks")
    return ranks


def lake_location(given: Location | None) -> str:
    return os.fspath(given or os.environ.get("TRACELAKE_LAKE") or "lake")


def run_and_version(text: str) -> tuple[str, int | None]:
    found = re.fullmatch(r"([^@]+)(?:@([0-9]{1,9}))?", text)
    if not found:
        raise UsageError(f"{text}: name a run as RUN or RUN@VERSION, such as job@2")
    return found[1], int(found[2]) if found[2] else None
