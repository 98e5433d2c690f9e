"""Failed attempts at a run: what is remembered of them, and when the next one is due."""

import time

from tracelake.errors import UsageError, is_transient
from tracelake.lake.failures import Failure, failure_of, keep_failure, newest_number
from tracelake.lake.lake import Lake
from tracelake.storage import storable

_FIRST_PAUSE_SECONDS = 30
_PAUSE_FACTOR = 4
_LONGEST_PAUSE_SECONDS = 6 * 3600
# A job's ranks mostly fail alike.
_LINES_KEPT = 3
# Most passing trouble is over by then, and need wake nobody.
QUIET_ATTEMPTS = 2
# Twice what 10 TB of text takes on 16 cores.
TIME_LIMIT_SECONDS = 12 * 3600


def is_lasting(error: BaseException) -> bool:
    """Whether the dumps or the call are at fault. Rights, disks and networks get mended without a sign to us."""
    return isinstance(error, UsageError) and not is_transient(error)


def note_failure(
    lake: Lake, run: str, cause: str, *, path: str | None, stamp: str | None, is_lasting: bool, circumstances: str = ""
) -> Failure:
    before, now = failure_of(lake, run), time.time()
    first, attempts = (before.first_failed_at, before.attempts + 1) if before else (now, 1)
    first_stamp = before.first_stamp if before else stamp
    version, cause = newest_number(lake, run), "\n".join(storable(cause).splitlines()[:_LINES_KEPT])
    failure = Failure(run, cause, now, first, attempts, path, stamp, version, is_lasting, circumstances, first_stamp)
    keep_failure(lake, failure)
    return failure


def is_due(failure: Failure, circumstances: str, now: float) -> bool:
    """With the same dumps. `circumstances` stands for all else that a run depends on."""
    pause = min(_FIRST_PAUSE_SECONDS * _PAUSE_FACTOR ** (failure.attempts - 1), _LONGEST_PAUSE_SECONDS)
    return failure.circumstances != circumstances or (not failure.is_lasting and now - failure.failed_at >= pause)
