"""The operation traces of ByteDance's straggler study: `trace-NAME.parquet`, with `meta-NAME.yaml` beside it."""

from collections.abc import Iterator

from tracelake.dumps.dump import Dump, Format
from tracelake.dumps.folder import Folder, InputFile


def _pairs(folder: Folder) -> list[tuple[InputFile, InputFile]]:
    metas = {file.name[5:].rpartition(".")[0].lower(): file for file in folder.files_like(r"meta-.+\.ya?ml")}
    traces = {file.name[6:-8].lower(): file for file in folder.files_like(r"trace-.+\.parquet")}
    return [(trace, metas[name]) for name, trace in sorted(traces.items()) if name in metas]


def _find(folder: Folder) -> Iterator[Dump]:
    from tracelake.readers.formats.operation_traces.read import ranks_in

    for trace, meta in _pairs(folder):
        # A file that names no rank still gets a dump, so that reading it says what is wrong.
        for rank in ranks_in(folder, trace) or [0]:
            yield Dump(OPERATION_TRACES.name, trace.path, folder.path, (trace, meta), rank)


OPERATION_TRACES = Format(
    "operation-trace",
    1,
    lambda folder: bool(_pairs(folder)),
    _find,
    f"{__name__}.read:read",
    family="operations",
    is_in_job_folder=True,
)
