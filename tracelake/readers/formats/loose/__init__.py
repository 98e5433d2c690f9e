"""Exported files as people pass them on: one or a few, under any name. Each is known by its content."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from tracelake.dumps.dump import Dump, Format
from tracelake.dumps.folder import Folder, InputFile, rank_in_name
from tracelake.readers.cann.renamed import AS_TORCH, TWINS, Kinds, as_option, first_kernel_ns, own_kinds, rank_inside
from tracelake.readers.files.contents import GPU_TRACE as GPU_TRACE
from tracelake.readers.files.contents import candidates
from tracelake.readers.files.contents import kinds_of as kinds_of
from tracelake.readers.formats import cluster_output, monitor, msprof

_READERS = __name__.rpartition(".")[0]
_ONLY_OF_MSPROF = {"step_trace.csv", "task_time.csv", "acl.csv"}
_ONLY_OF_TORCH = {*TWINS, "ascend_mindspore_profiler.db", "step_trace_time.csv", "analysis.db", "profiler_info.json"}
# These say nothing without another file.
_SIDE_FILES = {"profiler_info.json", "profiler_metadata.json", "l2_cache.csv"}
_RANK = re.compile(r"(?i)(?:rank|worker|npu|device|card)[-_ ]?(\d{1,6})(?!\d)|^r?(\d{1,4})$")


def _find(folder: Folder) -> Iterator[Dump]:
    if not cluster_output.is_within_one(folder):
        named = {*monitor.files_in(folder), *(file for dump in msprof.loose_dumps(folder) for file in dump.files)}
        yield from loose_dumps(folder, (file for file in candidates(folder) if file not in named))


def loose_dumps(folder: Folder, files: Iterable[InputFile]) -> Iterator[Dump]:
    kinds = {}
    for file in files:
        with suppress(OSError):
            kinds[file] = own_kinds(folder, file)
    groups = [
        group for group in _groups({file: of for file, of in kinds.items() if of}) if _all_kinds(group) - _SIDE_FILES
    ]
    for group in groups:
        yield _dump(folder, group, is_alone=len(groups) == 1)


def _groups(kinds: Kinds) -> Iterator[Kinds]:
    """Files that complement each other are of one rank. Where some repeat a kind, what their names share tells."""
    if not _clash(kinds):
        yield kinds
        return
    by_label: dict[str, dict[InputFile, list[str]]] = defaultdict(dict)
    for file, of in kinds.items():
        is_workbook = file.name.lower().endswith((".xlsx", ".xlsm"))
        by_label[file.name if is_workbook else _label(file, of)][file] = of
    for group in by_label.values():
        yield from ({file: of} for file, of in group.items()) if _clash(group) else [group]


def _clash(kinds: Kinds) -> bool:
    counts = Counter(AS_TORCH.get(kind, kind) for of in kinds.values() for kind in of)
    ranks = {rank_in_name(file.name) for file in kinds} - {None}
    return len(ranks) > 1 or any(count > 1 for count in counts.values())


def _label(file: InputFile, kinds: list[str]) -> str:
    """The name with a star for the words that its writer gave it: `rank7_*` for `rank7_kernel_details.csv`."""
    stem = re.sub(r"(?i)(\.[a-z]\w{0,6})+$", "", file.name).lower()
    return stem.replace(kinds[0].rpartition(".")[0], "*")


def _all_kinds(group: Kinds) -> set[str]:
    return {kind for of in group.values() for kind in of}


def _dump(folder: Folder, group: Kinds, *, is_alone: bool) -> Dump:
    held = _all_kinds(group)
    is_msprof = held & _ONLY_OF_MSPROF or (held & AS_TORCH.keys() and not held & _ONLY_OF_TORCH)
    names = TWINS if is_msprof else AS_TORCH
    kinds = {file: [names.get(kind, kind) for kind in of] for file, of in group.items()}
    first = min(
        kinds, key=lambda file: (not TWINS.keys() & {AS_TORCH.get(kind, kind) for kind in kinds[file]}, file.path)
    )
    rank, series = _rank(folder, group, first, is_alone=is_alone)
    return Dump(
        (LOOSE_MSPROF if is_msprof else LOOSE).name,
        first.path,
        folder.path,
        tuple(kinds),
        rank,
        options=as_option(kinds, folder.path),
        series=series,
        first_kernel_ns=first_kernel_ns(folder, first),
    )


def _rank(folder: Folder, group: Kinds, first: InputFile, *, is_alone: bool) -> tuple[int | None, str]:
    """And what the ranks of one capture share: names that differ only in the rank."""
    for file, of in group.items():
        if (rank := rank_in_name(file.name)) is not None:
            return rank, re.sub(r"\d{14,}|(?<=rank)[-_ ]?\d+", "#", _label(file, of))
    for file in (file for file, of in group.items() if of[0].endswith(".db")):
        if (rank := rank_inside(folder, file)) is not None:
            return rank, ""
    named = _RANK.search(folder.name) if is_alone else None
    return (int(named[1] or named[2]), "") if named else (None, first.path)


# Their own family, so that a copy which lies beside a job's folders is not taken for one more rank.
LOOSE = Format(
    "loose_files",
    2,
    lambda folder: bool(candidates(folder)),
    _find,
    f"{_READERS}.torch_npu.read:read",
    family="loose",
    is_in_job_folder=True,
    kernel_tables=rf"kernel_details\.csv|{msprof.MSPROF.kernel_tables}",
    traces=rf"trace_view\.json|{msprof.MSPROF.traces}",
)
# Found by LOOSE.
LOOSE_MSPROF = replace(
    LOOSE, name="loose_msprof_files", recognises=lambda folder: False, read=f"{_READERS}.msprof.read:read"
)
