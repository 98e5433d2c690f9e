"""The rank that a dump is: its row of `ranks`, its device, and its part of a file that several devices share."""

from typing import Any

import polars as pl

from tracelake.dumps.dump import Dump
from tracelake.readers.conversion.problems import Problems


class Rank:
    def __init__(self, dump: Dump, problems: Problems) -> None:
        self.dump, self._problems = dump, problems
        # Columns of `ranks`, as far as the reader learns them.
        self.facts: dict[str, Any] = {"format": dump.reader, "captured_ns": dump.captured_ns}
        # From a folder's name, for want of a file that names the host.
        self.guessed_host: str | None = None
        self._devices: list[tuple[int, int, str]] = []

    def own(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Where one folder's devices are separate ranks, this one's rows. Rows of no device go to the first."""
        devices = self.dump.options.get("devices", ())
        if len(devices) < 2 or "device" not in rows.columns:
            return rows
        return rows.filter(pl.col("device").fill_null(devices[0]) == self.dump.device)

    @property
    def owns_host(self) -> bool:
        """Whether the host's data is this rank's, so that it is not counted once for each device."""
        return bool(self.dump.device == next(iter(self.dump.options.get("devices", ())), self.dump.device))

    def note_device(self, device: int | None, *, trust: int) -> None:
        """The file being read names the device. The most trusted wins; above 0, a disagreement is reported."""
        if device is not None and device >= 0:
            self._devices.append((trust, device, self._problems.current))

    @property
    def device(self) -> int | None:
        return max(self._devices, key=lambda noted: noted[0])[1] if self._devices else self.dump.device

    def row(self, path: str) -> dict[str, Any]:
        for trust, device, named_in in self._devices:
            if trust and device != self.device:
                self._problems.add("warning", "device_conflict", named_in, named=device, used=self.device)
        host = self.dump.options.get("host") or self.facts.get("host")
        hosts = {"host": host or self.guessed_host, "is_host_guessed": not host and bool(self.guessed_host)}
        return {"device": self.device, "path": path, "is_rank_assumed": self.dump.is_rank_assumed} | self.facts | hosts
