"""What a dump says of its job and machine: settings, groups, host and chip."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import polars as pl

from tracelake.declarations import package_folder
from tracelake.duck import connect
from tracelake.errors import InputError
from tracelake.hccl import group_key
from tracelake.privacy import without_secrets
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.json_file import as_integer, parse_object, read_whole, section

_DEPTH = 4


def write_metadata(conversion: Conversion, metadata: Mapping[str, Any]) -> None:
    recorded = without_secrets({key: value for key, value in metadata.items() if key != "parallel_group_info"})
    settings = dict(_flattened(recorded))
    conversion.tables.write(
        "metadata", pl.DataFrame({"key": list(settings), "value": pl.Series(list(settings.values()), dtype=pl.String)})
    )
    groups = []
    for communicator, group in section(metadata, "parallel_group_info").items():
        listed = group.get("global_ranks") if isinstance(group, dict) else None
        members = [as_integer(member) for member in listed] if isinstance(listed, list) else [None]
        if None in members:
            raise InputError(f"the group {communicator} has no list of ranks")
        role = str(group.get("group_name") or "") or None
        groups.append((group_key(communicator), communicator, role, members))
    texts = dict.fromkeys(["group_key", "communicator", "role"], pl.String)
    conversion.tables.write(
        "declared_groups", pl.DataFrame(groups, {**texts, "members": pl.List(pl.Int64)}, orient="row")
    )


def read_object(conversion: Conversion, pattern: str) -> Mapping[str, Any]:
    """The JSON object in the first such file; empty if there is none, or it is broken."""
    for name in conversion.files.find(pattern)[:1]:
        with conversion.reading(name):
            return parse_object(read_whole(conversion.files.path(name)))
    return {}


def read_machine_info(conversion: Conversion) -> None:
    """The `info.json` files of the raw folder name the host and describe the chip."""
    for name in conversion.files.find(r"(host|device_\d+)/info\.json(\.\d+)?"):
        with conversion.reading(name):
            info = parse_object(read_whole(conversion.files.path(name)))
            listed = info.get("DeviceInfo")
            device = listed[0] if isinstance(listed, list) and listed and isinstance(listed[0], dict) else {}
            facts = {
                "host": str(info.get("hostname") or ""),
                "host_id": str(info.get("hostUid") or ""),
                "chip": _family(as_integer(info.get("platform_version"))),
                "cube_cores": as_integer(device.get("ai_core_num")),
                "vector_cores": as_integer(device.get("aiv_num")),
                "rated_mhz": as_integer(device.get("aic_frequency")),
            }
            conversion.rank.facts |= {key: value for key, value in facts.items() if value}


@cache
def _family(platform: int | None) -> str | None:
    """The vendor's own tools have no name for some platforms, which keep their number."""
    if platform is None:
        return None
    with connect(threads=1) as connection:
        connection.execute((package_folder("sql") / "macros" / "known_chips.sql").read_text(encoding="utf-8"))
        found = connection.execute("SELECT family FROM known_chips() WHERE ? IN platforms", [platform]).fetchall()
    return str(found[0][0]) if found else f"platform {platform}"


def _flattened(values: Mapping[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, str | None]]:
    for key, value in values.items():
        if isinstance(value, dict) and depth < _DEPTH:
            yield from _flattened(value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, value if value is None or isinstance(value, str) else json.dumps(value)
