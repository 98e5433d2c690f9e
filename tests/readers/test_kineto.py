import gzip
import json

import pytest
from invented import EPOCH_US, kineto, put
from reading import read, read_all

SAVED = {
    "plain": lambda trace: json.dumps(trace).encode(),
    "gzip": lambda trace: gzip.compress(json.dumps(trace, indent=2).encode()),
    "sorted": lambda trace: json.dumps(trace, sort_keys=True, indent=1).encode(),
    "utf-16": lambda trace: json.dumps(trace).encode("utf-16"),
    "marked": lambda trace: json.dumps(trace).encode("utf-8-sig"),
    "events first": lambda trace: json.dumps(
        {"traceEvents": 0, "deviceProperties": [{"id": 0}, {"id": 1}]} | trace
    ).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_kernels_get_their_step_launcher_and_group(tmp_path, form):
    put(tmp_path / ("trace.json.gz" if form == "gzip" else "trace.json"), SAVED[form](kineto(rank=1)))
    tables = read(tmp_path)
    kernels = tables["kernels"]
    assert not tables.keys_of("error")
    assert kernels.select(
        "rank", "step", "op_type", "launched_by", "input_shapes", "blocks", "element_count"
    ).rows() == [
        (1, 7, "aten::mm", "aten::mm", "2,3;3,4", 6, None),
        (1, 7, "allReduce", None, None, None, 64),
    ]
    assert kernels.select("start_ns", "duration_ns").row(0) == (EPOCH_US * 1000 + 1_200_001, 30_500)
    assert tables["declared_groups"].select("group_key", "members").rows() == [(kernels["group_key"][1], [0, 1])]


def test_other_json_is_no_dump_and_a_repeated_rank_is_another_capture(tmp_path):
    put(tmp_path / "profile_config.json", json.dumps({"rank": 0}))
    for name in ("a.1700000000000.pt.trace.json", "a.1700000009000.pt.trace.json"):
        put(tmp_path / name, json.dumps(kineto()))
    assert [tables["kernels"].height for tables in read_all(tmp_path)] == [2, 2]


def test_a_compressed_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("tracelake.readers.files.trace_file.unpacked_limit", lambda size: 100)
    put(tmp_path / "trace.json.gz", SAVED["gzip"](kineto()))
    assert "unpacks to more than 100 bytes" in read(tmp_path).said("unreadable")


def test_memory_events_become_blocks_of_the_operator_that_wanted_them(tmp_path):
    trace = kineto()
    # At 1005.5, aten::empty runs inside aten::mm. Device type 0 is the host.
    events = [(1000.5, 16, -64, 1), (1005.5, 16, 512, 1), (1006.5, 16, -8, 0), (1025, 16, -512, 1), (1026, 16, 256, 1)]
    trace["traceEvents"] += [
        {"ph": "i", "cat": "cpu_instant_event", "name": "[memory]", "pid": 1, "tid": 1, "ts": time}
        | {
            "args": {
                "Addr": at,
                "Bytes": size,
                "Device Type": on,
                "Total Allocated": 1000 + size,
                "Total Reserved": 2048,
            }
        }
        for time, at, size, on in events
    ]
    put(tmp_path / "trace.json", json.dumps(trace))
    tables, base = read(tmp_path), EPOCH_US * 1000
    assert tables["memory_samples"]["allocated_bytes"].to_list() == [936, 1512, 488, 1256]
    assert tables["memory_blocks"].select("name", "bytes", "allocated_ns", "released_ns").rows() == [
        (None, 64, None, base + 1_000_500),
        ("aten::mm", 512, base + 1_005_500, base + 1_025_000),
        (None, 256, base + 1_026_000, None),
    ]
