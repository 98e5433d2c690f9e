"""Fleets as literal rows. `benchmarks/fleet.py` does the same with whole simulated jobs."""

import random
import statistics

import pytest
from support import build

DAY_NS = 86_400 * 10**9
CAUSES = ["compute", "host", "link"]


def fleet(seed=0, *, hosts=8, jobs=30, noise=0.004, chips=0, slow=lambda *_: 0, fails=lambda *_: None):
    """Jobs of three workloads on two hosts of four devices. `slow` and `fails` take a day, a rank, a host and a device.

    The noise has heavy tails, and is twice as large in one workload. `chips` is how sound devices differ for good.
    """
    draw, summaries, signs = random.Random(seed), [], []
    own = {(host, device): draw.gauss(0, chips) for host in range(hosts) for device in range(4)}
    for day in range(jobs):
        run, placed = f"job-{day}", draw.sample(range(hosts), 2)
        summaries.append({"run": run, "workload": str(day % 3), "captured_ns": day * DAY_NS})
        places = [(day, rank, placed[rank // 4], rank % 4) for rank in range(8)]
        scatter = noise * (1 + (day % 3 == 0))
        paces = [own[at[2:]] + slow(*at) + draw.gauss(0, scatter * (1 + (draw.random() < 0.05))) for at in places]
        for at, pace in zip(places, paces, strict=True):
            _, rank, host, device = at
            excess = pace - statistics.median(paces[:rank] + paces[rank + 1 :])
            failed = ["compute"] * (excess > max(0.03, 4 * scatter)) + [fails(*at)] * bool(fails(*at))
            signs.append(
                {"run": run, "rank": rank, "host": f"npu-{host}", "device": device, "log_excess": excess}
                | {
                    "tested": CAUSES,
                    "failed": failed,
                    "peers": [rank ^ 1],
                    "slow_peers": [rank ^ 1] * ("link" in failed),
                }
            )
    return {"run_summaries": summaries, "_rank_signs": signs}


def suspects(given, table="device_history"):
    return {(row["host"], row.get("device")): row for row in build(table, **given) if row["is_suspect"]}


def runs_on(given, host):
    return list(dict.fromkeys(row["run"] for row in given["_rank_signs"] if row["host"] == host))


def test_a_slightly_slow_device_and_one_that_turns_slow_are_named_in_any_order():
    given = fleet(slow=lambda day, _, *at: 0.02 * (at == (1, 2)) + 0.2 * (at == (5, 0) and day >= 15))
    found = suspects(given)

    assert found.keys() == {("npu-1", 2), ("npu-5", 0)}
    slight, turned = found["npu-1", 2], found["npu-5", 0]
    assert (slight["runs_at_fault"], slight["cause"], slight["excess"]) == (
        0,
        "compute",
        pytest.approx(0.02, abs=0.005),
    )
    before, after = ([run for run in runs_on(given, "npu-5") if (int(run[4:]) >= 15) == late] for late in (False, True))
    assert (turned["began_run"], turned["last_sound_run"], turned["last_fault_run"]) == (
        after[0],
        before[-1],
        after[-1],
    )
    assert (turned["runs"], turned["runs_at_fault"]) == (len(before + after), len(after))
    assert suspects({name: rows[::-1] for name, rows in given.items()}) == found
    assert not suspects(given, "host_history")


def test_twenty_faultless_fleets_name_nobody():
    for seed in range(20):
        given = fleet(
            seed, hosts=[4, 8, 16][seed % 3], noise=[0.002, 0.004, 0.01, 0.015][seed % 4], chips=0.002 * (seed % 2)
        )
        assert not suspects(given), seed


@pytest.mark.parametrize(
    "struck", [lambda _: True, lambda day: day % 3 == 1, lambda day: day > 18], ids=["all", "one workload", "lately"]
)
def test_a_fault_that_follows_a_rank_is_the_jobs(struck):
    given = fleet(slow=lambda day, rank, *_: 0.3 * (rank == 5 and struck(day)))
    assert not suspects(given)
    assert [(row["rank"], row["cause"]) for row in build("recurring_faults", **given)] == [(5, "compute")]


def test_one_bad_run_makes_no_suspect_and_a_repaired_device_is_cleared():
    once = fleet(
        hosts=2, slow=lambda day, _, *at: 0.3 * (at == (0, 1) and day == 29) + 0.3 * (at == (1, 3) and day < 26)
    )
    rows = {(row["host"], row["device"]): row for row in build("device_history", **once)}
    assert not any(row["is_suspect"] for row in rows.values())
    assert (rows["npu-1", 3]["runs_at_fault"], rows["npu-1", 3]["last_fault_run"]) == (26, "job-25")


def test_a_host_whose_ranks_stall_in_turn_and_a_slow_link_are_named():
    given = fleet(fails=lambda day, _, host, device: {(2, day % 4): "host", (6, 2): "link"}.get((host, device)))
    assert {host: row["cause"] for (host, _), row in suspects(given, "host_history").items()} == {"npu-2": "host"}
    [link] = suspects(given, "link_history").values()
    assert (link["host"], link["device"], link["peer_host"], link["peer_device"]) == ("npu-6", 2, "npu-6", 3)


def test_machines_without_a_name_or_of_one_name_are_not_pooled():
    given = fleet(slow=lambda _, __, *at: 0.2 * (at == (1, 2)))
    for row in given["_rank_signs"]:
        row |= {"host": "ubuntu", "host_id": row["host"][4:]}
    assert suspects(given).keys() == {("ubuntu (1)", 2)}

    names = [("worker0", True), ("localhost", False), (None, None), ("worker0", False), ("npu-7", True)]
    names += [("dp0_pp0_tp1_dcp0_ep1_rank1", True), ("llama-rank-3", True), ("http2", True)]
    ranks = [{"rank": rank, "host": host, "is_host_guessed": guess} for rank, (host, guess) in enumerate(names)]
    signs = build(
        "_rank_signs",
        ranks=ranks,
        step_times=[{"rank": 0}],
        _device_speeds=[],
        fault_tests=[],
        _link_steps=[],
        communication_matrix=[],
    )
    assert [row["host"] for row in signs] == [None, None, None, "worker0", "npu-7", None, None, "http2"]


def history(*nights):
    """One-rank runs of four operator types. Each night gives its software, its host and the factors on those types."""
    given = {"run_summaries": [], "_run_kernels": [], "_rank_signs": []}
    for day, (software, host, factors) in enumerate(nights):
        run = {"run": f"night-{day}"}
        given["run_summaries"].append(run | {"software": software, "captured_ns": day * DAY_NS, "workload": "w"})
        given["_rank_signs"].append(
            run | {"rank": 0, "host": host, "device": 0, "tested": ["host"], "failed": ["host"][: day < 0]}
        )
        given["_run_kernels"] += [
            run
            | {
                "kernel": place,
                "op_type": "ABCD"[place],
                "is_fixed_work": True,
                "share": 0.25,
                "log_ns": 10 + factor + 0.002 * (day % 2),
            }
            for place, factor in enumerate(factors)
        ]
    return given


SOUND = [("8.2", f"npu-{host}", [0, 0, 0, 0]) for host in range(3)]


def test_an_operator_that_an_upgrade_slowed_stays_told_and_blames_no_device():
    given = history(*SOUND, *[("8.3", "npu-9", [0.3, 0, 0, 0])] * 12)
    told = build("slower_than_usual", **given)
    assert {(row["op_type"], row["software"], row["earlier_software"]) for row in told} == {("A", "8.3", "8.2")}
    assert {row["run"] for row in told} == {f"night-{day}" for day in range(3, 15)}
    assert not suspects(given)


def test_an_upgrade_that_changes_all_kernels_blames_no_device_and_no_earlier_run():
    assert not suspects(history(*SOUND, *[("8.3", "npu-9", [0.2] * 4)] * 4))
    assert not build("slower_than_usual", **history(*SOUND, *[("8.3", "npu-9", [-0.2] * 4)] * 12))


def test_a_device_that_only_ever_runs_alone_is_held_against_other_runs():
    given = history(*SOUND, *[("8.2", "npu-9", [0.1] * 4)] * 4)
    assert [row["op_type"] for row in build("slower_than_usual", **given)] == [None] * 4
    assert suspects(given).keys() == {("npu-9", 0)}


def test_a_slow_rank_does_not_move_the_times_of_stages_that_have_no_shapes():
    def times(slow):
        operators = [
            {
                "rank": rank,
                "step": 1,
                "op_type": "MatMulV3",
                "calls": 1,
                "total_ns": [100, 150][rank // 2] + 20 * (rank == slow),
            }
            for rank in range(4)
        ]
        given = {name: [] for name in ("kernel_origins", "_meeting_kernels", "_found_faults", "_rank_cores")}
        given |= {
            "_counted_steps": [{"rank": rank, "step": 1} for rank in range(4)],
            "run_summaries": [{"workload": "w"}],
        }
        given["layout"] = [{"rank": rank, "stage": rank // 2} for rank in range(4)]
        return {row["kernel"]: row["log_ns"] for row in build("_run_kernels", operator_steps=operators, **given)}

    assert times(slow=0) == times(slow=None)
