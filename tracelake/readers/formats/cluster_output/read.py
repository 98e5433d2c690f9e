"""One rank's part of the vendor's cluster output, as the summaries that its own dump held."""

import re
from collections import defaultdict
from typing import Any

import msgspec
import polars as pl

from tracelake.errors import InputError
from tracelake.readers.cann.summaries import Operator, Traffic, write_link_entries, write_operator_entries
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.csv_table import CsvTable
from tracelake.readers.files.database import Database
from tracelake.readers.files.json_file import SIZE_LIMIT_BYTES, read_whole
from tracelake.readers.files.values import whole
from tracelake.readers.formats.cluster_output import DATABASE, LINKS, OPERATORS, STEPS

# The group's ranks, the step, the operator, the rank or link, and what is said of it.
_Entry = tuple[str, str, str, str, msgspec.Raw]
_Layout = dict[str, dict[str, dict[str, dict[str, msgspec.Raw]]]]
# The last file of each kind, by rank. It holds every rank, and a worker reads many.
_parsed: dict[str, tuple[object, dict[str, list[_Entry]]]] = {}


def read(conversion: Conversion) -> None:
    conversion.rank.facts["format"] = "cluster-output"
    groups: dict[str, list[int]] = {}
    for kind, write in ((STEPS, _steps_csv), (DATABASE, _steps_db), (OPERATORS, _operators), (LINKS, _links)):
        for name in conversion.files.find(re.escape(kind)):
            with conversion.reading(name):
                groups |= write(conversion, name)
    conversion.tables.write(
        "declared_groups", pl.DataFrame({"group_key": list(groups), "members": list(groups.values())})
    )
    conversion.problems.add("warning", "cluster_output_only")


def _steps_csv(conversion: Conversion, name: str) -> dict[str, list[int]]:
    table = CsvTable(conversion, name, "reported_steps")
    for steps in table.blocks():
        is_own = (pl.col("~type").str.to_lowercase().ne_missing("stage")) & (
            whole(table.file.decimal_text("~index")) == conversion.dump.rank
        )
        conversion.tables.write("reported_steps", steps.filter(is_own))
    return {}


def _steps_db(conversion: Conversion, name: str) -> dict[str, list[int]]:
    with Database(conversion.files.path(name)) as database:
        own = f"ClusterStepTraceTime WHERE type = 'rank' AND CAST(\"index\" AS TEXT) = '{conversion.dump.rank}'"
        conversion.tables.write(
            "reported_steps", database.frame(database.fields("reported_steps", "ClusterStepTraceTime"), own)
        )
    return {}


def _operators(conversion: Conversion, name: str) -> dict[str, list[int]]:
    entries = _own_entries(conversion, name, OPERATORS)
    write_operator_entries(conversion, [(step, key, _decoded(said, Operator)) for _, step, key, _, said in entries])
    return _groups(entries)


def _links(conversion: Conversion, name: str) -> dict[str, list[int]]:
    """It names links by global rank, where a rank's own file has positions in the group."""
    entries = _own_entries(conversion, name, LINKS)
    groups, links = _groups(entries), []
    for _, step, key, link, said in entries:
        members, ends = groups.get(key.partition("@")[2], []), [int(end) for end in re.findall(r"\d{1,9}", link)]
        if set(ends) <= set(members):
            links.append((step, key, {"-".join(str(members.index(end)) for end in ends): _decoded(said, Traffic)}))
    conversion.problems.count("warning", "links_without_group", len(entries) - len(links), "links")
    write_link_entries(conversion, links)
    return groups


def _groups(entries: list[_Entry]) -> dict[str, list[int]]:
    named = {key.partition("@")[2]: ranks for ranks, _, key, *_ in entries if "@" in key and ranks.startswith("(")}
    return {key: sorted(map(int, re.findall(r"\d{1,9}", ranks))) for key, ranks in named.items()}


def _own_entries(conversion: Conversion, name: str, kind: str) -> list[_Entry]:
    source = (conversion.dump.files, conversion.files.path(name))
    if kind not in _parsed or _parsed[kind][0] != source:
        by_rank = defaultdict(list)
        content = read_whole(conversion.as_utf8(source[1]), SIZE_LIMIT_BYTES).removeprefix(b"\xef\xbb\xbf")
        for ranks, steps in _decoded(content, _Layout).items():
            for step, operators in steps.items():
                for key, parts in operators.items():
                    for part, said in () if key.startswith("Total") else parts.items():
                        by_rank[part.partition("-")[0]].append((ranks, step, key, part, said))
        _parsed[kind] = source, dict(by_rank)
    return _parsed[kind][1].get(str(conversion.dump.rank), [])


def _decoded(content: bytes | msgspec.Raw, shape: Any) -> Any:
    try:
        return msgspec.json.decode(content, type=shape, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"it is not laid out as msprof-analyze writes it: {error}") from error
