"""Which columns a model's column is computed from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import sqlglot
from sqlglot import exp
from sqlglot.lineage import lineage
from sqlglot.optimizer.qualify import qualify

from tracelake.catalog.graph import Catalog
from tracelake.catalog.models import Model

# A table and one of its columns; `*` where a Python function or a construct hides which.
ColumnOf = tuple[str, str]


@dataclass
class Lineage:
    catalog: Catalog
    _direct: dict[str, dict[str, set[ColumnOf]]] = field(default_factory=dict)

    def direct(self, table: str) -> dict[str, set[ColumnOf]]:
        """For each column of a model, the columns of its inputs that give its value. Filters and joins do not count."""
        if table not in self._direct:
            self._direct[table] = self._traced(table)
        return self._direct[table]

    def origins(self, table: str, column: str) -> set[ColumnOf]:
        """The ingested columns at the far end."""
        seen, waiting = set(), [(table, column)]
        while waiting:
            source = waiting.pop()
            if source not in seen and source[0] in self.catalog.models:
                columns = self.direct(source[0])
                waiting += set().union(*columns.values()) if source[1] == "*" else columns.get(source[1], ())
            seen.add(source)
        return {source for source in seen if source[0] in self.catalog.schemas}

    def _traced(self, table: str) -> dict[str, set[ColumnOf]]:
        model = self.catalog.models[table]
        everything = {(name, "*") for name in self.catalog.inputs(model)}
        unknown = {column.name: everything for column in model.columns}
        if not model.query:
            return unknown
        tree = sqlglot.parse_one(_with_table_macros_inlined(model), "duckdb")
        for read in tree.find_all(exp.Table):
            # The two runs of a pair model have the same tables.
            read.set("db", None)
        schema = {
            name: {c.name: "UNKNOWN" for member in self._members(name) for c in self.catalog.columns(member)}
            | ({"model": "UNKNOWN"} if name in self.catalog.unions else {})
            | ({"side": "UNKNOWN"} if f"pair.{name}" in model.reads else {})
            for name in (read.rpartition(".")[2] for read in model.reads)
        }
        try:
            known: dict[str, object] = {name: columns for name, columns in schema.items() if columns}
            tree = _by_position(qualify(tree, "duckdb", schema=known, validate_qualify_columns=False, identify=False))
            nodes = lineage(None, tree, schema=known, dialect="duckdb", trim_selects=False)
        except (sqlglot.errors.SqlglotError, RecursionError):
            return unknown or {"*": everything}
        return {name.lower(): set(self._sources(node, everything)) for name, node in nodes.items()}

    def _sources(self, node: sqlglot.lineage.Node, everything: set[ColumnOf]) -> Iterator[ColumnOf]:
        for leaf in (found for found in node.walk() if not found.downstream):
            column = leaf.name.rpartition(".")[2].strip('"').lower()
            if isinstance(leaf.expression, exp.Table):
                members = self._members(leaf.expression.name.lower())
                yield from ((member, column) for member in members if self._may_have(member, column))
            elif isinstance(leaf.expression, exp.Placeholder):
                yield from everything

    def _members(self, name: str) -> tuple[str, ...]:
        is_table = name in self.catalog.schemas or name in self.catalog.models
        return self.catalog.unions.get(name, (name,) if is_table else ())

    def _may_have(self, table: str, column: str) -> bool:
        names = {declared.name for declared in self.catalog.columns(table)}
        return column in names or names <= {"run"}


def _with_table_macros_inlined(model: Model) -> str:
    """sqlglot cannot look into a macro that takes a table by name, as `sweep` does."""
    query = model.query
    for name, table, body in re.findall(r"MACRO (\w+)\((\w+)\) AS TABLE (.+)", "\n".join(model.macros)):
        query = re.sub(rf"\b{name}\('(\w+)'\)", "(" + body.replace(f"query_table({table})", r"\1") + ")", query)
    return query


def _by_position(tree: exp.Expr) -> exp.Expr:
    """sqlglot follows a union by position, so each branch of one BY NAME is given all columns in one order."""
    for union in reversed([union for union in tree.find_all(exp.Union) if union.args.get("by_name")]):
        branches = list(_branches(union))
        first = [branch.named_selects for branch in (_first(union.left), _first(union.right))]
        names = list(dict.fromkeys([*first[0], *first[1]]))
        for branch in branches:
            own = first[0] if any(branch is left for left in _branches(union.left)) else first[1]
            columns = dict(zip(own, branch.selects, strict=False))
            branch.set("expressions", [exp.alias_(columns.get(name, exp.null()).unalias(), name) for name in names])
        union.set("by_name", False)
    return tree


def _branches(query: exp.Expr) -> Iterator[exp.Select]:
    query = query.unnest()
    if isinstance(query, exp.SetOperation):
        yield from _branches(query.left)
        yield from _branches(query.right)
    elif isinstance(query, exp.Select):
        yield query


def _first(query: exp.Expr) -> exp.Select:
    return next(_branches(query))
