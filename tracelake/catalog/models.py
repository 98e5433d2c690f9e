"""A model: one derived table, declared by a `.sql` file, or by a `.yaml` file that names a Python function."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tracelake.catalog.parsing import Parsed, Selected
from tracelake.errors import ModelError, suggest
from tracelake.fingerprints import fingerprint

SCOPES = ("rank", "run", "pair", "lake")
_DIRECTIVE = re.compile(r"(Scope|Grain|Needs|Feeds|Audit): *(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Model:
    name: str
    doc: str
    # Of all that decides its rows, but for its inputs and settings.
    code: str
    # rank: any batch of ranks gives the same rows. run: one run. pair: two, as `base.*` and `new.*`. lake: all runs.
    scope: str = "run"
    grain: tuple[str, ...] = ()
    # It is empty, at no cost, unless each of these sets has a table with rows.
    needs: tuple[tuple[str, ...], ...] = ()
    # A union that its rows join, for another model to read.
    feeds: str | None = None
    # Conditions that no row may fail, by name.
    audits: Mapping[str, str] = field(default_factory=dict)
    reads: tuple[str, ...] = ()
    # Without `run`, which is added. A type that is None is left to DuckDB.
    columns: tuple[Selected, ...] = ()
    query: str = ""
    # "module:function". It takes a DuckDB connection on which its inputs are views, and gives a frame.
    function: str | None = None
    macros: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    # Its folder under `sql/`, or "user".
    subject: str = "user"
    is_users: bool = False

    @property
    def is_private(self) -> bool:
        return self.name.startswith("_")


def sql_model(name: str, text: str, parsed: Parsed, *, is_users: bool) -> Model:
    doc, directives = _header(text)
    values = dict(directives)
    scope = values.get("scope", "run").lower().rstrip(".")
    if scope not in SCOPES:
        raise ModelError(f"{name}.sql: there is no scope {scope!r}.{suggest(scope, SCOPES)}")
    audits = dict(_audit(name, value) for key, value in directives if key == "audit")
    grain = tuple(word for word in re.findall(r"\w+", values.get("grain", "").lower()) if word != "run")
    needs = _needs(values.get("needs", ""))
    feeds = values.get("feeds", "").rstrip(".") or None
    return Model(
        name,
        doc,
        fingerprint(parsed.fingerprint, scope, grain, needs, feeds, audits),
        scope,
        grain,
        needs,
        feeds,
        audits,
        reads=tuple(sorted({*parsed.tables, *(table for tables in needs for table in tables)})),
        columns=parsed.columns,
        query=parsed.query,
        is_users=is_users,
    )


def python_model(name: str, declared: Mapping[str, Any]) -> Model:
    columns = tuple(
        Selected(column, (facts or {}).get("type"), (facts or {}).get("doc"), column)
        for column, facts in declared["columns"].items()
    )
    return Model(
        name,
        declared["doc"],
        fingerprint({key: value for key, value in declared.items() if key not in ("doc", "columns")}),
        declared.get("scope", "run"),
        tuple(declared.get("grain", ())),
        _needs(", ".join(declared.get("needs", ()))),
        declared.get("feeds"),
        declared.get("audits", {}),
        reads=tuple(declared["reads"]),
        columns=columns,
        function=declared["function"],
        settings=tuple(declared.get("settings", ())),
    )


def _header(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The leading comment: a description, directives, then after an empty line notes on the method."""
    doc: list[str] = []
    directives: list[tuple[str, str]] = []
    is_describing = True
    for line in text.lstrip().splitlines():
        if not line.startswith("--"):
            break
        words = line[2:].strip()
        if found := _DIRECTIVE.fullmatch(words):
            directives.append((found[1].lower(), found[2]))
        elif directives and line.startswith("--   ") and is_describing:
            directives[-1] = (directives[-1][0], f"{directives[-1][1]} {words}")
        elif is_describing and words and not directives:
            doc.append(words)
        else:
            is_describing = False
    return " ".join(doc), directives


def _audit(model: str, directive: str) -> tuple[str, str]:
    found = re.fullmatch(r"(\w+): +(.+)", directive)
    if not found:
        raise ModelError(f"{model}.sql: an audit is written `-- Audit: name: condition`")
    return found[1], found[2]


def _needs(directive: str) -> tuple[tuple[str, ...], ...]:
    """`a, b or c` needs rows in a, and in one of b and c."""
    return tuple(tuple(re.split(r"\s+or\s+", need.strip(" ."))) for need in directive.split(",") if need.strip())
