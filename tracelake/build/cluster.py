"""A Dask cluster as a place to work: its workers are checked first, and its loss is noticed."""

import logging
import os
import socket
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from tracelake.catalog.schemas import schemas
from tracelake.errors import TracelakeError, TransientError, UsageError
from tracelake.fingerprints import checksum, fingerprint
from tracelake.lake.founding import MARKER
from tracelake.lake.lake import Lake
from tracelake.storage import Store

_Result = TypeVar("_Result")
_ANSWER_SECONDS = 10
# Time for a worker to be started again, or to finish a call that keeps it from sending heartbeats.
SILENCE_SECONDS = 80.0
_POLL_SECONDS = 3
_CHECKED_AT_FIRST = 16
_BESIDE = ("assets", "pipelines", "schemas", "sql")


class UnfitWorkerError(TracelakeError):
    """A worker lacks tracelake, the lake or the dumps."""


class Need(NamedTuple):
    """A file that a worker must see."""

    # Such as "the lake".
    what: str
    store: Store
    path: str

    @classmethod
    def of_lake(cls, lake: Lake) -> "Need":
        return cls("the lake", lake.store, MARKER)


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise UsageError("--dask needs the dask extra: pip install '.[dask]' in the checkout") from error
        self._address = address
        # It would log a traceback for each failure that an error of ours explains.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=_ANSWER_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            kind = TransientError if isinstance(error, OSError) else UsageError
            raise kind(f"no Dask scheduler answers at {address}: {error}") from error
        # Else Dask would take two equal calls for one.
        self._executor = self._client.get_executor(pure=False)
        self._heartbeats: set[float] = set()
        self._heard = time.monotonic()

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=_ANSWER_SECONDS)

    def check(self, needs: Sequence[Need]) -> None:
        """Every worker, with some of the needs. Each task checks its own again, since workers come and go."""
        self._heard = time.monotonic()
        while not self._listen():
            time.sleep(_POLL_SECONDS / 10)
        distinct = list({(need.what, need.path): need for need in needs}.values())
        sample = distinct[:: 1 + len(distinct) // _CHECKED_AT_FIRST]
        with self._reaching():
            answers = self._client.run(
                _check, installed_code(), sample, on_error="return", callback_timeout=SILENCE_SECONDS
            )
        if failed := {worker: error for worker, error in sorted(answers.items()) if error}:
            worker, error = next(iter(failed.items()))
            cause = error if isinstance(error, UnfitWorkerError) else f"tracelake does not load: {error!r}"
            raise UnfitWorkerError(f"{len(failed)} of {len(answers)} Dask workers cannot be used. At {worker}, {cause}")

    def submit(self, function: Callable[[Any], _Result], task: object, needs: Sequence[Need]) -> Future[_Result]:
        with self._reaching():
            future: Future[_Result] = self._executor.submit(_checked, installed_code(), needs, function, task)
        return future

    def as_completed(self, futures: Collection[Future[_Result]]) -> Iterator[Future[_Result]]:
        """Less those that Dask has tried on several workers, and that killed each."""
        waiting = set(futures)
        while waiting:
            done, waiting = wait(waiting, _POLL_SECONDS, FIRST_COMPLETED)
            if done:
                self._heard = time.monotonic()
            else:
                self._listen()
            for future in done:
                if future.cancelled() or type(future.exception()).__name__.endswith("CancelledError"):
                    raise self._lost()
                if type(future.exception()).__name__ != "KilledWorker":
                    yield future

    def _listen(self) -> bool:
        """Whether there are workers. One whose host has gone stays on the scheduler's list for minutes."""
        with self._reaching():
            if self._client.scheduler is None:
                raise self._lost()
            known = self._client.sync(self._client.scheduler.identity, callback_timeout=3 * _ANSWER_SECONDS)
        heartbeats = {worker["last_seen"] for worker in known["workers"].values()}
        if heartbeats - self._heartbeats:
            self._heartbeats, self._heard = heartbeats, time.monotonic()
        elif time.monotonic() - self._heard > SILENCE_SECONDS:
            raise TransientError(f"the Dask scheduler at {self._address} has had no worker for {SILENCE_SECONDS:.0f} s")
        return bool(heartbeats)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise self._lost() from error
            raise

    def _lost(self) -> TransientError:
        return TransientError(f"the Dask scheduler at {self._address} was lost")


def _checked(identity: str, needs: Sequence[Need], function: Callable[[Any], _Result], task: object) -> _Result:
    _check(identity, needs)
    return function(task)


def _check(identity: str, needs: Sequence[Need]) -> None:
    worker = f"a worker on {socket.gethostname()}"
    if installed_code() != identity:
        raise UnfitWorkerError(f"{worker} has tracelake {installed_code()}, and not {identity}. Install the same there")
    for need in needs:
        if not need.store.stamp(need.path):
            raise UnfitWorkerError(f"{worker} does not see {need.what}: {need.store.address(need.path)}. Mount it")


@cache
def installed_code() -> str:
    """The release, and a checksum of its code: two checkouts of one release can differ."""
    package = Path(__file__).parents[1]
    files = {os.fspath(path.relative_to(package)): path for path in package.rglob("*.py")}
    # In a checkout, these lie beside the package.
    own = {name: checksum(path) for name, path in files.items() if name.partition("/")[0] not in _BESIDE}
    return f"{version('tracelake')} ({fingerprint(own, [each.fingerprint for each in schemas().values()])[:8]})"
