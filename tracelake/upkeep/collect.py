"""Freeing space: old versions go, and then every file that no kept version needs."""

import time
from dataclasses import dataclass
from datetime import datetime

from tracelake.errors import LakeError
from tracelake.lake.lake import Lake, data_folder, lock_path, receipts_folder, scratch_folder, version_path
from tracelake.lake.manifest import Receipt, Version
from tracelake.lake.view import refresh_view, view_of

_DAY_SECONDS = 24 * 3600
# How long the finished ranks of an interrupted run are kept for its next try.
RESUME_DAYS = 7


@dataclass(frozen=True)
class Retention:
    # A version is kept if it is among a run's newest so many, or younger than so many days.
    keep_versions: int = 3
    keep_days: float = 0
    # A whole run goes when its newest version is older than this. None keeps runs for ever.
    drop_runs_after_days: float | None = None


@dataclass(frozen=True)
class Collected:
    run: str
    # kept, dropped, busy, or the damage that stopped it.
    state: str
    versions: tuple[int, ...] = ()
    files: int = 0
    bytes: int = 0


def collect(lake: Lake, run: str, retention: Retention, *, dry_run: bool = False) -> Collected:
    """A run that is being written is left alone."""
    try:
        with lake.store.lock(lock_path(run), wait=False):
            return _collect(lake, run, retention, dry_run)
    except BlockingIOError:
        return Collected(run, "busy")
    except LakeError as error:
        # With a manifest unreadable, nobody knows which files it needs.
        return Collected(run, f"left alone: {error}")


def _collect(lake: Lake, run: str, retention: Retention, dry_run: bool) -> Collected:
    store = lake.store
    versions = [lake.version(run, number) for number in lake.version_numbers(run)]
    limit = retention.drop_runs_after_days
    is_dropped = bool(versions) and limit is not None and _age_days(versions[-1]) > limit
    newest = versions[-max(1, retention.keep_versions) :]
    kept = [v for v in versions if not is_dropped and (v in newest or _age_days(v) < retention.keep_days)]
    old = tuple(version.number for version in versions if version not in kept)

    present = store.walk(f"runs/{run}") | store.walk(data_folder(run))
    needed = {file.path for version in kept for table in version.tables.values() for file in table.files}
    last_commit = present[version_path(run, versions[-1].number)].modified_ns if versions else 0
    resumable_since = max(last_commit, time.time_ns() - RESUME_DAYS * _DAY_SECONDS * 10**9)
    for path in (path for path in present if path.startswith(f"{receipts_folder(run)}/") and not is_dropped):
        files = _files_of_receipt(lake, path)
        if files is not None and (files <= needed or present[path].modified_ns >= resumable_since):
            needed |= {path, *files}
    collectable = (f"{data_folder(run)}/", f"{receipts_folder(run)}/", f"{scratch_folder(run)}/")
    manifests = [version_path(run, number) for number in old]
    rest = [
        path
        for path in present.keys() - needed - {lock_path(run), *manifests}
        if is_dropped or path.startswith(collectable) or "/." in path
    ]
    if not dry_run:
        # The view and the manifests first, so that nothing ever names a file that is gone.
        if kept:
            refresh_view(lake, kept[-1])
        else:
            store.remove(view_of(lake, run))
        store.remove(manifests)
        store.remove(rest)
    removed = [*manifests, *rest]
    return Collected(run, "dropped" if is_dropped else "kept", old, len(removed), sum(present[p].size for p in removed))


def _files_of_receipt(lake: Lake, path: str) -> set[str] | None:
    try:
        receipt = lake.record(path, Receipt)
    except LakeError:
        return None
    return {file.path for piece in receipt.pieces.values() for file in piece.files} if receipt else None


def _age_days(version: Version) -> float:
    return (time.time() - datetime.fromisoformat(version.published).timestamp()) / _DAY_SECONDS
