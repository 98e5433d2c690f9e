"""Jobs that `backfill` or the service could not bring into the lake."""

from contextlib import suppress

import msgspec

from tracelake.errors import LakeError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake
from tracelake.lake.ownership import is_own, remove_own

_FOLDER = "failed"


class Failure(msgspec.Struct, frozen=True):
    """The last attempt at a run. Times are seconds since the Unix epoch."""

    run: str
    cause: str
    failed_at: float
    first_failed_at: float
    attempts: int = 1
    # The job's folder under the root, and the stamp of its files, where they are known.
    path: str | None = None
    stamp: str | None = None
    # The run's newest version at the time, or 0.
    version: int = 0
    # Waiting will not mend it: the dumps or the circumstances have to change.
    is_lasting: bool = False
    circumstances: str = ""
    # The stamp at the first of these attempts. It tells them from an earlier failure under the same name.
    first_stamp: str | None = None


def failures(lake: Lake) -> list[Failure]:
    """Those that no later version has made good, by run."""
    paths = (f"{_FOLDER}/{name}" for name in lake.store.names(_FOLDER) if not name.startswith("."))
    return [failure for path in paths if is_own(lake.store, path) and (failure := _standing(lake, path))]


def failure_of(lake: Lake, run: str) -> Failure | None:
    return _standing(lake, _path(run))


def keep_failure(lake: Lake, failure: Failure) -> None:
    forget_failure(lake, failure.run)
    lake.store.create(_path(failure.run), msgspec.json.encode(failure))


def forget_failure(lake: Lake, run: str) -> None:
    remove_own(lake.store, [_path(run)])


def newest_number(lake: Lake, run: str) -> int:
    with suppress(PermissionError):
        return max(lake.version_numbers(run), default=0)
    return 0


def _standing(lake: Lake, path: str) -> Failure | None:
    with suppress(LakeError, PermissionError):
        failure = lake.record(path, Failure)
        return failure if failure and failure.version == newest_number(lake, failure.run) else None
    return None


def _path(run: str) -> str:
    return f"{_FOLDER}/{run}@{fingerprint(run)}"
