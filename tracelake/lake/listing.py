"""Manifests read for a whole lake. A table is decoded when asked for, since most queries name few of them."""

from collections.abc import Iterator, Mapping

import msgspec

from tracelake.lake.manifest import Made, Note, Part, Piece, Settings, Table, Version


class _RawTable(msgspec.Struct):
    columns: msgspec.Raw
    pieces: msgspec.Raw
    is_ingested: bool = False


class _RawVersion(msgspec.Struct):
    run: str
    number: int
    published: str
    location: str
    parts: tuple[Part, ...]
    tables: dict[str, _RawTable]
    settings: Settings = Settings()
    notes: tuple[Note, ...] = ()
    made: Made | None = None
    read_earlier: str | None = None


# For each table: its place in a manifest, its columns, and whether it is ingested.
_Shape = dict[str, tuple[int, dict[str, str], bool]]
_PIECES = msgspec.json.Decoder(tuple[Piece, ...])


class _Tables(Mapping[str, Table]):
    def __init__(self, shape: _Shape, pieces: list[bytes]) -> None:
        self._shape, self._pieces = shape, pieces

    def __getitem__(self, name: str) -> Table:
        place, columns, is_ingested = self._shape[name]
        return Table(columns, _PIECES.decode(self._pieces[place]), is_ingested)

    def __contains__(self, name: object) -> bool:
        return name in self._shape

    def __iter__(self) -> Iterator[str]:
        return iter(self._shape)

    def __len__(self) -> int:
        return len(self._shape)


class Listing:
    """Decodes versions for reading alone: they lack their origins. They share equal columns and models."""

    def __init__(self) -> None:
        self._shapes: dict[tuple[tuple[str, bytes], ...], _Shape] = {}
        self._models: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}

    def decode(self, manifest: bytes) -> Version:
        raw = msgspec.json.decode(manifest, type=_RawVersion)
        key = tuple((name, bytes(table.columns)) for name, table in raw.tables.items())
        if key not in self._shapes:
            self._shapes[key] = {
                name: (place, msgspec.json.decode(table.columns, type=dict[str, str]), table.is_ingested)
                for place, (name, table) in enumerate(raw.tables.items())
            }
        tables = _Tables(self._shapes[key], [bytes(table.pieces) for table in raw.tables.values()])
        made = raw.made
        if made:
            made = msgspec.structs.replace(
                made, models=self._models.setdefault(tuple(made.models.items()), made.models)
            )
        facts = (raw.run, raw.number, raw.published, raw.location, raw.parts, tables, raw.settings, raw.notes)
        return Version(*facts, made=made, read_earlier=raw.read_earlier)
