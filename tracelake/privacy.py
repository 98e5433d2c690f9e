"""What must not get out: secrets among a job's settings, and home folders in whatever is made to be sent on."""

import json
import os
import re
from contextlib import suppress
from typing import Any

HIDDEN = "<hidden>"
# Matched against a name whose words are joined by `_`. A model has tokens too, and a data set has keys.
_SECRET_NAME = re.compile(
    r"(^|_)(\w*(password|passwd|secret|apikey)s?|passphrase|credentials?|authorization|cookies?|webhook|dsn)(_|$)"
    r"|_(pwd|pass|pat)$|(^|_)(auth|ak|sk|bearer)$|(^|_)(api|access|private)_?keys?(_|$)"
)
_TOKEN_OR_KEY = re.compile(r"(token|(^|_)key)(_(\d+|value|str))?$")
_OF_A_MODEL = re.compile(
    r"(^|_)(bos|eos|eod|pad|unk|sep|cls|mask|stop|start|end|image|video|special|per|first|next"
    r"|json|text|input|output|label|prompt|response|answer|fn|sort|group|cache)_(token|key)$"
)
# `--api-key X`, `API_KEY=X` and `'api_key': 'X'`. The value is only looked at, since it may hold further pairs.
_PAIR = re.compile(
    r"""(?<![\w.-])(?:(--[\w.-]{1,80})['"]?[ ,=]+|([\w.-]{1,80})['"]?(?: ?[:=] ?))"""
    r"""(?=("[^"]*"|'[^']*'|(?!--)(?:Bearer |Basic )?[^\s&]+))"""
)
_SECRET_VALUE = re.compile(
    r"(?<=://)[^/\s]+(?=@)|\b(hf_|gh[pousr]_|github_pat_|glpat-|sk-|xox[abp]-)[\w-]{20,}|\bAKIA[A-Z0-9]{16}\b"
    # A signed address, a chat robot's address, and a private key.
    r"|(?i:(?<=[?&-]signature=)|(?<=[?&]sig=))[^\s&]+|((?<=/bot/v2/hook/)|(?<=hooks\.slack\.com/))[\w/-]+"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*"
)
_HOME = r"""(?:(?:/[\w.-]+){0,3}/(?:home\d*|Users)/|[A-Za-z]:\\+Users\\+)[^/\\\s"'<>(),;:]+"""


def without_secrets(value: Any, name: str = "") -> Any:
    """A JSON value, in which each secret's name stays and its value is hidden."""
    if _is_secret(name, value):
        return HIDDEN
    if isinstance(value, dict):
        # Kubernetes lists variables as {"name": ..., "value": ...}.
        label = value["name"] if isinstance(value.get("name"), str) else "value"
        return {key: without_secrets(item, label if key == "value" else key) for key, item in value.items()}
    if isinstance(value, list):
        flags = (item if isinstance(item, str) and re.fullmatch(r"--[\w.-]+", item) else "" for item in ["", *value])
        return [without_secrets(item, flag) for flag, item in zip(flags, value, strict=False)]
    if not isinstance(value, str):
        return value
    if value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            cleaned = without_secrets(parsed := json.loads(value))
            return value if cleaned == parsed else json.dumps(cleaned)
    parts, end = [], 0
    for pair in _PAIR.finditer(value):
        if pair.start() >= end and _is_secret(pair[1] or pair[2], pair[3]):
            parts += [value[end : pair.end()], HIDDEN]
            end = pair.end(3)
    return _SECRET_VALUE.sub(HIDDEN, "".join(parts) + value[end:])


def without_homes(text: str) -> str:
    """`/home/li/train.py(7)` becomes `~/train.py(7)`."""
    own = os.environ.get("HOME", "").rstrip("/")
    return re.sub(rf"{re.escape(own)}(?![\w.-])|{_HOME}" if own.count("/") > 1 else _HOME, "~", text)


def user_names(text: str) -> list[str]:
    """Of the home folders in a text."""
    return [re.split(r"[/\\]", home)[-1] for home in re.findall(_HOME, text)]


def _is_secret(name: str, value: Any) -> bool:
    if value is None or isinstance(value, bool) or value == "" or str(value).startswith("--"):
        return False
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", name).strip("_").lower()
    if _SECRET_NAME.search(words):
        return True
    return isinstance(value, str) and bool(_TOKEN_OR_KEY.search(words)) and not _OF_A_MODEL.search(words)
