"""What discovery knows of a dump, and how a format makes itself known."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from tracelake.dumps.folder import Folder, InputFile
from tracelake.messages import render

Severity = Literal["error", "warning"]
# The key of the problem that stands for the traces which a first look leaves out.
TRACE_UNREAD = "trace_unread"


@dataclass(frozen=True)
class Problem:
    severity: Severity
    path: str
    key: str
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.path}: {render(self.key, self.arguments)}"


@dataclass(frozen=True)
class Dump:
    """What one rank left of one capture. Paths start at the root of the store."""

    reader: str
    # The dump's own folder, which is not searched further, or its main file.
    path: str
    # The folder that holds this dump and its fellows.
    job: str
    # All that the reader may open. The rank is converted again when one of them changes, and only then.
    files: tuple[InputFile, ...]
    rank: int | None = None
    # What the reader needs to know besides, such as which of a file's devices is this rank. JSON values only.
    options: Mapping[str, Any] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    # The rest helps to sort dumps into captures. Without a rank, dumps of one `process` are repeats of each other.
    process: str | None = None
    device: int | None = None
    world_size: int | None = None
    began_ns: int | None = None
    # When collection stopped. Dumps of one rank that differ in it are different captures.
    captured_ns: int | None = None
    is_rank_assumed: bool = False
    # Of exported files that do not say what job they are of: only those of one series can be one capture.
    series: str = ""
    first_kernel_ns: int | None = None


@dataclass(frozen=True)
class Format:
    """A kind of dump. Its module stays light: `read` is imported only when there is something to convert."""

    name: str
    # Raise it whenever `read` would write other rows. Dumps of this format, and no others, are then converted again.
    version: int
    # Whether a folder holds such dumps, from names alone.
    recognises: Callable[[Folder], bool]
    # The dumps in a folder that it recognises. It may read small files.
    find: Callable[[Folder], Iterable[Dump]]
    # "module:function" of a function that takes a `Conversion`.
    read: str
    # Dumps of different families never share a run.
    family: str = "profile"
    # Whether `recognises` sees the folder of a whole job, as for loose files, rather than that of one rank.
    is_in_job_folder: bool = False
    # The same, where that depends on the folder.
    stands_alone: Callable[[Folder], bool] = lambda folder: False
    # The subfolders of a job's folder that are part of its dumps, as a regular expression.
    subfolders: str | None = None
    # The files whose content differs between captures, by name. They tell captures apart where no time does.
    telling: str = r"(?!(profiler_info(_\d+)?|profiler_metadata|info|sample)\.json|meta-.*\.ya?ml).*"
    # By name: the small files that list the kernels, and the traces that a first look can then leave unread.
    kernel_tables: str | None = None
    traces: str | None = None
    # Where files are added as the job goes on, and each is written once: the columns that tell their rows apart.
    units: tuple[str, ...] = ()
    # The steps that a dump covers; asked only where a rank was captured more than once.
    steps: Callable[[Folder, Dump], frozenset[int]] = lambda folder, dump: frozenset()
