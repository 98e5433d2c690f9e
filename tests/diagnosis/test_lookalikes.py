"""Pairs of causes that look alike, where the wrong one would accuse a sound rank or clear a slow one."""

import pytest
from support import build
from tiny_jobs import MS, job, kernel, lockstep, pipeline


def stalled(steps, late):
    """Rank 1 idles before each step's work. Nothing records when the first step began."""
    kernels = []
    for step in range(steps):
        now, end = step * (21 + late), (step + 1) * (21 + late)
        for rank, start in enumerate([now, now + late, now]):
            kernels.append(kernel(rank, step, "MatMul", start, start + 20))
            kernels.append(kernel(rank, step, f"hcom_allReduce__007_{step}_1", start + 20, end, "7"))
    return job(kernels, {"7": [0, 1, 2]})


def test_a_stall_before_the_first_kernel_counts_on_a_host_that_stalls_again():
    [row] = build("slow_ranks", **stalled(2, 5))
    assert (row["rank"], row["cause"], row["lost_ns"], row["steps"]) == (1, "host", 10 * MS, [0, 1])


def test_one_late_start_is_neither_healthy_nor_a_fault():
    [health] = build("run_health", **stalled(1, 5))
    assert health["verdict"] == "cannot_tell"
    assert "Rank 1 began 5.00 ms after its peers" in health["message"]


def test_a_rank_with_only_a_summary_is_not_said_to_run_the_same_kernels():
    steps = [
        {"rank": rank, "step": step, "computing_ns": work * MS, "free_ns": 0}
        | dict.fromkeys(("communication_ns", "exposed_communication_ns"), (14 - work) * MS)
        for step in range(3)
        for rank, work in enumerate([10, 13, 10])
    ]
    ranks = [{"rank": rank, "format": "torch-text"} for rank in range(3)]
    [row] = build("slow_ranks", reported_steps=steps, ranks=ranks)
    assert row["evidence"].startswith("Rank 1 computes 30% longer than its peers, in 3 of 3 steps. Only its summary")


def test_a_job_of_unknown_size_is_not_said_to_wait_for_nobody():
    [health] = build("run_health", **lockstep([[10, 10]] * 2) | {"declared_groups": []})
    assert (health["verdict"], health["message_key"]) == ("healthy", "verdict_healthy_size_unknown")


@pytest.mark.parametrize(("hosts", "accused"), [("aaaaaa", set()), ("aabbcc", {2, 3})])
def test_a_slower_stage_is_a_slow_host_only_if_it_has_the_host_to_itself(hosts, accused):
    one = pipeline([10, 13, 10])["kernels"]
    keys = {0: "9", 1: "8"}
    kernels = [
        row | {"rank": 2 * row["rank"] + copy, "group_key": row["group_key"] and keys[copy]}
        for copy in keys
        for row in one
    ]
    tables = job(kernels, {"9": [0, 2, 4], "8": [1, 3, 5]})
    tables["ranks"] = [{"rank": rank, "host": host} for rank, host in enumerate(hosts)]
    assert {row["rank"] for row in build("slow_ranks", **tables)} == accused


@pytest.mark.parametrize(
    ("times", "shapes", "accused"),
    [
        ((12, 14, 14), None, []),
        ((12, 14, 14), "8,8", [1]),
        ((10, 14, 14), "8,8", []),
        ((12, 12, 12), None, [1]),
        ((10, 10, 14), "8,8", [1]),
    ],
)
def test_longer_sequences_in_a_single_step_are_not_a_slow_device(times, shapes, accused):
    kernels = []
    for rank, own in enumerate([(10, 10, 10), times]):
        for n, name in enumerate(["MatMul", "FlashAttentionScore", "FlashAttentionScoreGrad"]):
            kernels.append(kernel(rank, 0, name, sum(own[:n]), sum(own[: n + 1])) | {"input_shapes": shapes})
        kernels.append(kernel(rank, 0, "hcom_allReduce__007_0_1", sum(own), 1 + sum(times), "7"))
    assert [row["rank"] for row in build("slow_ranks", **job(kernels, {"7": [0, 1]}))] == accused


def traffic(rank, step, milliseconds):
    sizes = {"bytes": 100_000_000, "transit_ns": milliseconds * MS}
    return {"rank": rank, "step": step, "group_key": "7", "transport": "RDMA", **sizes}


def test_both_links_between_two_hosts_slow_at_once_are_the_network():
    links = [
        traffic(rank, step, 10 if step == 1 else 5)
        | {"src_position": rank, "dst_position": (rank + 1) % 4, "statistic": "total"}
        for rank in (1, 3)
        for step in range(3)
    ]
    found = build("slow_links", **lockstep([[10] * 4] * 3), reported_links=links)
    assert [(row["src_rank"], row["rank"], row["steps"]) for row in found] == [(1, None, [1]), (3, None, [1])]


def test_a_slow_link_is_found_without_a_matrix():
    transfers = [traffic(rank, 0, 15 if rank == 2 else 5) for rank in range(4)]
    [link] = build("slow_links", **lockstep([[10] * 4]), reported_transfers=transfers)
    assert (link["rank"], link["dst_rank"], link["excess_ns"]) == (2, None, 10 * MS)


def test_buffered_sends_that_cross_are_replayed():
    kernels = [kernel(rank, 0, "hcom_allReduce__007_0_1", 0, 1, "7") for rank in (0, 1)]
    for rank in (0, 1):
        kernels += [kernel(rank, 0, "Add", 1, 11), kernel(rank, 0, "hcom_send__008", 11, 11.05, "8")]
        kernels += [kernel(rank, 0, "hcom_receive__008", 11.05, 11.1, "8"), kernel(rank, 0, "Mul", 11.1, 20)]
    [fidelity] = build("replay_fidelity", **job(kernels, {"7": [0, 1], "8": [0, 1]}))
    assert (fidelity["replayed_ns"], fidelity["is_trusted"]) == (pytest.approx(20 * MS, rel=0.01), True)


def test_steps_cut_at_different_places_do_not_make_the_ideal_job_slower():
    kernels = []
    for rank, first in enumerate([0, 10]):
        kernels += [kernel(rank, 0, "MatMul", start, start + 2) for start in range(first, 20, 2)]
        kernels += [kernel(rank, 0, "hcom_allReduce__007_0_1", 20, 30, "7")]
    [health] = build("run_health", **job(kernels, {"7": [0, 1]}))
    assert health["slowdown"] == pytest.approx(1)


def gaps(*calls):
    """A device idles from 10 ms to 30 ms."""
    activity = [{"rank": 0, "step": 0, "state": "free", "start_ns": 10 * MS, "duration_ns": 20 * MS}]
    rows = [kernel(0, 0, *call) | {"kind": "operator"} for call in calls]
    rows = [{key: row[key] for key in ("rank", "name", "kind", "start_ns", "duration_ns")} for row in rows]
    found = build("idle_gaps", activity=activity, framework_calls=rows)
    return [(row["start_ns"] / MS, row["duration_ns"] / MS, row["cause"]) for row in found]


def test_a_long_gap_is_shared_among_the_stalls_in_it():
    calls = [("DataLoader.__next__", 11, 14), ("get_batch", 12, 13.5), ("aten::item", 18, 24), ("train", 0, 500)]
    assert gaps(*calls) == [
        (10, 1, "other"),
        (11, 3, "data_loading"),
        (14, 4, "other"),
        (18, 6, "synchronising"),
        (24, 6, "other"),
    ]


@pytest.mark.parametrize(("began", "cause"), [(-5, "synchronising"), (9, None)])
def test_only_a_long_synchronisation_explains_the_long_gap_after_it(began, cause):
    assert gaps(("aten::item", began, 10.1)) == [(10, 20, cause)]
