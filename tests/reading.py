"""Calling a reader alone, without a lake or any model."""

import tempfile
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import polars as pl

from tracelake.dumps.captures import find_captures
from tracelake.dumps.discovery import discover
from tracelake.dumps.exporter import use_exporter
from tracelake.readers.common.phases import write_phases
from tracelake.readers.common.unmarked import infer_steps
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.tables import polars_schema
from tracelake.readers.formats import FORMATS


class Tables(dict):
    """The ingested tables of one capture."""

    def __missing__(self, table):
        return pl.DataFrame(schema=polars_schema(table))

    def keys_of(self, severity=None):
        problems = self["read_problems"]
        return set((problems.filter(severity=severity) if severity else problems)["message_key"])

    def said(self, key):
        return " ".join(self["read_problems"].filter(message_key=key)["message"])


def read_all(folder, *exporter, earlier=None):
    """The tables of each capture. An error that the reader does not expect is raised, not recorded."""
    results, found = [], discover(folder, list(FORMATS.values()))
    if exporter:
        use_exporter(found, *exporter)
    for capture in find_captures(found, FORMATS):
        frames = defaultdict(list)
        for dump in capture.dumps:
            with tempfile.TemporaryDirectory() as name:
                for table, rows in _convert(capture.store, dump, Path(name), earlier or {}):
                    frames[table].append(rows)
        results.append(Tables({table: pl.concat(rows) for table, rows in frames.items()}))
    return results


def read(folder, earlier=None):
    [tables] = read_all(folder, earlier=earlier)
    return tables


def _convert(store, dump, scratch, earlier):
    conversion = Conversion(dump, "run", lambda path: store.fetch(path, scratch), scratch)
    conversion.earlier = {table: lambda rows=rows: iter([rows]) for table, rows in earlier.items()}
    module, function = FORMATS[dump.reader].read.split(":")
    with conversion.reading(conversion.files.relative(dump.path)):
        getattr(import_module(module), function)(conversion)
        infer_steps(conversion)
        write_phases(conversion)
    return [(table, rows) for table, (spool, _) in conversion.finish().items() for rows in spool.chunks()]
