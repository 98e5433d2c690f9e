"""The `PROF_*` folders of msprof, exported or raw, their files handed over alone, and the `JOB*` folders of 2020."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from tracelake.dumps.dump import Dump, Format, Problem
from tracelake.dumps.folder import Folder, InputFile, rank_in_name
from tracelake.readers.cann.names import DATABASE as DATABASE
from tracelake.readers.cann.names import KERNEL_SOURCES, OUTPUT, PARTS, RAW_2020
from tracelake.readers.cann.renamed import TWINS, Kinds, as_option, stand_ins
from tracelake.readers.files.contents import candidates
from tracelake.readers.files.json_file import as_integer, peek_object

_EXPORTED = r".*\.(csv|json|db|db-wal)"
_DESCRIPTIVE = r"(info\.json|start_info|end_info|sample\.json)(\.\d+)?"
_STAMPED_DATABASE = r"msprof(_\d+)*\.db"
_AS_WRITTEN = r"\w+_\d{14,17}(_\w+)?\.(csv|json|db)|README.*|communication(_matrix|_analyzer)?\.\w+"
_TELLING = rf"(op_summary|task_time|step_trace)(_slice|_\d+)*\.csv|msprof(_slice)?(_\d+)+\.json|{_STAMPED_DATABASE}"


def _is_prof(folder: Folder) -> bool:
    parts = folder.folders_like(PARTS)
    has_info = any(part.files_like(r"info\.json(\.\d+)?") or part.folders_like("summary|timeline") for part in parts)
    return bool(has_info or folder.folders_like(OUTPUT) or (parts and folder.name.startswith("PROF_")))


def _has_loose_files(folder: Folder) -> bool:
    return bool(folder.files_like(_TELLING))


def exported_files(prof: Folder, device: int | None = None) -> list[InputFile]:
    """What the vendor's exporter left in a PROF folder."""
    old = [old for part in _parts(prof, device) for old in part.folders_like("summary|timeline")]
    folders = [prof, *prof.folders_like(f"{OUTPUT}|analyze"), *old]
    return [file for folder in folders for file in folder.files_like(_EXPORTED) if "prof_rule" not in file.name]


def raw_files(prof: Folder, device: int | None = None) -> list[InputFile]:
    """What collection left in a PROF folder."""
    folders = [folder for part in _parts(prof, device) for folder in (part, *part.folders_like("data"))]
    return [file for folder in folders for file in folder.files.values() if not file.name.endswith(".complete")]


def has_kernel_source(files: list[InputFile]) -> bool:
    return any(re.fullmatch(KERNEL_SOURCES, file.name, re.IGNORECASE) for file in files)


def _renamed(folder: Folder, exported: list[InputFile]) -> Kinds:
    """The folder's files that stand in for a kind which the export lacks."""
    as_written = set(folder.files_like(rf"{_AS_WRITTEN}|{_TELLING}"))
    held = {re.sub(r"(_\d+|_slice)+\.", ".", file.name.lower()) for file in exported}
    others = (file for file in candidates(folder) if file not in as_written and rank_in_name(file.name) is None)
    return stand_ins(folder, others, held, TWINS)


def _parts(prof: Folder, device: int | None) -> list[Folder]:
    return prof.folders_like(PARTS if device is None else f"host|device_0*{device}")


def _find(folder: Folder) -> Iterator[Dump]:
    devices = sorted({int(part.name[7:]) for part in folder.folders_like(r"device_\d{1,9}")})
    dumps = [_of_device(folder, device, devices) for device in devices] or [_of_device(folder, None, [])]
    ranks = [dump.rank for dump in dumps]
    for dump in dumps:
        # One process has one rank id, however many devices it drives.
        yield dump if ranks.count(dump.rank) == 1 else replace(dump, rank=None)


def _of_device(prof: Folder, device: int | None, devices: list[int]) -> Dump:
    parts = sorted(_parts(prof, device), key=lambda part: part.name.lower() == "host")
    info, end = (
        peek_object(prof, [file for part in parts for file in part.files_like(rf"{name}(\.\d+)?")])
        for name in (r"info\.json", "end_info")
    )
    start = peek_object(prof, [file for part in parts for file in part.files_like(r"start_info(\.\d+)?")])
    exported = exported_files(prof, device)
    renamed = {
        file: kinds for inner in (prof, *prof.folders_like(OUTPUT)) for file, kinds in _renamed(inner, exported).items()
    }
    exported = list({*exported, *renamed})
    is_exported = has_kernel_source(exported) or any(kinds[0] in TWINS.values() for kinds in renamed.values())
    is_raw = not is_exported and any(part.folders_like("data") for part in parts)
    described = [file for part in parts for file in part.files_like(_DESCRIPTIVE)]
    files = [*exported, *(raw_files(prof, device) if is_raw else described)]
    has_device_data = any(data.files for part in parts[:1] for data in part.folders_like("data"))
    problems = []
    if start and not any(file.name.startswith("end_info") for file in described):
        may_have_kernels = has_device_data or any(re.search(r"op_summary|task_time|\.db$", f.name) for f in exported)
        is_lost = device is not None and not may_have_kernels
        severity, key = ("error", "capture_aborted") if is_lost else ("warning", "capture_unfinished")
        problems.append(Problem(severity, prof.path, key))  # type: ignore[arg-type]
    rank = as_integer(info.get("rank_id"))
    began_us = as_integer(start.get("collectionTimeBegin"))
    stopped_us = as_integer(end.get("collectionTimeEnd")) or began_us
    return Dump(
        # A launcher or a data loader leaves a folder too. It is no rank of the job.
        (MSPROF_HOST if parts and device is None and not is_exported else MSPROF).name,
        prof.path,
        posixpath.dirname(prof.path),
        tuple(sorted(files, key=lambda file: file.path)),
        rank if rank is not None and 0 <= rank < 2**31 else None,
        options={
            "devices": devices,
            "device": device,
            "is_raw": is_raw,
            **as_option(renamed, posixpath.dirname(prof.path)),
        },
        problems=tuple(problems),
        # Processes that share a device are separate captures.
        process=str(info.get("hostname") or "") or (None if device is None else "?"),
        device=device,
        began_ns=began_us * 1000 if began_us and 0 < began_us < 2**53 else None,
        captured_ns=stopped_us * 1000 if stopped_us and 0 < stopped_us < 2**53 else None,
    )


def loose_dumps(folder: Folder) -> Iterator[Dump]:
    """Nothing ties loose databases together, so each is a capture. Text joins one that the exporter stamped."""
    databases = folder.files_like(_STAMPED_DATABASE)
    text = folder.files_like(r"(?!.*rank[-_]?\d)([a-z_]|l2)+(_\d+|_slice)*\.(csv|json)")
    is_one = len(databases) == 1 and re.search(r"\d{14}", databases[0].name)
    for files in [[*databases, *text]] if is_one else [*([file] for file in databases), text]:
        if telling := [file for file in files if re.fullmatch(_TELLING, file.name, re.IGNORECASE)]:
            renamed = _renamed(folder, files) if text and text[0] in files else {}
            options, path = as_option(renamed, folder.path), telling[0].path
            yield Dump(
                MSPROF_LOOSE.name,
                path,
                folder.path,
                tuple(dict.fromkeys([*files, *renamed])),
                options=options,
                process=folder.path or ".",
            )


def _recognises_2020(folder: Folder) -> bool:
    return any(inner.files_like(RAW_2020) for inner in (folder, *folder.folders_like("data")))


def _find_2020(folder: Folder) -> Iterator[Dump]:
    files = [file for inner in (folder, *folder.folders_like("data")) for file in inner.files_like(r".*\.slice_\d+")]
    devices = sorted({int(found[1]) for file in files if (found := re.fullmatch(RAW_2020, file.name))})
    for device in devices:
        own = tuple(file for file in files if len(devices) == 1 or f".{device}.slice_" in file.name)
        yield Dump(MSPROF_2020.name, folder.path, posixpath.dirname(folder.path), own, process="?", device=device)


MSPROF = Format(
    "msprof",
    3,
    _is_prof,
    _find,
    f"{__name__}.read:read",
    kernel_tables=r"op_summary\w*\.csv",
    traces=r"msprof(_slice|_\d+)*\.(json|db|db-wal)",
)
# Found by MSPROF.
MSPROF_HOST = replace(MSPROF, name="msprof_host", recognises=lambda folder: False, family="host")
MSPROF_LOOSE = replace(
    MSPROF, name="msprof_files", recognises=_has_loose_files, find=loose_dumps, is_in_job_folder=True
)
MSPROF_2020 = Format("msprof_2020", 3, _recognises_2020, _find_2020, "tracelake.readers.formats.raw.job_2020:read")
