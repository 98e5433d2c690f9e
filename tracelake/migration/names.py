"""What the names in a Python file refer to, by the language's scoping rules."""

import ast
from dataclasses import dataclass, field

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MAX_ALIASES = 8

Position = tuple[int, int]
Meaning = str | ast.AST
"""The dotted name that was imported, else the expression or statement that gave a name its value."""


@dataclass
class _Scope:
    node: ast.AST
    parent: "_Scope | None" = None
    bindings: dict[str, list[tuple[Position, Meaning]]] = field(default_factory=dict)
    outer_names: set[str] = field(default_factory=set)


class Names:
    def __init__(self, tree: ast.Module) -> None:
        self.parent = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
        self._scope: dict[ast.AST, _Scope] = {tree: _Scope(tree)}
        self._module = self._scope[tree]
        inner: dict[ast.AST, _Scope] = {}
        opens_outside: dict[ast.AST, _Scope] = {}
        for node in ast.walk(tree):
            scope = self._scope[node] = opens_outside.get(node) or self._scope[node]
            self._scope |= dict.fromkeys(ast.iter_child_nodes(node), scope)
            if isinstance(node, (*FUNCTIONS, ast.Lambda, ast.ClassDef)):
                inner[node] = _Scope(node, scope)
                body = [node.body] if isinstance(node, ast.Lambda) else node.body
                self._scope |= dict.fromkeys(body, inner[node])
            elif isinstance(node, _COMPREHENSIONS):
                self._scope |= dict.fromkeys(ast.iter_child_nodes(node), _Scope(node, scope))
                opens_outside[node.generators[0].iter] = scope
            self._bind(node, inner[self.parent[self.parent[node]]] if isinstance(node, ast.arg) else scope)

    def owner(self, node: ast.AST) -> ast.AST:
        """The module, function or class in whose scope a node is evaluated."""
        return self._scope[node].node

    def dotted(self, node: ast.AST, *, aliases: int = _MAX_ALIASES) -> str | None:
        """The imported name that `a.b.c` spells, such as `torch.cuda.amp`; None if `a` is anything else."""
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        meaning = self.meaning(node) if isinstance(node, ast.Name) else None
        if isinstance(meaning, ast.Name | ast.Attribute) and isinstance(meaning.ctx, ast.Load) and aliases:
            meaning = self.dotted(meaning, aliases=aliases - 1)
        return ".".join([meaning, *attributes]) if isinstance(meaning, str) else None

    def meaning(self, name: ast.Name) -> Meaning | None:
        scope: _Scope | None = self._scope[name]
        deferred = False
        while scope:
            nested = scope is not self._scope[name]
            if (bindings := scope.bindings.get(name.id)) and not (nested and isinstance(scope.node, ast.ClassDef)):
                # A function's body runs later, and so sees the last binding of the scopes around it.
                before = [one for one in bindings if deferred or one[0] <= (name.lineno, name.col_offset)]
                if before or not isinstance(scope.node, ast.ClassDef):
                    return max(before or bindings, key=lambda one: one[0])[1]
            deferred |= isinstance(scope.node, (*FUNCTIONS, ast.Lambda))
            scope = scope.parent
        return None

    def _bind(self, node: ast.AST, scope: _Scope) -> None:
        def bind(name: str, meaning: Meaning, after: ast.AST = node) -> None:
            if name not in scope.outer_names or isinstance(meaning, str):
                position = getattr(after, "end_lineno", 0), getattr(after, "end_col_offset", 0)
                target = self._module if name in scope.outer_names else scope
                target.bindings.setdefault(name, []).append((position, meaning))

        parent = self.parent.get(node)
        match node:
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                scope.outer_names.update(names)
            case ast.Import():
                for alias in node.names:
                    root = alias.name.partition(".")[0]
                    bind(alias.asname or root, alias.name if alias.asname else root)
            case ast.ImportFrom():
                for alias in node.names:
                    bind(alias.asname or alias.name, node if node.level else f"{node.module}.{alias.name}")
            case ast.Name(ctx=ast.Store()) if isinstance(parent, ast.Assign | ast.AnnAssign) and parent.value:
                # `except ImportError: torch = None` does not make later uses mean something else.
                if not isinstance(self.parent[parent], ast.ExceptHandler):
                    bind(node.id, parent.value, after=parent)
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                bind(name, node)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                bind(node.name, node)
            case ast.ExceptHandler(name=str(name), type=ast.expr() as caught):
                bind(name, node, after=caught)
            case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                bind(name, node)
