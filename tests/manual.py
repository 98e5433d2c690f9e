"""The terminal sessions that the manual shows, and the dumps that they read."""

import re
import shlex
from pathlib import Path

from servers import DECODE, server
from support import copy

ROOT = Path(__file__).resolve().parents[1]
PAGES = [
    page for page in [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))] if "```console" in page.read_text()
]
# What the manual calls the real dumps of the corpus.
REAL = {
    "qwen": "passes-910b-level0",
    "imagenet": "torch-text-level1",
    "grpo": "rl-verl-roles",
    "monitor": "probe-monitor-v2",
    "broken": "probe-tp2/nan",
    "golden": "probe-tp2/golden",
    "suspect": "probe-tp2/subtle",
}


def session(text):
    """Each command's arguments, and the parts of its output that are shown. `...` stands for what is left out."""
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for entry in re.split(r"(?m)^\$ ", block)[1:]:
            command, _, shown = entry.partition("\n")
            yield shlex.split(command)[1:], re.split(r"(?m)^\s*\.\.\.$", shown)


def provide(name, folder, corpus):
    """`corpus` is asked for only where a real dump is."""
    if (target := folder / name.removeprefix("./")).exists():
        return
    if target.name == "data_samples":
        copy(ROOT / "data_samples", target)
    elif target.name == "server":
        server(target, [DECODE] * 12, ranks=4, late=2, idle=[3])
    elif target.name in REAL:
        copy(corpus() / REAL[target.name], target)
