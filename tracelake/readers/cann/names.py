"""What CANN's exporter calls its files, and which of several exports counts."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

OUTPUT = "mindstudio_profiler_output"
PARTS = r"host|device_\d{1,9}"
DATABASE = r"msprof(_\w+)?\.db"
KERNEL_SOURCES = rf"(op_summary|task_time)(_\w+)?\.(csv|json)|msprof(_slice)?(_\d+)*\.json|{DATABASE}"
RAW_2020 = r"(?:hwts\.log\.data|training_trace)\.\d+\.dev\..*\.(\d{1,9})\.slice_\d+"
_NAME = re.compile(
    r"(?P<kind>.+?)(?P<ids>(?:_\d{1,13})*)(?:_slice_(?P<slice>\d{1,6}))?(?:_(?P<stamp>\d{14,17}))?(?P<type>\.\w+)"
)


class _Export(NamedTuple):
    stamp: str
    slice: int | None
    name: str


@dataclass
class Exports:
    """The files to read, by kind, such as `op_summary.csv`."""

    files: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    older: list[str] = field(default_factory=list)
    missing_slices: dict[str, list[int]] = field(default_factory=dict)

    def take(self, *kinds: str) -> list[str]:
        """What is never taken is reported as unread."""
        return [name for kind in kinds for name in self.files.pop(kind, [])]


def newest_exports(names: Iterable[str]) -> Exports:
    """Exporting again keeps the old files. Files that differ in device, model or iteration are different data."""
    versions: dict[tuple[str, tuple[int, ...]], list[_Export]] = defaultdict(list)
    for name in names:
        if found := _NAME.fullmatch(posixpath.basename(name).lower()):
            ids = tuple(map(int, found["ids"].split("_")[1:]))
            number = None if found["slice"] is None else int(found["slice"])
            versions[found["kind"] + found["type"], ids].append(_Export(found["stamp"] or "", number, name))
    exports = Exports()
    # A folder exported by two releases holds both layouts.
    merged = {kind for kind, ids in versions if not ids}
    for (kind, ids), files in sorted(versions.items()):
        chosen = [] if ids and kind in merged else _newest(files)
        exports.files[kind] += [file.name for file in chosen]
        exports.older += [file.name for file in files if file not in chosen]
        numbers = {file.slice for file in chosen if file.slice is not None}
        if numbers and (missing := sorted(set(range(max(numbers))) - numbers)):
            exports.missing_slices[kind] = missing[:1000]
    return exports


def _newest(files: list[_Export]) -> list[_Export]:
    # Slices of one export can differ in stamp, but none is older than its first.
    first = max((file for file in files if not file.slice), key=lambda file: (file.stamp, file.name), default=None)
    if first and first.slice is None:
        return [first]
    recent = (file for file in files if file.slice is not None and (not first or file.stamp >= first.stamp))
    by_number = {file.slice or 0: file for file in sorted(recent)}
    return [by_number[number] for number in sorted(by_number)]
