"""Small dumps of each format, written by hand from the formats' descriptions."""

import json
import sqlite3
import struct
from contextlib import closing

EPOCH_US = 1_700_000_000_000_000
MONOTONIC_NS = 5_000_000_000_000
OUTPUT = "mindstudio_profiler_output"
STAMP = "20260101000000"
SUMMARY = "Device_id,Task ID,Stream ID,Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),Input Shapes"


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def summary(*kernels):
    """Kernels are (device, name, start in us from the start of collection, duration in us)."""
    rows = (
        f'{device},{task},2,{name},{name},AI_CORE,{EPOCH_US + start}.125\t,{duration},"""2,3"""'
        for task, (device, name, start, duration) in enumerate(kernels)
    )
    return lines(SUMMARY, *rows)


def prof(job, name="PROF_000001_20260101000000000_A", devices=(0,), rank=-1, platform=5, exports=None):
    """A PROF folder. Both clocks tick at 100 MHz and read 1,000 when collection begins."""
    folder = job / name
    device_info = {"hwts_frequency": "100", "aic_frequency": "1000", "ai_core_num": 2, "aiv_num": 4}
    info = {"hostname": "node", "rank_id": rank, "platform_version": str(platform), "CPU": [{"Frequency": "100"}]}
    events = "0x8,0xa,0x9,0xb,0xc,0xd,0x54,0x55"
    for part, suffix in [("host", ""), *((f"device_{device}", f".{device}") for device in devices)]:
        files = {
            f"info.json{suffix}": info | {"DeviceInfo": [device_info] * bool(suffix)},
            f"start_info{suffix}": {"collectionTimeBegin": str(EPOCH_US), "clockMonotonicRaw": str(MONOTONIC_NS)},
            f"end_info{suffix}": {"collectionTimeEnd": str(EPOCH_US + 10**6)},
            "sample.json": {"profLevel": "l1", "ai_core_profiling_events": events, "aiv_profiling_events": events},
        }
        for file, content in files.items():
            put(folder / part / file, json.dumps(content))
        for log in ("host_start", "dev_start"):
            put(folder / part / f"{log}.log{suffix}", f"clock_monotonic_raw: {MONOTONIC_NS}\ncntvct: 1000\n")
    for kind, content in (exports or {}).items():
        stem, extension = kind.split(".")
        put(folder / OUTPUT / f"{stem}_{STAMP}.{extension}", content)
    return folder


def record(size, *fields):
    """Fields are (offset, struct format, values...)."""
    content = bytearray(size)
    for offset, form, *values in fields:
        struct.pack_into(f"<{form}", content, offset, *values)
    return bytes(content)


def raw_prof(job, platform=5, **options):
    """Two iterations of 100 us. In each, a graph runs `mm` for 20 us and an all-reduce of two tasks for 30 us."""
    folder = prof(job, platform=platform, **options)

    def host(size, level, kind, ticks, *fields):
        return record(size, (0, "HHIIIQ", 0x5A5A, level, kind, 7, 0, ticks), *fields)

    def edge(is_end, task, ticks):
        if platform == 5:
            return record(64, (0, "HHHHQ", is_end, 0x6BD3, 3, task, ticks))
        return record(64, (0, "BBHHHQI", is_end, 0, 0x6BD3, 0, task, ticks, 3))

    def counters(ticks):
        if platform == 5:
            head = (0, "HHHH", 40, 0x6BD3, 3, 1)
            return record(128, head, (32, "Q", 40_000), (48, "2Q", 0, 30_000), (120, "Q", ticks))
        return record(128, (6, "H", 1), (16, "Q", 40_000), (32, "2Q", 0, 30_000), (96, "I", 3))

    big = 2**63 + 5
    sent = [(1101, 1, 0), (1201, 2, 14), (1202, 3, 14)]
    streams = {
        "unaging.additional.hash_dic": f"{big}:mm\n6:MatMul\n8:hcom_allReduce_\n",
        "unaging.additional.type_info_dic": "10000_5:launch\n5000_0:KERNEL_AICORE\n5000_14:NOTIFY_WAIT\n",
        "unaging.api_event.data": b"".join(
            host(40, 10000, 5, at, (24, "QQ", at + 50, item)) for at, item in [(1100, big), (1200, 8)]
        ),
        "unaging.compact.task_track": b"".join(
            host(64, 5000, 0, at, (24, "HHHHQ", 0, 3, task, 0, kind)) for at, task, kind in sent
        ),
        "unaging.compact.node_basic_info": host(64, 10000, 0, 1101, (24, "QIQI", big, 0, 6, 2)),
        "unaging.additional.tensor_info": host(
            256, 10000, 1, 1101, (24, "QI", big, 2), (36, "5I", 0, 2, 1, 4, 8), (80, "4I", 1, 29, 0, 4)
        ),
    }
    for name, content in streams.items():
        put(folder / "host" / "data" / f"{name}.slice_0", content)
    begins = (11_000, 21_000)
    spans = [(1, 1000, 3000), (2, 4000, 5000), (3, 5000, 7000)]
    tasks = b"".join(edge(0, t, at + a) + edge(1, t, at + b) for at in begins for t, a, b in spans)
    marks = {0: 0, 2: 500, 3: 3500, 10000: 4000, 10001: 7000, 4: 9000}
    trace = b"".join(
        record(40, (1, "B", 10), (8, "QQQHHH", at + after, number, 1, 3, 0, mark))
        for number, at in enumerate(begins, 1)
        for mark, after in marks.items()
    )
    data = folder / "device_0" / "data"
    times, pmu = ("stars_soc", "ffts_profile") if platform == 5 else ("hwts", "aicore")
    # Eleven slices, so that their order is not that of their names and records straddle them.
    for number in range(11):
        put(data / f"{times}.data.0.slice_{number}", tasks[number * 70 : (number + 1) * 70])
    put(data / f"{pmu}.data.0.slice_0", b"".join(counters(at + 3000) for at in begins))
    put(data / "ts_track.data.0.slice_0", trace)
    put(data / "hbm.data.0.slice_0", bytes(24))
    return folder


def job_2020(job):
    folder = job / "JOB1"
    edges = (record(64, (0, "BBHHHQI", end, 0, 0x6BD3, 0, 30001, at, 9)) for end, at in enumerate((200, 500)))
    marks = ((300, 100), (1, 150), (3, 550), (2, 600), (4, 800), (255, 900))
    put(folder / "hwts.log.data.45.dev.profiler_default_tag.0.slice_0", b"".join(edges))
    trace = b"".join(struct.pack("<QHHQ", tag, 0, 0, at) for tag, at in marks)
    put(folder / "data" / "training_trace.46.dev.profiler_default_tag.0.slice_0", trace)
    put(folder / "Framework.host.vm.task_desc_info.0.slice_0", "Default/Mul-op1 4 30001 3\n")
    put(folder / "Framework.host.vm.point.0.slice_0", "3 Default/AllReduce-op2\n")
    return folder


def database(path, **tables):
    """Each table is a list of rows as dicts; they are added to it if it exists."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as file, file:
        for name, rows in tables.items():
            file.execute(f"CREATE TABLE IF NOT EXISTS {name} ({', '.join(rows[0])})")
            file.executemany(f"INSERT INTO {name} VALUES ({', '.join(f':{key}' for key in rows[0])})", rows)
    return path


def kernel_database(path, *kernels, **more):
    """Kernels are (id, device); each is called `mm` and lasts 1 us."""
    start = EPOCH_US * 1000
    tasks = [
        {"startNs": start + n * 2000, "endNs": start + n * 2000 + 1000, "deviceId": device, "connectionId": n}
        | {"globalTaskId": n, "taskType": 1, "streamId": 2}
        for n, device in kernels
    ]
    names = [{"id": n, "value": text} for n, text in enumerate(["mm", "KERNEL_AICORE", "aic"])]
    compute = [{"name": 0, "globalTaskId": n} for n, _ in kernels]
    return database(
        path, TASK=tasks, COMPUTE_TASK_INFO=compute, **({} if path.exists() else {"STRING_IDS": names}), **more
    )


def kineto(rank=0):
    """One step. `aten::mm` inside `aten::linear` launches a kernel, and then an all-reduce is launched."""

    def event(category, name, start, duration, **arguments):
        return {
            "ph": "X",
            "cat": category,
            "name": name,
            "pid": 1,
            "tid": 1,
            "ts": start,
            "dur": duration,
            "args": arguments,
        }

    group = {"Process Group Name": "0", "Process Group Ranks": "[0, 1]", "In msg nelems": 64, "dtype": "Half"}
    events = [
        event("user_annotation", "ProfilerStep#7", 1000.0, 100),
        event("cpu_op", "aten::linear", 1001.0, 20),
        event("cpu_op", "aten::t", 1002.0, 1),
        event("cpu_op", "aten::mm", 1004.0, 10, **{"Input Dims": [[2, 3], [3, 4]], "Input type": ["float", "float"]}),
        event("cpu_op", "aten::empty", 1005.0, 1),
        event("cuda_runtime", "cudaLaunchKernel", 1008.0, 2, correlation=5),
        event("cpu_op", "record_param_comms", 1030.0, 10, **group),
        event("cuda_runtime", "cudaLaunchKernel", 1032.0, 2, correlation=6),
        event("kernel", "sgemm", 1200.001, 30.5, correlation=5, device=0, stream=7, grid=[2, 3, 1]),
        event("kernel", "ncclDevKernel_AllReduce_Sum", 1240.0, 50, correlation=6, device=0, stream=9),
    ]
    return {
        "schemaVersion": 1,
        "distributedInfo": {"rank": rank, "world_size": 2},
        "traceEvents": events,
        "baseTimeNanoseconds": EPOCH_US * 1000,
    }


def monitor_step(step):
    """The lines of one step: a kernel of 400 ns and an all-reduce of 200 ns."""
    at, first = EPOCH_US * 1000 + step * 1000 + 1, 2 * step + 1

    def span(kind, name, start, end, **more):
        return json.dumps({"kind": kind, "name": name, "startNs": at + start, "endNs": at + end, **more})

    return lines(
        span("API", "mm", 1, 2, correlationId=first, threadId=1),
        span("Kernel", "mm", 100, 500, correlationId=first, deviceId=0, streamId=2, type="KERNEL_AICORE"),
        span("API", "hcom_allReduce_", 3, 4, correlationId=first + 1, threadId=1),
        span("Communication", "hcom_allReduce_", 500, 700, correlationId=first + 1, commName="world", count=4),
        span("Marker", f"step {step}", 0, 10, id=step, sourceKind="Host", threadId=1),
    )
