"""Messages that are to arrive once. Each waits in the lake until the webhook has taken it."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from tracelake.errors import LakeError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake
from tracelake.lake.ownership import own_files
from tracelake.storage import final_path
from tracelake.upkeep.webhooks import NotTakenError, UnreachedError, Webhook

_WAITING = "outbox"
_TOLD = "alerted"
_LOCK = f"{_WAITING}/lock"
# A sensor's tick has a minute for all that it does.
_DELIVERY_SECONDS = 10


class _Message(msgspec.Struct, frozen=True):
    text: str
    fields: dict[str, Any]
    made_at: float


@dataclass(frozen=True)
class Undelivered:
    cause: str
    # When the oldest message that waits was made.
    since: float


def send_once(
    lake: Lake,
    webhook: Webhook,
    subject: str,
    keys: Collection[str],
    text: str,
    fields: Mapping[str, Any] | None = None,
) -> Undelivered | None:
    """Send a message, unless all its keys were sent before. If it is not taken now, `deliver` tries again.

    `subject` is what it is about, such as a run's name. Each key stands for one thing that the message tells of it.
    """
    if not keys:
        return None
    with lake.locked(_LOCK):
        if not (new := sorted(unsent(lake, subject, keys))):
            return None
        name = f"{subject}@{fingerprint(new)}"
        message = _Message(text, {**(fields or {}), "id": name}, time.time())
        lake.store.create(f"{_WAITING}/{name}", msgspec.json.encode(message))
        count_as_sent(lake, subject, new)
        return _deliver(lake, webhook)


def unsent(lake: Lake, subject: str, keys: Collection[str]) -> list[str]:
    return [key for key in keys if not lake.store.stamp(_mark(subject, key))]


def count_as_sent(lake: Lake, subject: str, keys: Collection[str]) -> None:
    for key in keys:
        lake.store.create(_mark(subject, key), b"")


def deliver(lake: Lake, webhook: Webhook) -> Undelivered | None:
    """Whatever waits, oldest first."""
    if not own_files(lake.store, _WAITING):
        return None
    with lake.locked(_LOCK):
        return _deliver(lake, webhook)


def forget_dropped(lake: Lake) -> None:
    """A run that is made under the name of a dropped one has news of its own."""
    subjects = {path: path.removeprefix(f"{_TOLD}/").rpartition("@")[0] for path in own_files(lake.store, _TOLD)}
    dropped = set(filter(lake.dropped, set(subjects.values())))
    lake.store.remove(path for path, subject in subjects.items() if subject in dropped)


def _deliver(lake: Lake, webhook: Webhook) -> Undelivered | None:
    left, end = None, time.monotonic() + _DELIVERY_SECONDS
    for path, message in sorted(_waiting(lake), key=lambda each: each[1].made_at):
        try:
            webhook.post(message.text, message.fields)
            lake.store.remove([path])
        except NotTakenError as error:
            left = left or Undelivered(str(error), message.made_at)
            # One that is refused for its content must not hold the others back.
            if isinstance(error, UnreachedError):
                break
        if time.monotonic() > end:
            break
    return left


def _waiting(lake: Lake) -> Iterator[tuple[str, _Message]]:
    for path in own_files(lake.store, _WAITING):
        with suppress(LakeError):
            if final_path(path) == path and (message := lake.record(path, _Message)):
                yield path, message


def _mark(subject: str, key: str) -> str:
    return f"{_TOLD}/{subject}@{fingerprint(key)}"
