"""The facts that every analysis shares."""

import pytest
from support import build, rows, run, small_job, tracelake
from tiny_jobs import MS, kernel, lockstep
from tiny_jobs import job as tables_of


def gaps(calls, idle=((10, 20),)):
    activity = [{"rank": 0, "step": 0, "state": "free", "start_ns": at * MS, "duration_ns": ms * MS} for at, ms in idle]
    made = [
        {
            "rank": 0,
            "name": name,
            "kind": "operator",
            "start_ns": int(start * MS),
            "duration_ns": int((end - start) * MS),
        }
        for name, start, end in calls
    ]
    return build("idle_gaps", activity=activity, framework_calls=made)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Torch-Compiled Region: 0/0", "other"), ("CompiledFunctionBackward", "other"), ("aclopCompile", "compiling")],
)
def test_running_compiled_code_is_not_compiling(name, cause):
    assert [row["cause"] for row in gaps([(name, 9, 31)])] == [cause]


def test_each_gap_goes_to_the_innermost_call_around_it():
    idle = [(10 * n, 1) for n in range(1, 41)]
    stack = [(f"level{n}", 10 * n - 5, 415 - 10 * n) for n in range(1, 21)]
    assert [row["host_call"] for row in gaps(stack, idle)] == [f"level{min(n, 41 - n)}" for n in range(1, 41)]


@pytest.mark.parametrize(("form", "accused"), [("torch-text", [1]), ("monitor-jsonl", [])])
def test_a_monitors_gaps_are_no_stall(form, accused):
    kernels = []
    for step in range(3):
        now = 36 * step
        for rank, pause in enumerate([0, 15, 0]):
            kernels += [kernel(rank, step, "Add", now, now + 10)]
            kernels += [kernel(rank, step, "MatMul", now + 10 + pause, now + 20 + pause)]
            kernels += [kernel(rank, step, f"hcom_allReduce__007_{step}_1", now + 20 + pause, now + 36, "7")]
    tables = tables_of(kernels, {"7": [0, 1, 2]}) | {"ranks": [{"rank": rank, "format": form} for rank in range(3)]}
    assert [row["rank"] for row in build("slow_ranks", **tables)] == accused


def test_a_step_that_the_capture_cut_counts_on_no_rank():
    kernels = [
        kernel(rank, step, "MatMul", 10 * step + n, 10 * step + n + 1)
        for rank in (0, 1)
        for step in range(3)
        for n in range(4 if (rank, step) == (1, 2) else 10)
    ]
    facts = build("step_facts", **tables_of(kernels, {}))
    assert [(row["rank"], row["step"]) for row in facts if row["is_cut"]] == [(1, 2)]
    assert [(row["rank"], row["step"]) for row in facts if not row["is_counted"]] == [(0, 2), (1, 2)]
    assert build("run_summaries", **tables_of(kernels, {}))[0]["step_ns"] == 10 * MS


def test_a_marked_step_without_kernels_is_cut():
    steps = [{"rank": 0, "step": step, "start_ns": 11 * step * MS, "end_ns": 11 * (step + 1) * MS} for step in (0, 1)]
    facts = build("step_facts", **lockstep([[10]]), steps=steps)
    assert [(row["step"], row["is_cut"], row["is_counted"]) for row in facts] == [(0, False, True), (1, True, False)]


def test_the_summary_gives_the_time_of_a_whole_step(tmp_path):
    dumps = small_job(tmp_path / "job", steps=3, cut_edges=True)
    screen = tracelake("run", dumps, "--lake", tmp_path / "lake", "--workers", 1).stdout
    [(whole_ns,)] = rows(tmp_path / "lake", "SELECT avg(step_ns) FROM step_times WHERE step = 2")
    assert f"Where a step's {whole_ns / 1e6:.1f} ms go" in screen


@pytest.mark.parametrize(
    ("op_type", "category", "nature", "is_backward"),
    [
        ("MoeDistributeDispatch", "communication in a kernel", "meeting", False),
        ("fmha_cutlassF_f16", "attention", "attention", False),
        ("flash_bwd_dq_kernel", "attention", "attention", True),
        ("Conv2DBackpropInput", "convolution", "dense", True),
        ("GroupedMatmul", "matmul", "expert", False),
        ("aclnnMatmul_TransposeAiCore_Transpose", "conversion", "dense", False),
        ("Upgrade", None, "dense", False),
    ],
)
def test_kernels_are_known_by_name(op_type, category, nature, is_backward):
    [kind] = build("kernel_kinds", operator_steps=[{"rank": 0, "op_type": op_type}])
    assert (kind["category"], kind["nature"], kind["is_backward"]) == (category, nature, is_backward)


def test_a_users_rule_goes_before_the_built_in_ones(job, lake, tmp_path):
    (tmp_path / "models").mkdir()
    rule = "-- Feeds: kernel_rules\nSELECT '^MatMulV3$' AS pattern, 'ours' AS category, 'expert' AS nature"
    (tmp_path / "models" / "our_kernels.sql").write_text(rule)
    run(job, lake, "--models", tmp_path / "models")
    assert rows(lake, "SELECT category, nature FROM kernel_kinds WHERE op_type = 'MatMulV3'") == [("ours", "expert")]


@pytest.mark.parametrize(
    ("form", "kind", "platform"),
    [("torch-db", "profile", "npu"), ("kineto", "profile", "gpu"), ("msprobe-monitor", "training_statistics", None)],
)
def test_a_format_gives_the_kind_of_run(form, kind, platform):
    [facts] = build("run_facts", ranks=[{"rank": 0, "format": form}])
    assert (facts["kind"], facts["platform"]) == (kind, platform)
