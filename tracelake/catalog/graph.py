"""All tables and how they depend on each other."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from tracelake.catalog.models import Model, python_model, sql_model
from tracelake.catalog.parsing import Parsed, Selected, parse_all
from tracelake.catalog.schemas import Schema, schemas, vocabulary
from tracelake.declarations import load_yaml, package_folder
from tracelake.errors import ModelError, UsageError, suggest
from tracelake.fingerprints import fingerprint
from tracelake.messages import catalogue

# Written by the runner itself: what went wrong in the search for dumps and in building the other models.
RUN_PROBLEMS = "_run_problems"
# The search's part of those, which is known before any model is built.
SEARCH_PROBLEMS = "_search_problems"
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
    # The user's models that cannot be used, each with the cause.
    broken: Mapping[str, str] = field(default_factory=dict)

    def inputs(self, model: Model) -> list[str]:
        """The tables that a model reads, with unions spelled out and `base.`, `new.` or `pair.` left off."""
        names = (name.rpartition(".")[2] if model.scope == "pair" else name for name in model.reads)
        return list(dict.fromkeys(table for name in names for table in self.unions.get(name, (name,))))

    def stored(self) -> dict[str, Model]:
        """The models that belong to a version of a run."""
        return {name: model for name, model in self.models.items() if model.is_stored}

    def published(self) -> list[str]:
        """The tables that other tools find under `tables/`."""
        models = (name for name, model in self.models.items() if model.is_stored or model.is_published)
        return [name for name in [*self.schemas, *models] if not name.startswith("_")]

    def scope(self, name: str) -> str | None:
        """Of a model; `rank` for an ingested table, that of its members for a union, and None for any other name."""
        if name in self.unions:
            return self.models[self.unions[name][0]].scope
        return self.models[name].scope if name in self.models else "rank" if name in self.schemas else None

    def check_has(self, table: str) -> None:
        if table not in self.models and table not in self.schemas:
            near = suggest(table, [*self.models, *self.schemas]) or " `tracelake tables` lists them."
            raise UsageError(self.broken.get(table) or f"there is no table {table}.{near}")

    def is_constant(self, name: str) -> bool:
        """A model that reads no table, such as a list of rules, is built first, and rank models may read it."""
        model = self.models.get(name)
        if not model or model.scope != "run" or name in (RUN_PROBLEMS, SEARCH_PROBLEMS):
            return False
        return all(map(self.is_constant, self.inputs(model)))

    def values(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        return {name: setting.default for name, setting in self.settings.items()} | dict(chosen)

    def macros(self, words: Iterable[str]) -> list[str]:
        """The definitions that a query with these words needs."""
        return _macros_behind(words)

    def without(self, faults: Mapping[str, str]) -> "Catalog":
        """With these models of the user's counted as broken."""
        return _linked({n: m for n, m in self.models.items() if n not in faults}, {**self.broken, **faults})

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
        if not model.is_stored:
            return list(model.columns)
        return [Selected(run.name, run.type, run.doc, None), *(c for c in model.columns if c.name != "run")]

    def types(self, table: str) -> dict[str, str]:
        return {column.name: column.type or "VARCHAR" for column in self.columns(table)} or {"run": "VARCHAR"}


class _LinkError(ModelError):
    def __init__(self, model: str, cause: str) -> None:
        super().__init__(f"{model}.sql: {cause}")
        self.model = model


def load_catalog(user_models: Mapping[str, str] | None = None) -> Catalog:
    """The built-in tables, and the user's models by name. One of those that cannot be used costs only itself."""
    return _load(tuple(sorted((user_models or {}).items())))


@cache
def _load(user_models: tuple[tuple[str, str], ...]) -> Catalog:
    models, broken = dict(_built_in()), {}
    taken = {*models, *schemas(), *(model.feeds for model in models.values())}
    for name, text in user_models:
        try:
            if name in taken:
                raise ModelError(f"{name}.sql: {name} is the name of a built-in table. Give the file another")
            models[name] = _sql_model(name, text, *parse_all({f"{name}.sql": text}).values(), is_users=True)
        except ModelError as error:
            broken[f"{name}.sql" if name in taken else name] = str(error)
    read = {name.rpartition(".")[2] for model in models.values() for name in model.reads}
    read |= {word for name, text in user_models if name in broken for word in re.findall(r"\w+", text.lower())}
    for name, union in [(name, model.feeds) for name, model in models.items() if model.is_users and model.feeds]:
        if union in models or union in schemas():
            broken[name] = f"{name}.sql: {union} is a table, and only a union can be fed"
        elif union not in read:
            unions = {str(model.feeds) for model in models.values() if model.feeds in read}
            broken[name] = f"{name}.sql: it feeds {union}, which no model reads.{suggest(union, unions)}"
    return _linked({name: model for name, model in models.items() if name not in broken}, broken)


@cache
def _files() -> list[Path]:
    return sorted(path for path in package_folder("sql").rglob("*") if path.suffix in (".sql", ".yaml"))


@cache
def _macros() -> dict[str, str]:
    return {path.stem: path.read_text("utf-8") for path in _files() if path.parent.name == "macros"}


@cache
def _settings() -> dict[str, Setting]:
    declared = (load_yaml(path) for path in _files() if path.name == "settings.yaml")
    return {name: Setting(**facts) for of_file in declared for name, facts in of_file.items()}


@cache
def _built_in() -> dict[str, Model]:
    files = [path for path in _files() if path.parent.name != "macros" and path.name != "settings.yaml"]
    texts = {path.name: path.read_text("utf-8") for path in files if path.suffix == ".sql"}
    parsed = parse_all(texts)
    columns = tuple(Selected(name, "VARCHAR", None, None) for name in _PROBLEM_COLUMNS)
    doc = "Faults of the search and the build."
    models = {RUN_PROBLEMS: Model(RUN_PROBLEMS, doc, "", columns=columns, subject="problems")}
    nothing = f"SELECT {', '.join(f'NULL AS {name}' for name in _PROBLEM_COLUMNS)} WHERE false"
    models[SEARCH_PROBLEMS] = Model(
        SEARCH_PROBLEMS, "Faults of the search.", "", query=nothing, columns=columns, subject="core"
    )
    for path in files:
        if path.name in texts:
            model = _sql_model(path.stem, texts[path.name], parsed[path.name], is_users=False)
        else:
            model = python_model(path.stem, load_yaml(path))
        models[path.stem] = replace(model, subject=path.relative_to(package_folder("sql")).parts[0])
    return models


def _sql_model(name: str, text: str, parsed: Parsed, *, is_users: bool) -> Model:
    """With the macros, settings and messages that it uses, which count as its code."""
    model = sql_model(name, text, parsed, is_users=is_users)
    _check_settings(name, parsed, _settings())
    macros = tuple(_macros_behind(parsed.functions))
    words = {*parsed.strings, *re.findall(r"'(\w+)'", " ".join(macros))}
    sentences = {key: catalogue()[key]["en"] for key in words & catalogue().keys()}
    return replace(
        model,
        code=fingerprint(model.code, macros, sentences),
        macros=macros,
        settings=tuple(sorted(words & _settings().keys())),
        renders="render" in parsed.functions or any("render(" in macro for macro in macros),
    )


def _check_settings(model: str, parsed: Parsed, settings: Mapping[str, Setting]) -> None:
    """DuckDB gives NULL for a variable that was never set, so a comparison with it would drop every row."""
    # The query's text has its comments too, and `strings` does not.
    named = set(re.findall(r"(?i)getvariable\s*\(\s*'(\w+)'", parsed.query)).intersection(parsed.strings)
    if unknown := sorted(named - settings.keys()):
        raise ModelError(f"{model}.sql: there is no setting {unknown[0]}.{suggest(unknown[0], settings)}")


def _macros_behind(functions: Iterable[str]) -> list[str]:
    """The definitions that these calls need, each after those that it calls, without their comments."""
    found: list[str] = []
    for name in functions:
        if name in _macros():
            text = " ".join(re.sub(r"(?m)(^|\s)--\s.*$|^--$", "", _macros()[name]).split())
            found += [*_macros_behind(sorted(set(re.findall(r"(\w+)\(", text)) - {name})), text]
    return list(dict.fromkeys(found))


def _linked(models: dict[str, Model], broken: dict[str, str]) -> Catalog:
    while True:
        try:
            return _ordered(models, broken)
        except _LinkError as error:
            if not models[error.model].is_users:
                raise
            broken[models.pop(error.model).name] = str(error)


def _ordered(models: Mapping[str, Model], broken: Mapping[str, str]) -> Catalog:
    feeds = sorted({model.feeds for model in models.values() if model.feeds})
    unions = {union: tuple(sorted(name for name, model in models.items() if model.feeds == union)) for union in feeds}
    ordered: dict[str, Model] = {}
    catalog = Catalog(schemas(), ordered, unions, _settings(), broken)
    try:
        order = list(TopologicalSorter({name: catalog.inputs(models[name]) for name in sorted(models)}).static_order())
    except CycleError as error:
        circle = error.args[1]
        blamed = max(circle, key=lambda name: (models[name].is_users, bool(models[name].feeds)))
        raise _LinkError(blamed, f"models read each other in a circle: {' <- '.join(circle)}") from error
    for model in (models[name] for name in order if name in models):
        for table in catalog.inputs(model):
            _check_input(model, table, catalog, models)
        if model.scope == "rank" and model.columns and "rank" not in (column.name for column in model.columns):
            raise _LinkError(model.name, "a rank model must select rank, since it sees only some ranks at once")
        ordered[model.name] = _with_inherited_columns(model, catalog)
    return catalog


def _check_input(model: Model, table: str, catalog: Catalog, names: Iterable[str]) -> None:
    if table in catalog.broken:
        raise _LinkError(model.name, f"it reads {table}, which does not work")
    scope = catalog.scope(table)
    if scope is None:
        raise _LinkError(model.name, f"there is no table {table}.{suggest(table, [*names, *schemas()])}")
    if scope in ("rank", model.scope) or (scope == "run" and (model.scope != "rank" or catalog.is_constant(table))):
        return
    cause = f"a {model.scope} model cannot read the {scope} model {table}"
    if catalog.models[table].is_users and not model.is_users:
        raise _LinkError(table, f"{model.name} reads the union that it feeds, and {cause}")
    raise _LinkError(model.name, cause)


def _with_inherited_columns(model: Model, catalog: Catalog) -> Model:
    """A column without a type or comment has those of the vocabulary, or of the input column that it passes on."""
    known = {column.name: column for table in reversed(catalog.inputs(model)) for column in catalog.columns(table)}
    columns = []
    for column in model.columns:
        like = vocabulary().get(column.name) or known.get(column.source or "")
        # A user's column is never cast to a type that they did not ask for.
        kind = column.type or (like.type if like and not model.is_users else None)
        columns.append(Selected(column.name, kind, column.doc or (like.doc if like else None), column.source))
    return replace(model, columns=tuple(columns))
