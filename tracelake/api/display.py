"""How results show in a notebook, and as plain text."""

from collections.abc import Iterable, Iterator
from html import escape

from tracelake.reports.section import Section


def as_text(title: str, sections: Iterable[Section]) -> str:
    lines = [title]
    for section in sections:
        lines += [section.heading, *section.lines, *(" | ".join(filter(None, row)) for row in section.rows)]
    return "\n".join(lines)


def as_html(title: str, sections: Iterable[Section]) -> str:
    """The classes keep a notebook from typesetting what stands between two `$` of a name."""
    body = "".join(part for section in sections for part in _html_parts(section))
    return f'<div class="tex2jax_ignore mathjax_ignore"><h4>{escape(title)}</h4>{body}</div>'


def _html_parts(section: Section) -> Iterator[str]:
    yield f"<p><b>{escape(section.heading)}</b></p>"
    yield from (f"<p>{escape(line)}</p>" for line in section.lines)
    starts = [f'<td style="text-align: {"right" if is_figure else "left"}">' for is_figure in section.figures]
    rows = ("".join(map("{}{}</td>".format, starts, map(escape, row))) for row in section.rows)
    if section.rows:
        yield f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
