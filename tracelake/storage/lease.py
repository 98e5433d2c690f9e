"""A lock in a bucket: an object that its holder writes again and again, and that lapses once it no longer does."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime

from tracelake.errors import TracelakeError
from tracelake.storage.bucket import Bucket, Reply

LEASE_SECONDS = 30.0
_RENEWALS_A_LEASE = 6
_POLL_SECONDS = 1.0


@contextmanager
def lease(bucket: Bucket, key: str, *, wait: bool) -> Iterator[None]:
    token, is_done = os.urandom(8), threading.Event()
    while not (taken := _take(bucket, key, token)):
        if not wait:
            raise BlockingIOError(key)
        time.sleep(_POLL_SECONDS)
    tag = taken["ETag"]

    def renew() -> None:
        nonlocal tag
        while not is_done.wait(LEASE_SECONDS / _RENEWALS_A_LEASE):
            with suppress(OSError, TracelakeError):
                # After an outage it may be another's.
                if renewed := bucket.put_if(key, token, IfMatch=tag):
                    tag = renewed["ETag"]

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        is_done.set()
        renewer.join()
        # If it cannot be given back, it lapses.
        with suppress(OSError, TracelakeError):
            if (held := bucket.head(key)) and held["ETag"] == tag:
                bucket.call("delete_object", Key=key)


def _take(bucket: Bucket, key: str, token: bytes) -> Reply | None:
    while not (taken := bucket.put_if(key, token, IfNoneMatch="*")):
        if held := bucket.head(key):
            # Both times are the store's, so the clocks of hosts need not agree.
            now = parsedate_to_datetime(held["ResponseMetadata"]["HTTPHeaders"]["date"])
            has_lapsed = (now - held["LastModified"]).total_seconds() > LEASE_SECONDS
            return bucket.put_if(key, token, IfMatch=held["ETag"]) if has_lapsed else None
    return taken
