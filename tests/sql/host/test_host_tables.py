"""Queues, operators and stacks: on literal rows, and against figures worked out from a real trace."""

import re
import shlex
from pathlib import Path

import pytest
from support import build, rows, tracelake

TEXT = "torch-text-level1"


def call(name, start, end, kind="operator", **more):
    row = {"run": "a", "rank": 0, "thread": 1, "kind": kind, "name": name}
    return row | {"start_ns": start, "duration_ns": end - start} | more


def test_a_call_of_gc_collect_is_known_as_the_profiler_writes_it():
    names = ["<built-in function collect>", "data.py(7): collect"]
    found = build("_call_totals", framework_calls=[call(name, 0, 9, "python") for name in names])
    assert {row["name"]: row["activity"] for row in found} == {names[0]: "garbage_collection", names[1]: None}


def test_a_dequeue_goes_with_the_last_enqueue_of_its_id():
    times = [("dequeue", 0, 7), ("enqueue", 10, 7), ("dequeue", 15, 7), ("enqueue", 50, 7), ("dequeue", 51, 7)]
    times += [("enqueue", 60, None), ("dequeue", 70, None)]
    calls = [call(kind, start, start + 2, kind, queue_id=queue_id) for kind, start, queue_id in times]
    found = {row["start_ns"]: row["enqueued_ns"] for row in build("_dequeues", framework_calls=calls)}
    assert found == {0: None, 15: 12, 51: 51, 70: None}


def test_depth_counts_the_tasks_launched_and_not_yet_started():
    times = [(0, 10), (2, 20), (4, 30), (25, 40), (53, 50)]
    tasks = [{"run": "a", "rank": 0, "issued_ns": issued, "start_ns": start} for issued, start in times]
    found = sorted(build("launch_queues", _tasks=tasks), key=lambda row: row["entered_ns"])
    assert [(row["wait_ns"], row["depth"]) for row in found] == [(10, 1), (18, 2), (26, 3), (15, 2), (0, 0)]


def test_stacks_hold_each_instant_once():
    calls = [
        call("f(a, b); g", 0, 100, "python"),
        call("aten::mm", 10, 30),
        call("aten::mm", 40, 70),
        call("aten::t", 40, 45),
    ]
    launch = {key: value for key, value in call("launch", 50, 60).items() if key != "kind"}
    found = build("host_stacks", framework_calls=[*calls, call("aten::mm", 0, 7, thread=2)], api_calls=[launch])
    assert {row["stack"]: (row["calls"], row["self_ns"]) for row in found} == {
        "thread 1;f(a  b)  g": (1, 50),
        "thread 1;f(a  b)  g;aten::mm": (2, 35),
        "thread 1;f(a  b)  g;aten::mm;aten::t": (1, 5),
        "thread 1;f(a  b)  g;aten::mm;launch": (1, 10),
        "thread 2;aten::mm": (1, 7),
    }


def test_a_real_thread_s_stacks_add_up_to_no_more_than_its_time(torch_lake):
    """Its Python frames cross the ranges of `record_function`."""
    where = "WHERE run = $run AND rank = 0 GROUP BY thread ORDER BY 1 DESC LIMIT 1"
    [(stacked_ns,)] = rows(torch_lake, f"SELECT sum(self_ns) FROM host_stacks {where}", run=TEXT)
    span = f"SELECT max(start_ns + duration_ns) - min(start_ns) FROM framework_calls {where}"
    assert rows(torch_lake, span, run=TEXT) == [(pytest.approx(stacked_ns, rel=0.01),)]


def test_waits_on_a_real_captures_queues(torch_lake):
    query = """
        SELECT count(*), median(wait_ns) / 1000, max(wait_ns) / 1000 FROM launch_queues
        WHERE run = $run AND rank = 0 AND queue = $queue"""
    # From the trace's enqueues and dequeues, and from its flows from host to device.
    assert rows(torch_lake, query, run=TEXT, queue="host") == [pytest.approx((159, 828, 6912), rel=0.01)]
    assert rows(torch_lake, query, run=TEXT, queue="device") == [pytest.approx((215, 688, 94033), rel=0.01)]


def test_operators_account_for_a_real_captures_kernels(torch_lake):
    query = "SELECT sum(kernel_count), sum(device_ns) / 1000 FROM host_operators WHERE run = $run AND rank = 0"
    # The dump's own computing and communication.
    assert rows(torch_lake, query, run=TEXT) == [(191, pytest.approx(8_873.756 + 105_991.878, rel=0.001))]


def test_the_documented_command_writes_folded_stacks(torch_lake):
    [command] = re.findall(r"tracelake (.*) \| tail -n \+2", (Path(__file__).parents[3] / "docs/idle.md").read_text())
    lines = tracelake(*shlex.split(command.replace("RUN", TEXT)), "--lake", torch_lake).stdout.splitlines()[1:]
    assert all(re.fullmatch(r"thread \d+(;[^;]+)+ \d+", line) for line in lines)
    assert any(re.search(r"main\.py.*;aten::conv2d;aten::convolution", line) for line in lines)


def test_a_ranks_story_gives_the_line_under_which_it_idles(torch_lake):
    story = " ".join(tracelake("explain", TEXT, "--rank", 0, "--lake", torch_lake).stdout.split())
    assert "during the framework's operators" in story
    assert re.search(r"of its idle time is under \S+ at \S*main\.py\(350\)", story)
