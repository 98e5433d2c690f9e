import numpy as np
import pytest
from support import build


def kernels(rank, op_type, *durations, **more):
    common = {"rank": rank, "op_type": op_type, "name": "kernel", "step": 1, "is_communication": False} | more
    return [common | {"kernel_id": index, "duration_ns": duration} for index, duration in enumerate(durations)]


KERNELS = [
    *kernels(0, "MatMul", 10, 20, input_shapes="2,2"),
    *kernels(1, "MatMul", 30, 40, 100, input_shapes="4,4", step=2),
    *kernels(0, "Add", 50),
    *kernels(0, "hcom_allReduce_", 1000, is_communication=True),
]


def test_quantiles_are_of_all_calls_and_the_spread_is_between_ranks():
    first, second = build("operator_ranking", kernels=KERNELS)
    assert (first["position"], first["op_type"], first["calls"], first["total_ns"]) == (1, "MatMul", 5, 200)
    assert (first["q1_ns"], first["median_ns"], first["q3_ns"], first["max_ns"]) == (20, 30, 40, 100)
    assert (first["slowest_rank"], first["rank_spread"]) == (1, pytest.approx(1.4))
    assert (second["op_type"], second["share"], second["stddev_ns"]) == ("Add", pytest.approx(0.2), None)


def test_the_same_by_step_shape_and_rank():
    def totals(table, key):
        return [(row[key], row["op_type"], row["total_ns"]) for row in build(table, kernels=KERNELS)]

    assert totals("operators_by_step", "step") == [(1, "Add", 50), (1, "MatMul", 30), (2, "MatMul", 170)]
    assert totals("operators_by_shape", "input_shapes") == [
        ("4,4", "MatMul", 170),
        (None, "Add", 50),
        ("2,2", "MatMul", 30),
    ]
    assert totals("operators_by_rank", "rank") == [(0, "Add", 50), (0, "MatMul", 30), (1, "MatMul", 170)]


@pytest.mark.parametrize("rare_calls", [0, 3, 99])
def test_a_shapes_quantiles_are_the_same_whether_it_counts_as_rare_or_not(rare_calls):
    shapes = {"1": [7], "2": [9, 4], "3": [5, 80, 5, 31, 2], None: [3, 6]}
    given = [row for shape, times in shapes.items() for row in kernels(0, "Add", *times, input_shapes=shape)]
    found = build("_operator_spreads", {"_rare_shape_calls": rare_calls}, kernels=given)
    assert sorted(row["cut"] for row in found) == [*["shape"] * 4, "step", "type"]
    for row in (row for row in found if row["cut"] == "shape"):
        expected = np.quantile(shapes[row["input_shapes"]], [0.25, 0.5, 0.75, 0.99])
        assert [row[f"{name}_ns"] for name in ("q1", "median", "q3", "p99")] == pytest.approx(expected, abs=0.5)
