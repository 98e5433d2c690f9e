"""Telling a string that names a device, a backend or an environment variable from mere text."""

import ast
import re
from enum import Enum, auto
from functools import cached_property

from tracelake.migration.names import FUNCTIONS, Names

_DEVICE_WORD = re.compile(r"device|backend|map_loc|(^|_)dev$", re.IGNORECASE)
_DEVICE_METHODS = {"to", "to_empty", "type", "autocast", "init_process_group"}
_MESSAGES = re.compile(r"print|write|log|debug|info|warn|warning|error|exception|critical|\w+Error")


class Role(Enum):
    DEVICE = auto()
    COMPARED = auto()
    TEXT = auto()
    UNCLEAR = auto()
    # Compared with something that may or may not be a device.
    MAYBE_COMPARED = auto()


class Strings:
    def __init__(self, names: Names) -> None:
        self._names = names

    def role(self, node: ast.AST, *, follow: bool = True) -> Role:
        """Judge a value such as "cuda" by where it ends up. With `follow`, also by where its variable does."""
        node, beside_cpu = self._outermost(node)
        parent = self._names.parent[node]
        outer = self._names.parent.get(parent)

        def device_if(condition: object) -> Role:
            return Role.DEVICE if condition or beside_cpu else Role.UNCLEAR

        match parent:
            case ast.Expr():
                return Role.TEXT
            case ast.Call(func=ast.Attribute(attr="startswith", value=subject)):
                return self._compared_with(subject)
            case ast.Call() if _MESSAGES.fullmatch(_last_word(parent.func)):
                return Role.TEXT
            case ast.Call(func=called):
                # The other arguments of torch.save and its like are data and file names.
                api = self._names.dotted(called) or ""
                takes_device = api.startswith("torch.") and api != "torch.save" and ".tensorboard." not in api
                default = _last_word(called) in ("get", "getenv", "getattr") and any(map(_is_device, parent.args[:-1]))
                return device_if(takes_device or default or _is_device(called) or _last_word(called) in _DEVICE_METHODS)
            case ast.keyword(arg="default" | "choices" | "const") if isinstance(outer, ast.Call):
                return device_if(any(map(_is_device, outer.args)))
            case ast.keyword(arg=name):
                return device_if(_DEVICE_WORD.search(name or ""))
            case ast.Compare():
                sides = [side for side in (parent.left, *parent.comparators) if side is not node]
                return self._compared_with(*sides)
            case ast.MatchValue() if isinstance(match := self._names.parent[outer or parent], ast.Match):
                return self._compared_with(match.subject)
            case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target):
                return device_if(_is_device(target) or (follow and parent.value in self._values_used_as_devices))
            case ast.Dict() if any(
                key and value is node and _is_device(key) for key, value in zip(parent.keys, parent.values, strict=True)
            ):
                return Role.DEVICE
            case ast.Dict():
                return self.role(parent, follow=follow)
            case ast.arguments():
                positional = reversed([*parent.posonlyargs, *parent.args])
                defaults = [
                    *zip(reversed(parent.defaults), positional, strict=False),
                    *zip(parent.kw_defaults, parent.kwonlyargs, strict=True),
                ]
                return device_if(any(value is node and _DEVICE_WORD.search(one.arg) for value, one in defaults))
            case ast.Return() if isinstance(function := self._names.owner(parent), FUNCTIONS):
                return device_if(_DEVICE_WORD.search(function.name))
        return Role.UNCLEAR

    def _compared_with(self, *sides: ast.AST) -> Role:
        values = [self._names.meaning(side) for side in sides if isinstance(side, ast.Name)]
        is_device = any(isinstance(side, ast.AST) and _is_device(side) for side in (*sides, *values))
        return Role.COMPARED if is_device else Role.MAYBE_COMPARED

    def names_variable(self, node: ast.AST) -> bool:
        """Whether a string or keyword is a key of `os.environ`, or of a mapping like it."""
        parent = self._names.parent[node]
        match parent:
            case ast.Subscript(value=mapping) | ast.Compare(comparators=[mapping]):
                return self._is_environment(mapping)
            case ast.Call(func=called) if self._is_environment(called):
                return node in parent.args[:1] or isinstance(node, ast.keyword | ast.Dict)
            case ast.Call(func=ast.Name(id="dict")):
                return any(map(self._is_environment, parent.args)) or self.names_variable(parent)
            case ast.Dict() if node in parent.keys:
                return any(map(self._is_environment, parent.values)) or self.names_variable(parent)
            case ast.keyword(arg=name):
                return "env" in (name or "")
            case ast.Assign(targets=[target]) if isinstance(node, ast.Dict | ast.Call):
                return self._is_environment(target)
        return False

    def _is_environment(self, node: ast.AST) -> bool:
        words = [_last_word(node), _last_word(node.value) if isinstance(node, ast.Attribute) else ""]
        return any("env" in word.lower() for word in words) or "os.environ" in (self._names.dotted(node) or "")

    def _outermost(self, node: ast.AST) -> tuple[ast.AST, bool]:
        """Climb the expressions that only pass a string on, and note whether "cpu" is its alternative."""
        beside_cpu = False
        while True:
            match parent := self._names.parent[node]:
                case ast.IfExp() if node is not parent.test:
                    beside_cpu |= "cpu" in (_last_word(parent.body), _last_word(parent.orelse))
                case ast.Attribute(attr="format"):
                    parent = self._names.parent[parent]
                case ast.BinOp() | ast.BoolOp() | ast.List() | ast.Tuple() | ast.Set():
                    pass
                case _:
                    return node, beside_cpu
            node = parent

    @cached_property
    def _values_used_as_devices(self) -> set[object]:
        loads = (node for node in self._names.parent if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load))
        return {self._names.meaning(name) for name in loads if self.role(name, follow=False) is Role.DEVICE}


def _is_device(node: ast.AST) -> bool:
    """Whether an expression's name says that it holds a device or a backend."""
    match node:
        case ast.Attribute(attr="type", value=inner) | ast.Call(func=ast.Name(id="str"), args=[inner]):
            return _is_device(inner)
        case ast.Call(func=ast.Attribute(attr="lower" | "split", value=inner)) | ast.Call(func=inner):
            return _is_device(inner)
        case ast.Subscript(value=items, slice=key):
            return _is_device(key) or (not _last_word(key) and _is_device(items))
    return bool(_DEVICE_WORD.search(_last_word(node)))


def _last_word(node: ast.AST) -> str:
    match node:
        case ast.Name(id=word) | ast.Attribute(attr=word) | ast.Constant(value=str(word)):
            return word
    return ""
