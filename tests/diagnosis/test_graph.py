"""The execution graph, on ranks small enough to work out by hand."""

import pytest
from support import _LiteralRows, build
from tiny_jobs import MS, call, job, kernel, launched

from tracelake.diagnosis.changes import Change
from tracelake.diagnosis.graph import TABLES
from tracelake.diagnosis.prediction import predict
from tracelake.duck import connect
from tracelake.errors import UsageError


def whatif(tables, **change):
    """Predicted, lowest and highest, in ms."""
    with connect(threads=1) as connection:
        executor = _LiteralRows(connection, None, tables)
        for table in TABLES:
            executor.provide(table, connection)
        found = predict(connection, Change(**change), is_trusted=True)
    return tuple(round(ns / MS, 1) for ns in (found.predicted_ns, found.low_ns, found.high_ns))


def path(tables):
    kinds = {}
    for row in build("critical_path", **tables):
        kinds[row["kind"]] = kinds.get(row["kind"], 0) + row["path_ns"] / MS
    return {kind: round(ms, 1) for kind, ms in kinds.items() if ms >= 0.05}


# A launch every 4 ms, of a kernel of 1 ms.
HOST_BOUND = job([launched(kernel(0, 0, "Add", 4 * n, 4 * n + 1), 4 * n) for n in range(6)], {})


def test_a_host_bound_rank_wins_nothing_from_faster_kernels():
    assert path(HOST_BOUND) == {"host": 20, "kernel": 1}
    assert whatif(HOST_BOUND, kernels=0.5) == (20.5, 20.5, 20.5)
    assert whatif(HOST_BOUND, host=0.5) == (11, 11, 11)
    assert whatif(HOST_BOUND, host=0.1) == (6, 6, 6)
    assert whatif(HOST_BOUND, kernels=5) == (30, 30, 30)
    assert build("run_health", **HOST_BOUND)[0]["bottleneck"] == "host"


def test_without_launches_gaps_keep_their_length_and_the_host_is_not_guessed():
    tables = job([kernel(0, 0, "Add", 4 * n, 4 * n + 1) for n in range(6)], {})
    assert path(tables) == {"unexplained": 15, "kernel": 6}
    assert whatif(tables, kernels=0.5) == (18, 18, 21)
    assert build("run_health", **tables)[0]["bottleneck"] is None
    with pytest.raises(UsageError, match="host of rank 0 was not recorded"):
        whatif(tables, host=0.5)


@pytest.mark.parametrize("name", ["aclrtSynchronizeStream", None])
def test_a_synchronisation_is_waiting_whether_a_call_names_it_or_not(name):
    """Four quick launches; the host waits for them until 20 ms, and launches one more."""
    kernels = [launched(kernel(0, 0, "MatMul", 5 * n, 5 * n + 5), n / 50) for n in range(4)]
    kernels.append(launched(kernel(0, 0, "Add", 20.03, 22), 20.03))
    tables = job(kernels, {}) | {"api_calls": [call(0, name, 0.1, 20.01)] * bool(name)}
    assert whatif(tables, op_types={"MatMul": 0.5}) == (12, 12, 12 if name else 22)
    assert whatif(tables, host=0.5)[0] == 22


def test_a_launch_into_a_full_queue_is_waiting():
    """The host is 1,000 kernels of 0.1 ms ahead, and gets one more in as each ends."""
    times = [n / 1000 if n < 1000 else (n - 999) / 10 + 1.001 for n in range(1800)]
    kernels = [launched(kernel(0, 0, "Add", n / 10 + 0.001, (n + 1) / 10 + 0.001), at) for n, at in enumerate(times)]
    assert whatif(job(kernels, {}), kernels=0.25)[0] == pytest.approx(45, abs=0.2)


def overlapped(names):
    """Two ranks. Collectives of 4 ms follow the first two kernels, hidden; the last kernel waits for a third."""
    kernels = []
    for rank in (0, 1):
        for n, name in enumerate(names):
            kernels.append(launched(kernel(rank, 0, "MatMul", 10 * n, 10 * n + 10), n / 10))
            kernels.append(
                launched(kernel(rank, 0, f"hcom_{name}__007_{n}_1", 10 * n + 10, 10 * n + 14, "7"), n / 10 + 0.05)
            )
        kernels.append(launched(kernel(rank, 0, "Adam", 34, 36), 0.3))
    return job(kernels, {"7": [0, 1]})


def test_hidden_transfers_cost_only_once_they_outlast_the_kernels():
    tables = overlapped(["allReduce"] * 3)
    assert path(tables) == {"kernel": 32, "transfer": 4}
    assert whatif(tables, transfers=0.5)[0] == 34
    # They queue on their stream: 10 + 3 x 12 + 2. Were each needed by the next kernel, the kernels would wait too.
    assert whatif(tables, transfers=3) == (48, 48, 48)
    assert whatif(tables, transfers=5) == (72, 72, 72)
    assert whatif(tables, kernels=0.1) == (13.2, 13.2, 13.2)


def test_a_change_to_one_rank_reaches_the_others_through_their_meetings():
    tables = overlapped(["allReduce"] * 3)
    assert whatif(tables, kernels=0.5, ranks=[1])[0] == 36
    assert whatif(tables, kernels=2, ranks=[1])[0] == 68
    assert whatif(tables, transfers=0.5, ranks=[1])[0] == 34


def test_waiting_for_a_rank_not_captured_is_not_communication():
    kernels = [kernel(0, 0, "MatMul", 0, 10), kernel(0, 0, "hcom_allReduce__007_0_1", 10, 60, "7")]
    tables = job(kernels, {"7": [0, 1]})
    tables["declared_groups"] = tables["declared_groups"][:1]
    link = {"rank": 0, "name": "hcom_allReduce__007_0_1", "group_key": "7", "transit_ns": 2 * MS}
    tables["reported_communication"] = [link | {"start_ns": 10 * MS, "duration_ns": 50 * MS}]
    assert path(tables) == {"kernel": 10, "absent_rank": 48, "transfer": 2}
    assert build("run_health", **tables)[0]["bottleneck"] == "compute"


def meeting_in(name, *, skew=0, ends_together=True):
    """Rank 1 idles 3 ms before each pass. Rank 0 waits for it inside the kernel, or else that is slower there."""
    kernels = []
    for n in range(8):
        now, late = 10 * n, 3 + n % 3 / 10
        for rank, start in enumerate([now, now + late]):
            end = now + 10 if ends_together else start + (7 - rank)
            kernels.append(kernel(rank, 0, "MatMul", start + rank * skew, start + 4 + rank * skew))
            kernels.append(kernel(rank, 0, name, start + 4 + rank * skew, end + rank * skew))
    return job(kernels, {})


@pytest.mark.parametrize("skew", [0, 60_000])
def test_a_kernel_of_unknown_name_is_a_meeting_if_its_calls_end_together(skew):
    tables = meeting_in("Fused", skew=skew)
    assert build("replay_fidelity", **tables)[0]["meeting_kernels"] == ["Fused"]
    [row] = build("slow_ranks", **tables)
    assert (row["rank"], row["cause"], row["lost_ns"]) == (1, "host", pytest.approx(24.7 * MS, abs=0.1 * MS))


def test_a_kernel_that_ends_apart_is_no_meeting():
    assert build("replay_fidelity", **meeting_in("Fused", ends_together=False))[0]["meeting_kernels"] is None


def test_summaries_alone_meet_once_a_step():
    steps = [
        {"rank": rank, "step": step, "computing_ns": 10 * MS, "free_ns": idle * MS}
        | dict.fromkeys(("communication_ns", "exposed_communication_ns"), (9 - idle) * MS)
        for step in range(2)
        for rank, idle in enumerate([1, 7, 1])
    ]
    tables = {"reported_steps": steps, "ranks": [{"rank": rank, "format": "torch-text"} for rank in range(3)]}
    [health] = build("run_health", **tables)
    assert (health["verdict"], health["captured_ns"], health["lost_ns"]) == ("slow_rank", 38 * MS, 12 * MS)
