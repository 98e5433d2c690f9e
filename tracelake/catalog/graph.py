"""All tables and how they depend on each other."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import Any

from tracelake.catalog.models import Model, python_model, sql_model
from tracelake.catalog.parsing import Parsed, Selected, parse_all
from tracelake.catalog.schemas import Schema, schemas, vocabulary
from tracelake.declarations import load_yaml, package_folder
from tracelake.errors import ModelError, suggest
from tracelake.fingerprints import fingerprint
from tracelake.messages import catalogue

# Written by the runner itself: what went wrong in the search for dumps and in building the other models.
RUN_PROBLEMS = "_run_problems"
_PROBLEM_COLUMNS = ("path", "severity", "message_key", "message_args", "message")
MODEL_NAME = re.compile(r"[a-z_][a-z0-9_]*")


@dataclass(frozen=True)
class Setting:
    default: Any
    doc: str


@dataclass(frozen=True)
class Catalog:
    schemas: Mapping[str, Schema]
    # Each after all that it reads.
    models: Mapping[str, Model]
    # The models behind each union that `Feeds:` names.
    unions: Mapping[str, tuple[str, ...]]
    settings: Mapping[str, Setting]

    def inputs(self, model: Model) -> list[str]:
        """The tables that a model reads, with unions spelled out and `base.` or `new.` left off."""
        names = (name.rpartition(".")[2] if model.scope == "pair" else name for name in model.reads)
        return list(dict.fromkeys(table for name in names for table in self.unions.get(name, (name,))))

    def stored(self) -> dict[str, Model]:
        """The models that belong to a version of a run."""
        return {name: model for name, model in self.models.items() if model.scope in ("rank", "run")}

    def upstream(self, names: Iterable[str]) -> set[str]:
        """The names, and every table that they are made from."""
        found = set(names)
        for name, model in reversed(list(self.models.items())):
            if name in found:
                found.update(self.inputs(model))
        return found

    def downstream(self, names: Iterable[str]) -> set[str]:
        """The names, and every model that is made from them."""
        found = set(names)
        for name, model in self.models.items():
            if found.intersection(self.inputs(model)):
                found.add(name)
        return found

    def doc(self, table: str) -> str:
        return (self.models.get(table) or self.schemas[table]).doc

    def columns(self, table: str) -> list[Selected]:
        if table in self.schemas:
            return [Selected(column.name, column.type, column.doc, None) for column in self.schemas[table].columns]
        model, run = self.models[table], vocabulary()["run"]
        if model.scope in ("pair", "lake"):
            return list(model.columns)
        return [Selected(run.name, run.type, run.doc, None), *(c for c in model.columns if c.name != "run")]


def load_catalog(user_models: Mapping[str, str] | None = None) -> Catalog:
    """The built-in tables, and the user's models by name. One with a built-in model's name replaces it."""
    return _load(tuple(sorted((user_models or {}).items())))


@cache
def _load(user_models: tuple[tuple[str, str], ...]) -> Catalog:
    files = sorted(path for path in package_folder("sql").rglob("*") if path.suffix in (".sql", ".yaml"))
    macros = {path.stem: path.read_text("utf-8") for path in files if path.parent.name == "macros"}
    texts = {path.stem: path.read_text("utf-8") for path in files if path.suffix == ".sql" and path.stem not in macros}
    declared = [(path.stem, load_yaml(path)) for path in files if path.suffix == ".yaml"]
    settings = {key: Setting(**facts) for name, of in declared if name == "settings" for key, facts in of.items()}
    models = {name: python_model(name, facts) for name, facts in declared if name != "settings"}
    users = dict(user_models)
    for name in users:
        if name in schemas() or name == RUN_PROBLEMS:
            raise ModelError(f"{name}.sql: {name} is an ingested table, which no model can replace")
    texts |= users
    for (name, text), parsed in zip(
        texts.items(), parse_all({f"{n}.sql": t for n, t in texts.items()}).values(), strict=True
    ):
        model = sql_model(name, text, parsed, is_users=name in users)
        _check_settings(name, parsed, settings)
        used = tuple(_macros_behind(parsed.functions, macros))
        words = {*parsed.strings, *re.findall(r"'(\w+)'", " ".join(used))}
        sentences = {key: catalogue()[key]["en"] for key in words & catalogue().keys()}
        code = fingerprint(model.code, used, sentences)
        models[name] = replace(model, code=code, macros=used, settings=tuple(sorted(words & settings.keys())))
    for path in files:
        if path.stem in models and path.stem not in users:
            models[path.stem] = replace(models[path.stem], subject=path.relative_to(package_folder("sql")).parts[0])
    problem_columns = tuple(Selected(name, "VARCHAR", None, None) for name in _PROBLEM_COLUMNS)
    models[RUN_PROBLEMS] = Model(
        RUN_PROBLEMS, "Faults of the search and the build.", "", columns=problem_columns, subject="problems"
    )
    return _linked(models, settings)


def _check_settings(model: str, parsed: Parsed, settings: Mapping[str, Setting]) -> None:
    """DuckDB gives NULL for a variable that was never set, so a comparison with it would drop every row."""
    # The query's text has its comments too, and `strings` does not.
    named = set(re.findall(r"(?i)getvariable\s*\(\s*'(\w+)'", parsed.query)).intersection(parsed.strings)
    if unknown := sorted(named - settings.keys()):
        raise ModelError(f"{model}.sql: there is no setting {unknown[0]}.{suggest(unknown[0], settings)}")


def _macros_behind(functions: Iterable[str], macros: Mapping[str, str]) -> list[str]:
    """The definitions that these calls need, each after those that it calls, without their comments."""
    found: list[str] = []
    for name in functions:
        if name in macros:
            text = " ".join(re.sub(r"(?m)(^|\s)--\s.*$|^--$", "", macros[name]).split())
            found += [*_macros_behind(sorted(set(re.findall(r"(\w+)\(", text)) - {name}), macros), text]
    return list(dict.fromkeys(found))


def _linked(models: dict[str, Model], settings: Mapping[str, Setting]) -> Catalog:
    feeds = sorted({model.feeds for model in models.values() if model.feeds})
    unions = {union: tuple(sorted(name for name, model in models.items() if model.feeds == union)) for union in feeds}
    ordered: dict[str, Model] = {}
    catalog = Catalog(schemas(), ordered, unions, settings)
    try:
        order = list(TopologicalSorter({name: catalog.inputs(models[name]) for name in sorted(models)}).static_order())
    except CycleError as error:
        raise ModelError(f"models read each other in a circle: {' <- '.join(error.args[1])}") from error
    for model in (models[name] for name in order if name in models):
        for table in catalog.inputs(model):
            _check_input(model, table, models)
        if model.scope == "rank" and model.columns and "rank" not in (column.name for column in model.columns):
            raise ModelError(f"{model.name}.sql: a rank model must select rank, since it sees only some ranks at once")
        ordered[model.name] = _with_inherited_columns(model, catalog)
    return catalog


def _check_input(model: Model, table: str, models: Mapping[str, Model]) -> None:
    if table not in models and table not in schemas():
        raise ModelError(f"{model.name}.sql: there is no table {table}.{suggest(table, [*models, *schemas()])}")
    scope = models[table].scope if table in models else "rank"
    if scope not in ("rank", model.scope) and (model.scope == "rank" or scope != "run"):
        raise ModelError(f"{model.name}.sql: a {model.scope} model cannot read the {scope} model {table}")


def _with_inherited_columns(model: Model, catalog: Catalog) -> Model:
    """A column without a type or comment has those of the vocabulary, or of the input column that it passes on."""
    known = {column.name: column for table in reversed(catalog.inputs(model)) for column in catalog.columns(table)}
    columns = []
    for column in model.columns:
        like = vocabulary().get(column.name) or known.get(column.source or "")
        # A user's column is never cast to a type that they did not ask for.
        kind = column.type or (like.type if like and not model.is_users else None)
        columns.append(Selected(column.name, kind, column.doc or (like.doc if like else None), column.source))
    code = fingerprint(model.code, [(column.name, column.type) for column in columns])
    return replace(model, columns=tuple(columns), code=code)
