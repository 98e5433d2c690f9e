"""A query in Spark's or Trino's SQL, or a refusal.

sqlglot translates anything without complaint, at times into other results. So only constructs known to mean the
same in all three engines pass.
"""

from collections.abc import Collection, Iterator
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify

from tracelake.catalog.graph import Catalog
from tracelake.errors import QueryError

_CLAUSES = (exp.From, exp.Where, exp.Having, exp.Order, exp.Ordered, exp.Offset, exp.CTE, exp.Subquery, exp.Paren)
_NAMES = (exp.Alias, exp.Column, exp.Identifier, exp.Star, exp.Table, exp.TableAlias, exp.DataType)
_VALUES = (exp.Literal, exp.Boolean, exp.Null, exp.Case, exp.If, exp.Coalesce, exp.Nullif, exp.Cast)
_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.NullSafeEQ, exp.NullSafeNEQ, exp.Between, exp.In)
_LOGIC = (exp.And, exp.Or, exp.Not, exp.Is, exp.Like, exp.Exists)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Neg, exp.Abs, exp.Length)
_AGGREGATES = (exp.Count, exp.Sum, exp.Min, exp.Max, exp.Avg, exp.Distinct, exp.Filter)
_WINDOWS = (exp.Window, exp.WindowSpec, exp.RowNumber, exp.Rank, exp.DenseRank, exp.Lag, exp.Lead)
_QUERIES = (exp.Select, exp.Join, exp.Group, exp.Limit, exp.With, exp.Union, exp.Except, exp.Intersect)
_EXACT = {*_CLAUSES, *_NAMES, *_VALUES, *_COMPARISONS, *_LOGIC, *_ARITHMETIC, *_AGGREGATES, *_WINDOWS, *_QUERIES}
# Options of those constructs that do not carry over.
_INEXACT_OPTIONS = {
    (exp.Group, "all"): "GROUP BY ALL",
    (exp.With, "recursive"): "WITH RECURSIVE",
    (exp.Union, "by_name"): "UNION BY NAME",
    (exp.Distinct, "on"): "DISTINCT ON",
    (exp.CTE, "materialized"): "MATERIALIZED",
    (exp.Star, "except_"): "* EXCLUDE",
    (exp.Star, "replace"): "* REPLACE",
    (exp.Star, "rename"): "* RENAME",
    (exp.Min, "expressions"): "min(x, n)",
    (exp.Max, "expressions"): "max(x, n)",
    (exp.In, "field"): "IN on a list",
    (exp.Limit, "limit_options"): "LIMIT with a percentage",
    (exp.WindowSpec, "exclude"): "EXCLUDE in a window",
    (exp.Select, "windows"): "a named WINDOW",
}
_INSTANTS = ("start_ns", "end_ns", "time_ns", "launch_ns", "captured_ns", "allocated_ns", "released_ns")


def translate(query: str, dialect: str, catalog: Catalog) -> str:
    tables = catalog.published()
    schema: dict[str, object] = {name: {c.name: c.type or "UNKNOWN" for c in catalog.columns(name)} for name in tables}
    try:
        statements = [tree for tree in sqlglot.parse(query, "duckdb") if tree]
        if len(statements) != 1 or not isinstance(tree := statements[0], exp.Query):
            raise QueryError("give exactly one SELECT")
        _refuse(dialect, _inexact_constructs(tree))
        known = {*tables, *(cte.alias.lower() for cte in tree.find_all(exp.CTE))}
        _refuse(
            dialect,
            (
                f"{t.name}, which is no table in tables/"
                for t in tree.find_all(exp.Table)
                if t.name.lower() not in known
            ),
        )
        # Spelling out names settles what each engine would resolve its own way, such as an alias in WHERE.
        tree = annotate_types(qualify(tree, "duckdb", schema=schema, identify=False), schema=schema, dialect="duckdb")
        _refuse(dialect, _inexact_types(tree))
        for operation in list(tree.find_all(exp.Div, exp.Avg)):
            # DuckDB divides and averages in doubles; the others may in integers or decimals.
            operand = operation.this.expressions[0] if isinstance(operation.this, exp.Distinct) else operation.this
            operand.replace(exp.cast(operand.copy(), "DOUBLE"))
        return tree.sql(dialect, pretty=True, identify=True, comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        raise QueryError(f"the query cannot be translated: {str(error).splitlines()[0]}") from error


def _refuse(dialect: str, constructs: Iterator[str]) -> None:
    if found := list(dict.fromkeys(constructs)):
        raise QueryError(f"not known to translate exactly to {dialect.title()}: {'; '.join(found)}")


def _inexact_constructs(tree: exp.Expr) -> Iterator[str]:
    for node in tree.walk(prune=lambda node: type(node) not in _EXACT):
        kind, text = type(node), node.sql("duckdb")[:60]
        yield from (
            name for (owner, option), name in _INEXACT_OPTIONS.items() if kind is owner and node.args.get(option)
        )
        if kind not in _EXACT:
            yield "ORDER BY ALL" if isinstance(node, exp.Var) else text
        elif isinstance(node, exp.Join) and (node.method or node.kind not in ("", "INNER", "OUTER", "CROSS")):
            yield f"{node.method or node.kind} JOIN"
        elif isinstance(node, exp.Order) and not isinstance(node.parent, exp.Window) and not _orders_a_result(node):
            yield f"ORDER BY inside an aggregate or a subquery ({text})"
        elif isinstance(node, exp.Cast) and not node.to.is_type("double"):
            yield f"a cast to another type than DOUBLE, which each engine rounds its own way ({text})"
        elif isinstance(node, exp.Like) and not (node.expression.is_string and "\\" not in node.expression.name):
            yield f"LIKE with a backslash or a computed pattern ({text})"
        elif isinstance(node, exp.Div) and not _is_never_zero(node.expression.unnest()):
            yield f"division by what may be 0; write x / nullif(y, 0) ({text})"
        elif isinstance(node, exp.Is) and not isinstance(node.expression, exp.Null):
            yield text
        elif isinstance(node, exp.Except | exp.Intersect) and not node.args.get("distinct"):
            yield f"{node.key.upper()} ALL"
        elif isinstance(node, exp.Window) and node.find(exp.Distinct, exp.Filter):
            yield f"DISTINCT or FILTER in a window ({text})"
        elif isinstance(node, exp.Sum) and isinstance(node.this, exp.Column) and node.this.name.lower() in _INSTANTS:
            yield f"a sum of instants, which overflows 64 bits ({text})"


def _inexact_types(tree: exp.Expr) -> Iterator[str]:
    """Each engine converts between text, numbers and truth values by its own rules."""
    for node in tree.find_all(*_COMPARISONS, *_ARITHMETIC, exp.Sum, exp.Avg, exp.Coalesce, exp.Nullif, exp.Cast):
        operands = [child for child in node.iter_expressions() if not isinstance(child, exp.DataType)]
        kinds = {_kind(operand) for operand in operands} - {None}
        wanted = {"text"} if isinstance(node, exp.Length) else {"number"}
        is_arithmetic = isinstance(node, (*_ARITHMETIC, exp.Sum, exp.Avg, exp.Cast))
        if kinds - wanted if is_arithmetic else len(kinds) > 1:
            yield f"an implicit conversion ({node.sql('duckdb')[:60]})"


def _kind(node: exp.Expr) -> str | None:
    kinds: dict[str, Collection[Any]] = {
        "text": exp.DataType.TEXT_TYPES,
        "number": exp.DataType.NUMERIC_TYPES,
        "truth": {"boolean"},
        "list": {"array"},
    }
    return next((kind for kind, types in kinds.items() if node.type and node.type.is_type(*types)), None)


def _orders_a_result(order: exp.Order) -> bool:
    query = order.parent
    return isinstance(query, exp.Query) and (query.parent is None or bool(query.args.get("limit")))


def _is_never_zero(divisor: exp.Expr) -> bool:
    if isinstance(divisor, exp.Nullif):
        return bool(divisor.expression.is_number and not divisor.expression.to_py())
    return bool(divisor.is_number and divisor.to_py())
