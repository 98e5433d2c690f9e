"""Sorting dumps into jobs, and a job's dumps into captures."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count, pairwise
from statistics import median
from typing import TypeVar

from tracelake.dumps.discovery import Found
from tracelake.dumps.dump import Dump, Format, Problem
from tracelake.dumps.folder import Folder
from tracelake.dumps.roles import role_of
from tracelake.storage import Store, storable

# Hosts' clocks can be hours apart by a wrong time zone; dumps further apart than this are of different jobs.
_SAME_JOB_NS = 24 * 3600 * 10**9
# Processes that know no rank are on one host, if they are one job at all.
_SAME_RANKLESS_JOB_NS = 10 * 60 * 10**9
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Capture:
    """One dump of each rank, all from the same stretch of one job."""

    store: Store
    job: str
    dumps: tuple[Dump, ...]
    # What went wrong in the search, and so belongs to no rank.
    problems: tuple[Problem, ...] = ()

    @property
    def location(self) -> str:
        return self.store.address(self.job)

    @property
    def paths(self) -> tuple[str, ...]:
        """Of its dumps, as a manifest records them."""
        return tuple(storable(self.relative(dump.path)) for dump in self.dumps)

    def relative(self, path: str) -> str:
        return posixpath.relpath(path or ".", self.job or ".")


def find_captures(found: Found, formats: Mapping[str, Format]) -> list[Capture]:
    """In order of job, then of time."""
    root = Folder(found.store, "")

    def steps(dump: Dump) -> frozenset[int]:
        return formats[dump.reader].steps(root, dump)

    captures = []
    for job, dumps in find_jobs(found.dumps, found.top, formats):
        problems = tuple(problem for problem in found.problems if _is_related(problem.path, job))
        captures += [
            Capture(found.store, job, _ranked(part), problems)
            for related in _related(dumps)
            for part in _split(related, steps)
        ]
    return sorted(captures, key=lambda capture: capture.job)


def find_jobs(dumps: Iterable[Dump], top: str, formats: Mapping[str, Format]) -> Iterator[tuple[str, list[Dump]]]:
    """Each job's folder with its dumps of one family."""
    families = _grouped(dumps, lambda dump: formats[dump.reader].family)
    # Where families share a folder, the profile gets its name.
    for _, family in sorted(families.items(), key=lambda item: item[0] != "profile"):
        yield from _join_hosts(_grouped(family, lambda dump: dump.job), top).items()


def _join_hosts(jobs: dict[str, list[Dump]], top: str) -> dict[str, list[Dump]]:
    """A job often keeps a folder per host. Folders with different ranks of one world are joined, deepest first."""
    parents = {parent for job in jobs for parent in ancestors(job) if _is_within(parent, top)}
    for parent in sorted(parents, key=len, reverse=True):
        below = [job for job in jobs if _is_within(job, parent)]
        # An older try may lie deeper, beside the hosts.
        for hosts in (below, [job for job in below if parent in (job, posixpath.dirname(job))]):
            # Roles and replicas may have different ranks too.
            is_one_role = not any(
                role_of(folder)
                for job in hosts
                for folder in (job, *ancestors(job))
                if folder != parent and _is_within(folder, parent)
            )
            if len(hosts) > 1 and is_one_role and _are_one_job([jobs[job] for job in hosts]):
                jobs[parent] = [dump for job in hosts for dump in jobs.pop(job)]
                break
    return jobs


def _are_one_job(folders: list[list[Dump]]) -> bool:
    ranks = [{dump.rank for dump in dumps if dump.rank is not None} for dumps in folders]
    worlds = {dump.world_size for dumps in folders for dump in dumps if dump.world_size}
    starts = [min(times) for dumps in folders if (times := list(filter(None, map(_time, dumps))))]
    return (
        all(ranks)
        and sum(map(len, ranks)) == len(set().union(*ranks))
        and len(worlds) <= 1
        and (not starts or max(starts) - min(starts) < _SAME_JOB_NS)
    )


def _related(dumps: list[Dump]) -> Iterator[list[Dump]]:
    """Where the profiler did not record the ranks, lying in one folder does not make dumps one job."""
    for series in _grouped(dumps, lambda dump: dump.series).values():
        is_rankless = all(dump.rank is None for dump in series)
        if not all(map(_time, series)) or not (is_rankless or all(dump.first_kernel_ns for dump in series)):
            yield series
            continue
        in_time, first = sorted(series, key=_time), 0
        for index, (before, dump) in enumerate(pairwise(in_time), 1):
            if _time(dump) - _time(before) > (_SAME_RANKLESS_JOB_NS if is_rankless else _SAME_JOB_NS):
                yield in_time[first:index]
                first = index
        yield in_time[first:]


def _time(dump: Dump) -> int:
    return dump.captured_ns or dump.first_kernel_ns or 0


def _split(dumps: list[Dump], steps: Callable[[Dump], frozenset[int]]) -> list[list[Dump]]:
    """The process with most dumps sets the captures. Each other dump joins the one that it fits best."""
    by_time = sorted(dumps, key=lambda dump: (dump.captured_ns or 0, dump.path))
    series = sorted(_grouped(by_time, _process).values(), key=len, reverse=True)
    if len(series[0]) == 1:
        return [dumps]
    covered = {id(dump): steps(dump) for dump in dumps}
    captures = [[dump] for dump in series[0]]
    for repeats in series[1:]:
        in_step = len(repeats) == len(captures)
        options = []
        for order, dump in enumerate(repeats):
            for index, (first, *_) in enumerate(captures):
                ours, theirs = covered[id(dump)], covered[id(first)]
                if ours & theirs or not (ours and theirs):
                    # Order beats time, which hosts do not agree on.
                    apart = abs((dump.captured_ns or 0) - (first.captured_ns or 0))
                    options.append((-len(ours & theirs), in_step and order != index, apart, order, index))
        chosen: dict[int, int] = {}
        for *_, order, index in sorted(options):
            if order not in chosen and index not in chosen.values():
                chosen[order] = index
        for order, dump in enumerate(repeats):
            if order in chosen:
                captures[chosen[order]].append(dump)
            else:
                captures.append([dump])
    return sorted(captures, key=lambda capture: median(dump.captured_ns or 0 for dump in capture))


def _process(dump: Dump) -> int | tuple[str, int | None]:
    return dump.rank if dump.rank is not None else (dump.process or dump.path, dump.device)


def _ranked(dumps: list[Dump]) -> tuple[Dump, ...]:
    """A dump that names no rank gets its device's number if that is free, else the lowest that is."""
    ranked = {dump.rank: dump for dump in dumps if dump.rank is not None}
    # A job on devices 4 to 7 does not lack ranks 0 to 3.
    first = 0 if ranked else min((dump.device or 0 for dump in dumps), default=0)
    for dump in sorted((dump for dump in dumps if dump.rank is None), key=lambda dump: dump.path):
        rank = (dump.device or 0) - first
        if rank in ranked:
            rank = next(number for number in count() if number not in ranked)
        ranked[rank] = assumed(dump, rank)
    return tuple(ranked[rank] for rank in sorted(ranked))


def assumed(dump: Dump, rank: int) -> Dump:
    others = (problem for problem in dump.problems if problem.key != "rank_assumed")
    note = Problem("warning", dump.path, "rank_assumed", {"rank": rank})
    return replace(dump, rank=rank, is_rank_assumed=True, problems=(*others, note))


def _grouped(dumps: Iterable[Dump], key: Callable[[Dump], _Key]) -> dict[_Key, list[Dump]]:
    groups = defaultdict(list)
    for dump in dumps:
        groups[key(dump)].append(dump)
    return dict(groups)


def ancestors(path: str) -> Iterable[str]:
    while path:
        path = posixpath.dirname(path)
        yield path


def _is_related(path: str, job: str) -> bool:
    """In the job's folder, or an archive that holds it."""
    return _is_within(path, job) or _is_within(job, path)


def _is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")
