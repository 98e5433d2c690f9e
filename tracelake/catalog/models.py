"""A model: one derived table, declared by a `.sql` file, or by a `.yaml` file that names a Python function."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from tracelake.catalog.parsing import Parsed, Selected
from tracelake.errors import ModelError, suggest
from tracelake.fingerprints import fingerprint

SCOPES = ("rank", "run", "pair", "lake", "query")
# How the error of a table begins whose model would fail on any data.
WRONG_SQL = "its SQL is wrong: "
# What follows each directive. A line such as `Feed: claims` is taken for a slip only if its value fits too.
_DIRECTIVES = {
    "scope": r"\w+",
    "grain": r"\(?\w+(, *\w+)*\)?",
    "needs": r"\w+((, *| or )\w+)*",
    "feeds": r"\w+",
    "audit": r"\w+: +.+",
}
# Two letters swapped, or one added, dropped or changed, leave a word of five this alike.
_SLIP_LIKENESS = 0.8
_IMPORT = re.compile(r"^ *(?:from (tracelake[\w.]*) import (\([^)]*|.*)|import (tracelake[\w.]*))", re.MULTILINE)


@dataclass(frozen=True)
class Model:
    name: str
    doc: str
    # Of all that decides its rows, but for its inputs, its settings and the types of its columns.
    code: str
    # rank: any batch of ranks gives the same rows. run: one run. lake: all runs.
    # pair: two, as `base.*` and `new.*`, or together as `pair.*`, whose column `side` is `base` or `new`.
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
    # Another, which makes its second argument from that connection. Models that name the same one share the result.
    given: str | None = None
    macros: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    renders: bool = False
    # Its folder under `sql/`, or "user".
    subject: str = "user"
    is_users: bool = False
    # `Scope: query`: a lake model that is too dear to write out after every run.
    is_on_demand: bool = False

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.code, [(column.name, column.type) for column in self.columns])

    @property
    def is_private(self) -> bool:
        return self.name.startswith("_")

    @property
    def is_published(self) -> bool:
        """Whether it is a table over all runs that other tools find under `tables/`."""
        return self.scope == "lake" and not self.is_on_demand and not self.is_private

    @property
    def is_stored(self) -> bool:
        """Whether it belongs to a version of a run. The others are computed when they are asked for."""
        return self.scope in ("rank", "run")


def sql_model(name: str, text: str, parsed: Parsed, *, is_users: bool) -> Model:
    doc, directives = _header(name, text)
    values = dict(directives)
    scope = values.get("scope", "run").lower().rstrip(".")
    if scope not in SCOPES:
        raise ModelError(f"{name}.sql: there is no scope {scope!r}.{suggest(scope, SCOPES)}")
    is_on_demand, scope = scope == "query", "lake" if scope == "query" else scope
    audits = dict(_audit(name, value) for key, value in directives if key == "audit")
    keys = re.findall(r"\w+", values.get("grain", "").lower())
    grain = tuple(key for key in keys if key != "run" or scope in ("pair", "lake"))
    needs = _needs(",".join(value.lower() for key, value in directives if key == "needs"))
    feeds = values.get("feeds", "").lower().rstrip(".") or None
    if feeds and not feeds.isidentifier():
        raise ModelError(f"{name}.sql: `Feeds:` takes the name of one union, not {feeds!r}")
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
        is_on_demand=is_on_demand,
    )


def python_model(name: str, declared: Mapping[str, Any]) -> Model:
    columns = tuple(
        Selected(column, (facts or {}).get("type"), (facts or {}).get("doc"), column)
        for column, facts in declared["columns"].items()
    )
    code = {key: value for key, value in declared.items() if key not in ("doc", "columns")}
    return Model(
        name,
        declared["doc"],
        fingerprint(code, _sources(declared[key].partition(":")[0] for key in ("function", "given") if key in code)),
        declared.get("scope", "run"),
        tuple(declared.get("grain", ())),
        _needs(", ".join(declared.get("needs", ()))),
        declared.get("feeds"),
        declared.get("audits", {}),
        reads=tuple(declared["reads"]),
        columns=columns,
        function=declared["function"],
        given=declared.get("given"),
        settings=tuple(declared.get("settings", ())),
    )


def _sources(modules: Iterable[str]) -> dict[str, str]:
    """The text of these modules, and of every module of the project that they import, however indirectly."""
    found: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        path = Path(__file__).parents[1].joinpath(*name.split(".")[1:])
        file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        if name not in found and file.is_file():
            found[name] = file.read_text("utf-8")
            for package, members, whole in _IMPORT.findall(found[name]):
                waiting += [package or whole, *(f"{package}.{member}" for member in re.findall(r"\w+", members))]
    return found


def _header(name: str, text: str) -> tuple[str, list[tuple[str, str]]]:
    """The leading comment: a description, directives, then after an empty line notes on the method."""
    doc: list[str] = []
    directives: list[tuple[str, str]] = []
    is_describing = True
    for line in text.lstrip().splitlines():
        if line.strip() and not line.lstrip().startswith("--"):
            break
        words = line.strip()[2:].strip()
        if directive := _directive(name, words):
            if directive[0] in dict(directives).keys() - {"audit", "needs"}:
                raise ModelError(f"{name}.sql: `{directive[0].title()}:` is given twice")
            directives.append(directive)
        elif directives and line.startswith("--   ") and is_describing:
            directives[-1] = (directives[-1][0], f"{directives[-1][1]} {words}")
        elif is_describing and words and not directives:
            doc.append(words)
        else:
            is_describing = False
    return " ".join(doc), directives


def _directive(model: str, line: str) -> tuple[str, str] | None:
    """None for any other comment, such as `Author: me`."""
    if not (found := re.fullmatch(r"(\w+)( *[:=\N{FULLWIDTH COLON}] *| +)(.*)", line)):
        return None
    word, mark, value = found[1].lower(), found[2], found[3]
    if word in _DIRECTIVES and mark.startswith(":"):
        return word, value
    # Most lines are prose, and without a colon only a scope can have been meant.
    if not mark.strip() and value.lower().rstrip(".") not in SCOPES:
        return None
    for meant in get_close_matches(word, _DIRECTIVES, n=1, cutoff=_SLIP_LIKENESS):
        is_scope = meant == "scope" and value.lower().rstrip(".") in SCOPES
        if is_scope or (meant != "scope" and mark.strip() and re.fullmatch(_DIRECTIVES[meant], value.rstrip("."))):
            raise ModelError(f"{model}.sql: `{line}` is no directive. Did you mean `{meant.title()}: {value}`?")
    return None


def _audit(model: str, directive: str) -> tuple[str, str]:
    found = re.fullmatch(r"(\w+): +(.+)", directive)
    if not found:
        raise ModelError(f"{model}.sql: an audit is written `-- Audit: name: condition`")
    return found[1], found[2]


def _needs(directive: str) -> tuple[tuple[str, ...], ...]:
    """`a, b or c` needs rows in a, and in one of b and c."""
    return tuple(tuple(re.split(r"\s+or\s+", need.strip(" ."))) for need in directive.split(",") if need.strip())
