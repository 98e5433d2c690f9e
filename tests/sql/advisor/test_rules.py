"""Each rule on literal rows: a case that fires it, with the gain worked out by hand, and a near miss."""

import re

import pytest
from support import build

from tracelake.catalog.graph import load_catalog
from tracelake.messages import catalogue

MS = 1_000_000
RULES = set(load_catalog().unions["claims"])
CHIP = [{"rank": 0, "cube_cores": 20, "vector_cores": 40}]
# Rank 0 has one step of 100 ms, half of it computing.
STEP = {"rank": 0, "step": 1, "step_ns": 100 * MS, "computing_ns": 50 * MS, "free_ns": 0, "source": "kernels"}


def findings(rules, settings=None, **given):
    """Only the rules named are run, and the diagnosis finds nothing unless it is given."""
    quiet = RULES - {f"_rule_{rule}" for rule in rules.split()}
    quiet |= {"slow_ranks", "slow_links", "what_if", "_source_lines", "idle_gaps"}
    return build("findings", settings, **dict.fromkeys(quiet, ()) | {"step_times": [STEP]} | given)


def kernels(*changes, repeat=1, **common):
    """Kernels of 10 ms, one after the other."""
    rows = [{"op_type": "Add", "is_communication": False, "duration_ns": 10 * MS} | common | c for c in changes or [{}]]
    numbered = enumerate(rows * repeat)
    return {"kernels": [{"rank": 0, "kernel_id": n, "start_ns": n * 10 * MS} | row for n, row in numbered]}


def piped(op_type, share, **others):
    return kernels(op_type=op_type, aic_ns=10 * MS, aic_mte2_ratio=share, **others)


def idle(cause, milliseconds, call="call", call_ms=None):
    gap = {"rank": 0, "cause": cause, "duration_ns": int(milliseconds * MS), "host_call": call}
    gap["host_call_ns"] = int((call_ms or milliseconds) * MS)
    return {"idle_gaps": [gap], "step_times": [STEP | {"free_ns": gap["duration_ns"]}]}


def calls(table, *names, milliseconds=0.01):
    row = {"rank": 0, "thread": 1, "duration_ns": int(milliseconds * MS)}
    row |= {"kind": "operator"} if table == "framework_calls" else {}
    return {table: [row | {"name": name, "start_ns": n * 100 * MS} for n, name in enumerate(names)]}


def aten(words):
    return calls("framework_calls", *(f"aten::{word}" for word in words.split()))


def transfer(**changes):
    row = {"rank": 0, "budget": "communication", "pool": 0, "kind": "allReduce", "name": "hcom_allReduce__1_0_1"}
    row |= dict.fromkeys(["duration_ns", "exposed_ns", "link_ns", "exposed_link_ns"], 10 * MS)
    row |= {"is_rdma": False, "moved_bytes": 90_000_000, "packet_bytes": 2e6, "gb_per_s": 9.0}
    return {"_transfers": [row | changes]}


def waited(wait_ms, kind="allReduce"):
    member = {"rank": 0, "op_id": 0, "kind": kind, "duration_ns": 10 * MS, "wait_ns": int(wait_ms * MS)}
    return transfer() | {"collective_members": [member]}


def variable(name, value):
    return {"metadata": [{"rank": 0, "key": f"ENV_VARIABLES.{name}", "value": value}]}


def clock(mhz):
    level = {"rank": 0, "mhz": mhz, "rated_mhz": 2000, "state": "throttled", "extra_ns": 5000 * (2000 - mhz)}
    return kernels() | {"frequencies": [level]}


def culprit(cause, detail="kernels", action="fix_slow_device"):
    row = {"rank": 0, "cause": cause, "detail": detail, "lost_ns": 7 * MS, "excess_ns": 9 * MS}
    return {
        "slow_ranks": [row | {"message_key": "advice_waiting", "message_args": "{}"}],
        "_rank_faults": [{"rank": rank, "action_key": action} for rank in range(5)],
        "what_if": [{"suspect": "all_ranks", "lost_ns": 7 * MS}],
    }


def network(rank):
    link = {"src_rank": 0, "rank": rank, "gb_per_s": 3.0, "normal_gb_per_s": 12.0}
    return {"slow_links": [link], "what_if": [{"suspect": "network", "lost_ns": 6 * MS}]}


def absent(share):
    return {
        "missing_ranks": [{"rank": 1}],
        "what_if": [{"suspect": "not_captured", "lost_ns": round(share * 100 * MS), "share": share}],
        "replay_fidelity": [{"captured_ns": 100 * MS}],
    }


def verdict(name):
    return {"run_health": [{"verdict": name, "lost_ns": 4 * MS}], "what_if": [{"suspect": "data"}]}


def stages(*milliseconds):
    loads = [
        {"stage": n, "ranks": [n], "computing_ns": ms * MS, "normal_ns": 40 * MS, "is_heavy": ms > 41}
        for n, ms in enumerate(milliseconds)
    ]
    what_if = [{"suspect": "stage_balance", "lost_ns": 10 * MS}]
    return {"stage_loads": loads, "what_if": what_if, "pipeline_bubbles": (), "operator_steps": ()}


def vectors(shape, repeat=2):
    chain = [{"op_type": name, "core": "AI_VECTOR_CORE", "output_shapes": shape} for name in ("Mul", "Add", "Exp")]
    return kernels(*chain, {"op_type": "MatMul"}, repeat=3 * repeat, duration_ns=MS)


SYNC = "aclrtSynchronizeStream"
COMPILE = "aclopCompileAndExecute"
# A rule, the rows that fire it, its gain in ms, and the rows that just do not.
CASES = [
    ("slow_rank", culprit("compute"), 7, culprit("link")),
    ("slow_link", network(None), 6, network(3)),
    ("slow_stage", stages(40, 60), 10, stages(40, 41)),
    ("uneven_work", verdict("uneven_data"), 4, verdict("healthy")),
    ("uncaptured_ranks", absent(0.04), 4, absent(0.02)),
    ("waiting", waited(4), 4, waited(2.9)),
    ("waiting", waited(8, "receive"), 4, waited(5, "receive")),
    ("dataloader", idle("data_loading", 3), 3, idle("data_loading", 0.4)),
    ("gc", idle("garbage_collection", 2), 2, idle("garbage_collection", 0.4)),
    ("conjectured_gc", idle(None, 200, None), 100, idle(None, 199, None)),
    ("op_dispatch", idle("compiling", 1, COMPILE), 1, calls("api_calls", COMPILE, milliseconds=1.9)),
    ("op_dispatch", calls("api_calls", COMPILE, milliseconds=2), 0, calls("api_calls", "aclnnAdd", milliseconds=9)),
    ("synchronize_stream", idle("synchronising", 9, SYNC, 2), 2, calls("api_calls", SYNC, milliseconds=90)),
    ("memory_ops", idle("other", 4, "aclrtFree"), 4, calls("api_calls", "aclrtFree", milliseconds=9)),
    (
        "syncbn",
        calls("framework_calls", *["SyncBatchNorm"] * 20),
        0,
        calls("framework_calls", *["SyncBatchNorm"] * 19),
    ),
    ("host_bound", idle("other", 5), 5, idle("data_loading", 30)),
    ("host_bound", idle("other", 5), 5, idle("other", 5) | {"ranks": [{"rank": 0, "format": "monitor-db"}]}),
    ("environment_variables", variable("ASCEND_LAUNCH_BLOCKING", "1"), None, variable("ASCEND_LAUNCH_BLOCKING", "0")),
    ("environment_variables", variable("ACLNN_CACHE_LIMIT", "9999"), None, variable("ACLNN_CACHE_LIMIT", "10000")),
    ("affinity_api", aten("pow mean add rsqrt mul"), None, aten("pow mean add rsqrt mm mul")),
    (
        "affinity_api",
        calls("framework_calls", "Optimizer.step#AdamW.step"),
        None,
        calls("framework_calls", "Optimizer.step#NpuFusedAdamW.step"),
    ),
    ("format_conversion", kernels(op_type="TransData"), 10, kernels(op_type="TransData", duration_ns=400_000)),
    ("format_conversion", kernels(op_type=None, name="aclnnCast_CastAiCore_Cast"), 10, kernels(op_type="BroadCast")),
    ("aicpu", kernels(core="AI_CPU"), 10, kernels(core="AI_CPU", duration_ns=19_000)),
    (
        "dynamic_shape",
        kernels(op_state="dynamic"),
        None,
        kernels({"op_state": "dynamic"}, {"op_state": "static"}),
    ),
    (
        "block_dim",
        kernels(core="AI_CORE", blocks=24) | {"chips": CHIP},
        4,
        kernels(core="AI_VECTOR_CORE", blocks=39) | {"chips": CHIP},
    ),
    ("operator_no_bound", piped("Conv2D", 0.4), 5, piped("Conv2D", 0.81)),
    ("aicore_cube", piped("MatMulV2", 0.6), 2.5, piped("MatMulV2", 0.9, aic_mac_ratio=0.85)),
    ("aicore_attention", piped("FlashAttentionScore", 0.4), 5, piped("FlashAttentionScore", 0.75)),
    (
        "aicore_vector",
        kernels(core="AI_VECTOR_CORE", aiv_ns=10 * MS, aiv_mte2_ratio=0.2, aic_ns=0, aic_mte2_ratio=0.0),
        7.5,
        kernels(core="AI_VECTOR_CORE", aiv_ns=10 * MS, aiv_vec_ratio=0.9, aic_ns=0, aic_mte2_ratio=0.0),
    ),
    ("aicore_frequency", clock(1500), 2.5, clock(1920)),
    ("fusible_sequence", vectors("8,8"), 6, vectors("8,8", repeat=1)),
    # Unknown shapes are not equal shapes.
    ("fusible_sequence", vectors("8,8"), 6, vectors(None)),
    ("packet", transfer(moved_bytes=15_000_000), 5, transfer(moved_bytes=16_000_000)),
    (
        "retransmission",
        transfer(is_rdma=True, link_ns=4000 * MS, gb_per_s=0.12),
        9.9,
        transfer(is_rdma=True, link_ns=4000 * MS, gb_per_s=11.0),
    ),
    (
        "bandwidth_contention",
        transfer(is_mostly_hidden=True, exposed_link_ns=2 * MS),
        2,
        transfer(is_mostly_hidden=True, gb_per_s=14.5),
    ),
    ("byte_alignment", transfer(unaligned_share=0.1, unaligned_bytes=1000), 1, transfer()),
]


@pytest.mark.parametrize(("rule", "firing", "gain_ms", "near_miss"), CASES, ids=[case[0] for case in CASES])
def test_a_rule_fires_and_its_near_miss_does_not(rule, firing, gain_ms, near_miss):
    [found] = findings(rule, **firing)
    assert found["rule"] == rule
    assert found["gain_ns"] == (None if gain_ms is None else pytest.approx(gain_ms * MS, abs=2))
    assert "?" not in found["message"].replace("shapes ?", "") + found["evidence"] + found["action"]
    assert findings(rule, **near_miss) == []


def test_every_rule_has_a_case_and_a_state_and_lacks_data_in_an_empty_run():
    checks = build("rule_checks", findings=(), rank_steps=(), collective_members=(), stage_loads=())
    assert {f"_rule_{row['rule']}" for row in checks} == RULES
    # These are tested with the dumps that they read.
    assert RULES - {f"_rule_{case[0]}" for case in CASES} <= {
        "_rule_memory_leak",
        "_rule_memory_fragmentation",
        "_rule_training_anomaly",
    }
    assert {row["state"] for row in checks} == {"lacked_data"}


def test_a_rule_that_failed_has_not_passed():
    failure = {"message_key": "model_failed", "message_args": '{"table": "_rule_host_bound"}'}
    given = {"findings": (), "rank_steps": (), "collective_members": (), "stage_loads": (), "step_times": [STEP]}
    for problems, state in (([], "passed"), ([failure], "lacked_data")):
        checks = build("rule_checks", _run_problems=problems, **given)
        assert [row["state"] for row in checks if row["rule"] == "host_bound"] == [state]


def test_every_sentence_that_a_rule_names_exists():

    queries = " ".join(model.query for model in load_catalog().models.values() if model.subject == "advisor")
    assert set(re.findall(r"(?<!getvariable\()'((?:advice|fix|need|evidence)_\w+)'", queries)) <= catalogue().keys()


def test_time_under_communication_is_no_gain():
    rows = kernels({"op_type": "TransData"}, {"is_communication": True, "start_ns": 4 * MS})
    [found] = findings("format_conversion", **rows)
    assert (found["cost_ns"], found["gain_ns"]) == (10 * MS, 4 * MS)


def test_of_two_claims_on_one_kernel_the_larger_counts():
    rows = piped("Conv2D", 0.4, core="AI_CORE", blocks=24)
    found = findings("block_dim operator_no_bound", chips=CHIP, **rows)
    assert [(row["rule"], row["gain_ns"]) for row in found] == [("operator_no_bound", 5 * MS), ("block_dim", 0)]


def test_a_culprit_keeps_its_stall_and_the_waiting_that_it_causes():
    found = findings(
        "slow_rank dataloader waiting",
        **culprit("host", "other", "fix_slow_host") | idle("data_loading", 9) | waited(10),
    )
    assert {row["rule"]: row["gain_ns"] for row in found} == {"slow_rank": 7 * MS, "waiting": 3 * MS, "dataloader": 0}
    assert "CPUs" in found[0]["action"]


def test_culprits_that_hide_each_other_share_what_they_cost_together():
    given = culprit("compute")
    given["slow_ranks"] = [given["slow_ranks"][0] | {"rank": n, "lost_ns": 0, "excess_ns": n * MS} for n in (3, 4)]
    assert [(row["rank"], row["gain_ns"]) for row in findings("slow_rank", **given)] == [(4, 4 * MS), (3, 3 * MS)]


def test_a_finding_on_a_thousand_ranks_is_one_row_with_the_gain_of_one_step():
    given = {
        table: [rows[0] | {"rank": rank, "step": step} for rank in range(1000) for step in (1, 2)]
        for table, rows in idle("data_loading", 3).items()
    }
    [found] = findings("dataloader", **given)
    assert (found["rank"], len(found["ranks"]), found["gain_ns"]) == (None, 1000, 3 * MS)
    assert "rank 0-999" in found["evidence"]


def test_a_threshold_can_be_changed():
    assert findings("dataloader", {"advice_step_share": 0.04}, **idle("data_loading", 3)) == []


@pytest.mark.parametrize(
    ("milliseconds", "layers", "words", "gain_ms"),
    [
        # A layer takes 10 ms, and the last stage has 20 ms of other work.
        ((40, 60), 8, "layers 5, 3 in place of 4, 4", 10),
        # 50, 50 and 45 ms, where even would be 48.3: 15 of 16.7 ms.
        ((40, 40, 65), 12, "layers 5, 5, 2 in place of 4, 4, 4", 9),
        ((40, 48), 8, "No split of whole layers", 10),
        ((40, 60), 0, "Move 17%", 10),
    ],
)
def test_a_slow_stage_gets_the_best_split(milliseconds, layers, words, gain_ms):
    [found] = findings("slow_stage", {"num_layers": layers}, **stages(*milliseconds))
    assert words in found["action"]
    assert found["gain_ns"] == pytest.approx(gain_ms * MS, abs=2)


def test_transfers_get_their_exposed_time_and_unaligned_share():
    rows = kernels({"is_communication": True, "op_type": "hcom_allReduce_"}, {"start_ns": 3 * MS})
    task = {"rank": 0, "kernel_id": 0, "name": "Memcpy", "engine": "SDMA", "link": "HCCS", "start_ns": 0}
    task |= {"src_position": 0, "dst_position": 1}
    sizes = {1024: 5 * MS, 1000: 2 * MS, 100: MS}
    tasks = [task | {"bytes": size, "duration_ns": ns} for size, ns in sizes.items()]
    [row] = build("_transfers", communication_tasks=tasks, **rows)
    assert (row["exposed_ns"], row["is_mostly_hidden"], row["unaligned_share"]) == (3 * MS, True, 0.25)
