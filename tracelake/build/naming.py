"""Which run a capture is. A name is recorded with its source, and never renumbered."""

import posixpath
import re
from collections.abc import Sequence
from itertools import count

import msgspec

from tracelake.dumps.archive_store import is_archive
from tracelake.dumps.captures import Capture
from tracelake.errors import UsageError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import RUN_NAME, Lake, source_path
from tracelake.lake.manifest import Source
from tracelake.storage import storable

_LONGEST = 100
# In a path such as run=null, other tools read these as something else than text.
_RESERVED = ("null", "true", "false", "nan", "inf", "infinity", "epoch")


def default_name(location: str, top: str) -> str:
    """From the address of a job's folder: its path below the address `top`, or its own name if it is not below."""
    text = location.removeprefix(f"{top}/") if location.startswith(f"{top}/") else posixpath.basename(location)
    if is_archive(text):
        text = re.sub(r"(?i)(\.tar)?\.\w+$", "", text)
    name = re.sub(r"[^A-Za-z0-9._-]+", "-", text).strip("-.")
    if not text.isascii() or len(name) > _LONGEST:
        # Folders named in Chinese would else all reduce to the same name.
        name = f"{name[:_LONGEST]}-{fingerprint(ascii(text))[:6]}".lstrip("-")
    return name if RUN_NAME.fullmatch(name) and name.lower() not in _RESERVED else f"run-{name}".rstrip("-")


def distinct_name(lake: Lake, name: str, location: str, top: str) -> str:
    """Jobs under one folder may reduce to one name, as `a/b`, `a-b` and `a-b.zip` do. All but the first get a mark."""

    def is_a_neighbours(source: Source | None) -> bool:
        folder = f"{source.location}/" if source else ""
        return folder.startswith(f"{storable(top)}/") and not folder.startswith(f"{storable(location)}/")

    marked = f"{name}-{fingerprint(ascii(location.removeprefix(top)))[:6]}"
    # The claim is asked first, since it is far smaller than a manifest.
    is_taken = is_a_neighbours(lake.record(source_path(name), Source)) and is_a_neighbours(lake.source(name))
    return marked if is_taken or lake.store.stamp(source_path(marked)) else name


def check_name(name: str) -> str:
    if not RUN_NAME.fullmatch(name) or name.lower() in _RESERVED:
        raise UsageError(
            f"{name!r} cannot name a run: use up to 128 letters, digits, '.', '_' and '-', starting with a letter, "
            f"and none of {', '.join(_RESERVED)}"
        )
    return name


def claim_names(lake: Lake, base: str, captures: Sequence[Capture], *, is_asked_for: bool) -> list[str]:
    """The run of each capture of one job: `base`, `base-2` and so on, in the order that they were first seen."""
    sources = [_source(capture) for capture in captures]
    if is_asked_for and len(captures) == 1:
        lake.store.create(source_path(base), msgspec.json.encode(sources[0]))
        return [base]
    taken = [name for name in lake.names() if re.fullmatch(rf"{re.escape(base)}(-\d+)?", name)]
    recorded = {name: source for name in taken if (source := lake.source(name))}
    is_foreign = base in recorded and recorded[base].location != sources[0].location
    if is_foreign and not is_asked_for:
        raise UsageError(
            f"the run {base} was made from {recorded[base].location}, not {sources[0].location}. "
            f"Choose another name with --name, or give --name {base} to make this its next version"
        )
    names: list[str] = []
    for source in sources:
        name = next((name for name, known in recorded.items() if name not in names and _is_same(known, source)), None)
        if name is None and is_foreign and base not in names:
            name = base
        names.append(name or _claim_next(lake, base, source, names))
    return names


def _claim_next(lake: Lake, base: str, source: Source, used: Sequence[str]) -> str:
    for name in (base if number == 1 else f"{base}-{number}" for number in count(1)):
        if name in used:
            continue
        if lake.store.create(source_path(name), msgspec.json.encode(source)):
            return name
        # Another writer may have claimed it just now, for this capture or for another job.
        known = lake.source(name)
        if known and _is_same(known, source):
            return name
        if name == base and known and known.location != source.location:
            raise UsageError(f"the run {base} was made from {known.location}. Choose another name with --name")
    raise AssertionError


def _source(capture: Capture) -> Source:
    return Source(storable(capture.location), tuple(storable(capture.relative(dump.path)) for dump in capture.dumps))


def _is_same(known: Source, source: Source) -> bool:
    return known.location == source.location and not set(known.dumps).isdisjoint(source.dumps)
