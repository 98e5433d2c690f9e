"""Folders under TMPDIR for unpacked archives and previews. One whose process was killed is removed by the next."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_PREFIX = "tracelake-archives-"
# Locked for as long as the folder is in use.
_OWNER = "in-use.lock"


def new_cache_path() -> Path:
    return Path(tempfile.gettempdir(), f"{_PREFIX}{os.urandom(8).hex()}")


def hold_cache(folder: Path) -> Callable[[], None]:
    """Make the folder, and give the function that removes it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Locked before it gets its name, so that no sweep finds it free.
    lock, path = tempfile.mkstemp(dir=folder)
    fcntl.flock(lock, fcntl.LOCK_EX)
    Path(path).rename(folder / _OWNER)

    def release() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(lock)

    return release


def sweep_caches() -> None:
    for owner in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_OWNER}"):
        with suppress(OSError), owner.open("r+b") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(owner.parent)
