"""Which files tracelake can show that it made. It removes or replaces no others, wherever in a lake they lie."""

import posixpath
import re
from collections.abc import Iterable

from tracelake.storage import SCRATCH_NAME, Stamp, Store, final_path

# A random or hashed part makes these names tracelake's alone.
_OWN = re.compile(
    "|".join(
        [
            r"data/run=[^/]+/[^/]+-[0-9a-f]{16}\.parquet",
            r"tables/(?P<table>[^/]+)/run=[^/]+/(rank=\d+/)?((?P=table)-[0-9a-f]{16}|[0-9a-f]{24})\.parquet",
            r"tables/[^/]+/tracelake\.parquet",
            r"overview/([^/]+-[0-9a-f]{16}\.parquet|digest\.tracelake\.json)",
            rf"(overview|user_models)/{SCRATCH_NAME}/.+",
            r"(overview/changed|runs/[^/]+/pins)/[^/]+@[0-9a-f]{24}",
            r"empty/[0-9a-f]{24}\.parquet",
            r"runs/[^/]+/receipts/\d+-[0-9a-f]{24}\.json",
            r"runs/[^/]+/shown/[0-9a-f]{24}",
            rf"runs/[^/]+/scratch/{SCRATCH_NAME}/.+",
            r"(seen|queue|failed|outbox|alerted)/[^/]+@[0-9a-f]{24}",
        ]
    ),
    re.DOTALL,
)
# Anyone might choose these names, so it takes their content to tell.
_RECORD = re.compile(r"runs/[^/]+/(versions/\d{6,}|staged|source|dropped|labels)\.json")
_RECORD_START = re.compile(rb'\{\s*"(run|location)"\s*:\s*"[^"]*"\s*,\s*"(number|dumps|labels)"')
INDEX_PATH = "index.html"
_PAGE = re.compile(r"index\.html|runs/[^/]+/report\.html")
_PAGE_MARK = " · tracelake</title>".encode()
_MARK = re.compile(r"runs/[^/]+/posted/\d+")
_HEAD_BYTES = 8192


def is_own(store: Store, path: str) -> bool:
    if _OWN.fullmatch(final := final_path(path)):
        return True
    if not (_RECORD.fullmatch(final) or _PAGE.fullmatch(final) or _MARK.fullmatch(final)):
        return False
    if final != path:
        return True
    if store.is_linked(path) or not store.stamp(path):
        return False
    head = store.read(path, _HEAD_BYTES)
    if _RECORD.fullmatch(path):
        return bool(_RECORD_START.match(head))
    return _PAGE_MARK in head if _PAGE.fullmatch(path) else not head


def own_files(store: Store, folder: str) -> dict[str, Stamp]:
    """At any depth. What lies behind a link may be another lake's."""
    if store.is_linked(folder):
        return {}
    return {path: stamp for path, stamp in store.walk(folder).items() if is_own(store, path)}


def remove_own(store: Store, paths: Iterable[str]) -> None:
    store.remove([path for path in paths if is_own(store, path)])


def is_free(store: Store, path: str) -> bool:
    """Whether a file may be put here, in place of whatever is."""
    return is_own(store, path) or posixpath.basename(path) not in store.names(posixpath.dirname(path))
