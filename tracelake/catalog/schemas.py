"""Ingested tables, each declared by a YAML file in `schemas/`."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from tracelake.declarations import load_yaml, package_folder
from tracelake.fingerprints import fingerprint


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    doc: str
    # A row without it is of no use, and is left out.
    required: bool = False
    # A point in time, which must not have been rounded.
    instant: bool = False
    # Spellings in each source, best first. A unit in brackets is the one meant where the source names none.
    csv: tuple[str, ...] = ()
    db: tuple[str, ...] = ()


@dataclass(frozen=True)
class Schema:
    name: str
    doc: str
    grain: tuple[str, ...]
    columns: tuple[Column, ...]

    @cached_property
    def types(self) -> dict[str, str]:
        return {column.name: column.type for column in self.columns}

    @cached_property
    def fingerprint(self) -> str:
        """Changes with what would be read and written, and not with the docs."""
        return fingerprint([(c.name, c.type, c.required, c.instant, c.csv, c.db) for c in self.columns])


@cache
def schemas() -> dict[str, Schema]:
    return {path.stem: _schema(path) for path in sorted(package_folder("schemas").glob("[!_]*.yaml"))}


@cache
def vocabulary() -> dict[str, Column]:
    return {
        name: Column(name, **facts) for name, facts in load_yaml(package_folder("schemas") / "_vocabulary.yaml").items()
    }


def _schema(path: Path) -> Schema:
    declared = load_yaml(path)
    columns = {"run": None, "rank": None, **declared["columns"]}
    return Schema(
        path.stem,
        declared["doc"],
        tuple(declared.get("grain", ())),
        tuple(_column(name, facts or {}) for name, facts in columns.items()),
    )


def _column(name: str, facts: dict[str, Any]) -> Column:
    shared = vocabulary().get(name)
    defaults = {"type": shared.type, "doc": shared.doc} if shared else {}
    spellings: dict[str, Any] = {key: _tuple(facts[key]) for key in ("csv", "db") if key in facts}
    given: dict[str, Any] = {"instant": name in ("start_ns", "end_ns", "time_ns"), **defaults, **facts, **spellings}
    return Column(name, **given)


def _tuple(spellings: str | list[str]) -> tuple[str, ...]:
    return (spellings,) if isinstance(spellings, str) else tuple(spellings)
