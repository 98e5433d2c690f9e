"""What `msprof-analyze cluster` made of a job, where the job's own dumps are not at hand."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress

from tracelake.dumps.dump import Dump, Format
from tracelake.dumps.folder import Folder, InputFile
from tracelake.errors import InputError
from tracelake.readers.cann.renamed import as_option
from tracelake.readers.files.contents import candidates, kinds_of, query
from tracelake.readers.files.headers import find_header, first_lines, header_key
from tracelake.text import decode

FOLDER = "cluster_analysis_output"
STEPS, OPERATORS = "cluster_step_trace_time.csv", "cluster_communication.json"
LINKS, DATABASE = "cluster_communication_matrix.json", "cluster_analysis.db"
_DUMP = r".*_ascend_(pt|ms)|PROF_.*|ASCEND_PROFILER_OUTPUT"


def is_within_one(folder: Folder) -> bool:
    """Its recipes leave copies of the dumps' files."""
    return FOLDER in folder.store.address(folder.path).split("/")[-3:-1] and folder.parent is not None


def _find(folder: Folder) -> Iterator[Dump]:
    job = folder.parent if folder.name == FOLDER and folder.parent else folder
    files: dict[str, InputFile] = {}
    for file in candidates(folder):
        with suppress(OSError):
            files = {kind: file for kind in kinds_of(folder, file) if kind.startswith("cluster_")} | files
    if STEPS in files:
        files.pop(DATABASE, None)
    if not files or _has_dumps(job, depth=2):
        return
    first = next(files[kind] for kind in (STEPS, DATABASE, OPERATORS, LINKS) if kind in files)
    options = as_option({file: [kind] for kind, file in files.items()}, folder.path)
    # A file that names no rank still gets a dump, so that reading it says what is wrong.
    for rank in sorted(_ranks(folder, files)) or [0]:
        yield Dump(CLUSTER_OUTPUT.name, first.path, folder.path, tuple(files.values()), rank, options)


def _has_dumps(folder: Folder, depth: int) -> bool:
    with suppress(OSError):
        below = folder.folders.values() if depth else ()
        return bool(folder.folders_like(_DUMP)) or any(_has_dumps(inner, depth - 1) for inner in below)
    return False


def _ranks(folder: Folder, files: dict[str, InputFile]) -> set[int]:
    texts: list[str] = []
    with suppress(InputError, OSError, ValueError, IndexError, csv.Error):
        if STEPS in files:
            text = decode(folder.read(files[STEPS]))
            line, separator, headers = find_header(first_lines(text), ["Type", "Index", "Computing"])
            kind, index = (list(map(header_key, headers)).index(key) for key in ("type", "index"))
            rows = csv.reader(text.splitlines()[line + 1 :], delimiter=separator, skipinitialspace=True)
            texts = [row[index] for row in rows if len(row) > max(kind, index) and row[kind].strip().lower() != "stage"]
        elif DATABASE in files:
            listed = "SELECT DISTINCT CAST(\"index\" AS TEXT) FROM ClusterStepTraceTime WHERE type = 'rank'"
            texts = [rank for (rank,) in query(folder, files[DATABASE], listed)]
        else:
            text = decode(folder.read(files.get(OPERATORS) or files[LINKS]))
            texts = re.findall(r'"(\d+)(?:-\d+)?"\s*:\s*\{', text)
    return {int(found[1]) for text in texts if (found := re.fullmatch(r"\s*(\d{1,9})([.,]0*)?\s*", text))}


CLUSTER_OUTPUT = Format(
    "cluster_output",
    1,
    lambda folder: bool(candidates(folder)),
    _find,
    f"{__name__}.read:read",
    family="cluster",
    is_in_job_folder=True,
)
