"""Naming the vendor's exporter for the dumps that need one."""

import shutil
from dataclasses import replace
from pathlib import Path

from tracelake.dumps.discovery import Found
from tracelake.errors import UsageError

EXPORTER_SECONDS = 3600


def use_exporter(found: Found, exporter: str, seconds: float = EXPORTER_SECONDS) -> None:
    """`exporter` is CANN's `msprof` program, or the `msprof.py` of the vendor's open parser."""
    program = exporter if exporter.endswith(".py") and Path(exporter).is_file() else shutil.which(exporter)
    if program is None:
        raise UsageError(f"--exporter {exporter}: there is no such program. Name CANN's msprof, or a msprof.py")
    chosen = {"exporter": {"path": str(Path(program).absolute()), "seconds": seconds}}
    found.dumps = [
        replace(dump, options={**dump.options, **chosen}) if dump.options.get("is_raw") else dump
        for dump in found.dumps
    ]
