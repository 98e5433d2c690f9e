"""Where work runs: in this process, in a pool of local ones, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from multiprocessing.connection import Connection
from typing import Self, TypeVar

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
_PRELOADED = ["tracelake.build.convert", "tracelake.readers.torch_npu.read"]


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Processes start on first use, and serve any number of runs."""

    def __init__(self, count: int | None = None) -> None:
        # Each worker may hold a gigabyte, and more than this many only queue at the disk.
        self.count = count or min(core_count(), 16)
        self._is_asked_for = count is not None
        self._executor: Executor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(wait=False, cancel_futures=True)
            self._lifeline.close()
            self._executor = None

    def is_worth(self, task_count: int, *, is_small: bool) -> bool:
        """Whether tasks go to other processes, which take a second to start."""
        return self.count > 1 and task_count > 1 and (self._is_asked_for or not is_small or bool(self._executor))

    def map(
        self,
        function: Callable[[_Task], _Result],
        tasks: Sequence[_Task],
        *,
        is_small: bool,
        on_death: Callable[[_Task], _Result],
    ) -> Iterator[_Result]:
        """Results as they come. If a worker dies, the rest go on; a task that kills one alone goes to `on_death`."""
        if not self.is_worth(len(tasks), is_small=is_small):
            yield from map(function, tasks)
            return
        waiting = dict(enumerate(tasks))
        yield from self._attempt(function, waiting, list(waiting))
        while waiting:
            # Those that were running are suspects, and are tried one at a time.
            for index in list(waiting)[: self.count]:
                yield from self._attempt(function, waiting, [index])
                if index in waiting:
                    yield on_death(waiting.pop(index))
            yield from self._attempt(function, waiting, list(waiting))

    def _attempt(
        self, function: Callable[[_Task], _Result], waiting: dict[int, _Task], indices: list[int]
    ) -> Iterator[_Result]:
        self._executor = self._executor or self._start()
        try:
            futures = {self._executor.submit(function, waiting[index]): index for index in indices}
            for future in as_completed(futures):
                result = future.result()
                del waiting[futures[future]]
                yield result
        except BrokenExecutor:
            self.close()

    def _start(self) -> Executor:
        # Forking this process could copy the locks of DuckDB's or polars' threads; a fork server has none running.
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_PRELOADED)
        watched, self._lifeline = context.Pipe(duplex=False)
        threads = max(1, core_count() // self.count)
        return ProcessPoolExecutor(self.count, context, _prepare_worker, (watched, threads))


def _prepare_worker(lifeline: Connection, threads: int) -> None:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_coordinator() -> None:
        lifeline.poll(None)
        os._exit(0)

    threading.Thread(target=end_with_coordinator, daemon=True).start()
