"""One call of a tool, in a process that can be killed when its time is up, and whose SQL sees only the lake."""

import os
import signal
import tempfile
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from tracelake.duck import confine_to
from tracelake.errors import TracelakeError, is_transient
from tracelake.machine import share_with
from tracelake.mcp.answers import Part, answer_text, error_text
from tracelake.storage import open_store

# Calls that are answered at once. They share the cores and the memory.
WORKERS = 2
# The rest of a lake is records, such as Dagster's.
_FOLDERS_OF_ROWS = ("data", "overview", "tables")
# After which a worker ends itself, in case the server is no longer there to do it.
_GRACE_SECONDS = 5


@dataclass(frozen=True)
class Bounds:
    characters: int
    seconds: float
    memory_bytes: int | None = None


def answer(
    call: Callable[[], Generator[Part, None, None]], location: str, bounds: Bounds, scratch: str
) -> tuple[str, bool]:
    """The text, and whether it is an error. What the call spills or unpacks goes into `scratch`."""
    os.environ["TMPDIR"] = tempfile.tempdir = scratch
    share_with(WORKERS, bounds.memory_bytes)
    confine_to([*map(open_store(location).address, _FOLDERS_OF_ROWS), scratch])
    with _alarm(bounds.seconds + _GRACE_SECONDS), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            with closing(call()) as parts:
                told = (str(one.message) for one in caught if issubclass(one.category, UserWarning))
                return answer_text(parts, bounds.characters, lambda: dict.fromkeys(told)), False
        except (TracelakeError, OSError, MemoryError) as error:
            advice = " This may pass: ask again." * is_transient(error)
            return error_text(f"{error}{advice}", bounds.characters), True


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Its signal has no handler, and so ends the process whatever that is doing."""
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
