"""Labels that a job leaves in its own folder."""

import csv
import posixpath
import re
import warnings

from tracelake.dumps.captures import Capture
from tracelake.errors import InputError, UsageError
from tracelake.lake.labels import LABEL_KEY, checked_labels
from tracelake.text import decode

NAME = "tracelake-labels.txt"
_LIMIT_BYTES = 64 << 10
_LINE = re.compile(rf"""(?:export )?["']?({LABEL_KEY.pattern})["']? *([=:,;\t\N{{FULLWIDTH COLON}}])\s*(.*)""")


def folder_labels(capture: Capture) -> dict[str, str] | None:
    """None if the folder has no such file, or it cannot be used, which costs a warning."""
    path = posixpath.join(capture.job, NAME)
    try:
        for name in (name for name in capture.store.entries(capture.job)[0] if name.lower() == NAME):
            content = capture.store.read(path := posixpath.join(capture.job, name), _LIMIT_BYTES + 1)
            if len(content) > _LIMIT_BYTES:
                raise InputError(f"it is larger than {_LIMIT_BYTES >> 10} KiB")
            return checked_labels(_labels(decode(content)))
    except (InputError, UsageError, OSError) as error:
        warnings.warn(f"{capture.store.address(path)} gives no labels: {error}", stacklevel=2)
    return None


def _labels(text: str) -> dict[str, str]:
    labels: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line.strip(",;") or line.startswith("#"):
            continue
        if not (found := _LINE.fullmatch(line)):
            raise InputError(f"line {number} is not KEY=VALUE, and a comment starts with #")
        key, separator, value = found.groups()
        if separator in ",;\t":
            value, *others = next(csv.reader([value], delimiter=separator)) or [""]
            if any(others):
                raise InputError(f"line {number} has more than a key and a value")
        elif quoted := re.fullmatch(r"""(["'])(.*)\1""", value):
            value = quoted[2]
        if (key.lower(), value.lower()) != ("key", "value") and labels.setdefault(key, value) != value:
            raise InputError(f"line {number} gives {key} a second value")
    return labels
