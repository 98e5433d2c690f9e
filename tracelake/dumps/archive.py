"""One `.zip` or `.tar(.gz)` file. No name from it is ever used as a path on disk, so no entry can escape."""

import bz2
import gzip
import lzma
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

from tracelake.dumps.folder import unpacked_limit
from tracelake.text import decode

ARCHIVE = r".+\.(zip|tar|tgz|tar\.(gz|bz2|xz))"
ENTRY_LIMIT = 2_000_000
_MANY_ENTRIES = 50_000
_HEADER_LIMIT_BYTES = 16 << 20
_HEAD_BYTES = 1 << 17
_ALL_HEADS_BYTES = 128 << 20
# What discovery looks into. A tar file can be read only from its start, so these are kept on the way.
_DESCRIPTIVE = re.compile(r"(info|metadata|step_trace_time|\.json)[^/]*$")
_EXPORTED = re.compile(r"(?i)_output/[^/]*\.json$|/timeline/")
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, RuntimeError)


class ArchiveError(OSError):
    """An archive is damaged or refused. It is an OSError, as a store's failures are."""


class Entry(NamedTuple):
    size: int
    # Where a tar file's entry starts once it is decompressed, or a zip file's entry's number.
    place: int


@dataclass
class Index:
    entries: dict[str, Entry] = field(default_factory=dict)
    heads: dict[str, bytes] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)
    size: int = 0


def is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"


@contextmanager
def damage_reported() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, gzip.BadGzipFile, OverflowError) as error:
        raise ArchiveError(f"the archive is damaged, cut off or encrypted ({str(error)[:200]})") from error


def is_compressed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) in _OPENERS


def decompressed(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        opener = _OPENERS.get(file.read(2), open)
    return opener(path, "rb")  # type: ignore[no-any-return]


def read_index(path: Path) -> Index:
    index, limit = Index(), unpacked_limit(path.stat().st_size)
    with damage_reported():
        for count, size in enumerate(_zip_entries(path, index) if is_zip(path) else _tar_entries(path, index, limit)):
            index.size += size
            _check_size(index.size, limit)
            if count >= ENTRY_LIMIT or (count == _MANY_ENTRIES and not is_zip(path) and _has_too_many(path, limit)):
                raise ArchiveError(f"it has more than {ENTRY_LIMIT:,} entries")
    return index


def _has_too_many(tar: Path, limit: int) -> bool:
    """Stepping from header to header is twenty times as quick as parsing them."""
    count = 0
    with decompressed(tar) as file, suppress(ValueError):
        while count <= ENTRY_LIMIT and (header := file.read(tarfile.BLOCKSIZE)):
            size = int(header[124:136].strip(b" \0"), 8)
            # Extended headers describe the entry that follows.
            count += header[156:157] not in b"xgLK"
            if size:
                _check_size(size, limit)
                _check_size(file.tell(), limit + tarfile.BLOCKSIZE * ENTRY_LIMIT)
                file.seek(-(-size // tarfile.BLOCKSIZE) * tarfile.BLOCKSIZE, 1)
    return count > ENTRY_LIMIT


def _check_size(size: int, limit: int) -> None:
    if not 0 <= size <= limit:
        raise ArchiveError(f"it unpacks to more than {limit:,} bytes, the limit for an archive of its size")


def _inside(name: str) -> str | None:
    """The name as a plain relative path; None if it leads outside."""
    plain = posixpath.normpath(name.replace("\\", "/"))
    return None if re.match(r"/|[A-Za-z]:/|\.\.(/|$)", plain) else plain


def _zip_entries(path: Path, index: Index) -> Iterator[int]:
    with zipfile.ZipFile(path) as archive:
        for number, entry in enumerate(archive.infolist()):
            name = _inside(_zip_name(entry))
            if name is None or stat.S_ISLNK(entry.external_attr >> 16):
                index.refused.append(entry.filename)
            elif not entry.filename.endswith(("/", "\\")):
                index.entries[name] = Entry(entry.file_size, number)
            yield entry.file_size


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """Names that are not marked as UTF-8 often are, or else are in GBK."""
    return entry.filename if entry.flag_bits & 0x800 else decode(entry.orig_filename.encode("cp437"))


class _Bounded:
    """tarfile reads an extended header whole, whatever size it claims."""

    def __init__(self, file: IO[bytes], limit: int) -> None:
        self._file, self._limit = file, limit
        self.tell, self.seek = file.tell, file.seek

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _HEADER_LIMIT_BYTES:
            raise ArchiveError("the archive has a header of impossible size")
        _check_size(self.tell(), self._limit)
        return self._file.read(size)


def _tar_entries(path: Path, index: Index, limit: int) -> Iterator[int]:
    kept, links = 0, {}
    with decompressed(path) as file:
        bounded = _Bounded(file, limit)
        with tarfile.open(fileobj=bounded, mode="r:", encoding="utf-8") as archive:  # type: ignore[call-overload]
            for entry in archive:
                yield entry.size
                name = _inside(entry.name)
                base = posixpath.dirname(name or "") if entry.issym() else ""
                if name and (entry.issym() or entry.islnk()) and (to := _inside(posixpath.join(base, entry.linkname))):
                    links[name] = to
                elif name and entry.isfile() and not entry.issparse():
                    index.entries[name] = Entry(entry.size, entry.offset_data)
                    if _DESCRIPTIVE.search(name) and not _EXPORTED.search(name) and kept < _ALL_HEADS_BYTES:
                        index.heads[name] = file.read(min(entry.size, _HEAD_BYTES))
                        kept += len(index.heads[name])
                elif name is None or not entry.isdir():
                    index.refused.append(entry.name)
            # tarfile takes a broken header, or the lack of one, for the end. The checksum comes last, too.
            if file.tell() - archive.offset < tarfile.BLOCKSIZE:
                raise EOFError("it has no end mark")
        while block := bounded.read(1 << 20):
            if block.strip(b"\0"):
                raise EOFError("entries follow a broken header")
    index.entries |= {name: index.entries[to] for name, to in links.items() if to in index.entries}
