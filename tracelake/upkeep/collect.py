"""Freeing space: old versions go, and then every file of tracelake's own that no kept version needs."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime

from tracelake.errors import LakeError
from tracelake.lake.lake import Lake, data_folder, lock_path, receipts_folder, scratch_folder, staged_path, version_path
from tracelake.lake.manifest import Receipt, Version
from tracelake.lake.overview import refresh_overview
from tracelake.lake.ownership import own_files
from tracelake.lake.pins import pinned
from tracelake.lake.switching import finish_switch, staged
from tracelake.lake.view import refresh_view, view_of
from tracelake.storage import final_path
from tracelake.upkeep.drop import check_removable, data_files, remove_run

_DAY_SECONDS = 24 * 3600
# How long the finished ranks of an interrupted run are kept for its next try.
RESUME_DAYS = 7


@dataclass(frozen=True)
class Retention:
    # A version is kept if it is among a run's newest so many, or younger than so many days.
    keep_versions: int = 3
    keep_days: float = 0
    # A whole run goes when its dumps were last read longer ago than this. None keeps runs for ever.
    drop_runs_after_days: float | None = None

    def has_expired(self, lake: Lake, version: Version) -> bool:
        return self.drop_runs_after_days is not None and _age_days(lake.last_read(version)) > self.drop_runs_after_days


@dataclass(frozen=True)
class Collected:
    run: str
    # kept, dropped, busy, or the damage that stopped it.
    state: str
    versions: tuple[int, ...] = ()
    files: int = 0
    bytes: int = 0


def collect_all(
    lake: Lake, retention: Retention, runs: Sequence[str] = (), *, dry_run: bool = False
) -> list[Collected]:
    """Of every run, if none is named. The tables over all runs are then made anew, which mends whatever they missed."""
    results = [collect(lake, run, retention, dry_run=dry_run) for run in runs or lake.names()]
    if not dry_run:
        refresh_overview(lake, anew=not runs)
    return results


def collect(lake: Lake, run: str, retention: Retention, *, dry_run: bool = False) -> Collected:
    """A run that is being written is left alone, and so is a folder that is no run."""
    try:
        if not lake.is_run(run):
            return Collected(run, "kept")
        check_removable(lake, run)
        if not dry_run:
            finish_switch(lake)
        with nullcontext() if dry_run else lake.store.lock(lock_path(run), wait=False):
            return _collect(lake, run, retention, dry_run)
    except BlockingIOError:
        return Collected(run, "busy")
    except (LakeError, OSError) as error:
        # With a manifest unreadable, nobody knows which files it needs.
        return Collected(run, f"left alone: {error}")


def _collect(lake: Lake, run: str, retention: Retention, dry_run: bool) -> Collected:
    # Before the versions, since a switch may make it one of them at any time.
    store, waiting, pins = lake.store, staged(lake, run), pinned(lake, run)
    versions = [lake.version(run, number) for number in lake.version_numbers(run)]
    if versions and not pins and retention.has_expired(lake, versions[-1]):
        sizes = remove_run(lake, run, dry_run=dry_run)
        return Collected(run, "dropped", tuple(version.number for version in versions), len(sizes), sum(sizes))
    kept = _kept(lake, versions, retention, pins)
    old = tuple(sorted({version.number for version in versions} - {version.number for version in kept}))
    if old and (missing := lake.missing_files(versions[-1])):
        raise LakeError(f"its newest version lacks {missing[0]}, so older ones may be needed. See `tracelake verify`")

    present = own_files(store, f"runs/{run}")
    needed = {file.path for version in kept for file in version.files}
    last_commit = store.stamp(version_path(run, versions[-1].number)) if versions else None
    resumable_since = time.time_ns() - RESUME_DAYS * _DAY_SECONDS * 10**9
    if waiting and _age_days(waiting.published) < RESUME_DAYS:
        needed |= {staged_path(run), *(file.path for file in waiting.files)}
    resumable_since = max(resumable_since, last_commit.modified_ns if last_commit else 0)
    for path in (path for path in present if path.startswith(f"{receipts_folder(run)}/")):
        files = _files_of_receipt(lake, path)
        if files is not None and (files <= needed or present[path].modified_ns >= resumable_since):
            needed |= {path, *files}
    present |= data_files(lake, run, named={file.path for version in versions for file in version.files})
    collectable = (f"{data_folder(run)}/", f"{receipts_folder(run)}/", f"{scratch_folder(run)}/", staged_path(run))
    manifests = [version_path(run, number) for number in old]
    rest = [path for path in present.keys() - needed if path.startswith(collectable) or final_path(path) != path]
    if not dry_run:
        # The view and the manifests first, so that nothing ever names a file that is gone.
        if kept:
            refresh_view(lake, kept[-1], *versions)
        else:
            store.remove(view_of(lake, run))
        store.remove(manifests)
        store.remove(rest)
    removed = [*manifests, *rest]
    return Collected(run, "kept", old, len(removed), sum(present[path].size for path in removed if path in present))


def _kept(lake: Lake, versions: list[Version], retention: Retention, pins: set[int]) -> list[Version]:
    """The last version that holds a rank of some capture is not an old copy of anything. It stays as long as a run."""
    kept, accounted_for = [], set[tuple[int, int]]()
    for age, version in enumerate(reversed(versions)):
        ranks = {(version.capture, part.rank) for part in version.parts}
        is_recent = age < max(1, retention.keep_versions) or _age_days(version.published) < retention.keep_days
        if is_recent or version.number in pins or (ranks - accounted_for and not retention.has_expired(lake, version)):
            kept.append(version)
        accounted_for |= ranks | {(version.capture, origin.rank) for origin in version.dropped}
    return kept[::-1]


def _files_of_receipt(lake: Lake, path: str) -> set[str] | None:
    try:
        receipt = lake.record(path, Receipt)
    except LakeError:
        return None
    return {file.path for piece in receipt.pieces.values() for file in piece.files} if receipt else None


def _age_days(since: str) -> float:
    return (time.time() - datetime.fromisoformat(since).timestamp()) / _DAY_SECONDS
