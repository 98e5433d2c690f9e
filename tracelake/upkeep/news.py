"""The nightly message: what the fleet shows that has not been told yet."""

from tracelake.lake.lake import Lake
from tracelake.lake.overview import AllRuns
from tracelake.messages import render
from tracelake.reports.fleet import SHOWN, FleetStory
from tracelake.upkeep.outbox import Undelivered, send_once, unsent
from tracelake.upkeep.webhooks import Webhook

# No run can have this name.
_SUBJECT = "(fleet)"


def send_news(lake: Lake, webhook: Webhook, language: str = "en", url: str | None = None) -> Undelivered | None:
    """One message, or none. A regression that has ended is no news. `url` is that of the index."""
    with AllRuns.of(lake) as session:
        story = FleetStory(session, language)
        lasting = {one.key: one for one in story.findings if not one.row.get("ended_run")}
        keys = unsent(lake, _SUBJECT, lasting)
        told = [story.record(lasting[key]) for key in keys[:SHOWN]]
    lines = [record["sentence"] for record in told]
    lines += [render("summary_more", {"count": len(keys) - SHOWN}, language)] * (len(keys) > SHOWN)
    fields = {"reasons": ["fleet"], "findings": told, "url": url}
    return send_once(lake, webhook, _SUBJECT, keys, "\n".join(lines), fields)
