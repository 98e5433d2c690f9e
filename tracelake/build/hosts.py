"""The user's word on which machine each rank ran on."""

import csv
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tracelake.dumps.captures import Capture
from tracelake.errors import InputError, UsageError
from tracelake.text import decode

# Far more than the lines of any job's ranks.
_LIMIT_BYTES = 16 << 20
_SYNONYMS = {"rankid": "rank", "globalrank": "rank", "hostname": "host"}


def read_hosts(file: str) -> dict[int, str]:
    """From a table of `rank` and `host`. A header may give the columns in another order, and among others."""
    with Path(file).expanduser().open("rb") as opened:
        content = opened.read(_LIMIT_BYTES + 1)
    try:
        if len(content) > _LIMIT_BYTES:
            raise InputError(f"it is larger than {_LIMIT_BYTES >> 20} MiB")
        return _hosts(decode(content))
    except (InputError, csv.Error) as error:
        raise UsageError(f"{file}: {error}") from error


def with_hosts(capture: Capture, hosts: Mapping[int, str]) -> Capture:
    named = ((dump, None if dump.rank is None else hosts.get(dump.rank)) for dump in capture.dumps)
    dumps = (replace(dump, options={**dump.options, "host": host}) if host else dump for dump, host in named)
    return replace(capture, dumps=tuple(dumps))


def _hosts(text: str) -> dict[int, str]:
    hosts: dict[int, str] = {}
    columns: list[int] = []
    for number, row in enumerate(csv.reader(re.sub(r"[;\t|]", ",", text).splitlines(), skipinitialspace=True), 1):
        cells = [cell.strip() for cell in row]
        names = [_SYNONYMS.get(name := re.sub(r"[\W_]", "", cell.lower()), name) for cell in cells]
        if "rank" in names and "host" in names:
            columns = [names.index("rank"), names.index("host")]
            continue
        rank, host = (cells[column] if column < len(cells) else "" for column in columns or (0, 1))
        if found := re.fullmatch(r"([0-9]{1,9})(\.0*)?", rank):
            if not columns and any(cells[2:]):
                raise InputError(f"line {number} has more than two columns, and no header names rank and host")
            if not host or hosts.setdefault(int(found[1]), host) != host:
                raise InputError(f"line {number} gives rank {rank} {'a second' if host else 'no'} host")
        elif host and (rank[:1].isdigit() or (rank and (columns or hosts))):
            raise InputError(f"line {number}: {rank!r} is no rank")
    if not hosts:
        raise InputError("it has no line of a rank and its host, such as 0,node-3")
    return hosts
