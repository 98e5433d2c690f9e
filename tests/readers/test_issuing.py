"""When, by which thread and on which stream each task was handed to the device."""

import json

from invented import kineto, put
from reading import read
from small_dumps import (
    CANN,
    HARDWARE,
    HCCL,
    cann_database,
    flow,
    kernel_table,
    ns,
    operator_row,
    span,
    task,
    task_row,
    torch_dump,
    trace,
)

ALL_REDUCE = "hcom_allReduce__503_0_1"
COLUMNS = ("name", "stream", "connection_id", "issued_ns", "issue_thread")


def test_at_level_0_flows_tell_even_kernels_that_start_together_apart(tmp_path):
    table = kernel_table(
        ("a", 100, 10), ("b", 100, 20), (ALL_REDUCE, 200, 50), header="Name,Start Time(us),Duration(us)"
    )
    events = [
        task(3, "b", "KERNEL_AIVEC", 100, 20, 12),
        task(2, "a", "KERNEL_AIVEC", 100, 10, 11),
        task(2, "EVENT_RECORD", "EVENT_RECORD", 110, 0, 13),
        task(2, "MEMCPY_ASYNC", "SDMA_SQE", 200, 5, 14),
        task(4, "Notify Wait", "Notify Wait", 200, 50, 15),
        span(HCCL, 0, ALL_REDUCE, 200, 50, connection_id=15),
        *flow("HostToDevice", 1, (CANN, 7, 50), (HARDWARE, 2, 100)),
        *flow("HostToDevice", 2, (CANN, 8, 60), (HARDWARE, 3, 100)),
        *flow("HostToDevice", 3, (CANN, 7, 70), (HARDWARE, 2, 200)),
        *flow("HostToDevice", 4, (CANN, 7, 80), (HCCL, 0, 200)),
    ]
    torch_dump(tmp_path, kernel_details_csv=table, trace_view_json=trace(*events))
    tables = read(tmp_path)
    assert tables["kernels"].select(COLUMNS).rows() == [
        ("a", 2, 11, ns(50), 7),
        ("b", 3, 12, ns(60), 8),
        (ALL_REDUCE, 4, 15, ns(80), 7),
    ]
    assert tables["device_tasks"].select(COLUMNS).rows() == [
        ("EVENT_RECORD", 2, 13, None, None),
        ("MEMCPY_ASYNC", 2, 14, ns(70), 7),
    ]


def test_in_a_database_the_outermost_call_with_the_connection_id_issued_it(tmp_path):
    calls = [("Launch_Ffts", 45, 15), ("launch", 40, 15), ("aclrtRecordEvent", 60, 16)]
    cann_database(
        tmp_path,
        TASK=[task_row(1, "NOTIFY_WAIT", 200, 50, 15, 4), task_row(2, "EVENT_RECORD", 251, 0, 16, 4)],
        COMMUNICATION_OP=[operator_row(1, ALL_REDUCE, 200, 50, 15)],
        CANN_API=[
            {
                "name": name,
                "type": "node",
                "startNs": ns(at),
                "endNs": ns(at + 9),
                "globalTid": 7,
                "connectionId": number,
            }
            for name, at, number in calls
        ],
    )
    tables = read(tmp_path)
    assert tables["kernels"].select(COLUMNS).rows() == [(ALL_REDUCE, 4, 15, ns(40), 7)]
    assert tables["device_tasks"].select(COLUMNS).row(-1) == ("EVENT_RECORD", 4, 16, ns(60), 7)


def test_a_gpu_trace_gives_its_launches_and_waits(tmp_path):
    recorded = kineto()
    waited = {"correlation": 9, "stream": 9, "wait_on_stream": 7, "wait_on_cuda_event_record_corr_id": 8}
    for name, arguments in [("Stream Wait Event", waited), ("Context Sync", {"correlation": 10, "stream": 2**32 - 1})]:
        recorded["traceEvents"].append(
            {"ph": "X", "cat": "cuda_sync", "name": name, "ts": 1050, "dur": 1, "args": arguments}
        )
    put(tmp_path / "trace.json", json.dumps(recorded))
    tables = read(tmp_path)
    assert tables["kernels"].select("issued_ns", "issue_thread").rows() == [(ns(1008), 1), (ns(1032), 1)]
    assert tables["stream_waits"].drop("run", "rank", "start_ns", "duration_ns").rows() == [
        ("Stream Wait Event", 9, 9, 7, 8),
        ("Context Sync", None, 10, None, None),
    ]


def test_every_kernel_of_a_real_level_0_capture_has_its_launch(corpus):
    tables = read(corpus / "passes-910b-level0")
    assert tables["kernels"].select("stream", "issued_ns").drop_nulls().height == 3957
    # The trace has 4,101 flows.
    assert tables["device_tasks"]["issued_ns"].count() == 4101 - 3957
