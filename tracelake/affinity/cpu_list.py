"""Linux's notation for sets of CPUs: `0-23,48-71`."""

import re
from collections.abc import Iterable

from tracelake.errors import UsageError

Cpus = frozenset[int]

MAX_CPUS = 65_536
_RANGE = re.compile(r"([0-9]{1,9})(?:\s*-\s*([0-9]{1,9}))?")


def parse_cpus(text: str) -> Cpus:
    cpus: set[int] = set()
    for part in filter(None, (part.strip() for part in text.split(","))):
        found = _RANGE.fullmatch(part)
        if not found or int(found[1]) > int(found[2] or found[1]):
            raise UsageError(f"{text!r} is not a list such as 0-23,48-71")
        first, last = int(found[1]), int(found[2] or found[1])
        if last >= MAX_CPUS:
            raise UsageError(f"{text!r} goes past the limit of {MAX_CPUS:,} CPUs")
        cpus.update(range(first, last + 1))
    return frozenset(cpus)


def runs(cpus: Iterable[int]) -> list[range]:
    """The stretches of consecutive numbers, in order."""
    found: list[range] = []
    for cpu in sorted(cpus):
        first = found.pop().start if found and found[-1].stop == cpu else cpu
        found.append(range(first, cpu + 1))
    return found


def format_cpus(cpus: Iterable[int]) -> str:
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs(cpus))
