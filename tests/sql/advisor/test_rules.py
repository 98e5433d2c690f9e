"""Each rule on literal rows: a case that fires it, with the time that it saves worked out by hand, and a near miss."""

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
    """Only the rules named are run. The diagnosis finds nothing unless it is given, and the graph is left out."""
    quiet = RULES - {f"_rule_{rule}" for rule in rules.split()}
    return build("findings", settings, **dict.fromkeys(quiet, ()) | surroundings(given))


def surroundings(given):
    quiet = ["slow_ranks", "slow_links", "what_if", "idle_gaps", "_items", "_graph_ranks", "missing_ranks"]
    return dict.fromkeys(quiet, ()) | {"step_times": [STEP], "ranks": [{"rank": 0, "format": "torch-text"}]} | given


def kernels(*changes, repeat=1, **common):
    """Kernels of 10 ms, one after the other."""
    rows = [{"op_type": "Add", "is_communication": False, "duration_ns": 10 * MS} | common | c for c in changes or [{}]]
    numbered = enumerate(rows * repeat)
    return {"kernels": [{"rank": 0, "kernel_id": n, "start_ns": n * 10 * MS} | row for n, row in numbered]}


def piped(op_type, share, **others):
    return kernels(op_type=op_type, aic_ns=10 * MS, aic_mte2_ratio=share, **others)


def idle(cause, milliseconds, call="call", stage="operator"):
    row = {"rank": 0, "launch_stage": stage, "cause": cause, "idle_ns": int(milliseconds * MS), "host_call": call}
    return {"idle_causes": [row], "step_times": [STEP | {"free_ns": row["idle_ns"]}]}


def gap(milliseconds, cause=None, call=None, repeats=1):
    """One gap before the first of some equal kernels."""
    duration_ns = int(milliseconds * MS)
    row = {"rank": 0, "start_ns": 0, "duration_ns": duration_ns, "is_before_step": False, "cause": cause}
    stretch = {"rank": 0, "start_ns": 0, "task": 1, "kernel_id": 0, "is_before_capture": False}
    row |= {"host_call": call, "host_call_ns": call and duration_ns}
    return {"idle_gaps": [row], "_idle_stretches": [stretch], "idle_causes": ()} | kernels(repeat=repeats)


def collective(**changes):
    row = {"rank": 0, "budget": "communication", "pool": 0, "kind": "allReduce", "exposed_share": 0.8, "bytes": 1024}
    row |= {"transfer_ns": 10 * MS, "own_ns": 10 * MS, "usual_ns": MS, "may_wait": False, "is_stalled": False}
    return {"_calls_in_meetings": [row | {"is_blocking": False} | changes], "_bottleneck": ()}


def logits(words):
    loss = [{"op_type": name, "input_shapes": f"64,{words}"} for name in ("Cast", "Exp", "Sub", "RealDiv")]
    return kernels({"op_type": "MatMulV3", "input_shapes": f"64,128;{words},128"}, *loss)


def calls(table, *names, milliseconds=0.01):
    row = {"rank": 0, "thread": 1, "duration_ns": int(milliseconds * MS)}
    row |= {"kind": "operator"} if table == "framework_calls" else {}
    return {table: [row | {"name": name, "start_ns": n * 100 * MS} for n, name in enumerate(names)]}


def aten(words):
    return calls("framework_calls", *(f"aten::{word}" for word in words.split()))


def transfer(**changes):
    row = {"rank": 0, "budget": "communication", "pool": 0, "kind": "allReduce", "name": "hcom_allReduce__1_0_1"}
    row |= dict.fromkeys(["duration_ns", "exposed_ns", "link_ns"], 10 * MS)
    row |= {"is_rdma": False, "moved_bytes": 90_000_000, "packet_bytes": 2e6, "gb_per_s": 9.0}
    return {"_transfers": [row | changes]}


def waited(wait_ms, kind="allReduce"):
    member = {"rank": 0, "op_id": 0, "kind": kind, "duration_ns": 10 * MS, "wait_ns": int(wait_ms * MS)}
    chain = [{"rank": 0, "wait_ns": member["wait_ns"], "is_ordinary": True}]
    costs = {"what_if": [{"suspect": "ideal", "lost_ns": 9 * MS}], "wait_chain": chain, "run_health": ()}
    return transfer() | costs | {"collective_members": [member]}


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


def vectors(shape, repeat=2, names=("Mul", "Add", "Exp"), inputs=None):
    chain = [{"op_type": name, "core": "AI_VECTOR_CORE", "output_shapes": shape} for name in names]
    chain = [row | {"input_shapes": inputs or shape} for row in chain]
    return kernels(*chain, {"op_type": "MatMul"}, repeat=3 * repeat, duration_ns=MS)


SYNC = "aclrtSynchronizeStream"
COMPILE = "aclopCompileAndExecute"
# A rule, the rows that fire it, the ms that it saves, and the rows that just do not.
CASES = [
    ("slow_rank", culprit("compute"), 7, culprit("link")),
    ("slow_link", network(None), 6, network(3)),
    ("slow_stage", stages(40, 60), 10, stages(40, 41)),
    ("uneven_work", verdict("uneven_data"), 4, verdict("healthy")),
    ("uncaptured_ranks", absent(0.04), None, absent(0.02)),
    ("waiting", waited(4), 4, waited(2.9)),
    ("waiting", waited(8, "receive"), 4, waited(5, "receive")),
    ("dataloader", idle("data_loading", 3), 3, idle("data_loading", 0.4)),
    ("gc", idle("garbage_collection", 2), 2, idle("garbage_collection", 0.4)),
    ("conjectured_gc", gap(200), 200, gap(199)),
    ("conjectured_gc", gap(200), 200, gap(200) | {"ranks": [{"rank": 0, "format": "operation-trace"}]}),
    ("first_call", gap(20, repeats=3), 20, gap(20, repeats=2)),
    ("device_stall", gap(6, "device"), 6, gap(4, "device")),
    ("host_operator", gap(60, "other", "torchvision::nms"), 60, gap(60, "data_loading", "next")),
    ("graph_gaps", idle("in_graph", 6, None, "device"), 6, idle("device", 6, None, "device")),
    ("exposed_copies", idle("copying", 6, None, "device"), 6, idle("copying", 0.4, None, "device")),
    ("exposed_communication", collective(), 8, collective(exposed_share=0.0)),
    ("exposed_communication", collective(), 8, collective(is_blocking=True)),
    ("stalled_collective", collective(is_stalled=True), 9, collective()),
    ("output_layer", logits(32000), 20, logits(12000)),
    ("op_dispatch", idle("compiling", 1, COMPILE), 1, calls("api_calls", COMPILE, milliseconds=1.9)),
    ("op_dispatch", calls("api_calls", COMPILE, milliseconds=2), 0, calls("api_calls", "aclnnAdd", milliseconds=9)),
    ("synchronize_stream", idle("synchronising", 9, SYNC), 9, calls("api_calls", SYNC, milliseconds=90)),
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
    # Neither is one call made again and again, nor a kernel that does not read what the last one wrote.
    ("fusible_sequence", vectors("8,8"), 6, vectors("8,8", names=["Add"] * 3)),
    ("fusible_sequence", vectors("8,8"), 6, vectors("8,8", inputs="16,3")),
    ("packet", transfer(moved_bytes=15_000_000), 5, transfer(moved_bytes=16_000_000)),
    (
        "retransmission",
        transfer(is_rdma=True, link_ns=4000 * MS, gb_per_s=0.12),
        3960,
        transfer(is_rdma=True, link_ns=4000 * MS, gb_per_s=11.0),
    ),
    (
        "bandwidth_contention",
        transfer(is_mostly_hidden=True),
        5,
        transfer(is_mostly_hidden=True, gb_per_s=14.5),
    ),
    ("byte_alignment", transfer(unaligned_share=0.1, unaligned_bytes=1000), 1, transfer()),
]


@pytest.mark.parametrize(("rule", "firing", "saved_ms", "near_miss"), CASES, ids=[case[0] for case in CASES])
def test_a_rule_fires_and_its_near_miss_does_not(rule, firing, saved_ms, near_miss):
    [found] = findings(rule, **firing)
    assert found["rule"] == rule
    claims = build(f"_rule_{rule}", **surroundings(firing))
    saved = [ns for row in claims if (ns := row.get("saved_ns", row.get("gain_ns"))) is not None]
    assert (sum(saved) if saved else None) == (None if saved_ms is None else pytest.approx(saved_ms * MS, abs=2))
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


def test_culprits_that_hide_each_other_are_mended_together():
    given = culprit("compute")
    [first] = given["slow_ranks"]
    given["slow_ranks"] = [first | {"rank": n, "lost_ns": 0, "excess_ns": n * MS} for n in (3, 4)]
    assert [(row["ranks"], row["gain_ns"]) for row in findings("slow_rank", **given)] == [([3, 4], 7 * MS)]
    given["slow_ranks"] = [first | {"rank": n, "lost_ns": (n - 1) * MS} for n in (3, 4)]
    assert [(row["rank"], row["gain_ns"]) for row in findings("slow_rank", **given)] == [(4, 3 * MS), (3, 2 * MS)]


def test_a_finding_on_a_thousand_ranks_is_one_row_with_the_cost_of_one_step():
    given = {
        table: [rows[0] | {"rank": rank, "step": step} for rank in range(1000) for step in (1, 2)]
        for table, rows in idle("data_loading", 3).items()
    }
    ranks = [{"rank": rank, "format": "torch-text"} for rank in range(1000)]
    [found] = findings("dataloader", ranks=ranks, **given)
    assert (found["rank"], len(found["ranks"]), found["cost_ns"]) == (None, 1000, 3 * MS)
    assert "ranks 0-999" in found["evidence"]


NPU_WORDS = r"(?<![a-z])npu|hcc[lns]|ASCEND|TASK_QUEUE|msprof|MC2|tracelake affinity|gc_detect"
TORCH_WORDS = r"torch|num_workers|\.item\(|non_blocking|TASK_QUEUE|gc_detect"
# Their rules need what only an NPU records, or only torch_npu.
NPU_ACTIONS = {"fix_unbound", "fix_retry", "fix_unseen_host_msprof"}


@pytest.mark.parametrize(
    ("form", "kernel", "words"),
    [("kineto", {}, NPU_WORDS), ("mindspore-text", {}, TORCH_WORDS), ("torch-text", {"model_id": 47}, "TASK_QUEUE")],
)
def test_no_action_names_what_the_platform_or_mode_lacks(form, kernel, words):
    replaced = build("_fitting_actions", ranks=[{"rank": 0, "format": form}], **kernels(kernel))
    keys = {key for key in catalogue() if key.startswith("fix_") and not key.endswith("_gpu")} - NPU_ACTIONS
    keys = keys - {row["action_key"] for row in replaced} | {row["fitting_key"] for row in replaced}
    assert [key for key in keys if re.search(words, " ".join(catalogue()[key].values()), re.IGNORECASE)] == []


def test_a_threshold_can_be_changed():
    assert findings("dataloader", {"advice_step_share": 0.04}, **idle("data_loading", 3)) == []


@pytest.mark.parametrize(
    ("milliseconds", "layers", "words", "saved_ms"),
    [
        # A layer takes 10 ms, and the last stage has 20 ms of other work.
        ((40, 60), 8, "layers 5, 3 in place of 4, 4", 10),
        ((40, 40, 65), 12, "layers 5, 5, 2 in place of 4, 4, 4", 10),
        ((40, 48), 8, "No split of whole layers", 10),
        ((40, 60), 0, "Move 17%", 10),
    ],
)
def test_a_slow_stage_gets_the_best_split(milliseconds, layers, words, saved_ms):
    [found] = findings("slow_stage", {"num_layers": layers}, **stages(*milliseconds))
    assert words in found["action"]
    assert found["gain_ns"] == pytest.approx(saved_ms * MS, abs=2)


def test_transfers_get_their_exposed_time_and_unaligned_share():
    rows = kernels({"is_communication": True, "op_type": "hcom_allReduce_"}, {"start_ns": 3 * MS})
    task = {"rank": 0, "kernel_id": 0, "name": "Memcpy", "engine": "SDMA", "link": "HCCS", "start_ns": 0}
    task |= {"src_position": 0, "dst_position": 1}
    sizes = {1024: 5 * MS, 1000: 2 * MS, 100: MS}
    tasks = [task | {"bytes": size, "duration_ns": ns} for size, ns in sizes.items()]
    [row] = build("_transfers", communication_tasks=tasks, **rows)
    assert (row["exposed_ns"], row["is_mostly_hidden"], row["unaligned_share"]) == (3 * MS, True, 0.25)


@pytest.mark.parametrize(
    ("converted", "formats", "key"),
    [
        ("4,8,16,16", "FRACTAL_NZ;FRACTAL_NZ", "fix_transdata_weights"),
        ("8,1,16,16", "FRACTAL_NZ;FRACTAL_NZ", "fix_transdata_activations"),
        ("8,1,16,16", "ND;ND", "fix_transdata"),
    ],
)
def test_only_weights_that_are_converted_are_to_be_cast(converted, formats, key):
    product = {
        "op_type": "MatMulV2",
        "input_shapes": "8,1,16,16;4,8,16,16",
        "input_formats": formats,
        "output_shapes": "2,64",
    }
    [found] = findings("format_conversion", **kernels({"op_type": "TransData", "output_shapes": converted}, product))
    assert found["action_key"] == key


@pytest.mark.parametrize(("mask", "key"), [("", "fix_attention_mask"), ("2048,2048", "fix_attention")])
def test_attention_with_the_causal_mask_is_not_told_to_pass_one(mask, key):
    given = piped("FlashAttentionScore", 0.4, input_shapes="4096,1,2048;" * 3 + f";;;{mask};")
    assert [row["action_key"] for row in findings("aicore_attention", **given)] == [key]


@pytest.mark.parametrize(
    ("rule", "given", "words"),
    [("memory_ops", idle("other", 4, "cudaFree"), "empty_cache"), ("conjectured_gc", gap(200), "with_stack")],
)
def test_pytorch_on_a_gpu_is_told_what_pytorch_offers(rule, given, words):
    [found] = findings(rule, ranks=[{"rank": 0, "format": "kineto"}], **given)
    assert words in found["action"]


@pytest.mark.parametrize(
    ("milliseconds", "stage", "rules"),
    [(125, "python", ["conjectured_gc"]), (125, "operator", ["host_bound"]), (19, "python", ["host_bound"])],
)
def test_a_pause_between_recorded_operators_is_no_launching(milliseconds, stage, rules):
    given = gap(milliseconds, "other") | idle("other", milliseconds, None, stage)
    assert [row["rule"] for row in findings("conjectured_gc host_bound", **given)] == rules


@pytest.mark.parametrize(("named_ms", "is_named"), [(1, False), (8, True)])
def test_python_time_is_not_put_down_to_a_call_that_has_little_of_it(named_ms, is_named):
    given = idle("other", 10, None, "python")
    given["idle_causes"] += idle("other", named_ms, "Optimizer.step", "python")["idle_causes"]
    [found] = findings("host_bound", **given)
    assert ("chiefly" in found["message"]) == is_named
