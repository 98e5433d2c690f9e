"""Who is at fault, by what margin, and what is no fault."""

from random import Random

import pytest
from support import build
from tiny_jobs import MS, call, job, kernel, launched, lockstep, pipeline


def accused(tables):
    return [(row["rank"], row["cause"], row["detail"]) for row in build("slow_ranks", **tables)]


def test_every_rank_has_its_margin():
    tests = build("fault_tests", **lockstep([[10, 10.1, 10, 11]] * 3))
    devices = {row["rank"]: row for row in tests if row["test"] == "slow_device"}
    assert [rank for rank, row in devices.items() if row["is_at_fault"]] == [3]
    assert (devices[3]["measured"], devices[1]["measured"]) == pytest.approx((0.1, 0.01))
    assert devices[3]["margin"] > 1 > devices[1]["margin"] > 0


def test_a_slow_device_shows_through_noise_that_hides_it_in_any_one_step():
    chance = Random(1)
    work = [[10 * chance.gauss(1.06 if rank == 2 else 1, 0.03) for rank in range(4)] for _ in range(30)]
    assert accused(lockstep(work)) == [(2, "compute", "kernels")]
    assert (
        accused(lockstep([[time / (1.06 if rank == 2 else 1) for rank, time in enumerate(step)] for step in work]))
        == []
    )


def test_a_dropped_clock_is_named():
    samples = [
        {"rank": rank, "module": "ai_core", "metric": "frequency", "time_ns": 0, "value": mhz}
        for rank, mhz in enumerate([1800.0, 1800.0, 1500.0])
    ]
    [row] = build("slow_ranks", **lockstep([[10, 10, 12]] * 2), system_samples=samples)
    assert (row["rank"], row["detail"]) == (2, "clock")
    assert "1500 MHz, against 1800" in row["evidence"]


def test_a_slow_majority_of_fewer_cores_is_another_class():
    tables = lockstep([[10] + [11.5] * 7] * 2)
    tables["ranks"] = [{"rank": rank, "cube_cores": 20 if rank else 24} for rank in range(8)]
    assert accused(tables) == [(rank, "compute", "device_class") for rank in range(1, 8)]
    [health] = build("run_health", **tables)
    assert "Those with 20 AI Cores (ranks 1-7) hold back those with 24" in health["message"]


@pytest.mark.parametrize(("shapes", "action"), [("8,8", "replace the node"), (None, "whether this rank has more work")])
def test_new_hardware_is_advised_only_at_equal_shapes(shapes, action):
    tables = lockstep([[10, 13]] * 2)
    tables["kernels"] = [row | {"input_shapes": row["input_shapes"] and shapes} for row in tables["kernels"]]
    [found] = [row for row in build("findings", **tables) if row["rule"] == "slow_rank"]
    assert action in found["action"]


def test_more_tokens_for_a_ranks_experts_are_not_a_slow_device():
    kernels = []
    for step in range(2):
        for rank, (dense, experts) in enumerate([(10, 10), (11, 16), (10, 10)]):
            now = 28 * step
            kernels += [kernel(rank, step, "SwiGlu", now, now + dense)]
            kernels += [kernel(rank, step, "GroupedMatmul", now + dense, now + dense + experts)]
            kernels += [kernel(rank, step, f"hcom_allReduce__007_{step}_1", now + dense + experts, now + 28, "7")]
    tables = job([row | {"input_shapes": None} for row in kernels], {"7": [0, 1, 2]})
    assert build("run_health", **tables)[0]["verdict"] == "uneven_data"
    assert [row["rank"] for row in build("fault_tests", **tables) if row["excuse"] == "more_work"] == [1]


def test_a_fault_that_costs_nothing_does_not_hold_the_job_back():
    """Ranks 0 and 1 compute side by side with 2 and 3, which take far longer, in a group of their own."""
    tables = lockstep([[10, 12, 30, 30]] * 2)
    tables["layout"] = [{"rank": rank, "stage": None} for rank in range(4)]
    tables["_peer_groups"] = [{"rank": rank, "peer_group": rank // 2} for rank in range(4)]
    tables["kernels"] = [row | {"input_shapes": str(row["rank"] // 2)} for row in tables["kernels"]]
    [health] = build("run_health", **tables)
    assert (health["verdict"], health["lost_ns"]) == ("slow_rank", 0)
    assert "loses nothing" in health["message"]


def paused(pauses, name="DataLoader.__next__"):
    """In each step, each host spends so many ms in that call, then launches 10 ms of work and an all-reduce."""
    kernels, calls, now = [], [], 0
    for step, times in enumerate(pauses):
        end = now + max(times) + 12
        for rank, pause in enumerate(times):
            start = now + 1 + pause
            calls += [call(rank, name, now + 0.5, start - 0.4), call(rank, "aten::item", start + 0.2, end)]
            kernels.append(launched(kernel(rank, step, "MatMul", start, start + 10), start))
            kernels.append(
                launched(kernel(rank, step, f"hcom_allReduce__007_{step}_1", start + 10, end, "7"), start + 0.1)
            )
        now = end
    steps = [{"rank": rank, "step": 0, "start_ns": 0, "end_ns": MS} for rank in range(len(pauses[0]))]
    calls = [row | {"kind": "operator"} for row in calls]
    return job(kernels, {"7": list(range(len(pauses[0])))}) | {"framework_calls": calls, "steps": steps}


def test_a_host_that_pauses_in_every_step_is_named_for_it():
    [row] = build("slow_ranks", **paused([[0, 0, 3, 0]] * 3))
    assert (row["rank"], row["detail"], row["culprit"], row["lost_ns"]) == (
        2,
        "data_loading",
        "DataLoader.__next__",
        9 * MS,
    )


@pytest.mark.parametrize(("pauses", "found"), [([3, 3], []), ([3, 9], [(1, "host", "data_loading")])])
def test_kernels_left_over_from_before_the_capture_hide_no_host_work(pauses, found):
    tables = paused([pauses])
    tables["kernels"].append(kernel(1, None, "Add", 0.1, 3) | {"kernel_id": 99})
    assert accused(tables) == found


@pytest.mark.parametrize(("transfer_ms", "found"), [(1, [1]), (20, [])])
def test_one_step_of_two_ranks_names_nobody_for_a_sliver_of_it(transfer_ms, found):
    kernels = [kernel(rank, 0, "MatMul", 0, time) for rank, time in enumerate([1, 1.1])]
    kernels += [kernel(rank, 0, "hcom_allReduce__007_0_1", 1.1, 1.1 + transfer_ms, "7") for rank in range(2)]
    assert [rank for rank, *_ in accused(job(kernels, {"7": [0, 1]}))] == found


def test_two_hosts_that_pause_unequally_are_both_named():
    assert sorted(accused(paused([[0, 6, 3, 0]] * 3))) == [(1, "host", "data_loading"), (2, "host", "data_loading")]


def test_pauses_that_go_round_the_hosts_are_nobodys_fault():
    tables = paused([[4, 0, 0, 0], [0, 0, 4, 0], [4, 0, 0, 4], [0, 4, 0, 0]], "gc.collect")
    assert accused(tables) == []
    assert accused(paused([[0, 0, 0, 0], [0, 0, 4, 0], [0, 0, 0, 0]], "gc.collect")) == [
        (2, "host", "garbage_collection")
    ]


def test_a_host_with_most_of_its_ranks_at_fault_is_named():
    tables = lockstep([[10, 10, 13, 13]] * 2)
    tables["ranks"] = [{"rank": rank, "host": "ab"[rank // 2], "device": rank % 2} for rank in range(4)]
    [host] = build("slow_hosts", **tables)
    assert (host["host"], host["ranks"], host["lost_ns"]) == ("b", [2, 3], 6 * MS)


def test_a_host_of_slower_devices_is_not_called_broken():
    tables = lockstep([[10, 10, 13, 13]] * 2)
    tables["ranks"] = [{"rank": n, "host": "ab"[n // 2], "device": n % 2, "cube_cores": 24 - n // 2} for n in range(4)]
    [host] = build("slow_hosts", **tables)
    assert "devices of a slower class" in host["message"]


@pytest.mark.parametrize(("is_guessed", "host"), [(True, None), (False, "qwen")])
def test_a_folders_name_is_no_host_if_its_ranks_share_devices(is_guessed, host):
    ranks = [{"rank": rank, "host": "qwen", "device": rank % 2, "is_host_guessed": is_guessed} for rank in range(4)]
    assert {row["host"] for row in build("rank_hosts", ranks=ranks)} == {host}


def test_links_that_are_all_far_below_their_rating_are_a_slow_network():
    links = [
        {"rank": rank, "step": 0, "group_key": "7", "transport": "RDMA", "statistic": "total", "bytes": 40_000_000}
        | {"transit_ns": 10 * MS, "src_position": rank, "dst_position": (rank + 1) % 4}
        for rank in range(4)
    ]
    kernels = [kernel(rank, 0, "MatMul", 0, 10) for rank in range(4)]
    kernels += [kernel(rank, 0, "hcom_allReduce__007_0_1", 10, 20, "7") for rank in range(4)]
    [health] = build("run_health", **job(kernels, {"7": [0, 1, 2, 3]}), reported_links=links)
    # At 12 GB/s, 40 MB take a third of those 10 ms.
    assert (health["verdict"], health["lost_ns"]) == ("slow_network", pytest.approx(20 / 3 * MS, rel=0.001))
    [unseen] = build("run_health", **job(kernels, {"7": [0, 1, 2, 3]}))
    assert (unseen["verdict"], unseen["message_key"]) == ("cannot_tell", "verdict_links_unexamined")


def test_the_waiting_of_a_sound_pipeline_has_no_root():
    waits = build("wait_chain", **pipeline([10, 10, 10, 10]))
    assert sum(row["wait_ns"] for row in waits if row["is_ordinary"]) > 60 * MS
    assert sum(row["wait_ns"] for row in waits if row["root_rank"] is not None) < MS


@pytest.mark.parametrize("steps", [2, 20])
def test_a_device_that_turns_slow_halfway_is_not_its_own_noise(steps):
    work = [[10, 20 if 2 * step >= steps else 10] for step in range(steps)]
    [row] = build("slow_ranks", **lockstep(work))
    assert (row["rank"], row["cause"], row["steps"]) == (1, "compute", list(range(steps // 2, steps)))


@pytest.mark.parametrize("ranks", [4, 6])
def test_one_fast_rank_among_idle_devices_is_no_class_of_its_own(ranks):
    """As in a real host-bound job, where the one rank whose kernels were queued ran them faster."""
    kernels = []
    for rank, time in enumerate([0.85, 1, 1, 1, 1, 1][:ranks]):
        kernels += [kernel(rank, 0, "MatMul", 0, time), kernel(rank, 0, "hcom_allReduce__007_0_1", 1, 10, "7")]
    assert accused(job(kernels, {"7": list(range(ranks))})) == []
