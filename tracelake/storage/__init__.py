"""Where dumps and lakes are kept: a folder, or a prefix in object storage."""

import os

from tracelake.errors import UsageError
from tracelake.storage.base import Stamp, Store
from tracelake.storage.local import LocalStore

__all__ = ["LocalStore", "Stamp", "Store", "open_store", "storable"]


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
    return path.encode(errors="backslashreplace").decode()
