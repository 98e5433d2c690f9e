"""Applying a plan to processes on this host."""

import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from tracelake.affinity.cpu_list import Cpus, format_cpus
from tracelake.errors import UsageError
from tracelake.machine import users_environment

_PASSES = 20


def allowed_cpus() -> Cpus:
    """The CPUs that this process may use, which a container's cpuset narrows."""
    if not hasattr(os, "sched_getaffinity"):
        raise UsageError("only Linux can bind CPUs; to plan for another host, give --topo and --lscpu")
    return frozenset(os.sched_getaffinity(0))


def threads_of(pid: int) -> list[int]:
    try:
        return [int(task.name) for task in Path(f"/proc/{pid}/task").iterdir()]
    except (FileNotFoundError, ProcessLookupError):
        raise UsageError(f"there is no process {pid}") from None


def bind_process(pid: int, cpus: Cpus) -> int:
    """Bind every thread of a process, read the masks back, and return the number of threads."""
    # A thread that is not yet bound may start another, so go round until a pass finds nothing to do.
    for _ in range(_PASSES):
        threads = threads_of(pid)
        try:
            changed = [_bind_thread(thread, cpus) for thread in threads]
        except OSError as error:
            raise UsageError(f"cannot bind process {pid} to CPUs {format_cpus(cpus)}: {error.strerror}") from None
        if not any(changed):
            return len(threads)
    raise UsageError(
        f"process {pid} does not keep CPUs {format_cpus(cpus)}: its cpuset excludes some, or it binds itself. "
        "Give its allowed CPUs as --cpuset."
    )


def _bind_thread(thread: int, cpus: Cpus) -> bool:
    with suppress(ProcessLookupError):
        if os.sched_getaffinity(thread) != cpus:
            os.sched_setaffinity(thread, cpus)
            return True
    return False


def launch(command: Sequence[str], cpus: Cpus, environment: Mapping[str, str]) -> NoReturn:
    """Become the command, so that its threads and children inherit the CPUs, and signals reach it directly."""
    os.sched_setaffinity(0, cpus)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(command[0], list(command), {**users_environment(), **environment})
    except OSError as error:
        raise UsageError(f"cannot run {command[0]}: {error.strerror}") from None
