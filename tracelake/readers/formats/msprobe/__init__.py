"""msProbe's accuracy dumps: `step<N>/rank<R>/dump.json`, with stacks, module structure and tensors beside it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from tracelake.dumps.dump import Dump, Format, Problem
from tracelake.dumps.folder import Folder, InputFile

_STEP = r"step(\d{1,9})"
_PROCESS = r"rank(\d{0,9})|proc\d+|pid\d+"


def _has_dump(folder: Folder) -> bool:
    return bool(folder.files_like(r"(dump|construct)\.json"))


def _is_named(folder: Folder | None, pattern: str) -> bool:
    return bool(folder and re.fullmatch(pattern, folder.name, re.IGNORECASE))


def _process_folders(folder: Folder) -> list[Folder]:
    """Those of a job. One step's or one rank's folder counts as a job unless the search came through the one above."""
    is_job_s_step = folder.parent is not None and _is_named(folder, _STEP)
    steps = folder.folders_like(_STEP) + ([] if is_job_s_step else [folder])
    found = [below for step in steps for below in step.folders_like(_PROCESS)]
    found = found if any(map(_has_dump, found)) else []
    is_step_s_process = folder.parent is not None and _is_named(folder, _PROCESS)
    is_alone = not is_step_s_process and folder.files_like(r"dump\.json")
    return found or (
        [folder] if is_alone and (_is_named(folder, _PROCESS) or folder.files_like(r"stack\.json")) else []
    )


def _files(folder: Folder) -> list[InputFile]:
    tensors = (file for below in folder.folders_like("dump_tensor_data") for file in below.files.values())
    return [*folder.files_like(r"(dump|stack|construct)\.json"), *tensors]


def _step(folder: Folder) -> int:
    above = posixpath.basename(posixpath.dirname(folder.store.address(folder.path)))
    return int(found[1]) if (found := re.fullmatch(_STEP, above, re.IGNORECASE)) else 0


def _find(job: Folder) -> Iterator[Dump]:
    processes: dict[str, list[Folder]] = defaultdict(list)
    for folder in sorted(_process_folders(job), key=_step):
        processes[folder.name.lower()].append(folder)
    ranks = {name: int(found[1]) for name in processes if (found := re.fullmatch(r"rank(\d+)", name))}
    # Beside ranks, processes without one are data loaders.
    others = [name for name in processes if ranks and name not in ranks]
    skipped = (Problem("warning", job.path, "probe_processes_skipped", {"names": others[:5], "count": len(others)}),)
    for name in ranks or processes:
        steps = {posixpath.relpath(folder.path or ".", job.path or "."): _step(folder) for folder in processes[name]}
        yield Dump(
            MSPROBE.name,
            # Named after no step, so that the dump stays the same one as steps are added.
            posixpath.join(job.path, "step*", name),
            job.path,
            tuple(file for folder in processes[name] for file in _files(folder)),
            ranks.get(name),
            options={"steps": steps},
            problems=skipped if others and name == min(ranks) else (),
        )


MSPROBE = Format(
    "msprobe",
    2,
    lambda folder: bool(_process_folders(folder)),
    _find,
    f"{__name__}.read:read",
    family="accuracy",
    is_in_job_folder=True,
    subfolders=f"{_STEP}|{_PROCESS}",
    telling=r"dump\.json",
    units=("step", "values_key"),
)
