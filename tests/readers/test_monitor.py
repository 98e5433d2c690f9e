import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from invented import kernel_database, lines, monitor_step, put
from reading import read
from support import rows, run

from tracelake.readers.formats.monitor import lines as jsonl

STEPS = "SELECT step, count(*) FROM kernels GROUP BY step ORDER BY step"


def test_a_rerun_parses_only_new_lines_and_keeps_what_rotation_deleted(tmp_path, monkeypatch):
    parsed, records = [], jsonl._records
    monkeypatch.setattr(jsonl, "_records", lambda lines: parsed.extend(lines) or records(lines))
    job, lake = tmp_path / "job", tmp_path / "lake"
    oldest = put(job / "msmonitor_7_20260101000000000_0.jsonl", monitor_step(0))
    live = put(job / "msmonitor_7_20260101000001000_0.jsonl", monitor_step(1) + monitor_step(2)[:30])
    run(job, lake)
    assert (rows(lake, STEPS), len(parsed)) == ([(0, 2), (1, 2)], 10)

    oldest.unlink()
    put(live, monitor_step(1) + monitor_step(2))
    [outcome] = run(job, lake)
    assert (outcome["run"], rows(lake, STEPS), len(parsed)) == ("job", [(0, 2), (1, 2), (2, 2)], 15)
    assert run(job, lake)[0]["ranks_converted"] == 0

    put(live, monitor_step(5) + monitor_step(6) + monitor_step(7))
    run(job, lake)
    assert rows(lake, STEPS) == [(0, 2), (1, 2), (2, 2), (5, 2), (6, 2), (7, 2)]


def reread(job, before):
    return read(job, earlier={table: before[table] for table in ("metadata", "monitor_records")})


def test_a_restarted_job_keeps_its_history_and_its_new_kernels_find_their_own_launches(tmp_path):
    path = put(tmp_path / "mspti_rank0.jsonl", monitor_step(0) + monitor_step(1))
    before = read(tmp_path)
    # The same steps and ids, a second later.
    put(path, monitor_step(1).replace("1700000000000", "1700000001000"))
    tables = reread(tmp_path, before)
    kernels = tables["kernels"].filter(name="mm")
    assert kernels["step"].to_list() == [0, None, 1]
    assert (kernels["start_ns"] - kernels["issued_ns"]).to_list() == [99] * 3
    assert "1 time" in reread(tmp_path, tables).said("monitor_restarted")


@pytest.mark.parametrize("trouble", ['{"kind": "Kernel", "startNs": 1}\n', "x" * 600], ids=["no end", "unreadable"])
def test_trouble_with_one_file_neither_loses_nor_doubles_records(tmp_path, monkeypatch, trouble):
    monkeypatch.setattr(jsonl, "LINE_LIMIT_BYTES", 500)
    monkeypatch.setattr(jsonl, "_BLOCK_BYTES", 100)
    old, new, copy = (tmp_path / f"msmonitor_7_2026010100000{number}000_0.jsonl" for number in range(3))
    put(old, monitor_step(0))
    tables = read(tmp_path)
    old.unlink()
    put(new, monitor_step(1) + trouble)
    tables = reread(tmp_path, tables)
    assert tables.keys_of("error")
    put(new, monitor_step(1) + monitor_step(2))
    put(copy, monitor_step(2) + monitor_step(3))
    tables = reread(tmp_path, tables)
    assert (tables["kernels"]["step"].to_list(), tables.keys_of("error")) == ([0, 0, 1, 1, 2, 2, 3, 3], set())


def test_a_database_is_read_on_from_its_last_row(tmp_path):
    path, lake = tmp_path / "job" / "msmonitor_7_20260101000000000_0.db", tmp_path / "lake"
    kernel_database(path, (1, 0), (2, 0))
    run(path.parent, lake)
    kernel_database(path, (3, 0))
    # Only a reader that went back to the old rows would see this.
    path.write_bytes(path.read_bytes().replace(b"mm", b"nn"))
    run(path.parent, lake)
    assert rows(lake, "SELECT name FROM kernels ORDER BY start_ns") == [("mm",), ("mm",), ("nn",)]


def test_a_broken_line_spoils_no_other(tmp_path):
    put(tmp_path / "msmonitor_7_20260101000000000_0.jsonl", monitor_step(0) + '{"kind": oops}\n' + monitor_step(1))
    tables = read(tmp_path)
    assert tables["kernels"].height == 4
    assert "1 line" in tables.said("lines_broken")


def test_the_documented_callback_writes_what_is_read(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
    code, names = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {}
    monkeypatch.chdir(tmp_path)
    exec(code, names)
    start = 1_700_000_000_000_000_001
    with Path("mspti_rank3.jsonl").open("a") as file:
        span = {"start": start, "end": start + 5, "device_id": 1}
        names["saver"](file, "Kernel")(SimpleNamespace(name="mm", type="KERNEL_AIVEC", **span))
        names["saver"](file, "Communication")(SimpleNamespace(name="hcom_send_", comm_name="g", data_type=4, **span))
        file.write(lines(json.dumps({"kind": 7, "copy_kind": 2, "bytes": 64, **span})))
    tables = read(tmp_path)
    assert set(tables["kernels"].select("rank", "core", "data_type", "start_ns").rows()) == {
        (3, "AI_VECTOR_CORE", None, start),
        (3, "COMMUNICATION", "FP32", start),
    }
    assert tables["device_tasks"].select("direction", "bytes").rows() == [("host to device", 64)]


def test_a_file_that_rotation_renamed_is_neither_doubled_nor_a_restart(tmp_path):
    live = put(tmp_path / "mspti_rank0.jsonl", monitor_step(0))
    before = read(tmp_path)
    put(tmp_path / "mspti_rank0.jsonl.1", monitor_step(0) + monitor_step(1))
    put(live, monitor_step(2))
    tables = reread(tmp_path, before)
    assert (tables["kernels"]["step"].to_list(), tables.keys_of()) == ([0, 0, 1, 1, 2, 2], {"monitor_gaps"})
