"""The traces that PyTorch's profiler writes on a GPU."""

import gzip
import re
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from tracelake.dumps.archive import decompressed, is_compressed
from tracelake.dumps.dump import Dump, Format
from tracelake.dumps.folder import Folder, InputFile, rank_in_name, unpacked_limit
from tracelake.readers.files.contents import GPU_TRACE, HEAD_BYTES, candidates, fetched, head_of, kinds_of, text_of
from tracelake.text import decode

_BLOCK_BYTES = 4 << 20
_LABEL = r'"pid"\s*:\s*"\[((?:-?[A-Z]{2}\d{1,6})+)\]'
_NAMED = ".pt.trace.json"
# TensorBoard's handler writes `host_pid.time.pt.trace.json`.
_STAMPED = re.compile(r"(?P<worker>.+)\.(?P<time>\d{10,19})\.pt\.trace\.json(\.gz)?")


def _find(folder: Folder) -> Iterator[Dump]:
    files = (file for file in candidates(folder) if f"{file.name}.gz" not in folder.files)
    known = (file for file in files if _is_trace(folder, file))
    traces = {file: text_of(head_of(folder, file)) for file in known}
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


def _is_trace(folder: Folder, file: InputFile) -> bool:
    """One that is named so but cannot be made out gets a dump too, so that reading it says what is wrong."""
    try:
        return kinds_of(folder, file) in ([[GPU_TRACE], []] if _NAMED in file.name else [[GPU_TRACE]])
    except OSError:
        if ".json" in file.name:
            raise
        return False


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


def _last_block(folder: Folder, file: InputFile) -> str:
    """A trace taken on demand says what rank it is after its events."""
    return decode(b"".join(deque(_blocks(folder, file, skips=True), maxlen=2))[-HEAD_BYTES:])


def _blocks(folder: Folder, file: InputFile, *, skips: bool = False) -> Iterator[bytes]:
    with fetched(folder, file) as path, suppress(EOFError, zlib.error, gzip.BadGzipFile), decompressed(path) as text:
        text.seek(max(0, file.stamp.size - HEAD_BYTES) if skips and not is_compressed(path) else 0)
        while text.tell() <= unpacked_limit(file.stamp.size) and (block := text.read(_BLOCK_BYTES)):
            yield block


def _distributed(head: str, key: str) -> int | None:
    found = re.search(rf'(?s)"distributedInfo"\s*:\s*\{{(?:[^{{}}]|\{{[^{{}}]*+\}})*?"{key}"\s*:\s*(\d{{1,9}})\b', head)
    return int(found[1]) if found else None


KINETO = Format(
    "kineto",
    4,
    lambda folder: bool(candidates(folder)),
    _find,
    f"{__name__}.read:read",
    family="gpu",
    is_in_job_folder=True,
)
