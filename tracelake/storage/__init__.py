"""Where dumps and lakes are kept: a folder, or a prefix in object storage."""

import os
import posixpath
import re

from tracelake.errors import UsageError
from tracelake.storage.base import SCRATCH_NAME, Stamp, Store, final_path
from tracelake.storage.local import LocalStore

__all__ = ["SCRATCH_NAME", "LocalStore", "Stamp", "Store", "as_utf8", "final_path", "on_disk", "open_store", "storable"]


def open_store(location: str | os.PathLike[str]) -> Store:
    text = os.fspath(location).removeprefix("file://")
    scheme, is_url, _ = text.partition("://")
    if not is_url:
        return LocalStore(text)
    if scheme != "s3":
        raise UsageError(f"{text}: only folders and s3:// addresses are supported")
    try:
        from tracelake.storage.s3 import S3Store
    except ImportError as error:
        raise UsageError("s3:// addresses need the s3 extra: pip install '.[s3]' in the checkout") from error
    return S3Store(text)


def storable(path: str) -> str:
    """A file name need not be valid UTF-8; the text in a table or a manifest must."""
    return as_utf8(path).encode(errors="backslashreplace").decode()


def as_utf8(path: str) -> str:
    """Names that are UTF-8 on disk read the same under any locale, such as zh_CN.GBK."""

    def name(part: str) -> str:
        try:
            return os.fsencode(part).decode()
        except UnicodeError:
            return part

    return path if path.isascii() else "/".join(map(name, path.split("/")))


def on_disk(stored: str, root: str = "") -> str:
    """The path that `storable` was given, if that exists, from the root for a relative one."""
    unescaped = re.sub(r"\\u(dc[89a-f][0-9a-f])", lambda escape: chr(int(escape[1], 16)), stored)
    path = os.fsdecode(unescaped.encode(errors="surrogateescape"))
    return path if path == stored or os.path.lexists(posixpath.join(root, path)) else stored
