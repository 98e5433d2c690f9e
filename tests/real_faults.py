"""Faults planted in copies of real GPU traces, which keep their real noise. Times are in µs, on one shared clock."""

import gzip
import json


def copy_with(source, target, plant):
    """`plant` changes one rank's events in place."""
    target.mkdir()
    for file in source.glob("*.json.gz"):
        trace = json.loads(gzip.decompress(file.read_bytes()))
        plant([event for event in trace["traceEvents"] if "ts" in event], trace["distributedInfo"]["rank"])
        (target / file.stem).write_text(json.dumps(trace))


def slower_kernels(culprit, factor):
    """In a host-bound job the longer kernels fit in the gaps behind them, so nothing else moves."""

    def plant(events, rank):
        for event in events:
            if rank == culprit and event.get("cat", "").lower() == "kernel" and "nccl" not in event["name"]:
                event["dur"] *= factor

    return plant


def pause(culprit, length):
    """The rank that is last at the first collective pauses just before launching it. The others wait that much longer."""

    def plant(events, rank):
        first = min(
            (e for e in events if e.get("cat", "").lower() == "kernel" and "nccl" in e["name"]), key=lambda e: e["ts"]
        )
        launch = next(
            e
            for e in events
            if "runtime" in e.get("cat", "").lower() and e["args"]["correlation"] == first["args"]["correlation"]
        )
        on_device = on_host = launch["ts"] - 0.5
        if rank != culprit:
            on_device = first["ts"] + first["dur"] - 0.5
            # A host notices only when it next waits for its device.
            ends = (e["ts"] + e["dur"] - 0.5 for e in events if "Synchronize" in e["name"])
            on_host = min(end for end in ends if end >= on_device)
        for event in events:
            at = on_device if "stream" in event.get("args", {}) else on_host
            if event["ts"] > at:
                event["ts"] += length
            elif event["ts"] + event.get("dur", 0) > at:
                event["dur"] += length

    return plant
