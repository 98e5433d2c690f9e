"""What to tell someone whose folder holds no dump."""

import posixpath
from contextlib import suppress

from tracelake.dumps.discovery import Found
from tracelake.dumps.folder import Folder, InputFile
from tracelake.messages import render
from tracelake.readers.files.contents import LAUNCH_COUNTERS, candidates, kinds_of

_SHOWN = 8


def advice(found: Found) -> list[str]:
    """What was seen, and what would do."""
    lines = list(map(str, found.problems))
    known = [(file, kind) for file in found.seen for kind in _kinds(found, file)]
    for file, kind in known[:_SHOWN]:
        key = "known_not_alone" if kind.startswith(("profiler_", "l2_")) else "known_by_name"
        key = "counters_alone" if kind == LAUNCH_COUNTERS else key
        lines.append(f"{file.path}: {render(key, {'kind': kind})}")
    names = [file.name for file in found.seen]
    seen = {"files": names[:_SHOWN] + ["..."] * (len(names) > _SHOWN)}
    return [*lines, render("files_seen" if names else "no_file_seen", seen), render("what_would_do", {})]


def _kinds(found: Found, file: InputFile) -> list[str]:
    folder = Folder(found.store, posixpath.dirname(file.path))
    with suppress(OSError):
        return kinds_of(folder, file) if file in candidates(folder) else []
    return []
