"""The traces that PyTorch's profiler writes on a GPU."""

import re
import zlib
from collections.abc import Iterator

from tracelake.dumps.dump import Dump, Format
from tracelake.dumps.folder import Folder, InputFile
from tracelake.text import decode

HEAD_BYTES = 1 << 17
_NAME = r".*\.json(\.gz)?"
_HINT = re.compile(r"trace|rank|kineto|prof|gpu|cuda|\.gz$", re.IGNORECASE)
_TELLTALE = re.compile(
    r'"(deviceProperties|distributedInfo|baseTimeNanoseconds)"|"cat"\s*:\s*"(cpu_op|cuda_runtime|[kK]ernel)"'
)
# TensorBoard's handler writes `host_pid.time.pt.trace.json`.
_STAMPED = re.compile(r"(?P<worker>.+)\.(?P<time>\d{10,19})\.pt\.trace\.json(\.gz)?")


def _recognises(folder: Folder) -> bool:
    # A trace can have any name; a small file with no hint in its name is some other JSON.
    return any(file.stamp.size >= 2048 or _HINT.search(file.name) for file in folder.files_like(_NAME))


def _find(folder: Folder) -> Iterator[Dump]:
    for file in folder.files_like(_NAME):
        head = "" if f"{file.name}.gz" in folder.files else _head(folder, file)
        is_named_so = ".pt.trace.json" in file.name and f"{file.name}.gz" not in folder.files
        is_trace = head.lstrip("\ufeff \t\r\n").startswith("{") and (
            '"traceEvents"' in head or '"schemaVersion"' in head
        )
        if not (is_named_so or (is_trace and _TELLTALE.search(head))):
            continue
        rank, world_size = (_distributed(head, key) for key in ("rank", "world_size"))
        if rank is None and (named := re.search(r"rank[-_]?(\d{1,6})(?!\d)", file.name, re.IGNORECASE)):
            rank = int(named[1])
        stamped = _STAMPED.fullmatch(file.name)
        yield Dump(
            KINETO.name,
            file.path,
            folder.path,
            (file,),
            rank,
            # Without ranks, two traces are two experiments sooner than two workers.
            process="?",
            world_size=world_size,
            captured_ns=min(int(stamped["time"].ljust(19, "0")), 2**62) if stamped else None,
        )


def _head(folder: Folder, file: InputFile) -> str:
    head = folder.store.read(file.path, HEAD_BYTES)
    if head.startswith(b"\x1f\x8b"):
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, 8 * HEAD_BYTES)
        except zlib.error:
            return ""
    return decode(head)


def _distributed(head: str, key: str) -> int | None:
    found = re.search(rf'(?s)"distributedInfo"\s*:\s*\{{(?:[^{{}}]|\{{[^{{}}]*+\}})*?"{key}"\s*:\s*(\d{{1,9}})\b', head)
    return int(found[1]) if found else None


KINETO = Format("kineto", 2, _recognises, _find, f"{__name__}.read:read", family="gpu", is_in_job_folder=True)
