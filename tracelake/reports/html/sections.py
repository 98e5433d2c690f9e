"""What a page shows, as declared in YAML: a folder for each kind of page, and in it a file for each section."""

from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from tracelake.declarations import load_yaml

_FOLDER = Path(__file__).parent
Chart = Literal[
    "bars", "ranking", "waterfall", "lines", "heatmap", "tiles", "timeline", "roofline", "table", "facts", "cards",
    # Only offers its section's choices, and is not drawn.
    "menu",
    # These ask the server for more.
    "tracks", "flame", "whatif",
]  # fmt: skip


class Figure(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One query and how to draw it. Its title is the message `figure_<id>`, and its caption `figure_<id>_note`.

    Two columns are not shown. `is_marked` makes a row stand out. `leads_to` is where a click on it goes: the id of a
    section or `figure-<id>`, with any choices, as in `drill?rank=3&step=7`. Without it, a `rank` opens the drill-down.
    """

    id: str
    sql: str
    chart: Chart = "table"
    # Tables that must have rows.
    needs: tuple[str, ...] = ()
    # Key of the message that says what to capture. Without one, an empty figure is left out.
    capture: str | None = None
    x: str | None = None
    y: str | None = None
    # The columns drawn: side by side or stacked in bars, else one at a time, as the reader chooses.
    values: tuple[str, ...] = ()
    # The column whose values get a colour each.
    series: str | None = None
    # Columns to look at one value of at a time; a filter also offers all of them together.
    choose: tuple[str, ...] = ()
    filter: tuple[str, ...] = ()
    # Columns that hold tracelake's own words, shown as the messages `value_<word>`.
    translate: tuple[str, ...] = ()
    stacked: bool = False
    half: bool = False
    # Show the rows of the chosen rank's peer too.
    with_peer: bool = False
    # Rows embedded. The page says when there were more, so order them by importance.
    limit: int = 100_000
    # Whether it is only in the file, or only on the page that `tracelake serve` gives.
    only: Literal["file", "served"] | None = None


class PageSection(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Its title is the message `section_<id>`, and its caption `section_<id>_note`."""

    id: str
    figures: tuple[Figure, ...]
    # Choices that hold for all its figures. The first figure's rows offer them, and its first row is the default.
    choose: tuple[str, ...] = ()
    # Gives `message_key` and `message_args`: sentences that head the page of a run without steps.
    lead: Figure | None = None


@cache
def sections(page: str) -> tuple[PageSection, ...]:
    """In the order of their files' names, such as `10-cluster.yaml`."""
    files = sorted((_FOLDER / page).glob("*.yaml"))
    return tuple(msgspec.convert({"id": file.stem.partition("-")[2], **load_yaml(file)}, PageSection) for file in files)


@cache
def subqueries(is_served: bool) -> dict[str, str]:
    """Named queries that any figure may read like a table. On a served page, those in `served/` take precedence."""
    folders = ["subqueries", *["subqueries/served"] * is_served]
    return {file.stem: file.read_text("utf-8").strip() for name in folders for file in (_FOLDER / name).glob("*.sql")}
