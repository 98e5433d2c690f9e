"""A monitored process's records: the new ones, and all that earlier runs read, each of them once."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import polars as pl

from tracelake.readers.conversion import Conversion
from tracelake.readers.formats.monitor import MONITOR

# In `metadata`: how far each file was read.
_STATE = "monitor.read_to"
# What a record keeps while a live database fills in its name and its end.
_IDENTITY = ["kind", "start_ns", "connection_id", "device", "stream", "thread"]


@dataclass
class State:
    places: dict[str, Any] = field(default_factory=dict)
    groups: list[str] = field(default_factory=list)
    # When the job began again and wrote its file anew.
    restarts: list[int] = field(default_factory=list)
    version: int = MONITOR.version


class History:
    """Places only save time. Whatever is read twice is known by its content, so it is always safe to read again."""

    def __init__(self, conversion: Conversion) -> None:
        self._conversion, self.state = conversion, State()
        self._seen = pl.DataFrame(schema={"start_ns": pl.Int64, "key": pl.UInt64})
        self._rewritten_from: list[int] = []
        for rows in conversion.earlier.get("metadata", list)():
            for text in rows.filter(key=_STATE)["value"]:
                self.state = State(**json.loads(text))
        if self.state.version != MONITOR.version:
            self.state.places, self.state.version = {}, MONITOR.version

    def add(self, source: Iterable[pl.DataFrame], *, is_rewritten: bool = False) -> pl.DataFrame:
        """The records of one file. Give the newest file first: of two copies of a record, the first stays."""
        added = [self._seen.clear()]
        try:
            for rows in source:
                rows = self._conversion.tables.conform("monitor_records", rows)
                keys = rows.select("start_ns", key=rows.select(_IDENTITY).hash_rows())
                near = self._seen.filter(pl.col("start_ns").is_between(rows["start_ns"].min(), rows["start_ns"].max()))
                self._conversion.tables.write("monitor_records", rows.filter(~keys["key"].is_in(near["key"].implode())))
                added.append(keys)
        finally:
            self._seen = pl.concat([self._seen, *added])
        starts = pl.concat(added)["start_ns"]
        self._rewritten_from += starts.sort().head(is_rewritten).to_list()
        return pl.concat(added)

    def close(self) -> dict[str, str]:
        """Adds the earlier records, and gives the metadata from which the next run goes on."""
        earlier = self.add(self._conversion.earlier.get("monitor_records", list)())["start_ns"]
        self.state.restarts += [time for time in self._rewritten_from if (earlier < time).all()]
        self.state.groups = list(dict.fromkeys(self.state.groups))
        return {_STATE: json.dumps(asdict(self.state))}
