"""Pieces of torch_npu dumps and profiler databases, written by hand. Times are in us from EPOCH_US."""

import json

from invented import EPOCH_US, database, lines, put

PYTHON, CANN, HARDWARE, HCCL = 1, 2, 3, 4
HEADER = "Step Id,Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us)"
_PROCESSES = {PYTHON: "Python", CANN: "CANN", HARDWARE: "Ascend Hardware", HCCL: "Communication"}


def ns(time):
    return (EPOCH_US + time) * 1000


def kernel_table(*kernels, header=HEADER):
    """Rows end in start and duration."""
    rows = (
        [*("N/A" if cell is None else cell for cell in row[:-2]), f"{EPOCH_US + row[-2]}.000\t", row[-1]]
        for row in kernels
    )
    return lines(header, *(",".join(map(str, row)) for row in rows))


def span(pid, tid, name, start, duration, cat=None, **arguments):
    place = {"pid": pid, "tid": tid, "ts": f"{EPOCH_US + start}.000"}
    return {"ph": "X", "name": name, "cat": cat, **place, "dur": duration, "args": arguments}


def task(stream, name, kind, start, duration, connection):
    return span(HARDWARE, stream, name, start, duration, **{"Task Type": kind, "connection_id": connection})


def step(number, start, duration):
    return span(PYTHON, 1, f"ProfilerStep#{number}", start, duration, "cpu_op")


def flow(cat, number, begin, end):
    """Each end is (pid, tid, time)."""
    ends = zip("sf", (begin, end), strict=True)
    return [
        {"ph": ph, "name": cat, "cat": cat, "id": number, "pid": pid, "tid": tid, "ts": f"{EPOCH_US + time}.000"}
        for ph, (pid, tid, time) in ends
    ]


def trace(*events, processes=_PROCESSES, threads=()):
    names = [{"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}} for pid, name in processes.items()]
    names += [
        {"ph": "M", "name": "thread_name", "pid": HCCL, "tid": tid, "args": {"name": name}}
        for tid, name in enumerate(threads)
    ]
    return json.dumps([*names, *events])


def torch_dump(job, rank=0, suffix="pt", **files):
    """Files are given as `kernel_details_csv=...`. Gives the folder that holds them."""
    folder = job / f"node_{100 + rank}_20260101000000000_ascend_{suffix}"
    put(folder / f"profiler_info_{rank}.json", json.dumps({"rank_id": rank}))
    for name, content in files.items():
        put(folder / "ASCEND_PROFILER_OUTPUT" / ".".join(name.rsplit("_", 1)), content)
    return folder / "ASCEND_PROFILER_OUTPUT"


def task_row(number, kind, start, duration, connection=0, stream=2):
    times = {"startNs": ns(start), "endNs": ns(start + duration)}
    return times | {"globalTaskId": number, "taskType": kind, "connectionId": connection, "streamId": stream}


def operator_row(number, name, start, duration, connection=0):
    times = {"startNs": ns(start), "endNs": ns(start + duration)}
    return times | {"opId": number, "opName": name, "groupName": "world", "connectionId": connection}


def cann_database(job, **tables):
    """Every text in the rows is put among the strings, where the oldest files also keep their enums."""
    strings = {}

    def stored(value):
        return strings.setdefault(value, len(strings)) if isinstance(value, str) else value

    tables = {
        name: [{key: stored(value) for key, value in row.items()} for row in rows] for name, rows in tables.items()
    }
    listed = [{"id": number, "value": text} for text, number in strings.items()]
    return database(job / "msprof_20260101000000.db", STRING_IDS=listed, **tables)
