"""What a finding wins, against the same job without its cause: worked by hand, or simulated again."""

import pytest
from support import build
from tiny_jobs import MS, call, job, kernel, launched, lockstep

import tracelake
from tracelake.simulation import Fault, Job, simulate


def gains(tables):
    return {row["rule"]: row["gain_ns"] for row in build("findings", **tables)}


def test_a_kernel_under_a_transfer_wins_nothing():
    kernels = [kernel(0, 1, "Cast", 0, 4), kernel(0, 1, "hcom_allReduce__007_0_1", 0, 10, "7")]
    assert gains(job(kernels, {"7": [0]}))["format_conversion"] == 0


@pytest.mark.parametrize(("launch_ms", "cast_ms", "gain_ms"), [(0.01, 0.5, 10 * 0.5), (1, 0.05, 10 * 1)])
def test_removing_a_kernel_wins_its_time_or_its_launch_whichever_sets_the_pace(launch_ms, cast_ms, gain_ms):
    kernels, free = [], 0
    for n in range(21):
        start = max(free, (n + 1) * launch_ms)
        free = start + (cast_ms if n % 2 else 0.5)
        kernels.append(launched(kernel(0, 1, "Cast" if n % 2 else "MatMul", start, free), (n + 1) * launch_ms))
    assert gains(job(kernels, {}))["format_conversion"] == pytest.approx(gain_ms * MS, rel=0.02)


def test_a_stall_with_work_queued_is_not_the_synchronisations():
    kernels = [launched(kernel(0, 1, "Add", 0.1, 1), 0.1), launched(kernel(0, 1, "Add", 99, 100), 0.2)]
    kernels.append(launched(kernel(0, 1, "Add", 100.1, 101), 100.1))
    found = gains(job(kernels, {}) | {"api_calls": [call(0, "aclrtSynchronizeStream", 0.3, 100)]})
    assert found == {"device_stall": pytest.approx(98 * MS, rel=0.01)}


def test_one_collective_far_out_of_line_is_named():
    kernels, now = [], 0
    for n, length in enumerate([0.1, 0.1, 50, 0.1, 0.1]):
        for rank in range(2):
            kernels += [kernel(rank, 1, "MatMul", now, now + 1)]
            row = kernel(rank, 1, f"hcom_allReduce__007_{n}_1", now + 1, now + 1 + length, "7")
            kernels += [row | {"element_count": 1024, "data_type": "FP16"}]
        now += 1 + length
    assert gains(job(kernels, {"7": [0, 1]})) == {"stalled_collective": pytest.approx(49.9 * MS, abs=10)}


def test_a_transfer_that_nothing_overlaps_wins_its_time():
    assert gains(lockstep([[9, 9]] * 2)) == {"exposed_communication": MS}


def test_graphs_that_left_no_kernels_give_no_advice_on_idling():
    launches = [call(0, "cudaGraphLaunch", 5 * n, 5 * n + 0.08) for n in range(20)]
    kernels = [launched(kernel(0, 1, "gemm", 5 * n + 0.1, 5 * n + 5), 5 * n) for n in (0, 19)]
    tables = job(kernels, {}) | {"api_calls": launches}
    assert gains(tables) == {}
    assert build("run_health", **tables)[0]["bottleneck"] is None
    assert "graphs_unrecorded" in {row["message_key"] for row in build("problems", **tables)}


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        ("dataloader", "data_loading"),
        ("gc", "gc"),
        ("op_dispatch", "compile"),
        ("synchronize_stream", "sync"),
        ("host_bound", "launch"),
    ],
)
def test_mending_a_stall_of_all_hosts_wins_the_gain(rule, kind, tmp_path):
    lean = dict.fromkeys(("counters", "memory", "modules", "marks"), False)
    faults = (Fault(kind, host=0, factor=1.5),)
    truth = simulate(Job(tp=1, pp=1, dp=2, microbatches=2, faults=faults, **lean), tmp_path / "job")
    run = tracelake.run(tmp_path / "job", lake=tmp_path / "lake")
    first = run.findings().row(0, named=True)
    assert (run.verdict, first["rule"]) == ("healthy", rule)
    assert truth.lost_ns > 0.1 * truth.capture_ns
    assert 3 * first["gain_ns"] == pytest.approx(truth.lost_ns, abs=0.03 * truth.capture_ns)
    idle = "SELECT (SELECT sum(idle_ns) FROM idle_causes) - sum(free_ns + preparing_ns) FROM step_times"
    assert run.sql(idle).item() == 0


def test_communication_that_may_be_a_wait_for_an_absent_rank_is_not_called_needed():
    tables = lockstep([[1, 1, 1]] * 3) | {"declared_groups": []}
    keys = {row["message_key"] for row in build("_unadvised_parts", findings=[], **tables)}
    assert keys == {"unadvised_kernels", "unadvised_communication"}


def test_evidence_says_when_its_figure_is_the_worst_ranks():
    advice = {"advice": 1, "rule": "host_bound", "ranks": [0, 1], "message_key": "advice_idle_in_summary"}
    advice |= {"message_args": "{}", "stated_ns": 7 * MS, "step_ns": 9 * MS, "total_ns": 5 * MS, "most_ns": 8 * MS}
    [row] = build("findings", _advice=[advice | {"is_change": False}], _advised_gains=[], replay_fidelity=[])
    assert row["evidence"].startswith("8.00 ms a step on the rank with most of it, and 5.00 ms on average")


def test_recorded_hosts_speak_for_one_that_was_not():
    kernels = [launched(kernel(0, 1, "Add", n, n + 0.5), n) for n in range(9)]
    kernels += [kernel(1, 1, "Add", n, n + 0.1) for n in range(9)]
    operators = [call(0, "aten::add", n - 0.9, n) | {"kind": "operator"} for n in range(1, 9)]
    claims = build("_rule_host_bound", **job(kernels, {}), framework_calls=operators)
    assert [row["message_key"] for row in claims] == ["advice_host_operators"] * 2
