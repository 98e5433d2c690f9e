"""Layers, marks, frequencies, copies and pipelines, on literal rows and on real dumps."""

import pytest
from support import build, records, rows


def call(name, start, end, thread=1, kind="operator", **more):
    return {
        "rank": 0,
        "kind": kind,
        "name": name,
        "thread": thread,
        "start_ns": start,
        "duration_ns": end - start,
        **more,
    }


def kernel(number, start, end, name="k", **more):
    facts = {"rank": 0, "step": 1, "is_communication": name.startswith("hcom")}
    return {**facts, "kernel_id": number, "name": name, "start_ns": start, "duration_ns": end - start, **more}


def mark(name, start, end=None, **more):
    return {"rank": 0, "thread": 1, "name": name, "start_ns": start, "duration_ns": (end or start) - start, **more}


def test_kernels_belong_to_the_innermost_layer_and_the_outermost_operator():
    calls = [
        call("nn.Module: Net_0", 0, 100, kind="python"),
        call("nn.Module: Linear_0", 0, 40, kind="python"),
        call("nn.Module: ReLU_0", 40, 50, kind="python"),
        call("aten::linear", 10, 30, sequence_number=6),
        call("aten::addmm", 12, 28, sequence_number=7),
        call("aten::add", 60, 70),
        call("autograd::engine::evaluate_function: AddmmBackward0", 200, 260, 2),
        call("AddmmBackward0", 201, 250, 2, sequence_number=7, forward_thread=1),
        call("aten::mm", 210, 220, 2),
    ]
    launches = [(15, 1), (45, 1), (60, 1), (150, 1), (212, 2), (15, 2)]
    kernels = [
        kernel(number, 0, 1, launch_ns=at, launch_thread=thread, launched_by="aclnn")
        for number, (at, thread) in enumerate(launches)
    ]
    found = sorted(build("kernel_origins", framework_calls=calls, kernels=kernels), key=lambda row: row["kernel_id"])
    assert [(row["module"], row["operator"], row["is_backward"]) for row in found] == [
        ("Net_0/Linear_0", "aten::linear", False),
        ("Net_0/ReLU_0", "aclnn", False),
        ("Net_0", "aten::add", False),
        (None, "aclnn", False),
        ("Net_0/Linear_0", "aten::mm", True),
        (None, "aclnn", False),
    ]


def test_module_marks_take_the_place_of_module_events():
    marks = [mark("model", 0, 90, domain="Module"), mark("mlp", 5, 9, domain="Module"), mark("other", 1, 2)]
    layers = build("module_calls", marks=marks, framework_calls=[call("nn.Module: Net_0", 0, 100, kind="python")])
    assert [row["module"] for row in layers] == ["model", "model/mlp"]


def test_marks_pair_and_nest():
    marks = [
        mark("a_stop", 1),
        mark("a_start", 2),
        mark("a_start", 3),
        mark("a_stop", 5),
        mark("a_stop", 9),
        mark("b_start", 10),
        mark("outer", 20, 40),
        mark("inner", 25, 30),
    ]
    regions = build("marked_regions", marks=marks)
    assert [(row["path"], row["duration_ns"]) for row in regions] == [
        ("a", 7),
        ("a", 2),
        ("outer", 20),
        ("outer::inner", 5),
    ]


def test_communication_is_rebuilt_from_either_form_of_mark():
    marks = [
        mark('{"opName": "HcclAllreduce", "groupName": "g", "dataType": "fp32", "count": "8"}', 0, 1),
        mark("comm:HcclAllGather,g,bfp16,16", 2, 3),
        mark("{not json", 4, 5),
    ]
    found = build("marked_communication", marks=marks)
    assert [(row["op_type"], row["data_type"], row["element_count"]) for row in found] == [
        ("HcclAllreduce", "FP32", 8),
        ("hcom_AllGather", "BFP16", 16),
    ]


def test_a_lowered_frequency_is_told_from_idling_whatever_the_rating():
    readings = [(0, 0, 1650), (0, 100, 1320), (0, 200, 800), (0, 300, 1650), (1, 0, 1650)]
    samples = [
        {"rank": rank, "module": "ai_core", "metric": "frequency", "time_ns": at, "value": mhz}
        for rank, at, mhz in readings
    ]
    kernels = [kernel(0, 0, 90), kernel(1, 110, 160)]
    found = build("frequencies", system_samples=samples, kernels=kernels, ranks=[{"rank": 0}, {"rank": 1}])
    assert [(row["rank"], row["state"], row["extra_ns"]) for row in found] == [
        (0, "idle", None),
        (0, "throttled", 10),
        (0, "rated", None),
        (1, "rated", None),
    ]


@pytest.mark.parametrize("name", ["MEMCPY_ASYNC", "Memcpy HtoD (Pageable -> Device)"])
def test_copies_count_once_and_only_where_nothing_else_runs(name):
    copies = [{"rank": 0, "name": name, "start_ns": s, "duration_ns": d} for s, d in [(2, 3), (15, 15), (25, 10)]]
    kernels = [kernel(0, 10, 20), kernel(1, 50, 60)]
    steps = [{"rank": 0, "step": 1, "start_ns": 0, "end_ns": 55}]
    [step] = build("step_breakdown", kernels=kernels, device_tasks=copies, steps=steps)
    assert (step["copy_ns"], step["exposed_copy_ns"], step["free_ns"], step["idle_ns"]) == (28, 18, 30, 15)


def test_hidden_communication():
    kernels = [kernel(0, 0, 30), kernel(1, 10, 50, "hcom_allReduce__1_0_1"), kernel(2, 40, 45)]
    [group] = build("communication_by_group", kernels=kernels)
    assert (group["total_ns"], group["exposed_ns"]) == (40, 15)


def test_tokens_leave_weights_out():
    shapes = [("100,64;64,32;64,32;64,32;3", "100,32"), ("64,100;100,32;3", "3,64,32")]
    kernels = [kernel(0, 0, 1, op_type="GroupedMatmul", input_shapes=i, output_shapes=o) for i, o in shapes]
    assert [row["tokens"] for row in build("expert_loads", kernels=kernels)] == [200]


def test_two_even_stages_leave_the_textbook_bubble():
    # Two microbatches; a forward pass takes 10 and a backward pass 20.
    programs = ["f10 t0 f10 t20 b20 t10 b20 o5", "t10 f10 b20 t0 f10 b20 t0 o5"]
    names = {"f": "MatMul", "b": "MatMulGrad", "t": "hcom_batchSendRecv__1_0_1", "o": "Adam"}
    kernels = []
    for rank, program in enumerate(programs):
        now = rank * 10**9
        for number, word in enumerate(program.split()):
            # Transfers are all but free.
            length = int(word[1:]) * 10**6 or 1
            kernels.append(kernel(number, now, now := now + length, names[word[0]], rank=rank))
    stages = build("pipeline_bubbles", kernels=kernels, ranks=[{"rank": 0}, {"rank": 1}])
    assert [(row["forward_passes"], row["backward_passes"]) for row in stages] == [(2, 2), (2, 2)]
    assert [row["bubble_share"] for row in stages] == pytest.approx([1 / 3, 1 / 3])
    [alone] = build("pipeline_bubbles", kernels=[k for k in kernels if k["rank"]], ranks=[{"rank": 1}])
    assert alone["bubble_ns"] is None


def test_a_real_pipeline_of_batched_transfers(torch_lake):
    stages = records(torch_lake, "FROM pipeline_bubbles WHERE run = 'torch-4rank-partial' ORDER BY rank")
    assert [(row["stage"], row["forward_passes"], row["backward_passes"]) for row in stages] == [(0, 2, 2), (1, 2, 2)]
    assert round(stages[0]["exposed_transfer_ns"] / 1e6, 1) == 313.9


def test_what_is_absent_says_what_to_capture(sample_lake):
    lacking = dict(rows(sample_lake, "SELECT analysis, message FROM analyses WHERE state = 'no_input'"))
    assert lacking.keys() == {"mfu", "experts", "marked_communication"}
    assert "--soc" in lacking["mfu"]


def test_the_costliest_host_call(torch_lake):
    query = "SELECT name, calls, total_ns FROM api_ranking WHERE run = 'torch-db-level1' AND position = 1"
    # As msprof-analyze sums it.
    assert rows(torch_lake, query) == [("aclrtSynchronizeStreamWithTimeout", 14, 176370460)]
