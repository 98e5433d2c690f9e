import json
import random

import polars as pl
import pytest
from support import build

from tracelake.declarations import named_queries
from tracelake.duck import connect
from tracelake.reports.summary import QUERIES

DAY_NS = 86_400 * 10**9


def fingerprints(
    products=(("MatMulV3", "4096,1024;2816,1024", 8),), others=(("RmsNorm", "4096,1024;1024", 4),), steps=2, **more
):
    """`{n}` in a shape stands for a length, which differs from step to step."""
    operators = [
        {
            "rank": 0,
            "step": step,
            "op_type": name,
            "input_shapes": shapes and shapes.format(n=100 * steps + step),
            "calls": calls,
        }
        for step in range(steps)
        for name, shapes, calls in [*products, *others]
    ]
    given = {
        "_counted_steps": [{"rank": 0, "step": step} for step in range(steps)],
        "kernel_origins": [],
        "communication_ops": [],
    }
    return build("_workloads", operator_steps=operators, **given | more)[0]


def workload(*arguments, **more):
    return fingerprints(*arguments, **more)["workload"]


def test_a_workload_outlasts_renamed_and_swapped_operators_but_not_another_model():
    usual = workload()
    unfused = [("BatchMatMulV2", "8,4096,128;8,128,4096", 4), ("Softmax", "8,4096,4096", 2)]
    assert workload([("MatMulV4", "4096,1024;2816,1024", 8)], unfused, steps=5) == usual
    deeper, wider = [("MatMulV3", "4096,1024;2816,1024", 16)], [("MatMulV3", "4096,1024;3072,1024", 8)]
    sharded = [{"rank": 0, "step": 0, "kind": kind} for kind in ("allGather", "reduceScatter")]
    assert len({usual, workload(deeper), workload(wider), workload(communication_ops=sharded)}) == 4


def test_a_workload_does_not_hang_on_the_lengths_of_its_batches():
    varying = [("MatMulV3", "{n},1024;2816,1024", 8)]
    assert workload(varying, steps=2) == workload(varying, steps=3)


def nights(steps_ms, **facts):
    return [
        {
            "run": f"{facts.get('workload', 'w')}{day}",
            "workload": "w",
            "captured_ns": day * DAY_NS,
            "step_ns": int(ms * 1e6),
        }
        | {"rank_count": 1, "step_count": 1, "idle_ns": 0}
        | facts
        for day, ms in enumerate(steps_ms)
    ]


def regressions(summaries, **more):
    given = {"input_gaps": [], "run_health": [], "operator_ranking": [], "run_labels": []} | more
    return build("regressions", run_summaries=summaries, **given)


def test_a_regression_names_its_baseline_its_beginning_its_operator_and_what_differs():
    series = nights([100, 101, 99, 100, 100, 112, 113, 112, 100])
    for day, row in enumerate(series):
        row["recorded"] = json.dumps({"cann_version": "8.3" if day >= 5 else "8.2", "ENV.HCCL_ALGO": ""})
    # The upgrade also renames the longest operator.
    types = [{"Mm": 70, "Attention": 20}] * 5 + [{"MmV2": 70, "Attention": 32}] * 4
    operators = [
        {"run": f"w{day}", "op_type": name, "total_ns": ms * 10**6}
        for day in range(9)
        for name, ms in types[day].items()
    ]
    labels = [{"run": f"w{day}", "key": "commit", "value": f"c{day}"} for day in range(9)]
    unrelated = [
        *nights([300, 301], workload="x"),
        *nights([50], workload="y"),
        *nights([200], run="w99", work="prefill 64"),
    ]
    found = regressions([*series, *unrelated][::-1], operator_ranking=operators, run_labels=labels)

    assert [row["run"] for row in found] == ["w5", "w6", "w7"]
    assert {(row["baseline_run"], row["began_run"], row["ended_run"], row["op_type"]) for row in found} == {
        ("w4", "w5", "w8", "Attention")
    }
    assert found[0]["differences"] == ["cann_version: 8.2 -> 8.3", "label commit: c4 -> c5"]


def test_a_slow_rank_does_not_hide_where_a_regression_began():
    verdicts = [{"run": f"w{day}", "verdict": "slow_rank" if day == 3 else "healthy"} for day in range(6)]
    found = regressions(nights([100, 100, 100, 120, 115, 115]), run_health=verdicts)
    assert [(row["began_run"], row["ended_run"]) for row in found] == [("w3", "w4"), ("w4", None), ("w4", None)]


def test_a_regression_lasts_after_it_has_become_the_baseline():
    assert {(row["began_run"], row["ended_run"]) for row in regressions(nights([100] * 10 + [120] * 20))} == {
        ("w10", None)
    }


def stretches(summaries):
    return {(row["baseline_run"], row["began_run"], row["ended_run"]) for row in regressions(summaries)}


def test_a_regression_that_begins_with_a_spike_is_not_over_when_the_spike_is():
    assert stretches(nights([100] * 10 + [200] + [120] * 12)) == {("w9", "w10", None)}


def test_a_second_regression_soon_after_the_first_has_its_own_beginning_and_end():
    series = nights([100] * 10 + [110] * 3 + [130] * 8 + [110])
    assert stretches(series) == {("w9", "w10", None), ("w12", "w13", "w21")}
    assert {row["baseline_ns"] for row in regressions(series) if row["began_run"] == "w13"} == {110 * 10**6}


def test_several_regressions_in_a_short_series_are_not_taken_for_its_scatter():
    assert stretches(nights([100, 100.3, 100, 400, 100, 135])) == {("w2", "w3", "w4"), ("w4", "w5", None)}


def test_recomputation_is_a_regression_and_a_model_with_as_many_products_is_none():
    def model(products, layers):
        return fingerprints([("MatMulV3", "4096,1024;2816,1024", products)], [("RmsNormGrad", "4096,1024", 2 * layers)])

    plain, recomputing, deeper = model(36, layers=3), model(48, layers=3), model(48, layers=4)
    series = zip(nights([100, 100, 125, 133]), [plain, plain, recomputing, deeper], strict=True)
    assert [(row["baseline_run"], row["run"]) for row in regressions([one | own for one, own in series])] == [
        ("w1", "w2")
    ]


def test_a_job_that_goes_over_to_a_slower_workload_is_told_as_not_compared():
    def told(workloads):
        series = zip(nights([100, 100, 130, 130], job="night", regression_share=0.05), workloads, strict=True)
        summaries = [one | {"workload": name} for one, name in series]
        given = {"run_summaries": summaries, "input_gaps": [], "run_health": []}
        with connect(threads=1) as connection:
            connection.register("run_summaries", pl.DataFrame(summaries))
            for name in ("run_trends", "_run_series"):
                connection.register(name, pl.DataFrame(build(name, **given)))
            return [
                (row[2], row[0]) for row in connection.sql(named_queries(QUERIES)["fleet_switches"].text).fetchall()
            ]

    assert (told("aabb"), told("aaba")) == ([("w1", "w2")], [])


@pytest.mark.parametrize(
    "summaries",
    [
        nights([random.Random(day).gauss(100, 6) for day in range(40)]),
        nights([100, 115], idle_ns=80 * 10**6),
        nights([100, 130], work="decode 8", attention_ns=50 * 10**6),
        [*nights([100], chip="910B3"), *nights([100, 130], chip="910B4")[1:]],
        nights([100, 200], workload=None),
    ],
    ids=["a noisy job", "a host-bound job", "a server with longer requests", "another chip", "no kernels"],
)
def test_what_is_no_regression(summaries):
    assert not regressions(summaries)
