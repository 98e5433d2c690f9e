"""Files of CANN and torch_npu under other names than they were written with, or saved as workbooks."""

import csv
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from tracelake.dumps.folder import Folder, InputFile
from tracelake.errors import InputError
from tracelake.readers.files.contents import (
    GPU_TRACE,
    LAUNCH_BASICS,
    LAUNCH_COUNTERS,
    PROBE_DUMP,
    head_of,
    kinds_of,
    query,
    text_of,
)
from tracelake.readers.files.headers import find_header, first_lines, header_key, without_unit

Kinds = Mapping[InputFile, list[str]]
# What holds the same as a file of torch_npu, in the export of msprof.
TWINS = {"kernel_details.csv": "op_summary.csv", "trace_view.json": "msprof.json"}
TWINS |= {"ascend_pytorch_profiler.db": "msprof.db"}
AS_TORCH = {msprof: torch for torch, msprof in TWINS.items()}
# Other formats take these, or would under their own names.
_OF_OTHERS = re.compile(rf"cluster_|mspti|{LAUNCH_BASICS}|{LAUNCH_COUNTERS}|{PROBE_DUMP}|{GPU_TRACE}")
_STARTS = ["Start Time(us)", "Task Start Time(us)"]


def own_kinds(folder: Folder, file: InputFile) -> list[str]:
    return [kind for kind in kinds_of(folder, file) if not _OF_OTHERS.match(kind)]


def stand_ins(folder: Folder, files: Iterable[InputFile], held: Collection[str], names: Mapping[str, str]) -> Kinds:
    """The first of some files for each kind that is not `held` yet. `names` are the dump's own for some kinds."""
    found, taken = {}, set(held)
    for file in files:
        with suppress(OSError):
            kinds = [names.get(kind, kind) for kind in own_kinds(folder, file)]
            # A second table of kernels is of another capture, and so is all that its workbook holds.
            if kinds and taken.isdisjoint(kinds):
                found[file] = kinds
                taken.update(kinds)
    return found


def as_option(kinds: Kinds, job: str) -> dict[str, dict[str, list[str]]]:
    """For `Dump.options`, from which the reader sees each file under the names of its kinds."""
    renamed = {posixpath.relpath(file.path, job or "."): of for file, of in kinds.items() if of != [file.name]}
    return {"known_as": renamed} if renamed else {}


def rank_inside(folder: Folder, file: InputFile) -> int | None:
    """Of a profiler's database."""
    ranks = query(
        folder, file, "SELECT DISTINCT CAST(rankId AS INTEGER) FROM RANK_DEVICE_MAP WHERE rankId >= 0 LIMIT 2"
    )
    return int(ranks[0][0]) if len(ranks) == 1 else None


def first_kernel_ns(folder: Folder, file: InputFile) -> int | None:
    """Roughly, from a table of kernels on the Unix epoch."""
    with suppress(InputError, OSError, IndexError, StopIteration, csv.Error):
        lines = first_lines(text_of(head_of(folder, file)))
        index, separator, headers = find_header(lines, _STARTS)
        column = next(n for n, header in enumerate(headers) if without_unit(header_key(header)).endswith("starttime"))
        rows = (row for row in csv.reader(lines[index + 1 :], delimiter=separator) if any(row))
        if microseconds := re.match(r"\s*(1\d{15})\b", next(rows)[column]):
            return int(microseconds[1]) * 1000
    return None
