"""Making runs from dumps."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, TypedDict, Unpack

from tracelake.api.arguments import Location, lake_location, run_and_version
from tracelake.api.reading import Run
from tracelake.build.convert import Progress
from tracelake.build.finding import find_dumps, lake_for, name_captures
from tracelake.build.hosts import read_hosts
from tracelake.build.naming import default_name
from tracelake.build.runs import Builder, Outcome
from tracelake.build.settings import Choices
from tracelake.build.shortfalls import errors_of, users_errors
from tracelake.build.workers import Workers
from tracelake.dumps.discovery import Found
from tracelake.dumps.exporter import EXPORTER_SECONDS, use_exporter
from tracelake.errors import LakeError, MissingRowsWarning, NothingUsableError, UsageError, is_transient
from tracelake.fingerprints import fingerprint
from tracelake.lake.founding import MARKER
from tracelake.lake.labels import checked_labels
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.machine import memory_limited
from tracelake.readers.formats import FORMATS
from tracelake.storage import open_store
from tracelake.text import numbers_in

_MOST_RANKS = 1_000_000


@dataclass(frozen=True)
class BuildOptions:
    workers: int | None = 1
    dask: str | None = None
    choices: Choices = field(default_factory=Choices)
    memory: str | int | None = None
    progress: Callable[[], AbstractContextManager[Progress]] = lambda: nullcontext(lambda stage, done, total: None)

    @classmethod
    def of(
        cls, *, models: Location | None = None, settings: Mapping[str, Any] | None = None, **others: Any
    ) -> "BuildOptions":
        return cls(choices=Choices(settings or {}, None if models is None else os.fspath(models)), **others)

    def with_hosts(self, file: Location | None) -> "BuildOptions":
        """An empty name drops the hosts that an earlier run was given."""
        hosts = None if file is None else read_hosts(os.fspath(file)) if file else {}
        return replace(self, choices=replace(self.choices, hosts=hosts))

    def with_labels(self, labels: Mapping[str, object] | None) -> "BuildOptions":
        return replace(self, choices=replace(self.choices, labels=checked_labels(labels or {})))

    def with_traces(self, traces: str | Iterable[int]) -> "BuildOptions":
        """`all`, `none`, or the ranks whose traces are read."""
        if not isinstance(traces, str):
            ranks: Iterable[int] | None = traces
        elif (word := traces.strip().lower()) in ("all", "none"):
            ranks = None if word == "all" else ()
        elif not (ranks := numbers_in(traces, _MOST_RANKS)):
            raise UsageError(f"{traces!r}: the traces to read are all, none, or those of ranks such as 0,4-7")
        return replace(self, choices=replace(self.choices, traces=None if ranks is None else frozenset(ranks)))

    @contextmanager
    def builder(self, lake: Lake) -> Iterator[Builder]:
        if self.choices.models_folder:
            # A slip in a model is better heard of before the dumps are read.
            self.choices.models(lake)
        with memory_limited(self.memory), Workers(self.workers, self.dask) as workers, self.progress() as progress:
            yield Builder(lake, workers, self.choices, progress)


class _RunOptions(TypedDict, total=False):
    models: Location | None
    settings: Mapping[str, Any] | None
    workers: int | None
    memory: str | int | None
    dask: str | None
    exporter: str | None
    hosts: Location | None
    labels: Mapping[str, object] | None
    traces: str | Iterable[int]


def run(
    dumps: Location, *, lake: Location | None = None, name: str | None = None, **options: Unpack[_RunOptions]
) -> Run:
    """Read a job's dumps, build every table, and give its run; of several, the last. `run_all` lists the options.

    >>> tracelake.run("data_samples/slow-rank", lake="lake").verdict
    'slow_rank'
    """
    *others, last = run_all(dumps, lake=lake, name=name, **options)
    if others:
        names = ", ".join(other.name for other in others)
        warnings.warn(f"this is {last.name}, but the dumps also gave {names}. `run_all` returns all", stacklevel=2)
    return last


def run_all(
    dumps: Location,
    *,
    lake: Location | None = None,
    name: str | None = None,
    models: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = 1,
    memory: str | int | None = None,
    dask: str | None = None,
    exporter: str | None = None,
    hosts: Location | None = None,
    labels: Mapping[str, object] | None = None,
    traces: str | Iterable[int] = "all",
) -> list[Run]:
    """A run for each capture under `dumps`. What cannot be read gives a warning, and is listed in `problems`.

    `traces="none"`, or a list of ranks, gives a first look that a later call completes."""
    options = BuildOptions.of(models=models, settings=settings, workers=workers, memory=memory, dask=dask)
    options = options.with_hosts(hosts).with_labels(labels).with_traces(traces)
    opened, outcomes, refusals = build_runs(dumps, lake_location(lake), options, name, exporter)
    for error in [*refusals, *(error for outcome in outcomes for error in outcome.errors)]:
        warnings.warn(error, MissingRowsWarning, stacklevel=2)
    return [Run(opened, outcome.version) for outcome in outcomes]


def build_runs(
    dumps: Location,
    location: str,
    options: BuildOptions,
    name: str | None = None,
    exporter: str | None = None,
    exporter_seconds: float = EXPORTER_SECONDS,
) -> tuple[Lake, list[Outcome], list[str]]:
    """The lake, each run's outcome, and why other things under `dumps` became no run."""
    found = find_dumps(dumps, location)
    if exporter:
        use_exporter(found, exporter, exporter_seconds)
    lake, outcomes, refusals = lake_for(location, found), [], []
    with options.builder(lake) as builder:
        for run_name, capture in (named := list(name_captures(lake, found, name))):
            try:
                outcomes.append(builder.run(run_name, capture))
            except NothingUsableError as error:
                refusals.append(str(error))
            except (LakeError, PermissionError) as error:
                if len(named) == 1 or is_transient(error):
                    raise
                refusals.append(f"{run_name}: {error}")
    if not outcomes:
        raise NothingUsableError("\n".join(refusals))
    return lake, outcomes, [*refusals, *map(str, found.problems)]


def versions_of(
    subjects: Sequence[str], location: str, options: BuildOptions, *, are_paths: bool = False
) -> tuple[Lake, list[Version], list[str]]:
    """The lake, each subject's version, and what could not be read. A run's name goes before a path."""
    runs = Lake(location).runs() if not are_paths and open_store(location).stamp(MARKER) else []
    is_path = {s: are_paths or (s.partition("@")[0] not in runs and ("/" in s or Path(s).exists())) for s in subjects}
    found = {subject: find_dumps(os.path.expanduser(subject), location) for subject in subjects if is_path[subject]}  # noqa: PTH111
    lake = lake_for(location, *found.values())
    with options.builder(lake) as builder:
        outcomes = {subject: run_newest(builder, dumps) for subject, dumps in found.items()}
    versions = [outcomes[s].version if s in outcomes else lake.version(*run_and_version(s)) for s in subjects]
    named = [version for subject, version in zip(subjects, versions, strict=True) if subject not in outcomes]
    errors = [*(outcome.errors for outcome in outcomes.values()), *(errors_of(lake, version) for version in named)]
    of_users = {error for version in versions for error in users_errors(version)}
    return lake, versions, [error for error in dict.fromkeys(chain(*errors)) if error not in of_users]


def run_newest(builder: Builder, found: Found) -> Outcome:
    """The newest capture under a path, as the vendor's tool chooses."""
    top = found.store.address(found.top)
    own_name = f"{default_name(top, top)}-{fingerprint(ascii([top, *(dump.path for dump in found.dumps[:1])]))[:6]}"
    # One rank of a job is a run of its own, and not a new version of the whole job.
    is_one_rank = len(found.dumps) == 1
    try:
        named = list(name_captures(builder.lake, found, own_name if is_one_rank else None))
    except UsageError:
        # Another job's folder has the same name, and these commands have no --name.
        named = list(name_captures(builder.lake, found, own_name))
    # A monitor's files or a memory snapshot may lie beside the profile.
    named = [pair for pair in named if FORMATS[pair[1].dumps[0].reader].family == "profile"] or named
    if len(jobs := sorted({capture.location for _, capture in named})) > 1:
        raise UsageError(f"{top} holds {len(jobs)} jobs, such as {jobs[0]} and {jobs[1]}. Give one of them")
    if len(named) > 1:
        warnings.warn(f"{top} holds {len(named)} captures; the newest is used", stacklevel=2)
    return builder.run(*named[-1])
