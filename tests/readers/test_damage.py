"""Files as people save them again, and files cut off or corrupted."""

import csv
import gzip
import io
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import EPOCH_US, job_2020, kernel_database, kineto, lines, monitor_step, prof, put, raw_prof, summary
from reading import read, read_all

from tracelake.simulation import Job, simulate

AT = EPOCH_US + 1
TEXT = {
    "op_summary.csv": summary(*((0, "矩阵乘", start, 1.5) for start in range(10, 50, 7))),
    "hbm.csv": lines("Device_id,Metric,Read(MB/s),Write(MB/s)", "0,Average,1.5,2.5", "0,0,1.5,2.5"),
    "pcie.csv": lines("Mode,Min,Max,Avg", "Tx_p_avg(MB/s),1.5,2.5,2.25", "Tx_latency_avg(us),0.1,0.3,0.2"),
    "step_trace.csv": lines(
        "Iteration ID,FP Start(us),BP End(us),Iteration End(us),Iteration Time(us)",
        f"1,{AT}.5,{AT + 40}.5,{AT + 60}.5,60.5",
    ),
}


def resaved(text, change=lambda rows: rows, separator=",", encoding="utf-8"):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows(change(list(csv.reader(io.StringIO(text)))))
    return saved.getvalue().encode(encoding)


SAVED = {
    "mark": {"encoding": "utf-8-sig"},
    "gbk": {"encoding": "gbk"},
    "utf-16 with tabs": {"encoding": "utf-16", "separator": "\t"},
    "decimal commas": {"separator": ";", "change": lambda rows: [[c.replace(".", ",") for c in row] for row in rows]},
    "headers": {"change": lambda rows: [[f" {header.upper()} " for header in rows[0]], *rows[1:]]},
    "wide brackets": {"change": lambda rows: [[header.replace("(", "\uff08") for header in rows[0]], *rows[1:]]},
    "reordered": {"change": lambda rows: [row[::-1] for row in rows]},
    "empty rows": {"change": lambda rows: [rows[0], [], [""] * len(rows[0]), *rows[1:], []]},
    "title": {"change": lambda rows: [["Profile of Tuesday"], [], *rows]},
}


@pytest.mark.parametrize("way", SAVED)
def test_a_resaved_csv_gives_the_clean_result(tmp_path, way):
    clean = read(prof(tmp_path / "clean", exports=TEXT))
    saved = read(prof(tmp_path / "saved", exports={kind: resaved(text, **SAVED[way]) for kind, text in TEXT.items()}))
    for table in ("kernels", "system_samples", "reported_iterations"):
        assert clean[table].height and saved[table].equals(clean[table])
    assert saved.keys_of() - clean.keys_of() <= {"other_encoding"}


def test_a_row_of_totals_is_no_memory_unit(tmp_path):
    tables = read(prof(tmp_path, exports={"hbm.csv": TEXT["hbm.csv"] + "Total,,3,5\n"}))
    assert tables["system_samples"]["instance"].to_list() == ["0", "0"]


@pytest.mark.parametrize("rounded", ["1.70000E+15", "1700000000000010"])
def test_rounded_timestamps_are_reported_and_not_used(tmp_path, rounded):
    text = resaved(TEXT["op_summary.csv"], lambda rows: [rows[0], *([*row[:6], rounded, *row[7:]] for row in rows[1:])])
    tables = read(prof(tmp_path, exports={"op_summary.csv": text}))
    assert tables["kernels"].is_empty()
    assert "spreadsheet" in tables.said("unreadable")


def timeline(folder):
    events = [
        {"ph": "M", "name": "process_name", "pid": 1024, "args": {"name": "Ascend Hardware"}},
        {"ph": "X", "name": "mm", "pid": 1024, "tid": 2, "ts": f"{AT}.5", "dur": 2, "args": {"Task Type": "AI_CORE"}},
        {"ph": "C", "name": "HBM 0/Read", "pid": 2048, "ts": f"{AT}.5", "args": {"Read(MB/s)": 1.0}},
    ]
    prof(folder, exports={"msprof.json": json.dumps(events)})


def torch(form):
    return lambda folder: simulate(
        Job(tp=1, pp=1, dp=2, steps=1, layers=1, microbatches=1, dump_format=form, missing_ranks=(1,)), folder
    )


def archive(form):
    return lambda folder: shutil.make_archive(folder / "a", form, prof(folder.with_name("packed"), exports=TEXT))


WRITERS = {
    "msprof text": lambda folder: prof(folder, exports=TEXT),
    "msprof timeline": timeline,
    "msprof db": lambda folder: kernel_database(folder / "msprof_1.db", (1, 0), (2, 0)),
    "raw": raw_prof,
    "raw 910": lambda folder: raw_prof(folder, 1),
    "2020": job_2020,
    "kineto": lambda folder: put(folder / "a.pt.trace.json", json.dumps(kineto())),
    "kineto gzip": lambda folder: put(
        folder / "a.pt.trace.json.gz", gzip.compress(json.dumps(kineto()).encode(), mtime=0)
    ),
    "monitor lines": lambda folder: put(
        folder / "msmonitor_1_20260101000000000_0.jsonl", monitor_step(0) + monitor_step(1)
    ),
    "monitor db": lambda folder: kernel_database(folder / "msmonitor_1_20260101000000000_0.db", (1, 0), (2, 0)),
    "torch text": torch("text"),
    "torch db": torch("db"),
    "tar": archive("gztar"),
    "zip": archive("zip"),
}


@pytest.fixture(scope="module", params=WRITERS)
def dump(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("damage") / "job"
    WRITERS[request.param](folder)
    assert read(folder)["kernels"].height
    return folder


@settings(max_examples=12)
@given(data=st.data())
def test_damage_never_raises_or_multiplies_rows(dump, data):
    files = sorted(path for path in dump.rglob("*") if path.is_file() and path.stat().st_size)
    random = data.draw(st.randoms(use_true_random=True))
    [path] = random.choices(files, [path.stat().st_size ** 0.5 for path in files])
    whole = path.read_bytes()
    damaged = bytearray(whole[: random.randrange(len(whole))] if random.random() < 0.3 else whole)
    for _ in range(random.randint(1, 4) if len(damaged) == len(whole) else 0):
        at, noise = (
            random.randrange(len(whole)),
            random.choice([b"\xff" * 8, b"\0" * 8, b'"', b"9", b"-", random.randbytes(3)]),
        )
        damaged[at : at + len(noise)] = noise
    path.write_bytes(damaged)
    try:
        captures = read_all(dump)
    finally:
        path.write_bytes(whole)
    assert sum(tables["kernels"].height for tables in captures) < 100
    assert all(tables["ranks"].height or tables.keys_of("error") for tables in captures)
