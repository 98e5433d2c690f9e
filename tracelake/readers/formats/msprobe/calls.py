"""What a call's name, stack and arguments say about it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from tracelake.readers.files.json_file import as_integer

_MODULE = re.compile(
    r"(?P<api>(?:Module|Cell)\..+?)\.(?P<direction>forward|backward|parameters_grad)(?:\.(?P<number>\d{1,18}))?"
)
_API = re.compile(r"(?P<api>.+?)\.(?P<number>\d{1,18})\.(?P<direction>forward|backward)")
_FRAME = re.compile(r'File "?(?P<file>.*?)"?, line (?P<line>\d+), in [^,\s]*,?\s*(?P<code>.*)', re.DOTALL)
_FRAMEWORK = re.compile(r"(^|[/\\])(torch|torch_npu|mindspore|msprobe)[/\\]")
_SECTIONS = {"input_args": "input", "input": "input", "input_kwargs": "input", "parameters": "parameters"}
_ROLES = {"input": "input", "parameters": "parameter", "output": "output"}
# Slots whose content is overwritten or ignored, by the API's own name.
_PLACEHOLDERS = {
    r"(new_)?empty.*|numpy|__setitem__|setitem|resize_": r".*",
    r"batch_isend_irecv|new_.*|.*_like": r"input\..*",
    # The seed and offset of its dropout.
    r"npu_fusion_attention": r"output\.[45]",
    r"copy_|fill_|zero_|normal_|uniform_|random_|bernoulli_": r"input\.0",
}
_RECEIVING = {
    r"_?(all_gather|reduce_scatter|all_to_all).*|i?recv|scatter": r"input\.(0|output\w*|tensor_list)(\..*)?",
    r"i?recv|scatter": r"input\.tensor",
    r"isend": r"output\.0",
    r"gather": r"input\.(1|gather_list)(\..*)?",
}


@dataclass(frozen=True)
class Call:
    api: str
    number: int | None
    direction: str
    is_module: bool

    @classmethod
    def named(cls, name: str) -> Self:
        module = _MODULE.fullmatch(name)
        if not (found := module or _API.fullmatch(name)):
            return cls(name, None, "forward", False)
        return cls(found["api"], as_integer(found["number"]), found["direction"], bool(module))

    @property
    def forward(self) -> str:
        return f"{self.api}.forward.{self.number}" if self.is_module else f"{self.api}.{self.number}.forward"

    @property
    def function(self) -> str:
        return self.api.rpartition(".")[2]

    @property
    def path(self) -> str | None:
        """Of a module: what stands between `Module.` and its class."""
        return ".".join(self.api.split(".")[1:-1]) if self.is_module else None

    def exchange(self, record: Mapping[str, Any], rank: int | None) -> tuple[str | None, str | None]:
        """The kind of communication that it is, and a channel that is the same at its other ends."""
        if not _is_distributed(self.api) or self.direction != "forward":
            return None, None
        function = self.function
        if function in ("send", "isend"):
            peer = _argument(record, 1, "dst")
            return "send", None if peer is None else f"{rank}>{peer}"
        if function in ("recv", "irecv"):
            peer = _argument(record, 1, "src")
            return "receive", None if peer is None else f"{peer}>{rank}"
        if function == "batch_isend_irecv":
            return "receive", None
        groups = (leaf["group_ranks"] for _, _, leaf in self.leaves(record) if "group_ranks" in leaf)
        # A call on the default group records none.
        return "collective", f"{function} {next(groups, 'world')}"

    def leaves(self, record: Mapping[str, Any]) -> Iterator[tuple[str, str, Mapping[str, Any]]]:
        """Each tensor or scalar, with its slot and role."""
        for key, value in record.items():
            if self.direction == "parameters_grad":
                gradient = value[0] if isinstance(value, list) and len(value) == 1 else value
                yield from ((slot, "output", leaf) for slot, leaf in _flattened(key, gradient))
            elif role := _ROLES.get(section := _SECTIONS.get(key, key)):
                yield from ((slot, role, leaf) for slot, leaf in _flattened(section, value))

    def is_placeholder(self, slot: str, record: Mapping[str, Any], rank: int | None) -> bool:
        if self.is_module or self.direction != "forward":
            return False
        if self.api.endswith("Distributed.broadcast") and slot in ("input.0", "input.tensor"):
            return _argument(record, 1, "src") != rank
        return _is_placeholder(self.api, slot)


def stacks_by_call(document: Mapping[str, Any]) -> dict[str, dict[str, str | None]]:
    """From `{"0": [names, frames]}`, or the older `{name: frames}`."""
    stacks = {}
    for key, entry in document.items():
        if isinstance(entry, list):
            is_shared = len(entry) == 2 and all(isinstance(part, list) for part in entry)
            names, frames = entry if is_shared else ([key], entry)
            stacks.update(dict.fromkeys(map(str, names), _described([str(frame) for frame in frames])))
    return stacks


def _described(texts: list[str]) -> dict[str, str | None]:
    frames = [frame for text in texts if (frame := _FRAME.match(text))]
    own = next((frame for frame in frames if not _FRAMEWORK.search(frame["file"])), frames[0] if frames else None)
    return {
        "source": f"{own['file']}:{own['line']}" if own else None,
        "code": own["code"].strip() if own else None,
        "stack": "\n".join(" ".join(text.split()) for text in texts) or None,
    }


def _flattened(slot: str, value: Any) -> Iterator[tuple[str, Mapping[str, Any]]]:
    if isinstance(value, dict) and (isinstance(value.get("type"), str) or "group_ranks" in value):
        yield slot, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(f"{slot}.{key}", item)


def _argument(record: Mapping[str, Any], index: int, keyword: str) -> int | None:
    arguments = dict(_flattened("", record.get("input_args"))) | dict(_flattened("", record.get("input_kwargs")))
    return as_integer((arguments.get(f".{keyword}") or arguments.get(f".{index}") or {}).get("value"))


def _is_distributed(api: str) -> bool:
    return api.partition(".")[0].endswith("Distributed")


@lru_cache(1 << 14)
def _is_placeholder(api: str, slot: str) -> bool:
    rules = _PLACEHOLDERS | (_RECEIVING if _is_distributed(api) else {})
    function = api.rpartition(".")[2]
    return slot == "input.out" or any(
        re.fullmatch(functions, function) and re.fullmatch(slots, slot) for functions, slots in rules.items()
    )
