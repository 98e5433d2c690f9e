"""All runs of a lake together."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tracelake.lake.lake import Lake
from tracelake.lake.overview import AllRuns
from tracelake.messages import checked_language
from tracelake.reports.fleet import SHOWN, FleetStory


@dataclass(frozen=True)
class Fleet:
    """Suspect machines, regressions and kernels that are slower than usual. `sql` has the tables behind them."""

    lake: Lake

    def findings(self, language: str = "en", *, limit: int = SHOWN) -> list[dict[str, Any]]:
        """The rows of `tracelake fleet --format json`. The worst `limit` regressions get their causes."""
        with self.story(language) as story:
            return story.records(limit)

    def news(self, language: str = "en", *, limit: int = SHOWN) -> str:
        """What `tracelake fleet` prints, a sentence or heading a line."""
        with self.story(language) as story:
            return "\n".join(
                [story.title(), *(line for one in story.sections(limit) for line in (one.heading, *one.lines))]
            )

    @contextmanager
    def story(self, language: str = "en") -> Iterator[FleetStory]:
        with AllRuns.of(self.lake) as session:
            yield FleetStory(session, checked_language(language))
