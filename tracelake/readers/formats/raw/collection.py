"""What a raw folder says of its own collection: the chip, the switches and the clocks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from tracelake.errors import InputError
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.json_file import as_integer, parse_object, read_whole

_DEVICE = r"device_\d+"


@dataclass(frozen=True)
class Clock:
    ticks: int
    epoch_ns: int
    mhz: float

    def ns(self, ticks: pl.Expr) -> pl.Expr:
        # Subtracted as integers first: the counters are too large for a float.
        return ((ticks - self.ticks) * (1000 / self.mhz)).round().cast(pl.Int64, strict=False) + self.epoch_ns

    def spans(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Adds start_ns and duration_ns, from `ticks` and `end_ticks`."""
        start = self.ns(pl.col("ticks"))
        return rows.with_columns(start_ns=start, duration_ns=self.ns(pl.col("end_ticks")) - start)


@dataclass
class Collection:
    conversion: Conversion

    @cached_property
    def platform(self) -> int | None:
        return as_integer(self._json(_DEVICE, r"info\.json").get("platform_version"))

    @cached_property
    def switches(self) -> Mapping[str, Any]:
        return self._json(_DEVICE, r"sample\.json")

    def device_number(self, key: str) -> float | None:
        return _positive(_first(self._json(_DEVICE, r"info\.json"), "DeviceInfo").get(key))

    @cached_property
    def host_clock(self) -> Clock:
        mhz = self._host_mhz("host")
        if not mhz:
            # The stamps are monotonic nanoseconds already.
            return Clock(0, self._offset("host"), 1000)
        start = self._log("host", "host_start", "cntvct", "clock_monotonic_raw")
        return Clock(start["cntvct"], start["clock_monotonic_raw"] + self._offset("host"), mhz)

    @cached_property
    def device_clock(self) -> Clock:
        mhz = self.device_number("hwts_frequency")
        if not mhz:
            raise InputError("info.json gives no hwts_frequency, so the device's ticks have no length")
        host = self._log(_DEVICE, "host_start", "clock_monotonic_raw")
        delay = round(host.get("cntvct_diff", 0) * 1000 / (self._host_mhz(_DEVICE) or 1000))
        ticks = self._log(_DEVICE, "dev_start", "cntvct")["cntvct"]
        return Clock(ticks, host["clock_monotonic_raw"] + delay + self._offset(_DEVICE), mhz)

    def _host_mhz(self, part: str) -> float | None:
        return _positive(_first(self._json(part, r"info\.json"), "CPU").get("Frequency"))

    def _offset(self, part: str) -> int:
        start = self._json(part, "start_info")
        began_us, monotonic = as_integer(start.get("collectionTimeBegin")), as_integer(start.get("clockMonotonicRaw"))
        if not began_us or monotonic is None or not 0 <= monotonic < began_us * 1000 < 2**62:
            raise InputError("start_info does not say when collection began")
        return began_us * 1000 - monotonic

    def _log(self, part: str, name: str, *needed: str) -> dict[str, int]:
        text = self._content(part, rf"{name}\.log").decode(errors="replace")
        values = {key: int(value) for key, value in re.findall(r"(\w+):\s*(\d{1,18})\b", text)}
        if missing := [key for key in needed if key not in values]:
            raise InputError(f"{name}.log has no {missing[0]}, so the clocks cannot be aligned")
        return values

    def _json(self, part: str, name: str) -> Mapping[str, Any]:
        return parse_object(self._content(part, name))

    def _content(self, part: str, name: str) -> bytes:
        for file in self.conversion.files.find(rf"{part}/{name}(\.\d+)?"):
            return read_whole(self.conversion.files.path(file))
        plain = name.replace("\\", "")
        raise InputError(f"the {'host' if part == 'host' else 'device'}'s {plain} is missing")


def _first(document: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    listed = document.get(key)
    return listed[0] if isinstance(listed, list) and listed and isinstance(listed[0], dict) else {}


def _positive(value: object) -> float | None:
    return float(str(value)) or None if re.fullmatch(r"\d{1,9}(\.\d{1,9})?", str(value)) else None
