"""A first look: traces wait for a later run, where a dump's small files hold its kernels."""

import posixpath
import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace

from tracelake.build.identity import pair
from tracelake.build.origins import inputs_of
from tracelake.dumps.captures import Capture
from tracelake.dumps.dump import TRACE_UNREAD, Dump, Problem
from tracelake.dumps.folder import InputFile
from tracelake.lake.manifest import Origin
from tracelake.messages import ranges
from tracelake.readers.formats import FORMATS


def with_traces_of(capture: Capture, ranks: Collection[int] | None, origins: Sequence[Origin]) -> Capture:
    """The capture without the traces of other ranks than these. `origins` are the run's, which loses none it has."""
    if ranks is None:
        return capture
    if absent := set(ranks) - {dump.rank for dump in capture.dumps}:
        warnings.warn(f"{capture.location} has no rank {ranges(absent)} to read a trace of", stacklevel=2)
    held = pair(capture, origins)
    dumps = (
        dump if dump.rank in ranks else _without_traces(dump, held.get(index))
        for index, dump in enumerate(capture.dumps)
    )
    return replace(capture, dumps=tuple(dumps))


def _without_traces(dump: Dump, held: Origin | None) -> Dump:
    kind = FORMATS[dump.reader]
    traces = _files_like(dump, kind.traces)
    if not traces or not any(file.stamp.size for file in _files_like(dump, kind.kernel_tables).values()):
        return dump
    names = {name for name, file in inputs_of(dump).items() if file in traces.values()}
    # A run of 0.1.0 lists no files, and has read them all.
    if held and (not held.files or not names.isdisjoint(held.files)):
        return dump
    largest = max(traces.values(), key=lambda file: file.stamp.size)
    unread = Problem("warning", largest.path, TRACE_UNREAD, {"bytes": sum(f.stamp.size for f in traces.values())})
    known_as = {name: kinds for name, kinds in dump.options.get("known_as", {}).items() if name not in traces}
    return replace(
        dump,
        files=tuple(file for file in dump.files if file not in traces.values()),
        options={**dump.options, "known_as": known_as},
        problems=(*dump.problems, unread),
    )


def _files_like(dump: Dump, pattern: str | None) -> dict[str, InputFile]:
    """By their paths from the job's folder. A file that was renamed goes by its kind."""
    known_as = dump.options.get("known_as", {})
    named = ((posixpath.relpath(file.path, dump.job or "."), file) for file in dump.files)
    return {
        name: file
        for name, file in named
        if pattern and any(re.fullmatch(pattern, kind, re.IGNORECASE) for kind in known_as.get(name, [file.name]))
    }
