"""Whether dumps are the capture that a run was made from. Paths cannot tell, since people reuse and rename folders."""

import tempfile
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from tracelake.build.origins import inputs_of, stamp_of
from tracelake.dumps.captures import Capture, assumed
from tracelake.dumps.dump import Dump
from tracelake.dumps.folder import InputFile
from tracelake.fingerprints import checksum
from tracelake.lake.manifest import Input, Origin, Source
from tracelake.readers.formats import FORMATS
from tracelake.storage import Store, storable

# The ranks of one capture stop together, to within what hosts' clocks usually differ by.
_SAME_CAPTURE_NS = 10 * 60 * 10**9
# Beside dumps of the run itself, a late rank may also be off by a wrong time zone.
_TIME_ZONES_NS = 15 * 3600 * 10**9
_TAIL_BYTES = 64


@dataclass(frozen=True)
class Match:
    # Those of a capture's dumps that belong to the run.
    dumps: tuple[Dump, ...] = ()
    # Whether times or content show it, rather than that nothing speaks against it.
    is_certain: bool = False


@dataclass
class Recogniser:
    """It reads a file only if no time tells, and the file's stamp has changed."""

    store: Store
    _checksums: dict[tuple[str, int], str | None] = field(default_factory=dict)

    def match(self, capture: Capture, source: Source) -> Match:
        if not source.origins:
            return Match(() if set(source.dumps).isdisjoint(capture.paths) else capture.dumps)
        kind = FORMATS.get(source.origins[0].reader)
        if not capture.dumps or not kind or kind.family != FORMATS[capture.dumps[0].reader].family:
            return Match()
        pairs = pair(capture, source.origins)
        if not pairs:
            return Match(capture.dumps if _are_late(capture.dumps, source.origins) else ())
        paths = capture.paths
        said = {index: self._is_same(capture.dumps[index], paths[index], origin) for index, origin in pairs.items()}
        if False not in said.values():
            joining = (
                dump for index, dump in enumerate(capture.dumps) if index in pairs or _is_near(dump, source.origins)
            )
            return Match(tuple(joining), True in said.values())
        # A folder that is being overwritten holds ranks of two captures. Only times tell those apart for sure: a job
        # that is run again may write the same for some ranks.
        if not any(_has_same_time(capture.dumps[index], origin) for index, origin in pairs.items()):
            return Match()
        return Match(tuple(capture.dumps[index] for index in sorted(said) if said[index] is not False), is_certain=True)

    def _is_same(self, dump: Dump, path: str, origin: Origin) -> bool | None:
        """None if nothing tells."""
        if dump.captured_ns and origin.captured_ns:
            return _has_same_time(dump, origin)
        if not dump.options.get("grows") and (is_same := self._has_same_content(dump, origin)) is not None:
            return is_same
        return None if path == origin.path else False

    def _has_same_content(self, dump: Dump, origin: Origin) -> bool | None:
        if origin.read_before_ns and not origin.files:
            return False if all(file.stamp.modified_ns > origin.read_before_ns for file in dump.files) else None
        known = ((file, origin.files.get(name)) for name, file in inputs_of(dump).items())
        votes = Counter(self._still_holds(file, was) for file, was in known if was and was.is_telling)
        if not votes[True] and not votes[False]:
            return None
        # A step's file is written once. Of other files, a few may have been mended or saved again.
        return not votes[False] if FORMATS[dump.reader].units else votes[True] >= votes[False]

    def _still_holds(self, file: InputFile, was: Input) -> bool | None:
        """Whether it begins with what was read of it. None if it cannot be read, or is being written."""
        if stamp_of(file) == was.stamp:
            return True
        if (file.path, was.size) not in self._checksums:
            self._checksums[file.path, was.size] = self._checksum(file, was.size)
        now = self._checksums[file.path, was.size]
        return None if now is None else now == was.checksum

    def _checksum(self, file: InputFile, size: int) -> str | None:
        try:
            with tempfile.TemporaryDirectory() as scratch:
                path = self.store.fetch(file.path, Path(scratch))
                with path.open("rb") as opened:
                    opened.seek(max(0, file.stamp.size - _TAIL_BYTES))
                    tail = opened.read().rstrip(b" \t\r\n\0")
                is_cut_off = not tail or (file.name.lower().endswith(".json") and tail[-1] not in b"}]")
                return None if is_cut_off else checksum(path, size)
        except OSError:
            return None


def pair(capture: Capture, origins: Sequence[Origin]) -> dict[int, Origin]:
    """By a dump's place in the capture, what the run holds for that dump or else for its rank."""
    paths = capture.paths
    dumps_at, origins_at = Counter(paths), Counter(origin.path for origin in origins)
    keys: list[Callable[[str, Dump | Origin], Hashable | None]] = [
        lambda path, each: None if each.is_rank_assumed else (path, each.rank),
        lambda path, each: None if each.device is None else (path, each.device),
        lambda path, each: path if dumps_at[path] == origins_at[path] == 1 else None,
        lambda path, each: each.rank,
    ]
    pairs: dict[int, Origin] = {}
    for key in keys:
        taken = {origin.rank for origin in pairs.values()}
        free = {key(origin.path, origin): origin for origin in origins if origin.rank not in taken}
        free.pop(None, None)
        for index, dump in enumerate(capture.dumps):
            if index not in pairs and (origin := free.pop(key(paths[index], dump), None)):
                pairs[index] = origin
    return pairs


def renumbered(capture: Capture, origins: Sequence[Origin]) -> Capture:
    """An assumed rank depends on which dumps are there. Once some have gone, the rest keep the numbers they had."""
    pairs = pair(capture, origins)
    if len(pairs) == len(origins) and all(origin.is_rank_assumed for origin in origins):
        return capture
    named = {dump.rank for dump in capture.dumps if not dump.is_rank_assumed}
    taken = named | {origin.rank for origin in origins}
    dumps = list(capture.dumps)
    for index, dump in enumerate(dumps):
        if dump.is_rank_assumed:
            origin = pairs.get(index)
            wanted = [dump.rank] if origin is None and dump.rank is not None else []
            free = (rank for ranks in (wanted, count()) for rank in ranks if rank not in taken)
            rank = origin.rank if origin and origin.rank not in named else next(free)
            taken.add(rank)
            dumps[index] = assumed(dump, rank)
    return replace(capture, dumps=tuple(dumps))


def source_of(capture: Capture) -> Source:
    return Source(storable(capture.location), capture.paths)


def _has_same_time(dump: Dump, origin: Origin) -> bool:
    """Until collection has stopped, the time at which it began stands in."""
    return bool(dump.captured_ns and origin.captured_ns) and (
        dump.captured_ns in (origin.captured_ns, origin.began_ns) or origin.captured_ns == dump.began_ns
    )


def _is_near(dump: Dump, origins: Sequence[Origin], limit_ns: int = _TIME_ZONES_NS) -> bool:
    """True if no time tells."""
    apart = (abs(dump.captured_ns - each.captured_ns) for each in origins if dump.captured_ns and each.captured_ns)
    first = next(apart, 0)
    return first < limit_ns or any(ns < limit_ns for ns in apart)


def _are_late(dumps: Sequence[Dump], origins: Sequence[Origin]) -> bool:
    """Of ranks that the run lacks, where none of its own dumps is left beside them."""
    is_timed = any(dump.captured_ns for dump in dumps)
    if is_timed != any(origin.captured_ns for origin in origins):
        return False
    if is_timed:
        return all(_is_near(dump, origins, _SAME_CAPTURE_NS) for dump in dumps)
    return not any(dump.is_rank_assumed for dump in dumps)
