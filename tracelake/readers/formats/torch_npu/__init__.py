"""The `*_ascend_pt` folders of torch_npu and the `*_ascend_ms` ones of MindSpore, as text or as SQLite."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from tracelake.dumps.dump import Dump, Format, Problem
from tracelake.dumps.folder import Folder, InputFile, rank_in_name
from tracelake.errors import InputError
from tracelake.readers.cann.renamed import (
    AS_TORCH,
    Kinds,
    as_option,
    first_kernel_ns,
    own_kinds,
    rank_inside,
    stand_ins,
)
from tracelake.readers.files.contents import candidates, query
from tracelake.readers.files.json_file import as_integer, peek_object, section
from tracelake.readers.formats.loose import loose_dumps
from tracelake.readers.formats.msprof import exported_files, has_kernel_source, raw_files
from tracelake.storage import LocalStore
from tracelake.text import decode

OUTPUT = "ASCEND_PROFILER_OUTPUT"
INFO = r"profiler_info(?:_(\d+))?\.json"
METADATA = r"profiler_metadata\.json"
MAIN_DATABASE = r"ascend_(?:pytorch|mindspore)_profiler(?:_(\d+))?\.db"
# The folder's own name, unless someone changed it: worker, process id and time.
FOLDER_NAME = re.compile(r"(?P<worker>.+?)(?:_(?P<pid>\d+))?_\d{14}(?:\.?\d{3})?_ascend_(?:pt|ms)")
_NAMED_AS_A_RANK = re.compile(r"(?i)_ascend_(pt|ms)|(rank|worker|npu|device|card)[-_]?\d|^r?\d{1,4}$")
KERNELS = r"kernel_details\.csv"
# Where the text lists the kernels, the database holds little more than the trace does. Its operators have a file too.
TRACES = rf"trace_view\.json|operator_details\.csv|{MAIN_DATABASE}(-wal)?"
_LISTED = r".*\.(csv|json|db)"
_AS_WRITTEN = (
    r"(kernel_details|step_trace_time|(op|api|communication|hccl)_statistic|operator_(details|memory)|memory_record"
    r"|npu_module_mem|l2_cache|data_preprocess|nic|roce|hccs|pcie|hbm|task_time|soc_pmu)\.csv"
    rf"|(trace_view|communication(_matrix)?)\.json|(analysis|communication_analyzer|mindstudio_\w+)\.db|{MAIN_DATABASE}|.*\.db-wal"
)
_EXPORTS = rf"kernel_details\.csv|trace_view\.json|step_trace_time\.csv|{MAIN_DATABASE}"


def _recognises(folder: Folder) -> bool:
    is_raw = folder.folders_like("FRAMEWORK") and folder.folders_like("PROF_.*")
    is_named_so = folder.name.endswith(("_ascend_pt", "_ascend_ms")) and folder.folders_like("FRAMEWORK|PROF_.*")
    # People also hand over the exported files alone.
    is_bare = folder.files_like(_EXPORTS) and not any(map(_has_output, folder.folders.values()))
    return bool(_has_output(folder) or is_raw or is_named_so or is_bare or _has_only_info(folder))


def _stands_alone(folder: Folder) -> bool:
    """Exported files, with nothing to say that their folder is one rank of the job above."""
    is_a_rank = _NAMED_AS_A_RANK.search(folder.name) or folder.folders_like(f"{OUTPUT}|FRAMEWORK|PROF_.*")
    return not is_a_rank and not folder.files_like(rf"{INFO}|{METADATA}|ascend_\w+_profiler_\d+\.db")


def _has_output(folder: Folder) -> bool:
    try:
        return bool(folder.folders_like(OUTPUT))
    except OSError:
        return False


def _has_only_info(folder: Folder) -> bool:
    # Older MindSpore keeps every rank's PROF folder and info file side by side.
    is_shared = len(folder.files_like(INFO)) > 1 and folder.folders_like("PROF_.*")
    return bool(folder.files_like(INFO)) and not is_shared and not any(map(_has_output, folder.folders.values()))


def _find(folder: Folder) -> Iterator[Dump]:
    output = next(iter(folder.folders_like(OUTPUT)), folder)
    raw = [part for prof in folder.folders_like("PROF_.*") for part in prof.folders_like(r"host|device_\d+")]
    job = folder.path if _stands_alone(folder) else posixpath.dirname(folder.path)
    kinds, strangers = _kinds(folder, output)
    if output is folder:
        # A second table of kernels, or another rank's, is a capture of its own.
        others = list(loose_dumps(folder, strangers))
        strangers = [file for file in strangers if not any(file in dump.files for dump in others)]
        yield from others

    def of(pattern: str) -> list[InputFile]:
        return [file for file, names in kinds.items() if re.fullmatch(pattern, names[0], re.IGNORECASE)]

    files = {*kinds, *(file for file in output.files_like(_LISTED) if file in strangers)}
    files.update(file for part in raw for file in part.files_like(r"info\.json(\.\d+)?"))
    options: dict[str, Any] = {"has_raw": bool(folder.folders_like("FRAMEWORK|PROF_.*")), **as_option(kinds, job)}
    if not of(rf"{_EXPORTS}|analysis\.db") and (inside := _inside_prof(folder)):
        files.update(inside)
        options |= {"from_prof": True, "is_raw": not has_kernel_source(inside)}
    info, metadata = (peek_object(folder, of(pattern)) for pattern in (INFO, METADATA))
    layout = section(metadata, "distributed_args")
    # Most reliable first.
    claims = [
        *((file.path, _number_in(INFO, file)) for file in of(INFO)),
        *((file.path, as_integer(info.get("rank_id"))) for file in of(INFO)[:1]),
        *((file.path, as_integer(section(info, "ms_profiler_info").get("rank_id"))) for file in of(INFO)[:1]),
        *((file.path, _number_in(MAIN_DATABASE, file)) for file in of(MAIN_DATABASE)),
        *((file.path, as_integer(layout.get("rank"))) for file in of(METADATA)),
    ]
    ranks = [(path, rank) for path, rank in claims if rank is not None and 0 <= rank < 2**31]
    inside_renamed = (rank_inside(folder, file) for file in of(MAIN_DATABASE) if kinds[file] != [file.name])
    guesses = (
        rank
        for rank in chain(inside_renamed, map(rank_in_name, [folder.name, *(file.name for file in kinds)]))
        if rank is not None
    )
    rank = ranks[0][1] if ranks else next(guesses, None)
    devices = {int(part.name[7:]) for part in raw if part.name.lower() != "host"}
    named = FOLDER_NAME.fullmatch(folder.name)
    captured_ns = as_integer(section(info, "end_info").get("collectionTimeEnd"))
    yield Dump(
        TORCH_NPU.name,
        folder.path,
        job,
        tuple(sorted(files, key=lambda file: file.path)),
        rank,
        options=options,
        problems=tuple(
            Problem("warning", path, "rank_conflict", {"named": other, "used": rank})
            for path, other in ranks
            if other != rank
        ),
        process=f"{named['worker']}_{named['pid']}" if named else None,
        device=devices.pop() if len(devices) == 1 else None,
        world_size=as_integer(layout.get("world_size")),
        captured_ns=captured_ns,
        first_kernel_ns=None
        if ranks or captured_ns
        else next((first_kernel_ns(folder, file) for file in of(KERNELS)), None),
    )


def _kinds(folder: Folder, output: Folder) -> tuple[Kinds, list[InputFile]]:
    """What each of the dump's files is, by its name or else by its content; and the files that are none of its."""
    named = [*folder.files_like(f"{INFO}|{METADATA}"), *output.files_like(_AS_WRITTEN)]
    held = {re.sub(r"_\d+\.", ".", file.name.lower()).replace("mindspore", "pytorch") for file in named}
    others = [file for file in dict.fromkeys([*candidates(output), *candidates(folder)]) if file not in named]
    renamed = stand_ins(folder, others, held, AS_TORCH)
    if output is folder and any(own_kinds(folder, file) for file in others if file not in renamed):
        # Files of several captures lie here, so none can be taken for this one's.
        renamed = {}
    return {**{file: [file.name] for file in named}, **renamed}, [file for file in others if file not in renamed]


def _inside_prof(folder: Folder) -> list[InputFile]:
    """What can stand in for the framework's export: msprof's own, or else the device's raw data."""
    for prof in reversed(folder.folders_like("PROF_.*")):
        exported, raw = exported_files(prof), raw_files(prof)
        if has_kernel_source(exported):
            return [*exported, *(file for file in raw if "/data/" not in file.path.removeprefix(prof.path))]
        if any(re.search(r"device_\d+/data/[^/]*$", file.path) for file in raw):
            return raw
    return []


def _number_in(pattern: str, file: InputFile) -> int | None:
    found = re.fullmatch(pattern, file.name, re.IGNORECASE)
    return as_integer(found[1]) if found else None


def _steps(root: Folder, dump: Dump) -> frozenset[int]:
    for file in dump.files:
        with suppress(InputError, OSError, ValueError, IndexError):
            if file.name == "step_trace_time.csv":
                header, *rows = (line.split(",") for line in decode(root.read(file)).splitlines() if line)
                return frozenset(int(row[header.index("Step")]) for row in rows)
            if file.name == "analysis.db" and isinstance(root.store, LocalStore):
                listed = "SELECT CAST(step AS INTEGER) FROM StepTraceTime WHERE step <> '' LIMIT 100000"
                return frozenset(int(step) for (step,) in query(root, file, listed))
    return frozenset()


TORCH_NPU = Format(
    "torch_npu",
    4,
    _recognises,
    _find,
    f"{__name__}.read:read",
    stands_alone=_stands_alone,
    kernel_tables=KERNELS,
    traces=TRACES,
    steps=_steps,
)
