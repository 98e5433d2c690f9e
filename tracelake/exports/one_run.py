"""A run as a lake of its own, to send to someone who has neither its dumps nor this lake."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import polars as pl
from msgspec.structs import replace

from tracelake import __version__
from tracelake.build.naming import check_name
from tracelake.errors import LakeError, UsageError
from tracelake.exports.anonymous import Disguise
from tracelake.exports.files import check_outside_lakes
from tracelake.fingerprints import checksum, fingerprint
from tracelake.lake.labels import labels_of, set_labels
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import File, Made, Settings, Table, Version
from tracelake.lake.overview import refresh_overview
from tracelake.lake.user_models import UserModels, keep_user_models
from tracelake.lake.view import refresh_view
from tracelake.privacy import user_names


def export(lake: Lake, version: Version, output: Path, *, anonymous: bool = False, name: str | None = None) -> Path:
    """Whole or not at all. The SQL of the user's models goes along as text, and is no model of the new lake."""
    target = Path(os.path.realpath(output))
    check_outside_lakes(output)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{output} is not a new or empty folder, which a lake needs. Choose another -o")
    aside = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}")
    try:
        sent = Lake(aside, create=True, dumps=[lake.store.root])
        with sent.store.scratch("") as scratch:
            copier = _Copier(lake, sent, scratch)
            draft = copier.disguised(version, name) if anonymous else copier.copied(version, name)
        keep_user_models(sent, UserModels(), is_changed=False)
        refresh_view(sent, sent.publish(replace(draft, capture=1, read_earlier=lake.last_read(version))))
        set_labels(sent, draft.run, {} if anonymous else labels_of(lake, version.run))
        refresh_overview(sent)
        if target.exists():
            shutil.copymode(target, aside)
        aside.rename(target)
    finally:
        shutil.rmtree(aside, ignore_errors=True)
    return output


class _Copier:
    def __init__(self, lake: Lake, sent: Lake, scratch: Path) -> None:
        self.lake, self.sent, self.scratch = lake, sent, scratch

    def copied(self, version: Version, name: str | None) -> Version:
        run = check_name(name or version.run)
        tables = self._tables(version, run, None if run == version.run else lambda _, rows: rows)
        made = version.made or Made("0.1.0", "")
        made = replace(made, models={}, sent_models=made.sent_models or dict(version.models), restored=None)
        settings = Settings(version.settings.values, hosts=version.settings.hosts)
        return replace(
            version, run=run, tables=tables, settings=settings, origins=self.lake.origins(version), made=made
        )

    def disguised(self, version: Version, name: str | None) -> Version:
        """Built field by field, so that nothing goes along unseen. Labels, the command and the SQL stay behind."""
        disguise = self._learnt(version)
        if name:
            # A job and an experiment are named after the start of their run's name.
            disguise.learn("folder", (version.run[: end.start()] for end in re.finditer(r"[^A-Za-z]|$", version.run)))
        run = check_name(name or disguise.text(version.run))

        def path(text: str) -> str:
            return disguise.text(text, "path")

        tables = {
            table: Table(
                {disguise.text(column): disguise.text(kind) for column, kind in held.columns.items()},
                tuple(replace(piece, error=disguise.value(piece.error)) for piece in held.pieces),
                held.is_ingested,
            )
            for table, held in self._tables(version, run, disguise.rows).items()
        }
        hosts = {rank: disguise.text(host, "host") for rank, host in version.settings.hosts.items()}
        return Version(
            run,
            0,
            "",
            f"anonymous://{fingerprint([part.key for part in version.parts])[:8]}",
            tuple(replace(p, path=path(p.path), errors=tuple(map(disguise.text, p.errors))) for p in version.parts),
            tables,
            Settings(disguise.value(version.settings.values), hosts=hosts),
            tuple(
                replace(n, path=n.path and path(n.path), arguments=disguise.value(n.arguments)) for n in version.notes
            ),
            tuple(replace(origin, path=path(origin.path), files={}) for origin in self.lake.origins(version)),
            made=Made(version.made.tracelake if version.made else __version__, ""),
        )

    def _learnt(self, version: Version) -> Disguise:
        disguise = Disguise()
        for name, table in sorted(version.tables.items(), key=lambda item: item[0] != "ranks"):
            for file in table.files if table.is_ingested else ():
                disguise.learn_from(name, self._rows(file))
        disguise.learn("host", version.settings.hosts.values())
        disguise.learn("user", [version.made.user if version.made else None, *user_names(version.location)])
        paths = [*(part.path for part in version.parts), *(note.path or "" for note in version.notes)]
        disguise.learn("folder", (folder for path in paths for folder in path.split("/") if folder.strip(".")))
        for path in paths:
            disguise.learn_by_form(path)
        return disguise

    def _tables(
        self, version: Version, run: str, change: Callable[[str, pl.DataFrame], pl.DataFrame] | None
    ) -> dict[str, Table]:
        def copy(table: str, file: File) -> File:
            if change:
                rows = change(table, self._rows(file)).with_columns(run=pl.lit(run))
                with (self.scratch / "rows").open("wb") as opened:
                    rows.write_parquet(opened)
            else:
                shutil.copyfile(self._fetched(file), self.scratch / "rows")
            return self.sent.keep(run, table, self.scratch / "rows", file.rows)

        return {
            name: replace(
                table, pieces=tuple(replace(p, files=tuple(copy(name, file) for file in p.files)) for p in table.pieces)
            )
            for name, table in version.tables.items()
        }

    def _rows(self, file: File) -> pl.DataFrame:
        return pl.read_parquet(self._fetched(file).read_bytes())

    def _fetched(self, file: File) -> Path:
        store = self.lake.store
        if not store.stamp(file.path) or checksum(path := store.fetch(file.path, self.scratch)) != file.checksum:
            raise LakeError(f"{store.address(file.path)} is missing or damaged. See `tracelake verify`")
        return path
