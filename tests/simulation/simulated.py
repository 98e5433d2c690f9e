"""Reading simulated dumps with the standard library alone, apart from both the writers and tracelake's readers."""

import csv
import json
import sqlite3
from contextlib import closing
from decimal import Decimal

from tracelake.hccl import group_key


def ns(microseconds):
    return int(Decimal(str(microseconds).strip()) * 1000)


def dumps(folder):
    found = {int(info.stem.rpartition("_")[2]): Dump(info.parent) for info in folder.glob("*/profiler_info_*.json")}
    return dict(sorted(found.items()))


class Dump:
    def __init__(self, folder):
        self.output = folder / "ASCEND_PROFILER_OUTPUT"
        self.folder = folder

    @property
    def metadata(self):
        return json.loads((self.folder / "profiler_metadata.json").read_text())

    def csv(self, name):
        with (self.output / f"{name}.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def json(self, name):
        return json.loads((self.output / f"{name}.json").read_text())

    def sql(self, query, pattern="ascend_*.db"):
        with closing(
            sqlite3.connect(f"{next(self.output.glob(pattern)).as_uri()}?mode=ro&immutable=1", uri=True)
        ) as connection:
            return connection.execute(query).fetchall()

    def kernels(self):
        rows = self.csv("kernel_details")
        for row in rows:
            row["start"], row["duration"] = ns(row["Start Time(us)"]), ns(row["Duration(us)"])
            row["end"] = row["start"] + row["duration"]
        return rows

    def slices(self, process):
        events = self.json("trace_view")
        pids = [e["pid"] for e in events if e["name"] == "process_name" and e["args"]["name"] == process]
        return [
            e | {"start": ns(e["ts"]), "end": ns(e["ts"]) + ns(e["dur"])}
            for e in events
            if e["ph"] == "X" and e["pid"] in pids
        ]

    def operators(self):
        """The entries of communication.json, by `name@group`."""
        sections = [section for step in self.json("communication").values() for section in step.values()]
        return {label: entry for section in sections for label, entry in section.items() if "@" in label}

    def bandwidths(self):
        """GB/s by (global source, global destination, transport), from the matrix."""
        groups = {
            group_key(name): group["global_ranks"] for name, group in self.metadata["parallel_group_info"].items()
        }
        found = {}
        for step in self.json("communication_matrix").values():
            for label, links in (step["p2p"] | step["collective"]).items():
                members = groups[label.partition("@")[2]]
                for link, entry in links.items():
                    src, dst = (members[int(end)] for end in link.split("-"))
                    if "-total@" in label and src != dst and entry["Transit Size(MB)"] > 1:
                        found[src, dst, entry["Transport Type"]] = entry["Bandwidth(GB/s)"]
        return found
