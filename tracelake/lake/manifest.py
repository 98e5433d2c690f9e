"""The records that a lake keeps as JSON. A field may be added with a default; none may change or go."""

from collections.abc import Mapping
from typing import Any

import msgspec

from tracelake.fingerprints import fingerprint

# How the error of a table begins that failed only because another did.
NEEDS_FAILED = "it is made from the unbuilt table"
ERRORS_KEPT = 3


class File(msgspec.Struct, frozen=True):
    path: str
    rows: int
    size: int
    checksum: str


class Piece(msgspec.Struct, frozen=True, omit_defaults=True):
    """A table's rows from one rank's dump, one batch of ranks, or one whole run."""

    # Of all that went into it. Work with the same key is never done again.
    key: str
    files: tuple[File, ...] = ()
    rank: int | None = None
    # The number of offending rows of each audit that failed.
    failed_audits: dict[str, int] = {}
    # Why it could not be built. Its rows are then unknown, not absent.
    error: str | None = None


def is_whole(piece: Piece, sizes: Mapping[str, int]) -> bool:
    """`sizes` lists the run's files in the lake."""
    return all(sizes.get(file.path) == file.size for file in piece.files)


class Table(msgspec.Struct, frozen=True):
    # DuckDB's type of each column.
    columns: dict[str, str]
    pieces: tuple[Piece, ...] = ()
    is_ingested: bool = False

    @property
    def files(self) -> list[File]:
        return [file for piece in self.pieces for file in piece.files]

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    @property
    def fingerprint(self) -> str:
        return fingerprint([(piece.key, piece.error) for piece in self.pieces])

    @property
    def error(self) -> str | None:
        return next((piece.error for piece in self.pieces if piece.error), None)

    @property
    def failed_audits(self) -> dict[str, int]:
        names = dict.fromkeys(name for piece in self.pieces for name in piece.failed_audits)
        return {name: sum(piece.failed_audits.get(name, 0) for piece in self.pieces) for name in names}


class Part(msgspec.Struct, frozen=True):
    """One rank's dump."""

    rank: int
    # From the job's folder.
    path: str
    reader: str
    reader_version: int
    # Of its files' content and its reader's version.
    key: str
    # The first few things that could not be read, for those who report without opening a table.
    errors: tuple[str, ...] = ()


class Input(msgspec.Struct, frozen=True, array_like=True):
    """A file of a dump, as it was when it was read."""

    size: int
    # Of its size and times.
    stamp: str
    # None if it could not be opened.
    checksum: str | None
    # Whether other content would mean another capture: it was read without error, and holds what was recorded.
    is_telling: bool


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a rank was read from: enough to know the dump again, and to see what it has lost since."""

    rank: int
    path: str
    reader: str
    device: int | None = None
    is_rank_assumed: bool = False
    began_ns: int | None = None
    captured_ns: int | None = None
    # By their paths from the dump's folder.
    files: dict[str, Input] = {}
    # For a version that recorded no files: when it was published.
    read_before_ns: int | None = None


class Receipt(msgspec.Struct, frozen=True):
    """A finished conversion. It is written at once, so a run that dies later need not repeat it."""

    part: Part
    pieces: dict[str, Piece]
    # The fingerprint of each table's schema at the time.
    schemas: dict[str, str]
    origin: Origin | None = None


class Settings(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the user chose. It stays with the run until they choose again."""

    values: dict[str, Any] = {}
    # Only in versions of 0.1.0, where each run had models of its own.
    models_folder: str | None = None
    models: dict[str, str] = {}
    # By rank, from `run --hosts`.
    hosts: dict[int, str] = {}


class Source(msgspec.Struct, frozen=True):
    """What a run's name stands for: a job's folder, and the dumps of one capture in it."""

    location: str
    dumps: tuple[str, ...]
    # Known once the dumps have been read.
    origins: tuple[Origin, ...] = ()

    @classmethod
    def of(cls, version: "Version", origins: tuple[Origin, ...] = ()) -> "Source":
        return cls(version.location, tuple(part.path for part in version.parts), origins)


class Note(msgspec.Struct, frozen=True):
    """A problem that belongs to no rank."""

    severity: str
    path: str | None
    key: str
    arguments: dict[str, Any]


class Made(msgspec.Struct, frozen=True, omit_defaults=True):
    """What made a version. It is no part of its content: the same tables made another way are no new version."""

    tracelake: str
    command: str
    user: str | None = None
    # The SQL of the user's models, by name.
    models: dict[str, str] = {}
    # The version that it brings back.
    restored: int | None = None
    # In a run that was exported: the SQL of the sender's models. It is there to be read, and is not run.
    sent_models: dict[str, str] = {}


class Version(msgspec.Struct, frozen=True):
    run: str
    number: int
    # ISO 8601, in UTC.
    published: str
    location: str
    parts: tuple[Part, ...]
    tables: Mapping[str, Table]
    settings: Settings = Settings()
    notes: tuple[Note, ...] = ()
    origins: tuple[Origin, ...] = ()
    # The ranks that the user has removed.
    dropped: tuple[Origin, ...] = ()
    # Counts up when another capture takes the place of the one before, as `--name` can ask, or may have.
    capture: int = 1
    # None in a version of 0.1.0.
    made: Made | None = None
    # When dumps were last read for the run, if that was for an earlier version.
    read_earlier: str | None = None

    @property
    def models(self) -> Mapping[str, str]:
        """The SQL of the user's models that its tables come from."""
        return self.made.models if self.made else self.settings.models

    @property
    def files(self) -> list[File]:
        return [file for table in self.tables.values() for file in table.files]

    @property
    def fingerprint(self) -> str:
        """Equal for two versions that hold the same. It changes when files are written anew."""
        known = [origin.rank for origin in self.origins if origin.files]
        settings = msgspec.to_builtins(self.settings, str_keys=True)
        return fingerprint(self.location, self.parts, dict(self.tables), settings, known, self.dropped)

    @property
    def has_failed_audits(self) -> bool:
        return any(table.failed_audits for table in self.tables.values())

    def filled(self, *tables: str) -> str | None:
        """The first of these tables that has rows."""
        return next((name for name in tables if name in self.tables and self.tables[name].rows), None)
