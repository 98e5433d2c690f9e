"""Recording what a rank was read from, and seeing what its dump has lost since."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping

from tracelake.dumps.dump import Dump
from tracelake.dumps.folder import InputFile
from tracelake.fingerprints import fingerprint
from tracelake.lake.manifest import ERRORS_KEPT, Input, Origin, Part
from tracelake.readers.formats import FORMATS
from tracelake.storage import storable

# A folder of tensors has far too many files to list in a manifest, and stands there as `FOLDER/*` with their count.
_LISTED_FILES = 100
_ALL_FILES = "*"


def inputs_of(dump: Dump) -> dict[str, InputFile]:
    """By their paths from the dump's folder, which a renaming of that folder does not change."""
    is_folder = all(file.path.startswith(f"{dump.path}/") for file in dump.files)
    home = dump.path if is_folder else dump.job
    return {storable(file.path.removeprefix(f"{home}/")): file for file in dump.files}


def stamp_of(file: InputFile) -> str:
    return fingerprint(file.stamp)[:12]


def origin_of(dump: Dump, part: Part, checksums: Mapping[str, str | None]) -> Origin:
    """`checksums` names files by their paths in the store. A dump that grows has none."""
    telling, files, others = re.compile(FORMATS[dump.reader].telling, re.IGNORECASE), {}, defaultdict(list)
    unread = {error.partition(": ")[0] for error in part.errors}
    for name, file in inputs_of(dump).items() if checksums else ():
        is_telling = bool(telling.fullmatch(file.name))
        # A file that could not be read may yet be mended. Past the errors that a part lists, any might be one.
        is_read = len(part.errors) < ERRORS_KEPT and storable(file.path.removeprefix(f"{dump.job}/")) not in unread
        files[name] = Input(file.stamp.size, stamp_of(file), checksums[file.path], is_telling and is_read)
        if not is_telling:
            others[posixpath.dirname(name)].append(name)
    for folder, names in others.items():
        if len(names) > _LISTED_FILES:
            content = fingerprint([files.pop(name).checksum for name in names])
            files[posixpath.join(folder, _ALL_FILES)] = Input(len(names), "", content, is_telling=False)
    times = dump.began_ns, dump.captured_ns
    return Origin(part.rank, part.path, part.reader, dump.device, dump.is_rank_assumed, *times, files)


def lost_files(old: Origin, new: Origin) -> list[str]:
    return [
        name
        for name, was in old.files.items()
        if name not in new.files or (posixpath.basename(name) == _ALL_FILES and new.files[name].size < was.size)
    ]


def has_shrunk(old: Origin, new: Origin) -> bool:
    """A table that is cut at the end of a row reads without an error."""
    return any(was.is_telling and new.files.get(name, was).size < was.size for name, was in old.files.items())


def changed_files(old: Origin, new: Origin) -> list[str]:
    """Those that were added, too."""
    return [
        name for name, now in new.files.items() if name not in old.files or old.files[name].checksum != now.checksum
    ]
