"""The traces that PyTorch's profiler writes on a GPU."""

import gzip
import re
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tracelake.dumps.archive import decompressed, is_compressed
from tracelake.dumps.dump import Dump, Format
from tracelake.dumps.folder import Folder, InputFile, rank_in_name, unpacked_limit
from tracelake.text import decode

HEAD_BYTES = 1 << 17
_BLOCK_BYTES = 4 << 20
_LABEL = r'"pid"\s*:\s*"\[((?:-?[A-Z]{2}\d{1,6})+)\]'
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
    heads = {file: _head(folder, file) for file in folder.files_like(_NAME) if f"{file.name}.gz" not in folder.files}
    traces = {file: head for file, head in heads.items() if ".pt.trace.json" in file.name or is_gpu_trace(head)}
    for file, head in traces.items():
        stamped = _STAMPED.fullmatch(file.name)
        time = min(int(stamped["time"].ljust(19, "0")), 2**62) if stamped else None
        # Without ranks, two traces are two experiments sooner than two workers.
        dump = Dump(KINETO.name, file.path, folder.path, (file,), process="?", captured_ns=time)
        if not re.search(_LABEL, head):
            yield _ranked(dump, head if "distributedInfo" in head else _last_block(folder, file))
        elif not any(other.name.startswith(f"{_merged_id(file)}-") for other in traces):
            # SGLang leaves each rank's own trace beside the merged one, and those hold more.
            yield from _merged_ranks(folder, dump)


def is_gpu_trace(head: str) -> bool:
    is_object = head.lstrip("\ufeff \t\r\n").startswith("{") and ('"traceEvents"' in head or '"schemaVersion"' in head)
    return bool(is_object and _TELLTALE.search(head))


def _ranked(dump: Dump, text: str) -> Dump:
    rank, world_size = (_distributed(text, key) for key in ("rank", "world_size"))
    return replace(dump, rank=rank_in_name(dump.files[0].name) if rank is None else rank, world_size=world_size)


def _merged_id(file: InputFile) -> str:
    return file.name.removeprefix("merged-").partition(".trace.json")[0]


def _merged_ranks(folder: Folder, dump: Dump) -> Iterator[Dump]:
    """SGLang merges the ranks' traces, and puts a label such as [TP01-PP00] before each process."""
    labels, tail = set[str](), ""
    for block in _blocks(folder, dump.files[0]):
        text = tail + block.replace(b"\0", b"").decode("ascii", "ignore")
        labels, tail = labels | set(re.findall(_LABEL, text)), text[-100:]
    places = {label: {kind: int(number) for kind, number in re.findall(r"([A-Z]+)(\d+)", label)} for label in labels}
    in_order = sorted(labels, key=lambda label: [places[label].get(kind, 0) for kind in ("PP", "DP", "TP", "EP")])
    # Within one pipeline stage and engine, its tensor rank is the global one.
    tensor_ranks = [places[label].get("TP", 0) for label in in_order]
    for rank, label in zip(
        tensor_ranks if len(set(tensor_ranks)) == len(labels) else range(len(labels)), in_order, strict=True
    ):
        yield replace(dump, rank=rank, options={"label": f"[{label}]"})


def _head(folder: Folder, file: InputFile) -> str:
    head = folder.store.read(file.path, HEAD_BYTES)
    if head.startswith(b"\x1f\x8b"):
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, 8 * HEAD_BYTES)
        except zlib.error:
            return ""
    return decode(head)


def _last_block(folder: Folder, file: InputFile) -> str:
    """A trace taken on demand says what rank it is after its events."""
    return decode(b"".join(deque(_blocks(folder, file, skips=True), maxlen=2))[-HEAD_BYTES:])


def _blocks(folder: Folder, file: InputFile, *, skips: bool = False) -> Iterator[bytes]:
    with TemporaryDirectory() as scratch, suppress(EOFError, zlib.error, gzip.BadGzipFile):
        path = folder.store.fetch(file.path, Path(scratch))
        with decompressed(path) as text:
            text.seek(max(0, file.stamp.size - HEAD_BYTES) if skips and not is_compressed(path) else 0)
            while text.tell() <= unpacked_limit(file.stamp.size) and (block := text.read(_BLOCK_BYTES)):
                yield block


def _distributed(head: str, key: str) -> int | None:
    found = re.search(rf'(?s)"distributedInfo"\s*:\s*\{{(?:[^{{}}]|\{{[^{{}}]*+\}})*?"{key}"\s*:\s*(\d{{1,9}})\b', head)
    return int(found[1]) if found else None


KINETO = Format("kineto", 2, _recognises, _find, f"{__name__}.read:read", family="gpu", is_in_job_folder=True)
