"""A page. As a file it holds everything: text, rows, styles, scripts and the charting library."""

import base64
import gzip
import hashlib
import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import jinja2

from tracelake.messages import catalogue, render
from tracelake.privacy import without_homes
from tracelake.reports.html.figures import Filled
from tracelake.reports.html.sources import RowSource

_STATIC = Path(__file__).parent / "static"
_SENTENCE_END = re.compile(r"(?<=\.) |(?<=\N{IDEOGRAPHIC FULL STOP})")
_SCRIPTS = ("text", "address", "plot", "charts", "grids", "table", "cards", "page")
_SERVED_SCRIPTS = ("server", "painter", "tracks", "flame", "whatif")
# The messages that the scripts word things with.
_SCRIPT_MESSAGES = ("column_", "value_", "control_")


@dataclass(frozen=True)
class Fact:
    label: str
    value: str
    remark: str = ""


@dataclass(frozen=True)
class Item:
    text: str
    badge: str = ""
    remark: str = ""
    # As a figure's column of that name.
    leads_to: str | None = None


@dataclass(frozen=True)
class Panel:
    heading: str
    items: Sequence[Item]
    # The id of the section that has more.
    more: str | None = None


@dataclass(frozen=True)
class Overview:
    """The first screen."""

    title: str
    # good, bad or unsure.
    tone: str
    label: str
    # Its first sentence is set large.
    headline: str
    sentences: Sequence[str] = ()
    facts: Sequence[Fact] = ()
    panels: Sequence[Panel] = ()
    # Buttons. The first leads to what bears the headline out.
    evidence: Sequence[Item] = ()


@dataclass(frozen=True)
class Served:
    """What a page needs to know of the server that gives it."""

    # What keeps the reader's language in a link, such as `?lang=zh`.
    query: str = ""
    # Those that it offers to compare.
    runs: Sequence[str] = ()
    # The run that it is about, and the address at which its script asks for that version's rows.
    run: str | None = None
    address: str | None = None


def document(
    overview: Overview,
    sections: Sequence[Filled],
    language: str,
    source: RowSource | None = None,
    *,
    served: Served | None = None,
    culprits: Collection[int] = (),
    links: Mapping[str, str] | None = None,
) -> str:
    """`culprits` are marked wherever ranks are drawn. `links` lead from runs' names to their pages."""

    def say(key: str, **arguments: Any) -> str:
        return render(key, arguments, language) if key in catalogue() else ""

    data = {
        "words": {key: texts[language] for key, texts in catalogue().items() if key.startswith(_SCRIPT_MESSAGES)},
        "culprits": list(culprits),
        "links": list((links or {}).items()),
        "commands": source.commands() if source else {},
        "served": served and {"address": served.address, "language": language},
        "sections": [
            {
                "id": part.section.id,
                "choose": part.section.choose,
                "is_deferred": any(result.is_deferred for result in part.shown),
                "figures": [result.for_script(language) for result in part.shown],
            }
            for part in sections
            if part.shown
        ],
    }
    names = [*_SCRIPTS, *(_SERVED_SCRIPTS if served else ()), "start"]
    script = "\n".join((_STATIC / f"{name}.js").read_text("utf-8") for name in names)
    places = {part.section.id for part in sections if part.shown}
    places |= {f"figure-{result.figure.id}" for part in sections for result in part.shown}
    headline, *rest = _SENTENCE_END.split(overview.headline, maxsplit=1)
    return _template().render(
        overview=replace(overview, headline=headline, sentences=[*filter(None, rest), *overview.sentences]),
        sections=sections,
        places=places,
        leads=lambda item: (item.leads_to or "").partition("?")[0] in places,
        served=served,
        links=links or {},
        language=language,
        say=say,
        # Without a `<`, no text can end the element that holds it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        style=(_STATIC / "page.css").read_text("utf-8"),
        script=script,
        library="" if served else base64.b64encode(library()[0]).decode(),
        digests=[_digest(script.encode()), *([] if served else [library()[1]])],
        release=distribution("tracelake").version,
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # The page is made to be sent on. What is marked safe is no plain text, and its rows are already clean.
        finalize=lambda value: without_homes(value) if type(value) is str else value,
    )
    return environment.from_string((_STATIC / "page.html").read_text("utf-8"))


@cache
def library() -> tuple[bytes, str]:
    """plotly.js from its makers' Python package, compressed to less than half, and the digest that lets it run."""
    source = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js"))).read_bytes()
    return gzip.compress(source, 5, mtime=0), _digest(source)


def _digest(script: bytes) -> str:
    return base64.b64encode(hashlib.sha256(script).digest()).decode()
