import gzip
import json
from collections import defaultdict
from decimal import Decimal

import pytest
from support import rows, run, tracelake

from tracelake.simulation import Job, simulate


def exported(lake, name, path, *arguments):
    tracelake("export", name, "--to", "perfetto", "-o", path, "--lake", lake, *arguments)
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    trace = json.loads(text, parse_float=Decimal)
    events = trace["traceEvents"]
    slices = defaultdict(list)
    for event in (event for event in events if event["ph"] == "X"):
        slices[event["pid"], event["tid"], event["ts"]].append(event)
    ends = {
        (event["id"], event["ph"]): slices[event["pid"], event["tid"], event["ts"]]
        for event in events
        if event["ph"] in "sf"
    }
    flows = [(event["name"], ends[event["id"], "s"], ends[event["id"], "f"]) for event in events if event["ph"] == "s"]
    return int(trace["otherData"]["origin_ns"]), [event for event in events if event["ph"] == "X"], flows


def test_clocks_minutes_apart_are_aligned_and_members_are_joined(tmp_path):
    job = Job(tp=1, pp=1, dp=4, devices_per_host=2, layers=1, microbatches=1, dump_format="db", clock_skew_s=300)
    simulate(job, tmp_path / "job")
    run(tmp_path / "job", tmp_path / "lake")
    _, slices, flows = exported(tmp_path / "lake", "job", tmp_path / "t.json.gz", "--step", 2, "--ranks", "0,2-3")
    assert {event["pid"] - 1 for event in slices} == {0, 2, 3}
    assert {event["args"]["step"] for event in slices if "step" in event.get("args", {})} == {2}
    assert max(event["ts"] for event in slices) < 10**6
    meetings = [(first, last) for name, [first, *_], [last, *_] in flows if name == "collective"]
    [(calls,)] = rows(tmp_path / "lake", "SELECT count(*) FROM collectives WHERE step = 2")
    assert len(meetings) == 2 * calls
    for first, last in meetings:
        assert first["name"] == last["name"] and first["ts"] <= last["ts"]
        assert abs(first["ts"] + first["dur"] - last["ts"] - last["dur"]) < 100
    assert (
        "no rank 9"
        in tracelake(
            "export",
            "job",
            "--to",
            "perfetto",
            "-o",
            tmp_path / "x",
            "--ranks",
            9,
            "--lake",
            tmp_path / "lake",
            status=2,
        ).stderr
    )


@pytest.mark.parametrize("name", ["torch-text-level1", "torch-db-level0"])
def test_real_kernels_keep_their_nanoseconds_and_their_launchers(torch_lake, tmp_path, name):
    origin, _, flows = exported(torch_lake, name, tmp_path / "t.json", "--ranks", 0)
    found = set()
    for _, callers, kernels in flows:
        for kernel in kernels:
            assert kernel["args"]["launched_by"] in [caller["name"] for caller in callers]
            found.add((kernel["name"], origin + int(kernel["ts"] * 1000), int(kernel["dur"] * 1000)))
    assert found == set(
        rows(torch_lake, "SELECT name, start_ns, duration_ns FROM kernels WHERE run = $run AND rank = 0", run=name)
    )
