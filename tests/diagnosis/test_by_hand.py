"""Jobs small enough to work out by hand, with habits that the simulator lacks."""

from itertools import accumulate

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support import build
from tiny_jobs import MS, job, kernel, lockstep, pipeline


def test_in_a_group_of_two_the_slower_is_named_and_costed():
    [row] = build("slow_ranks", **lockstep([[10, 13]] * 3))
    assert (row["rank"], row["cause"], row["lost_ns"]) == (1, "compute", 9 * MS)


def test_a_culprit_in_the_shadow_of_another_is_listed_at_no_cost():
    found = build("slow_ranks", **lockstep([[10, 12, 15, 10]] * 2))
    assert [(row["rank"], row["lost_ns"]) for row in found] == [(2, 6 * MS), (1, 0)]


def test_lengths_that_the_shapes_hide_are_uneven_data():
    work = [[10, 14, 11, 12.5], [15, 10, 13, 11], [11, 12, 10, 16], [12, 11, 15, 10]]
    [health] = build("run_health", **lockstep(work, "FlashAttentionScore"))
    assert health["verdict"] == "uneven_data"
    assert health["slowdown"] == pytest.approx((60 + 4) / (sum(map(sum, work)) / 4 + 4), rel=0.001)


def test_waiting_inside_a_fused_kernel_is_not_slowness():
    assert build("slow_ranks", **lockstep([[10, 13]] * 3, "MatmulAllReduce")) == []


def test_a_run_with_nothing_in_it_cannot_tell():
    [health] = build("run_health", ranks=[{"rank": 0}])
    assert (health["verdict"], health["slowdown"]) == ("cannot_tell", None)


def test_a_buffered_send_waits_for_nobody():
    kernels = [kernel(rank, 0, "hcom_allReduce__007_0_1", 0, 1, "7") for rank in (0, 1)]
    for turn in range(3):
        sent, received = 1 + 3 * turn, 1 + 11 * turn
        kernels += [kernel(0, 0, "Add", sent, sent + 2), kernel(0, 0, "hcom_send__008", sent + 2, sent + 3, "8")]
        kernels += [kernel(1, 0, "Mul", received, received + 10)]
        kernels += [kernel(1, 0, "hcom_receive__008", received + 10, received + 11, "8")]
    [fidelity] = build("replay_fidelity", **job(kernels, {"7": [0, 1], "8": [0, 1]}))
    assert (fidelity["replayed_ns"], fidelity["error"], fidelity["matched_share"]) == (34 * MS, 0, 1)


def test_ranks_of_different_jobs_are_not_matched_and_get_no_estimate():
    ends = {0: [100, 200, 300, 400, 500], 1: [30, 50, 410, 440, 990]}
    kernels = [
        kernel(rank, 0, f"hcom_allReduce__007_{number}_1", end - 1 - rank, end, "7")
        for rank in ends
        for number, end in enumerate(ends[rank])
    ]
    tables = job(kernels, {"7": [0, 1]})
    assert {row["last_rank"] for row in build("collectives", **tables)} == {None}
    assert {row["lost_ns"] for row in build("what_if", **tables)} == {None}


@settings(max_examples=8, phases=[Phase.generate])
@given(
    st.randoms(use_true_random=True),
    st.integers(0, 5),
    st.integers(0, 4),
    st.integers(-(10**6), 10**6),
    st.sampled_from([0, None]),
)
def test_calls_are_matched_whatever_the_numbers_clocks_and_edges(chance, shift, cut, offset, step):
    ends = list(accumulate(chance.uniform(5, 50) for _ in range(14)))
    kernels = [
        kernel(
            rank, step, f"hcom_allReduce__007_{n + rank * shift}_1", end + rank * offset - 2, end + rank * offset, "7"
        )
        for rank, calls in enumerate([range(14 - cut), range(cut, 14)])
        for n, end in ((n, ends[n]) for n in calls)
    ]
    matched = build("_matched_ops", **job(kernels, {"7": [0, 1]}))
    calls = {(row["rank"], row["op_id"] + row["rank"] * cut): row["collective_id"] for row in matched}
    assert all(calls[0, n] == calls[1, n] for n in range(cut, 14 - cut))
    assert len(set(calls.values())) == 14


def test_a_pipeline_that_names_no_peers_is_paired_by_time():
    tables = pipeline([10, 10, 10, 14], hours_apart=1)
    assert [row["offset_ns"] for row in build("clock_offsets", **tables)] == [n * 3_600_000 * MS for n in range(4)]
    [last] = build("slow_ranks", **tables)
    assert (last["rank"], last["cause"]) == (3, "compute")
    heavy, even = (pipeline([10, 10, 10, last])["kernels"][-1] for last in (14, 10))
    lost = heavy["start_ns"] + heavy["duration_ns"] - even["start_ns"] - even["duration_ns"]
    assert last["lost_ns"] == pytest.approx(lost, rel=0.03)
