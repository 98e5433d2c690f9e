"""One HTML file with everything in it: text, rows, styles, scripts and the charting library."""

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
import msgspec

from tracelake.messages import catalogue, render
from tracelake.privacy import without_homes
from tracelake.reports.html.figures import Filled

_STATIC = Path(__file__).parent / "static"
_SENTENCE_END = re.compile(r"(?<=\.) |(?<=\N{IDEOGRAPHIC FULL STOP})")
_SCRIPTS = ("text", "plot", "charts", "grids", "table", "cards", "page")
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
    # The id of the section that bears the headline out.
    evidence: str | None = None


def document(
    overview: Overview,
    sections: Sequence[Filled],
    language: str,
    *,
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
        "sections": [
            {
                "id": part.section.id,
                "choose": part.section.choose,
                "figures": [
                    msgspec.structs.asdict(result.figure) | {"sql": result.query, "columns": result.columns()}
                    for result in part.shown
                ],
            }
            for part in sections
            if part.shown
        ],
    }
    script = "\n".join((_STATIC / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    library, library_digest = _library()
    headline, *rest = _SENTENCE_END.split(overview.headline, maxsplit=1)
    return _template().render(
        overview=replace(overview, headline=headline, sentences=[*filter(None, rest), *overview.sentences]),
        sections=sections,
        shown={part.section.id for part in sections if part.shown},
        language=language,
        say=say,
        # Without a `<`, no text can end the element that holds it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        style=(_STATIC / "page.css").read_text("utf-8"),
        script=script,
        library=library,
        digests=[_digest(script.encode()), library_digest],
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
def _library() -> tuple[str, str]:
    """plotly.js from its makers' Python package, compressed to less than half, and the digest that lets it run."""
    source = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js"))).read_bytes()
    return base64.b64encode(gzip.compress(source, 5, mtime=0)).decode(), _digest(source)


def _digest(script: bytes) -> str:
    return base64.b64encode(hashlib.sha256(script).digest()).decode()
