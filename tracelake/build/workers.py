"""Where work runs: in this process, in a pool of local ones, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from importlib import import_module
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from multiprocessing.context import ForkServerContext
from types import ModuleType
from typing import Self, TypeVar

from tracelake.allocators import tune_process
from tracelake.build.cluster import Cluster, Need
from tracelake.catalog.graph import load_catalog
from tracelake.machine import USEFUL_CORES, WORKER_BYTES, allowance, asked_bytes, budget_bytes, core_count, share_with

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
_NEEDED_AFTERWARDS = ["tracelake.build.runner", "tracelake.diagnosis.scenarios"]
_PRELOADED = ["tracelake.build.convert", "tracelake.readers.formats.torch_npu.read"]
_PRELOADED += ["tracelake.readers.common.unmarked", "tracelake.readers.common.phases"]


class Workers:
    """Processes start on first use, and serve any number of runs."""

    def __init__(self, count: int | None = None, dask: str | None = None) -> None:
        self._dask = dask
        self.count = count or max(1, min(core_count(), USEFUL_CORES, budget_bytes() // WORKER_BYTES))
        self._is_asked_for = count is not None
        self._executor: Executor | None = None
        self._cluster: Cluster | None = None
        self._open = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._open.close()
        self._executor = self._cluster = None

    @property
    def are_remote(self) -> bool:
        return bool(self._dask)

    def is_worth(self, task_count: int, *, is_small: bool) -> bool:
        """Whether tasks go to other processes, which take a second to start."""
        if self._dask:
            return task_count > 0
        return self.count > 1 and task_count > 1 and (self._is_asked_for or not is_small or bool(self._executor))

    def map(
        self,
        function: Callable[[_Task], _Result],
        tasks: Sequence[_Task],
        *,
        is_small: bool,
        on_death: Callable[[_Task], _Result],
        needs: Callable[[_Task], Sequence[Need]] = lambda task: (),
    ) -> Iterator[_Result]:
        """Results as they come. If a worker dies, the rest go on; a task that kills one alone goes to `on_death`."""
        if not self.is_worth(len(tasks), is_small=is_small):
            yield from map(function, tasks)
            return
        if self._dask:
            self._cluster = self._cluster or self._open.enter_context(closing(Cluster(self._dask)))
            self._cluster.check([need for task in tasks for need in needs(task)])
        waiting = dict(enumerate(tasks))
        attempt = partial(self._attempt, function, needs, waiting)
        yield from attempt(list(waiting))
        while waiting:
            # Those that were running are suspects, and are tried one at a time.
            for index in list(waiting)[: self.count]:
                yield from attempt([index])
                if index in waiting:
                    yield on_death(waiting.pop(index))
            yield from attempt(list(waiting))

    def _attempt(
        self,
        function: Callable[[_Task], _Result],
        needs: Callable[[_Task], Sequence[Need]],
        waiting: dict[int, _Task],
        indices: list[int],
    ) -> Iterator[_Result]:
        try:
            if cluster := self._cluster:
                futures = {cluster.submit(function, waiting[i], needs(waiting[i])): i for i in indices}
            else:
                self._executor = self._executor or self._start()
                with _without_main_module():
                    futures = {self._executor.submit(function, waiting[i]): i for i in indices}
            for future in cluster.as_completed(futures) if cluster else as_completed(futures):
                result = future.result()
                del waiting[futures[future]]
                yield result
        except BrokenExecutor:
            self.close()

    def _start(self) -> Executor:
        context = start_fork_server()
        # This process would only wait while the server loads, so it loads what it will need itself.
        for module in _NEEDED_AFTERWARDS:
            import_module(module)
        load_catalog()
        watched, lifeline = context.Pipe(duplex=False)
        self._open.callback(lifeline.close)
        pool = ProcessPoolExecutor(self.count, context, _prepare_worker, (watched, self.count, asked_bytes()))
        self._open.callback(pool.shutdown, wait=False, cancel_futures=True)
        return pool


def start_fork_server() -> ForkServerContext:
    """Forking this process could copy the locks of DuckDB's or polars' threads; a fork server has none running."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    with _importing_as_here():
        forkserver.ensure_running()
    return context


@contextmanager
def _importing_as_here() -> Iterator[None]:
    """Python starts the fork server with `-c`, which would search the current folder first, and perhaps a dump's."""
    wanted = {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    before = {name: os.environ[name] for name in wanted.keys() & os.environ.keys()}
    os.environ.update(wanted)
    try:
        yield
    finally:
        for name in wanted:
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _without_main_module() -> Iterator[None]:
    """A new worker would import the user's script, and so run it again unless it has a `__main__` guard."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _prepare_worker(lifeline: Connection, processes: int, asked: int | None) -> None:
    share_with(processes, asked)
    os.environ["POLARS_MAX_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(allowance().threads)
    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_coordinator() -> None:
        lifeline.poll(None)
        os._exit(0)

    threading.Thread(target=end_with_coordinator, daemon=True).start()
