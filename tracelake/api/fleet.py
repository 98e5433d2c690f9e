"""All runs of a lake together."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tracelake.api.display import as_html, as_text
from tracelake.lake.lake import Lake
from tracelake.lake.overview import AllRuns
from tracelake.messages import checked_language
from tracelake.reports.fleet import COLUMNS, SHOWN, FleetStory

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, repr=False)
class Fleet:
    """Suspect machines, regressions and kernels that are slower than usual. `sql` has the tables behind them."""

    lake: Lake

    def __repr__(self) -> str:
        return f"tracelake.open({self.lake.store.root!r}).fleet()"

    def _repr_html_(self) -> str:
        with self.story() as story:
            return as_html(story.title(), story.sections())

    def findings(self, *, language: str = "en", limit: int = SHOWN) -> "pl.DataFrame":
        """The rows of `tracelake fleet --format json`. The worst `limit` regressions get their causes.

        >>> lake.fleet().findings().filter(topic="regression").height
        0
        """
        import polars as pl

        texts = {"topic": pl.String, "sentence": pl.String}
        with self.story(language) as story:
            return pl.DataFrame(story.records(limit), COLUMNS, schema_overrides=texts, infer_schema_length=None)

    def explain(self, *, language: str = "en", limit: int = SHOWN) -> str:
        """What `tracelake fleet` prints: a heading or a sentence a line."""
        with self.story(language) as story:
            return as_text(story.title(), story.sections(limit))

    @contextmanager
    def story(self, language: str = "en") -> Iterator[FleetStory]:
        with AllRuns.of(self.lake) as session:
            yield FleetStory(session, checked_language(language))
