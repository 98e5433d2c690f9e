"""msProbe's accuracy dumps: `step<N>/rank<R>/dump.json`, with stacks, module structure and tensors beside it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from tracelake.dumps.dump import Dump, Format, Problem
from tracelake.dumps.folder import Folder, InputFile, rank_in_name
from tracelake.readers.files.contents import PROBE_DUMP, files_of_kinds

_STEP = r"step(\d{1,9})"
_PROCESS = r"rank(\d{0,9})|proc\d+|pid\d+"


def _has_dump(folder: Folder) -> bool:
    return bool(folder.files_like(r"(dump|construct)\.json") or files_of_kinds(folder, PROBE_DUMP))


def _renamed(folder: Folder) -> list[InputFile]:
    """The one file that stands in for a missing `dump.json`."""
    files = [] if folder.files_like(r"dump\.json") else list(files_of_kinds(folder, PROBE_DUMP))
    return files if len(files) == 1 else []


def _loose(folder: Folder) -> list[InputFile]:
    """Dumps of one step and rank, under any name, in a folder that is no process's."""
    files = () if _is_named(folder, _PROCESS) else files_of_kinds(folder, PROBE_DUMP)
    taken = _files(folder) if files and folder in _process_folders(folder) else []
    return [file for file in files if file not in taken]


def _is_named(folder: Folder | None, pattern: str) -> bool:
    return bool(folder and re.fullmatch(pattern, folder.name, re.IGNORECASE))


def _process_folders(folder: Folder) -> list[Folder]:
    """Those of a job. One step's or one rank's folder counts as a job unless the search came through the one above."""
    is_job_s_step = folder.parent is not None and _is_named(folder, _STEP)
    steps = folder.folders_like(_STEP) + ([] if is_job_s_step else [folder])
    found = [below for step in steps for below in step.folders_like(_PROCESS)]
    found = found if any(map(_has_dump, found)) else []
    is_step_s_process = folder.parent is not None and _is_named(folder, _PROCESS)
    is_alone = not is_step_s_process and (folder.files_like(r"dump\.json") or _renamed(folder))
    return found or (
        [folder] if is_alone and (_is_named(folder, _PROCESS) or folder.files_like(r"stack\.json")) else []
    )


def _files(folder: Folder) -> list[InputFile]:
    tensors = (file for below in folder.folders_like("dump_tensor_data") for file in below.files.values())
    return [*folder.files_like(r"(dump|stack|construct)\.json"), *_renamed(folder), *tensors]


def _step(folder: Folder) -> int:
    above = posixpath.basename(posixpath.dirname(folder.store.address(folder.path)))
    return int(found[1]) if (found := re.fullmatch(_STEP, above, re.IGNORECASE)) else 0


def _find(job: Folder) -> Iterator[Dump]:
    for file in _loose(job):
        # Nothing says that two such files are of one capture.
        step = re.search(_STEP, file.name, re.IGNORECASE)
        options = {"steps": {".": int(step[1]) if step else 0}, "dumps": {".": file.name}}
        yield Dump(MSPROBE.name, file.path, job.path, (file,), rank_in_name(file.name), options, series=file.path)
    processes: dict[str, list[Folder]] = defaultdict(list)
    for folder in sorted(_process_folders(job), key=_step):
        processes[folder.name.lower()].append(folder)
    ranks = {name: int(found[1]) for name in processes if (found := re.fullmatch(r"rank(\d+)", name))}
    # Beside ranks, processes without one are data loaders.
    others = [name for name in processes if ranks and name not in ranks]
    skipped = (Problem("warning", job.path, "probe_processes_skipped", {"names": others[:5], "count": len(others)}),)
    for name in ranks or processes:
        folders = {posixpath.relpath(folder.path or ".", job.path or "."): folder for folder in processes[name]}
        steps = {path: _step(folder) for path, folder in folders.items()}
        renamed = {path: file.name for path, folder in folders.items() for file in _renamed(folder)}
        yield Dump(
            MSPROBE.name,
            # Named after no step, so that the dump stays the same one as steps are added.
            posixpath.join(job.path, "step*", name),
            job.path,
            tuple(file for folder in processes[name] for file in _files(folder)),
            ranks.get(name),
            options={"steps": steps} | ({"dumps": renamed} if renamed else {}),
            problems=skipped if others and name == min(ranks) else (),
        )


MSPROBE = Format(
    "msprobe",
    2,
    lambda folder: bool(_process_folders(folder) or _loose(folder)),
    _find,
    f"{__name__}.read:read",
    family="accuracy",
    is_in_job_folder=True,
    subfolders=f"{_STEP}|{_PROCESS}",
    telling=r"(?!(stack|construct)\.json$|.*\.(pt|npy|bin)$).*",
    units=("step", "values_key"),
)
