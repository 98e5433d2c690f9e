"""Making a new lake: in a folder that holds nothing else, and no more open than its dumps."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from tracelake.errors import UsageError
from tracelake.storage import LocalStore, Store, final_path

FORMAT = 1
MARKER = "lake.json"
# A fresh volume has this at its top.
_NOT_CONTENT = (MARKER, "lost+found")
_SHARED = stat.S_IRWXG | stat.S_IRWXO


class Marker(msgspec.Struct):
    format: int


def found(store: Store, dumps: Iterable[str]) -> None:
    """`dumps` are the addresses of the folders and files that the lake is made for."""
    content = [name for name in store.names("") if final_path(name) not in _NOT_CONTENT]
    # Another process may have made the lake since we looked.
    if content and not store.stamp(MARKER):
        raise UsageError(
            f"{store.root} holds other files, such as {content[0]}, and a new lake needs a new or empty folder. "
            f"Name one with --lake. If this was a lake and has lost its {MARKER}, use `tracelake verify --repair`"
        )
    if isinstance(store, LocalStore) and not store.path.exists():
        store.path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            store.path.mkdir()
            _close(store.path, dumps)
    write_marker(store)


def write_marker(store: Store) -> None:
    store.create(MARKER, msgspec.json.encode(Marker(FORMAT)))


def _close(lake: Path, dumps: Iterable[str]) -> None:
    status = lake.stat()
    allowed, looked_at = _SHARED, set(lake.parents)
    for address in dumps:
        if "://" in address:
            # Who may read a bucket cannot be told from here.
            allowed = 0
            break
        path = Path(os.path.realpath(address))
        # A private folder above the dumps hides them too, unless it hides the lake as well.
        for each in {path, *path.parents} - looked_at:
            looked_at.add(each)
            # An entry of an archive has no mode of its own.
            with suppress(OSError):
                allowed &= _granted(each.stat(), status.st_gid, is_only_passed=each != path)
        if not allowed:
            break
    # Some file systems have no modes.
    with suppress(PermissionError):
        lake.chmod(stat.S_IMODE(status.st_mode) & (allowed | ~_SHARED))


def _granted(status: os.stat_result, lake_group: int, *, is_only_passed: bool) -> int:
    """What this file or folder lets the lake's group, and everyone else, have of the lake."""

    def granted(bits: int) -> int:
        if not stat.S_ISDIR(status.st_mode):
            return 0o7 if bits & stat.S_IROTH else 0
        return 0 if not bits & stat.S_IXOTH else 0o7 if is_only_passed else bits

    others = status.st_mode & 0o7
    group = status.st_mode >> 3 & 0o7 if status.st_gid == lake_group else others
    return granted(group) << 3 | granted(others)
