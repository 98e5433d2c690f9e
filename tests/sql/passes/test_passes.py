"""What a server's passes are, and what is concluded from them. The truth is what `servers.py` was asked for."""

import pytest
from servers import DECODE, DRAFT, MIXED, PREFILL, Pass, server
from support import build, records, rows, run, tracelake

import tracelake as api

MIX = [PREFILL, DECODE, DRAFT, DECODE, DRAFT, MIXED, DECODE, DRAFT, Pass(slowness=3), DRAFT, DECODE, DECODE]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("servers")
    jobs = folder / "jobs"
    server(jobs / "mix", MIX, ranks=4, hot=(1, 3))
    # Rank 1 began to record in the third pass, on a clock that is ten passes ahead.
    server(jobs / "late", [DECODE] * 12, ranks=4, late=2, idle=[3], kept={1: slice(90, None)}, clocks={1: 50_000})
    server(jobs / "ten", [PREFILL, *[DECODE] * 10], seed=1)
    server(jobs / "twelve", [*[DECODE] * 6, Pass(2048, 2, idle_before_us=10**6), Pass(4000, 2), *[DECODE] * 6], seed=2)
    server(jobs / "slower", [Pass(slowness=1.2)] * 8 + [Pass(64, 64)] * 3, seed=3)
    run(jobs, folder / "lake")
    return folder / "lake"


def test_each_pass_has_its_phase_tokens_and_mode(lake):
    told = {PREFILL: ("prefill", 2048, "eager"), MIXED: ("mixed", 1036, "eager"), DRAFT: ("draft", 12, "graph")}
    expected = [(*told.get(one, ("decode", 12, "graph")), one.layers) for one in MIX]
    assert rows(lake, "SELECT phase, tokens, mode, layers FROM passes WHERE run = 'mix' AND rank = 2") == expected


def test_a_pass_in_three_parts_and_a_layer_by_role(lake):
    [kind] = records(lake, "FROM pass_kinds WHERE run = 'ten' AND phase = 'decode'")
    # Each kernel is followed by a gap of half a microsecond.
    expected = {"before_ns": 23 + 4, "layers_ns": 4 * 616 + 13.5, "after_ns": 232 + 1.5, "layers_idle_ns": 13.5}
    assert {name: kind[name] / 1000 for name in expected} == pytest.approx(expected, rel=0.01)
    assert kind["between_ns"] == pytest.approx(300_000, rel=0.1)
    roles = rows(
        lake, "SELECT role, mean_ns / 1000 FROM layer_costs WHERE run = 'ten' AND phase = 'decode' AND layer = 4"
    )
    assert dict(roles) == pytest.approx(
        {"attention": 300, "product": 150, "experts": 100, "exchange": 60, "norm": 6}, rel=0.01
    )


def test_only_a_pass_that_is_slow_for_its_kind_is_a_slow_step(lake):
    assert rows(lake, "SELECT run, step, cause FROM slow_steps WHERE run IN ('mix', 'ten', 'twelve', 'slower')") == [
        ("mix", 9, "compute")
    ]


def test_the_hot_experts_are_found_and_no_device_is_blamed(lake):
    assert rows(lake, "SELECT rank, layer, round(load, 1) FROM expert_layers WHERE run = 'mix' AND load > 1.1") == [
        (1, 3, 2.0)
    ]
    assert rows(lake, "SELECT verdict FROM run_health WHERE run = 'mix'") == [("uneven_data",)]
    assert rows(lake, "SELECT action_key FROM findings WHERE run = 'mix' AND rule = 'uneven_work'") == [
        ("fix_uneven_requests",)
    ]


def test_ranks_are_lined_up_whatever_their_clocks_and_first_passes(lake):
    assert rows(lake, "SELECT DISTINCT rank, job_step - step FROM step_facts WHERE run = 'late' ORDER BY 1") == [
        (0, 0),
        (1, 2),
        (2, 0),
        (3, 0),
    ]


def test_the_late_rank_is_named_and_the_idle_worker_is_not(lake):
    assert rows(lake, "SELECT rank, cause FROM slow_ranks WHERE run = 'late'") == [(2, "host")]
    assert rows(lake, "SELECT DISTINCT rank FROM step_facts WHERE run = 'late' AND phase = 'dummy'") == [(3,)]
    waits = rows(
        lake, "SELECT rank, wait_ns / 1e6 FROM step_breakdown WHERE run = 'late' AND step = 6 AND rank IN (0, 2)"
    )
    assert dict(waits) == pytest.approx({0: 2, 2: 0}, abs=0.05)
    assert not rows(lake, "FROM problems WHERE run = 'late' AND message_key = 'no_communication'")


def test_the_first_screen_speaks_of_passes(lake):
    screen = " ".join(tracelake("run", lake.parent / "jobs" / "late", "--lake", lake, "--workers", 1).stdout.split())
    for said in ("4 ranks, 12 passes", "decode, graph", "Rank 2 is the late one", "Rank 3 had no requests"):
        assert said in screen
    assert " step" not in screen.partition("Next")[0]


def test_a_longer_capture_is_no_regression_but_a_slower_pass_is(lake):
    same, slower = (api.compare("ten", new, lake=lake).summary for new in ("twelve", "slower"))
    assert abs(same["change"]) < 0.01
    assert same["verdict"] == "noise"
    # Four layers with 60 µs more each.
    assert (slower["verdict"], slower["change_ns"]) == ("slower", pytest.approx(240_000, rel=0.1))


def test_servers_without_a_like_pass_do_not_compare(lake):
    changes = api.compare("ten", "ten", lake=lake, base_step=1, new_step=5)
    assert changes.summary["verdict"] == "cannot_tell"
    assert "compare_unlike_passes" in changes.tables["gaps"]["message_key"]


def test_one_ranks_dispatches_are_mostly_waiting():
    """The times are those of the first five layers of a real server."""
    kernels, now = [], 0
    for took_us in (76_530, 171, 1_464, 60, 53):
        for kind, us in (
            ("MatMulV2", 23),
            ("FusedInferAttentionScore", 48),
            ("MoeDistributeDispatchV2", took_us),
            ("MoeDistributeCombineV2", 24),
        ):
            kernels.append(
                {
                    "rank": 0,
                    "kernel_id": len(kernels),
                    "name": kind,
                    "op_type": kind,
                    "is_communication": False,
                    "start_ns": now,
                    "duration_ns": us * 1000,
                }
            )
            now += us * 1000
    [step] = build("step_breakdown", ranks=[{"rank": 0}], kernels=kernels)
    assert step["wait_ns"] == step["kernel_wait_ns"] == (76_530 + 171 + 1_464 + 60 - 4 * 53) * 1000


@pytest.mark.parametrize(("names", "stages"), [([0, 0, 1, 1], [0, 0, 1, 1]), ([0, 0], [None, None])])
def test_a_workers_name_gives_its_stage_so_that_an_early_one_is_not_taken_for_idle(names, stages):
    ranks = [
        {"rank": rank, "path": f"dp0_pp{pp}_tp0_dcp0_ep0_rank{rank}_1_2_ascend_pt"} for rank, pp in enumerate(names)
    ]
    assert [row["stage"] for row in build("layout", ranks=ranks)] == stages


def test_the_gap_before_a_pass_is_not_inside_its_graph():
    kernel = {"rank": 0, "name": "Add", "is_communication": False, "duration_ns": 10, "model_id": 47, "stream": 1}
    kernels = [
        kernel | {"kernel_id": at, "task_id": at, "step": at // 2 + 1, "start_ns": start}
        for at, start in enumerate([0, 12, 500, 512])
    ]
    gaps = build("_idle_stretches", ranks=[{"rank": 0}], kernels=kernels)
    assert sorted((gap["gap_ns"], gap["device_cause"]) for gap in gaps) == [
        (2, "in_graph"),
        (2, "in_graph"),
        (478, None),
    ]


def test_one_span_around_several_drafts_is_a_draft():
    parts = [
        {"rank": 0, "step": 1, "part": "layers", "layer": 1, "role": role}
        for role in ("attention", "sampling", "embedding")
    ]
    [facts] = build("_pass_facts", _pass_parts=parts, _pass_sizes=[{"rank": 0, "step": 1, "said_phase": "draft"}])
    assert facts["phase"] == "draft"


def parts_of(kinds):
    kernel = {"rank": 0, "is_communication": False, "duration_ns": 10}
    kernels = [
        kernel | {"kernel_id": at, "name": kind, "op_type": kind, "start_ns": 10 * at} for at, kind in enumerate(kinds)
    ]
    return build("_pass_parts", ranks=[{"rank": 0}], kernels=kernels)


def test_a_dense_layer_before_far_longer_ones_is_a_layer():
    dense = ["MatMulV2", "FusedInferAttentionScore", *["MatMulV2"] * 3]
    assert max(part["layer"] for part in parts_of(dense + [*dense, *["GroupedMatmul"] * 5] * 3)) == 4


@pytest.mark.parametrize("attention", ["RecurrentKda", "SparseFlashMla"])
def test_a_layer_has_its_own_attention_and_none_of_the_heads(attention):
    heads = ["MatMulV2", *["Embedding", "MatMulV2", "ArgMaxV2"] * 2]
    parts = parts_of(["Embedding", "MatMulV2", attention, "MatMulV2", "AttnResFwd", "MatMulV2", *heads])
    assert {(part["layer"], part["role"]): part["kernels"] for part in parts if part["layer"]} == {
        (1, "product"): 3,
        (1, "attention"): 1,
        (1, "other"): 1,
    }


@pytest.mark.parametrize(
    ("span", "told"),
    [
        (
            "execute_8192_context_9(sq8155sk8430sqsq7475785sqsk7671310)_generation_37(sq37sk34489sqsq37sqsk34489)",
            ("mixed", 8192, 46),
        ),
        ("execute_context_1(512)_generation_0(0)", ("prefill", 512, 1)),
        ("step[EXTEND bs=4 toks=8192]", ("prefill", 8192, 4)),
        ("step[IDLE bs=0]", ("dummy", None, 0)),
        ("prepare input", (None, None, None)),
    ],
)
def test_what_a_span_says(span, told):
    [size] = build(
        "_pass_sizes",
        inferred_steps=[{"rank": 0, "step": 1, "span": span}],
        _served_operators=[{"rank": 0, "step": 1, "role": "other"}],
    )
    assert (size["said_phase"], size["tokens"], size["requests"]) == told


@pytest.mark.parametrize(("name", "layers"), [("passes-vllm-gpu", 24), ("passes-sglang-gpu", 36)])
def test_real_gpu_servers(corpus, tmp_path, name, layers):
    run(corpus / name, tmp_path / "lake")
    assert rows(tmp_path / "lake", "SELECT phase, tokens, mode, layers FROM passes") == [
        ("decode", 32, "graph", layers)
    ]


def test_the_report_has_the_passes(lake, tmp_path):
    page = api.open(lake).run("mix").report(tmp_path).read_text()
    assert all(title in page for title in ("Passes by kind", "What a layer costs", "Expert load", "Pass time"))
    assert "The most uneven operator is GroupedMatmul" in page
