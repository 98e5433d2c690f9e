"""The cores and memory that tracelake may use: those of the host, within a container's quota and the user's budget."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tracelake.errors import UsageError

MEMORY_VARIABLE = "TRACELAKE_MEMORY"
# More workers only queue at the disk, and more threads find too little to share in one run's tables.
USEFUL_CORES = 16
# What a worker holds while it reads a large rank.
WORKER_BYTES = 1 << 30
# The rest of a quota is left to the page cache, and to whatever else runs there.
_USABLE_SHARE = 0.8
# Python and its libraries, before any work; and the share of the rest that DuckDB's own accounts see.
_LIBRARY_BYTES = 200 << 20
_ACCOUNTED_SHARE = 0.7
# With less for each thread, DuckDB cannot spill a sort or a join.
_THREAD_BYTES = 128 << 20
# Unless a budget is given, a query spills past this rather than take what a training job on the host may need.
_MODEST_BYTES = 768 << 20
_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIPS = Path("/proc/self/cgroup")


@dataclass(frozen=True)
class Allowance:
    """What DuckDB gets in one process."""

    threads: int
    memory_bytes: int
    # For a second try at what could not spill.
    most_bytes: int


@dataclass
class _Limits:
    asked_bytes: int | None = None
    # Those that share the cores and the budget equally.
    processes: int = 1


_limits = _Limits()
_added_variables: set[str] = set()


@contextmanager
def memory_limited(size: str | int | None) -> Iterator[None]:
    """Within this, all work keeps to a budget in bytes, or such as `4GB`."""
    before = _limits.asked_bytes
    _limits.asked_bytes = before if size is None else parse_size(str(size))
    try:
        yield
    finally:
        _limits.asked_bytes = before


def share_with(processes: int, asked: int | None) -> None:
    """For a worker: it is one of so many, under the budget that their coordinator was given."""
    _limits.processes, _limits.asked_bytes = processes, asked


def asked_bytes() -> int | None:
    text = os.environ.get(MEMORY_VARIABLE)
    return _limits.asked_bytes or (parse_size(text) if text else None)


def budget_bytes() -> int:
    """For all of a command's processes together."""
    host = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return int(min(asked_bytes() or math.inf, _USABLE_SHARE * min(host, _quota("memory"))))


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min(cores, _quota("cpu")))


def configure_libraries() -> None:
    """Before they are imported, and for child processes too. What the user has set holds."""
    # These would each start a thread for every core of the host, whatever a container's quota is.
    threads = str(min(core_count(), USEFUL_CORES))
    wanted = {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": threads, "OMP_NUM_THREADS": threads}
    # Else polars keeps freed memory for each thread, and Arrow in a pool that nothing else can use: 100 MB in all.
    wanted |= {"_RJEM_MALLOC_CONF": "narenas:1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    _added_variables.update(wanted.keys() - os.environ.keys())
    for name, value in wanted.items():
        os.environ.setdefault(name, value)


def users_environment() -> dict[str, str]:
    """For a program of the user's, which must not get tracelake's own settings."""
    return {name: value for name, value in os.environ.items() if name not in _added_variables}


def allowance() -> Allowance:
    share = budget_bytes() / _limits.processes
    most = int(max(_ACCOUNTED_SHARE * (share - _LIBRARY_BYTES), share / 4))
    cores = max(1, core_count() // _limits.processes)
    modest = max(_MODEST_BYTES, _THREAD_BYTES * min(cores, USEFUL_CORES))
    memory = most if asked_bytes() else min(most, modest)
    return Allowance(max(1, min(cores, memory // _THREAD_BYTES)), memory, most)


def parse_size(text: str) -> int:
    """`GB` counts in thousands. `GiB`, Kubernetes' `Gi` and Slurm's `G` count in 1,024s."""
    found = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) *(?:([kmgt])(i?b?)|b)?", text.strip().lower())
    size = found and float(found[1]) * (1000 if found[3] == "b" else 1024) ** " kmgt".index(found[2] or " ")
    if not size or size < 1e6:
        raise UsageError(f"{text!r} is no amount of memory. Give one with its unit, such as 4GB or 512MiB")
    return int(size)


@cache
def _quota(controller: str) -> float:
    """The least cores or bytes that this process's cgroup, or one above it, allows; in version 1 or 2."""
    files = {
        "cpu": (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]),
        "memory": (["memory.max"], ["memory.high"], ["memory.limit_in_bytes"]),
    }[controller]
    quotas = [math.inf]
    for folder in _cgroup_folders(controller):
        for names in files:
            # No limit is written as "max" or -1.
            with suppress(OSError, ValueError):
                amount, *period = (int(word) for name in names for word in (folder / name).read_text().split())
                quotas += [amount / math.prod(period)] if amount > 0 else []
    return min(quotas)


def _cgroup_folders(controller: str) -> Iterator[Path]:
    """A container may see its own group as the root, whatever its path is said to be, so every level is tried."""
    with suppress(OSError):
        for line in _MEMBERSHIPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                group = Path(path.lstrip("/"))
                yield from (_CGROUPS / (controllers and controller) / level for level in (group, *group.parents))
