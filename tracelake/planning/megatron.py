"""A strategy as Megatron flags, and as changes to a launch script."""

import re
from pathlib import Path

from tracelake.errors import UsageError
from tracelake.planning.cost_model import Estimate
from tracelake.text import patch

Flags = dict[str, str | None]
"""Each flag's value: empty for a switch, and None for a flag that must be absent."""

_MAX_BYTES = 1 << 20
_LISTED = r"""\\?["'][\[E][^\n"']*["']|E[tmL\d|*,()]*L"""
_WORD = r"""\$\(\([^\n]*?\)\)+|\$\([^)\n]*\)|"[^"\s]+"|'[^'\s]+'|[^\s"'\\);]+"""
_VALUE = rf"(?:=|[ \t]+(?:\\\r?\n[ \t]*)?(?!-))({_LISTED}|{_WORD})"
_COMMENT = re.compile(r"(?:^|(?<=\s))#[^\r\n]*")
_SWITCHES = (
    *("--sequence-parallel", "--use-distributed-optimizer", "--overlap-grad-reduce", "--overlap-param-gather"),
    *("--recompute-activations", "--account-for-embedding-in-pipeline-split", "--account-for-loss-in-pipeline-split"),
)
# MindSpeed-LLM's flag for the layers of each stage, MindSpeed's, and the one that both MindSpeed and Megatron take.
_LAYER_LIST = "--num-layer-list"
_NESTED_LIST = "--pipeline-num-transformer-layers"
_LAYOUT = "--pipeline-model-parallel-layout"
# The estimate holds only without these.
_NOT_MODELLED = (
    *("--num-layers-per-virtual-pipeline-stage", "--num-virtual-stages-per-pipeline-rank"),
    *("--microbatch-group-size-per-virtual-pipeline-stage", "--context-parallel-size", "--recompute-activations"),
    *(
        "--decoder-first-pipeline-num-layers",
        "--decoder-last-pipeline-num-layers",
        "--noop-layers",
        _NESTED_LIST,
        _LAYOUT,
    ),
    *("--account-for-embedding-in-pipeline-split", "--account-for-loss-in-pipeline-split"),
)
_ANCHORS = ("--micro-batch-size", "--global-batch-size", "--tensor-model-parallel-size", "--num-layers")


def flags_of(estimate: Estimate, *, overlaps: bool = True) -> Flags:
    strategy, blocks = estimate.strategy, estimate.strategy.blocks
    return {
        "--tensor-model-parallel-size": str(blocks.tp),
        "--pipeline-model-parallel-size": str(strategy.pp),
        "--expert-model-parallel-size": str(blocks.ep) if blocks.ep > 1 else None,
        "--micro-batch-size": str(blocks.mbs),
        "--global-batch-size": str(strategy.global_batch),
        _LAYER_LIST: ",".join(map(str, estimate.split)) if len(set(estimate.split)) > 1 else None,
        "--sequence-parallel": "" if blocks.sp else None,
        "--use-distributed-optimizer": "" if strategy.dist_opt else None,
        "--recompute-granularity": "full" if strategy.recompute else None,
        "--recompute-method": "uniform" if strategy.recompute else None,
        "--recompute-num-layers": "1" if strategy.recompute else None,
        **({"--overlap-grad-reduce": ""} if overlaps else {}),
        **({} if strategy.dist_opt else {"--overlap-param-gather": None}),
        **dict.fromkeys(_NOT_MODELLED),
    }


def spelled(flags: Flags) -> list[str]:
    return [f"{flag} {value}".strip() for flag, value in flags.items() if value is not None]


class LaunchScript:
    """A shell script, read as text and never run."""

    def __init__(self, path: Path) -> None:
        if path.stat().st_size > _MAX_BYTES:
            raise UsageError(f"{path} is over the limit of 1 MiB")
        self.path = path
        self._text = path.read_bytes().decode("latin-1")  # Hands every byte back unchanged.

    def passes(self, flag: str) -> bool:
        return bool(_uses(self._text, flag))

    def number(self, flag: str) -> int | None:
        """A flag's value, if it is one plain number or a variable that is set to one."""
        values = {self._text[slice(*_value_span(self._text, use))].strip("\"'") for use in _uses(self._text, flag)}
        if len(values) != 1 or not re.fullmatch("[0-9]{1,9}", value := values.pop()):
            return None
        # MindSpeed pads the stages with layers that do nothing, and counts them.
        padding = _uses(self._text, "--noop-layers")[:1] if flag == "--num-layers" else []
        return int(value) - sum(len(re.findall(r"\b\d+", use[1])) for use in padding)

    def diff(self, flags: Flags, *, nodes: int, devices_per_node: int) -> str:
        text = self._text
        anchor = next((flag for flag in _ANCHORS if _uses(text, flag)), None)
        if not anchor:
            raise UsageError(f"{self.path} passes none of {', '.join(_ANCHORS)}, so the flags have no place in it")
        flags = self.in_its_own_words(flags)
        missing = spelled({flag: value for flag, value in flags.items() if not _uses(text, flag)})
        launcher = {
            "--nnodes": str(nodes),
            **dict.fromkeys(("--nproc_per_node", "--nproc-per-node"), str(devices_per_node)),
        }
        for flag, value in (flags | launcher).items():
            text = _without(text, flag) if value is None else _with_value(text, flag, value)
        for use in reversed(_uses(text, anchor)):
            before, after = _rest_of_line(text, use)
            alone = not before.strip() and after.strip() in ("", "\\") and after.endswith("\n")
            separator = after + before if alone and (after.strip() or not _continues(text, use)) else " "
            text = text[: use.end()] + "".join(separator + flag for flag in missing) + text[use.end() :]
        old, new = self._text.encode("latin-1"), text.encode("latin-1")
        return patch(self.path.name, old, new).decode(errors="surrogateescape")

    def in_its_own_words(self, flags: Flags) -> Flags:
        """An uneven split, as the script's framework spells it. Within quotes, the shell leaves `|` and `*` alone."""
        text = self._text
        if _uses(text, "--noop-layers") and (layers := self.number("--num-layers")):
            flags = flags | {"--num-layers": str(layers)}
        if not flags[_LAYER_LIST] or _uses(text, _LAYER_LIST) or re.search("(?i)mindspeed.llm|modellink", _code(text)):
            return flags
        split = str(flags[_LAYER_LIST]).split(",")
        if _uses(text, _NESTED_LIST):
            flag, value = _NESTED_LIST, f"[{','.join(f'[{layers}]' for layers in split)}]"
        else:
            stages = "|".join(f"t*{layers}" for layers in split)
            flag, value = _LAYOUT, f"E{stages}{'m' * (self.number('--mtp-num-layers') or 0)}L"
        is_quoted = next((_is_quoted(text, use) for place in (flag, *_ANCHORS) for use in _uses(text, place)), False)
        return flags | {_LAYER_LIST: None, flag: value if is_quoted else f'"{value}"'}


def _is_quoted(text: str, use: re.Match[str]) -> bool:
    unescaped = re.sub(r"(?s)\\.", "", _code(text)[: use.start()])
    return bool(re.search("[\"']", re.sub(r"\"[^\"]*\"|'[^']*'", "", unescaped)))


def _code(text: str) -> str:
    return _COMMENT.sub(lambda found: " " * len(found[0]), text)


def _uses(text: str, flag: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?<![\w-]){flag}(?![\w-]){'' if flag in _SWITCHES else _VALUE}", _code(text)))


def _value_span(text: str, use: re.Match[str]) -> tuple[int, int]:
    """Where a flag's value is written: at `TP=2` for `${TP}`, if that is its only assignment."""
    if variable := re.fullmatch(r'"?\$\{?(\w+)\}?"?', use[1]):
        assignments = list(re.finditer(rf"(?<![\w-]){variable[1]}=([^\s;]*)", use.string))
        if len(assignments) == 1 and assignments[0][1].strip("\"'").isdecimal():
            return assignments[0].span(1)
    return use.span(1)


def _with_value(text: str, flag: str, value: str) -> str:
    uses = _uses(text, flag) if value else []
    # A variable that another flag reads too, such as one for both tp and ep, must keep its value.
    spans = {
        use.span(1)
        if len(re.findall(rf"--[\w-]+[ =]+{re.escape(use[1])}(?!\w)", use.string)) > len(uses)
        else _value_span(text, use)
        for use in uses
    }
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + value + text[end:]
    return text


def _without(text: str, flag: str) -> str:
    for use in reversed(_uses(text, flag)):
        before, after = _rest_of_line(text, use)
        # After a line that ends in a backslash, an empty one must stay to end the command.
        if not before.strip() and (after.strip() == "\\" or not (after.strip() or _continues(text, use))):
            text = text[: use.start() - len(before)] + text[use.end() + len(after) :]
        else:
            text = text[: use.start()] + text[use.end() :]
    return text


def _rest_of_line(text: str, use: re.Match[str]) -> tuple[str, str]:
    return text[: use.start()].rpartition("\n")[2], "".join(text[use.end() :].partition("\n")[:2])


def _continues(text: str, use: re.Match[str]) -> bool:
    return text[: use.start()].rstrip().endswith("\\")
