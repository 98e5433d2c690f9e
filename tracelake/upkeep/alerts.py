"""What someone should hear about a version, and telling a webhook."""

import json
import urllib.request
import warnings
from base64 import b64encode
from dataclasses import asdict, dataclass
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import unquote_to_bytes, urlsplit

from tracelake.build.runs import Outcome
from tracelake.errors import MissingRowsWarning
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session
from tracelake.messages import counted
from tracelake.privacy import without_homes

_NO_FAULT = (None, "healthy", "cannot_tell")
_TIMEOUT_SECONDS = 10
_LISTED = 10
_SLOW_COLUMNS = ("rank", "cause", "lost_ns", "evidence")


@dataclass(frozen=True)
class Alert:
    run: str
    version: int
    verdict: str | None
    # One sentence, under the key that chat services show.
    text: str
    slow_ranks: list[dict[str, Any]]
    failed_audits: list[dict[str, Any]]
    errors: list[str]
    # Nothing shows that input is missing.
    is_whole: bool = True

    @classmethod
    def of(cls, lake: Lake, outcome: Outcome) -> "Alert":
        version = outcome.version
        with Session(lake, {version.run: version.number}) as session, warnings.catch_warnings():
            warnings.simplefilter("ignore", MissingRowsWarning)
            health = next(iter(session.table("run_health")), {})
            slow = [{name: row[name] for name in _SLOW_COLUMNS} for row in session.table("slow_ranks")]
            is_whole = not session.records("FROM input_gaps LIMIT 1")
        slow = sorted(slow, key=lambda row: -(row["lost_ns"] or 0))[:_LISTED]
        audits = [
            {"table": name, "audit": audit, "rows": rows}
            for name, table in version.tables.items()
            for audit, rows in table.failed_audits.items()
        ]
        text = f"{version.run}: {health.get('message') or health.get('verdict') or 'there is no verdict.'}"
        text += "" if is_whole or health.get("verdict") == "cannot_tell" else " Part of its input is missing."
        text += f" {counted(len(audits), 'audit')} failed." if audits else ""
        return cls(
            version.run,
            version.number,
            health.get("verdict"),
            text,
            slow,
            audits,
            list(outcome.errors[:_LISTED]),
            is_whole,
        )

    @property
    def is_slow(self) -> bool:
        return self.verdict not in _NO_FAULT

    @property
    def is_bad(self) -> bool:
        return self.is_slow or bool(self.failed_audits) or not self.is_whole


def post_once(lake: Lake, alert: Alert, url: str) -> str | None:
    """Post a version's alert as JSON, unless that was done before. Gives the cause if it fails."""
    record = f"runs/{alert.run}/posted/{alert.version}"
    if lake.store.stamp(record):
        return None
    if not url.startswith(("http://", "https://")):
        return "its URL must start with http:// or https://"
    # Its path is a secret as much as its password, and the libraries' messages quote both.
    try:
        urllib.request.urlopen(_request(url, alert), timeout=_TIMEOUT_SECONDS).close()
    except HTTPError as error:
        return f"it answered with status {error.code}"
    except (OSError, ValueError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        return type(cause if isinstance(cause, Exception) else error).__name__
    lake.store.create(record, b"")
    return None


def _request(url: str, alert: Alert) -> urllib.request.Request:
    address = urlsplit(url)
    login, _, host = address.netloc.rpartition("@")
    body = without_homes(json.dumps(asdict(alert), ensure_ascii=False)).encode()
    request = urllib.request.Request(address._replace(netloc=host).geturl(), body, {"Content-Type": "application/json"})
    if login:
        pair = unquote_to_bytes(login if ":" in login else f"{login}:")
        request.add_unredirected_header("Authorization", f"Basic {b64encode(pair).decode()}")
    return request
