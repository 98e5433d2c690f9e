"""What someone should hear about a version of a run, or about a job that could not be brought into the lake."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from tracelake.errors import MissingRowsWarning
from tracelake.lake.failures import Failure
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.query import Session
from tracelake.messages import render
from tracelake.reports.html.sources import RowSource
from tracelake.reports.summary import Summary
from tracelake.upkeep.outbox import Undelivered, send_once
from tracelake.upkeep.webhooks import Webhook

FAILED = "failed"
_NO_FAULT = (None, "healthy", "cannot_tell")
_LISTED = 10
_SLOW_COLUMNS = ("rank", "cause", "lost_ns", "evidence")
# As the pages have them. Unread input is told with all else that is missing.
_TROUBLES = "FROM troubles WHERE trouble != 'unread' ORDER BY ALL"


@dataclass(frozen=True)
class Alert:
    run: str
    version: int
    verdict: str | None
    # A few sentences, under the key that chat services show.
    text: str
    slow_ranks: list[dict[str, Any]] = field(default_factory=list)
    failed_audits: list[dict[str, Any]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    # Nothing shows that input is missing.
    is_whole: bool = True
    # What is bad, worst first: nan, leak, the verdict, partial_input, failed_audit, or else failed.
    reasons: list[str] = field(default_factory=list)
    # One for each thing that it tells. They stay the same when a run is built again and says the same.
    keys: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, lake: Lake, version: Version, errors: Sequence[str] = (), language: str = "en") -> "Alert":
        with (
            Session(lake, {version.run: version.number}) as session,
            warnings.catch_warnings(action="ignore", category=MissingRowsWarning),
        ):
            summary = Summary(session, version, language)
            health = next(iter(summary.rows("run_health")), None)
            slow = [{name: row[name] for name in _SLOW_COLUMNS} for row in summary.rows("slow_ranks")]
            troubles = session.records(RowSource(session.frame).whole_query(_TROUBLES))
        verdict, is_whole = health["verdict"] if health else None, not version.filled("input_gaps")
        audits = [
            {"table": name, "audit": audit, "rows": rows}
            for name, table in version.tables.items()
            for audit, rows in table.failed_audits.items()
        ]
        told: dict[str, str] = {}
        for row in troubles:
            told.setdefault(row["trouble"], render(row["message_key"], row["message_args"], language))
        said = summary.message(health) if health else summary.say("alert_no_verdict")
        # That a dump of tensors cannot tell who is slow would only hide its NaN.
        sentences = [*told.values(), *[said] * (verdict not in _NO_FAULT or not told)]
        if not is_whole and (told or verdict != "cannot_tell"):
            sentences.append(summary.say("alert_partial"))
        if audits:
            sentences.append(summary.say("alert_audits", count=len(audits)))
        found = {
            **{trouble: [""] for trouble in told},
            str(verdict): [] if verdict in _NO_FAULT else ["", *(row["rank"] for row in slow)],
            "partial_input": [""] * (not is_whole),
            "failed_audit": [f"{audit['table']} {audit['audit']}" for audit in audits],
        }
        return cls(
            version.run,
            version.number,
            verdict,
            f"{version.run}: {' '.join(sentences)}",
            sorted(slow, key=lambda row: -(row["lost_ns"] or 0))[:_LISTED],
            audits,
            list(errors[:_LISTED]),
            is_whole,
            [reason for reason, details in found.items() if details],
            [f"{version.capture} {reason} {detail}" for reason, details in found.items() for detail in details],
        )

    @classmethod
    def of_failure(cls, failure: Failure, language: str = "en") -> "Alert":
        text = f"{failure.run}: {render('alert_failed', {'cause': failure.cause}, language)}"
        keys = [f"{FAILED} after {failure.version} {failure.first_stamp}"]
        return cls(failure.run, failure.version, None, text, [], [], [failure.cause], False, [FAILED], keys)

    @property
    def result(self) -> str:
        """In one word."""
        return next(iter(self.reasons), self.verdict or "unknown")

    def send(self, lake: Lake, webhook: Webhook, url: str | None = None) -> Undelivered | None:
        """Unless it has nothing bad to tell, or nothing new. `url` is that of the run's page."""
        fields = {name: value for name, value in asdict(self).items() if name != "keys"}
        return send_once(lake, webhook, self.run, self.keys, self.text, fields | {"url": url})
