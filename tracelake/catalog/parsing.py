"""What a model's SQL says about itself. The answers are cached on disk, since sqlglot is slow to load and run."""

import re
from contextlib import suppress
from functools import cache

import msgspec
from platformdirs import user_cache_dir

from tracelake.errors import ModelError
from tracelake.fingerprints import fingerprint
from tracelake.storage import LocalStore

# Raise it with any change to `Parsed` or to how it is filled.
_VERSION = 1
_CACHE = f"models-{_VERSION}.json"
_CACHED_MODELS = 2000


class Selected(msgspec.Struct, frozen=True):
    name: str
    # From a final `::TYPE`, and from the comment after the column.
    type: str | None
    doc: str | None
    # The column that it passes on unchanged, if it does.
    source: str | None


class Parsed(msgspec.Struct, frozen=True):
    query: str
    # Of the tokens, so that comments, spacing and the case of keywords do not count.
    fingerprint: str
    tables: tuple[str, ...]
    functions: tuple[str, ...]
    strings: tuple[str, ...]
    # Empty where a `*` hides them.
    columns: tuple[Selected, ...]


def parse_all(texts: dict[str, str]) -> dict[str, Parsed]:
    """From a file's name, which errors use, to its SQL."""
    cached = _cached()
    keys = {name: fingerprint(text) for name, text in texts.items()}
    fresh = {keys[name]: _parse(name, text) for name, text in texts.items() if keys[name] not in cached}
    if fresh:
        kept = cached if len(cached) < _CACHED_MODELS else {key: cached[key] for key in cached.keys() & keys.values()}
        with suppress(OSError), (store := LocalStore(user_cache_dir("tracelake"))).scratch("") as scratch:
            (scratch / _CACHE).write_bytes(msgspec.json.encode(kept | fresh))
            store.keep(scratch / _CACHE, _CACHE)
    cached |= fresh
    return {name: cached[key] for name, key in keys.items()}


@cache
def _cached() -> dict[str, Parsed]:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(LocalStore(user_cache_dir("tracelake")).read(_CACHE), type=dict[str, Parsed])
    return {}


def _parse(name: str, text: str) -> Parsed:
    import sqlglot
    from sqlglot import TokenType, exp

    dialect = sqlglot.Dialect.get_or_raise("duckdb")
    try:
        tokens = dialect.tokenize(text)
        statements = [
            tree for tree in dialect.parser().parse(tokens, text) if tree and not isinstance(tree, exp.Semicolon)
        ]
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        cause = re.sub(r"\x1b\[\d+m", "", str(error)).splitlines()[0]
        raise ModelError(f"{name}: its SQL cannot be parsed: {cause}") from error
    if len(statements) != 1 or not isinstance(tree := statements[0], exp.Query):
        raise ModelError(f"{name}: a model is exactly one SELECT")
    tokens = [token for token in tokens if token.token_type != TokenType.SEMICOLON]
    quoted = (TokenType.STRING, TokenType.IDENTIFIER, TokenType.BYTE_STRING, TokenType.HEREDOC_STRING)
    words = [
        (token.token_type.name, token.text if token.token_type in quoted else token.text.lower()) for token in tokens
    ]

    def is_outside(table: exp.Table) -> bool:
        """False for the name of a CTE that is in scope there. A CTE may shadow the table that it reads."""
        node: exp.Expr = table
        while not table.db and (parent := node.parent):
            if isinstance(parent, exp.With):
                visible = parent.expressions if parent.args.get("recursive") else parent.expressions[: node.index]
            else:
                visible = [] if isinstance(node, exp.With) else getattr(parent, "ctes", [])
            if table.name.lower() in (cte.alias.lower() for cte in visible):
                return False
            node = parent
        return True

    def selected(column: exp.Expr) -> Selected:
        value = column.unalias()
        comments = [comment.strip() for node in (column, value) for comment in node.comments or ()]
        kind = value.to.sql("duckdb") if isinstance(value, exp.Cast | exp.TryCast) else None
        return Selected(
            column.alias_or_name.lower(),
            kind and re.sub(r"\bINT\b", "INTEGER", re.sub(r"\bTEXT\b", "VARCHAR", kind)),
            " ".join(dict.fromkeys(comments)) or None,
            value.name.lower() if isinstance(value, exp.Column) else None,
        )

    tables = (
        table for table in tree.find_all(exp.Table) if isinstance(table.this, exp.Identifier) and is_outside(table)
    )
    is_spelled_out = not tree.args.get("by_name") and all(
        isinstance(column, exp.Alias | exp.Column | exp.Cast) and column.alias_or_name and not column.is_star
        for column in tree.selects
    )
    return Parsed(
        query=text[tokens[0].start : tokens[-1].end + 1],
        fingerprint=fingerprint(words),
        tables=tuple(sorted({f"{table.db}.{table.name}".lstrip(".").lower() for table in tables})),
        functions=tuple(sorted({function.name.lower() for function in tree.find_all(exp.Anonymous)})),
        strings=tuple(sorted({text for kind, text in words if kind == "STRING" and text.isidentifier()})),
        columns=tuple(map(selected, tree.selects)) if is_spelled_out else (),
    )
