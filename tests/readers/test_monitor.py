import json
import re
from pathlib import Path
from types import SimpleNamespace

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
    assert rows(lake, STEPS) == [(5, 2), (6, 2), (7, 2)]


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
    assert "1 line(s)" in tables.said("lines_broken")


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
