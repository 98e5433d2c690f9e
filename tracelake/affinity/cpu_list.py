"""Linux's notation for sets of CPUs: `0-23,48-71`."""

from collections.abc import Iterable

from tracelake.errors import UsageError
from tracelake.text import numbers_in, stretches

Cpus = frozenset[int]

MAX_CPUS = 65_536


def parse_cpus(text: str) -> Cpus:
    if (cpus := numbers_in(text, MAX_CPUS)) is None:
        raise UsageError(f"{text!r} is not a list such as 0-23,48-71, within the limit of {MAX_CPUS:,} CPUs")
    return frozenset(cpus)


def format_cpus(cpus: Iterable[int]) -> str:
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in stretches(cpus))
