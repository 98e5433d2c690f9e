"""Finding the CUDA uses in a Python file, and the edits that port it."""

import ast
import codecs
import re
import tokenize
import warnings
from collections.abc import Collection, Iterator

from tracelake.migration.names import FUNCTIONS, Names
from tracelake.migration.strings import Role, Strings
from tracelake.migration.support import (
    CUDA_VARIABLE,
    NPU_NAMES,
    NPU_VARIABLES,
    SupportTable,
    Verdict,
    variable_advice,
)
from tracelake.migration.uses import Edit, Status, Use, apply_edits

_TRANSFER = "torch_npu.contrib.transfer_to_npu"
_DEVICE_STRING = re.compile(r"cuda(:(\d+|%[dis]|\{\w*\})?)?|nccl|NCCL|(cpu:gloo,)?cuda:nccl(,cpu:gloo)?")
_TYPE_STRING = re.compile(r"torch\.cuda\.\w+Tensor")
_NPU_WORDS = {"cuda": "npu", "nccl": "hccl", "NCCL": "HCCL"}
_PROFILER = re.compile(r"torch\.profiler\.(profile|schedule|tensorboard_trace_handler|ProfilerActivity\.\w+)")
_NPU_NAME = re.compile(r"(^|_)(npu|hccl)(_|$)", re.IGNORECASE)
_NPU_STRING = re.compile(r"npu(:\S*)?|hccl|HCCL|ASCEND_RT_VISIBLE_DEVICES")
_BESIDE_NPU = "This file already handles NPUs, which a change here could send down its CUDA path; port it by hand."
_GUARDS_CUDA = "It may guard this file's CUDA-only code, which an NPU must not reach; port it by hand."
_CUDA_ATTRIBUTES = {"cuda": "npu", "is_cuda": "is_npu"}

Edits = list[Edit | None]
"""None stands for an edit whose place in the source could not be found."""


def migrate_python(
    data: bytes, table: SupportTable, *, rewrite: bool, own_modules: Collection[str] = ()
) -> tuple[list[Use], bytes]:
    """The file's uses of CUDA, and its migrated bytes."""
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    lines = data.removeprefix(bom).splitlines(keepends=True)
    encoding = tokenize.detect_encoding(iter(lines).__next__)[0]
    scan = _Scan([line.decode(encoding) for line in lines], table, rewrite, own_modules)
    migrated = bom + apply_edits(lines, scan.edits, encoding)
    if migrated != data:
        _parse(migrated)
    return sorted(scan.uses), migrated


def _parse(source: str | bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


class _Scan:
    def __init__(self, lines: list[str], table: SupportTable, rewrite: bool, own_modules: Collection[str]) -> None:
        self.uses: set[Use] = set()
        self.edits: list[Edit] = []
        self._lines = [line.encode() for line in lines]
        self._table, self._rewrite, self._own_modules = table, rewrite, own_modules
        self._tree = _parse("".join(line.rstrip("\r\n") + "\n" for line in lines))
        self._names = Names(self._tree)
        self._strings = Strings(self._names)
        self._needs_npu = False
        imported = (_imported(node) for node in self._names.parent if isinstance(node, ast.Import | ast.ImportFrom))
        is_redirected = not rewrite and any(_TRANSFER in names for names in imported)
        self._handles_npu = not is_redirected and any(map(_names_npu, self._names.parent))
        self._tests: list[tuple[int | None, str, Verdict, Edits]] = []
        for node in ast.walk(self._tree):
            self._visit(node)
        self._report_tests()
        if not self._handles_npu:
            self._add_imports()

    def _report_tests(self) -> None:
        """A ported test for CUDA holds on an NPU, which is wrong where it guards what has no NPU form."""
        may_guard = any(use.status is Status.UNSUPPORTED for use in self.uses)
        for line, api, verdict, edits in self._tests:
            self._report(line, api, *(((Status.NEEDS_EDIT, _GUARDS_CUDA), None) if may_guard else (verdict, edits)))

    def _visit(self, node: ast.AST) -> None:
        parent = self._names.parent.get(node)
        match node:
            case ast.Import() | ast.ImportFrom(level=0):
                self._import(node)
            case ast.Name(ctx=ast.Load()) | ast.Attribute():
                api = self._names.dotted(node)
                if api and not isinstance(parent, ast.Attribute):
                    self._reference(node, api)
                if isinstance(node, ast.Attribute) and not (api and self._table.is_module(api.rpartition(".")[0])):
                    self._member(node)
            case ast.Constant(value=str(text)) if not isinstance(parent, ast.JoinedStr):
                self._string(node, text)
            case ast.JoinedStr(values=parts) if not isinstance(parent, ast.FormattedValue):
                self._string(node, "".join(str(p.value) if isinstance(p, ast.Constant) else "{}" for p in parts))
            case ast.keyword(arg=str(name)) if CUDA_VARIABLE.fullmatch(name):
                self._variable(node, name)
            case ast.Call(func=ast.Attribute(attr="to"), args=[ast.Constant(value=int(index)) as number, *_]):
                if not isinstance(index, bool):
                    edit = self._replace(number, str(index), repr(f"npu:{index}"))
                    self._report(node.func.end_lineno, "torch.Tensor.to", (Status.AUTOMATIC, ""), [edit])
            case ast.FunctionDef(name="cuda") if self._rewrite and isinstance(parent, ast.ClassDef):
                if not _defines(parent, "npu"):
                    advice = "Calls of .cuda() on objects of unknown type became .npu(); add `npu = cuda` here."
                    self._report(node.lineno, f"{parent.name}.cuda", (Status.NEEDS_EDIT, advice))

    def _report(self, line: int | None, api: str, verdict: Verdict, edits: Edits | None = None) -> None:
        """Record a use. `edits` are those that port it when rewriting."""
        status, advice = verdict
        if self._handles_npu and edits is not None:
            status, advice = Status.NEEDS_EDIT, _BESIDE_NPU
        elif self._rewrite and edits is not None:
            if all(edits):
                self.edits += filter(None, edits)
                status, advice = Status.AUTOMATIC, "Rewritten." if edits else "Covered by other rewritten lines."
            else:
                status, advice = Status.NEEDS_EDIT, "Change it to its torch_npu form by hand."
        elif edits is not None and status is Status.AUTOMATIC:
            advice = advice or "transfer_to_npu redirects it."
        self._needs_npu |= edits is not None and not CUDA_VARIABLE.fullmatch(api)
        self.uses.add(Use(line or 1, api, status, advice))

    def _verdict(self, api: str) -> Verdict | None:
        return None if api.partition(".")[0] in self._own_modules else self._table.verdict(api)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        verdicts = {alias: self._verdict(f"{module}{alias.name}".removesuffix(".*")) for alias in node.names}
        portable = all(verdict == (Status.AUTOMATIC, "") for verdict in verdicts.values())
        for alias, verdict in verdicts.items():
            api = f"{module}{alias.name}"
            edits: Edits | None = None
            if self._rewrite and _PROFILER.fullmatch(api):
                verdict, edits = (Status.AUTOMATIC, ""), [None]
            elif verdict == (Status.AUTOMATIC, ""):
                edits = []
                if module.startswith("torch.cuda."):
                    edits.append(self._replace(node, "torch.cuda", "torch_npu.npu") if portable else None)
                elif not module and alias.asname:
                    edits.append(self._replace(alias, "torch.cuda", "torch_npu.npu"))
                if module and (new := NPU_NAMES.get(alias.name)):
                    edits.append(self._replace(alias, alias.name, new if alias.asname else f"{new} as {alias.name}"))
            # An unlisted PyTorch name is reported where it is used: here it may be just a module.
            if verdict and (verdict[0] is not Status.UNKNOWN or not api.startswith("torch.") or "cuda" in api):
                self._report(alias.lineno, api, verdict, edits)

    def _reference(self, node: ast.Name | ast.Attribute, api: str) -> None:
        chain: list[ast.Attribute] = []
        root: ast.expr = node
        while isinstance(root, ast.Attribute):
            chain.append(root)
            root = root.value
        verdict = self._verdict(api)
        edits: Edits | None = None
        if _PROFILER.fullmatch(api):
            spelled_out = isinstance(root, ast.Name) and self._names.dotted(root) == "torch"
            edits = [self._replace(root, ast.unparse(root), "torch_npu") if spelled_out else None]
            edits += [self._rename(link, "NPU") for link in chain if link.attr == "CUDA"]
            verdict = Status.AUTOMATIC, ""
        elif verdict == (Status.AUTOMATIC, ""):
            edits = [self._rename(link, NPU_NAMES[link.attr]) for link in chain if link.attr in NPU_NAMES]
            if api.startswith("torch.backends."):
                edits = [None]
        elif api == "torch.jit.script" and not self._rewrite:
            verdict = Status.AUTOMATIC, "transfer_to_npu turns scripting off; --rewrite keeps it."
        if verdict:
            self._report(node.lineno, api, verdict, edits)

    def _member(self, node: ast.Attribute) -> None:
        """An attribute of a value whose type is unknown, and so may be a tensor or a model."""
        parent = self._names.parent[node]
        called = isinstance(parent, ast.Call) and parent.func is node
        api = f"torch.Tensor.{node.attr}"
        if node.attr in _CUDA_ATTRIBUTES and called == (node.attr == "cuda") and isinstance(node.ctx, ast.Load):
            if not self._is_own_member(node):
                edit = self._rename(node, _CUDA_ATTRIBUTES[node.attr])
                if called:
                    self._report(node.end_lineno, api, (Status.AUTOMATIC, ""), [edit])
                else:
                    self._tests.append((node.end_lineno, api, (Status.AUTOMATIC, ""), [edit]))
        elif called and node.attr in self._table.unsupported_methods and not self._is_own_member(node):
            self._report(node.end_lineno, api, (Status.UNSUPPORTED, "Unsupported, if this is a tensor on an NPU."))

    def _is_own_member(self, node: ast.Attribute) -> bool:
        """Whether the receiver is plainly of a class of this file that defines the attribute itself."""
        receiver: object = node.value
        for _ in range(2):
            receiver = receiver.func if isinstance(receiver, ast.Call) else receiver
            receiver = self._names.meaning(receiver) if isinstance(receiver, ast.Name) else receiver
        if isinstance(receiver, ast.arg) and receiver.arg == "self":
            receiver = self._names.owner(receiver)
        return isinstance(receiver, ast.ClassDef) and _defines(receiver, node.attr)

    def _string(self, node: ast.expr, text: str) -> None:
        if CUDA_VARIABLE.fullmatch(text):
            self._variable(node, text)
        if not (_DEVICE_STRING.fullmatch(text) or _TYPE_STRING.fullmatch(text)):
            return
        role = self._strings.role(node)
        edits: Edits = [self._replace(node, old, new) for old, new in _NPU_WORDS.items() if old in text]
        if role is Role.COMPARED:
            advice = "An NPU tensor's device type is npu, and its backend hccl: this test may turn false."
            self._tests.append((node.lineno, text, (Status.NEEDS_EDIT, advice), edits))
        elif role is Role.DEVICE and (_TYPE_STRING.fullmatch(text) or text == "NCCL"):
            self._report(node.lineno, text, (Status.NEEDS_EDIT, "transfer_to_npu misses this spelling."), edits)
        elif role is Role.DEVICE:
            self._report(node.lineno, text, (Status.AUTOMATIC, ""), edits)
        elif role is Role.MAYBE_COMPARED or (role is Role.UNCLEAR and self._rewrite):
            self._report(node.lineno, text, (Status.UNKNOWN, "Left alone; change it if it names a device or backend."))

    def _variable(self, node: ast.expr | ast.keyword, name: str) -> None:
        if self._strings.names_variable(node):
            edits = [self._replace(node, name, NPU_VARIABLES[name])] if name in NPU_VARIABLES else None
            self._report(node.lineno, name, (Status.NEEDS_EDIT, variable_advice(name)), edits)

    def _replace(self, node: ast.expr | ast.stmt | ast.alias | ast.keyword, old: str, new: str) -> Edit | None:
        """Replace the first `old` on the node's first line."""
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        column = b"".join(self._lines[node.lineno - 1 : node.lineno]).find(old.encode(), node.col_offset, end)
        return Edit(node.lineno, column, old, new) if column >= 0 else None

    def _rename(self, node: ast.Attribute, new: str) -> Edit | None:
        line, end = node.end_lineno or 0, node.end_col_offset or 0
        # Python 3.11 misplaces expressions in f-strings of several lines.
        found = b"".join(self._lines[line - 1 : line])[:end].endswith(node.attr.encode())
        return Edit(line, end - len(node.attr), node.attr, new) if found else None

    def _add_imports(self) -> None:
        imports = {
            node: list(_imported(node)) for node in self._names.parent if isinstance(node, ast.Import | ast.ImportFrom)
        }
        present = {name for names in imports.values() for name in names}
        torch_imports = [node for node, names in imports.items() if any(map(_is_torch, names))]
        is_script = any(isinstance(node, ast.If) and "__main__" in ast.unparse(node.test) for node in self._tree.body)
        if _TRANSFER in present or not (self._needs_npu or (is_script and torch_imports)):
            return
        wanted = [] if "torch_npu" in present else ["import torch_npu"]
        wanted += [] if self._rewrite else ["from torch_npu.contrib import transfer_to_npu"]
        for statement, after in self._import_places(torch_imports) if wanted else []:
            line = self._lines[statement.lineno - 1]
            indent = line[: len(line) - len(line.lstrip())].decode()
            newline = "\r\n" if self._lines[0].endswith(b"\r\n") else "\r" if self._lines[0].endswith(b"\r") else "\n"
            text = "".join(f"{indent}{one}  # noqa: F401{newline}" for one in wanted)
            first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
            self.edits.append(Edit(first, len(line) if after else 0, "", text))

    def _import_places(self, torch_imports: list[ast.Import | ast.ImportFrom]) -> list[tuple[ast.stmt, bool]]:
        """Where torch_npu's imports go, and whether after that statement or before it."""
        first: dict[ast.AST, tuple[ast.stmt, bool]] = {}
        for node in sorted(torch_imports, key=lambda node: node.lineno):
            line = self._lines[node.lineno - 1]
            if not line[: node.col_offset].strip() and not isinstance(self._names.parent[node], ast.If):
                # `from torch.cuda.amp import autocast` must run after the patches, or it keeps CUDA's version.
                plain = re.fullmatch(rb"\s*import torch( as \w+)?\s*(#[^\r\n]*)?[\r\n]+", line)
                first.setdefault(self._names.owner(node), (node, bool(plain)))
        if self._tree in first:
            return [first[self._tree]]
        if first and len({self._names.owner(node) for node in torch_imports}) == len(first) and not self._rewrite:
            return list(first.values())
        body = self._tree.body[ast.get_docstring(self._tree) is not None :]
        return [next((node, False) for node in body if getattr(node, "module", "") != "__future__")]


def _imported(node: ast.Import | ast.ImportFrom) -> Iterator[str]:
    module = f"{'.' * node.level}{node.module}." if isinstance(node, ast.ImportFrom) else ""
    return (module + alias.name for alias in node.names)


def _names_npu(node: ast.AST) -> bool:
    """Whether it is code for NPUs. Importing torch_npu alone is not."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.FunctionDef(name=name):
            return bool(_NPU_NAME.search(name))
        case ast.Constant(value=str(text)):
            return bool(_NPU_STRING.fullmatch(text))
    return False


def _is_torch(name: str) -> bool:
    return name.partition(".")[0] == "torch"


def _defines(owner: ast.ClassDef, name: str) -> bool:
    return any(
        (isinstance(node, FUNCTIONS) and node.name == name and node in owner.body)
        or (isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store))
        or (isinstance(node, ast.Attribute) and node.attr == name and isinstance(node.ctx, ast.Store))
        for node in ast.walk(owner)
    )
