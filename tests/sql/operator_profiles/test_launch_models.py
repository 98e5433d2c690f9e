"""Advice and comparisons, on literal rows."""

import polars as pl
import pytest
from support import build

from tracelake.reports.launch_comparison import LaunchComparison

HASH = "0a4ecf73240c8db04ac5059db7c787a7"


def sides(base, new):
    """Each side is a list of (name, µs) or (name, µs, MHz)."""
    given = {}
    for side, launches in {"base": base, "new": new}.items():
        given[f"{side}.operator_profiles"] = [
            {"launch": number, "op_name": name, "duration_ns": int(1000 * us), "mhz": float(*mhz or [1800])}
            for number, (name, us, *mhz) in enumerate(launches)
        ]
    return given


@pytest.mark.parametrize(
    ("base", "new", "verdict", "gate"),
    [
        ([("k", 100)], [("k", 102)], "noise", False),
        ([("k", 100)], [("k", 120)], "slower", True),
        ([("k", 155.74)], [("k", 23.16, 800)], "faster", False),
        # The clock may explain it all, or hide a loss.
        ([("k", 100)], [("k", 200, 900)], "cannot_tell", None),
        ([("k", 100, 900)], [("k", 100)], "cannot_tell", None),
        # Launches of two shapes are no scatter; launches that disagree are.
        ([("k", 10), ("k", 100), ("k", 100)] * 2, [("k", 20), ("k", 110), ("k", 110)] * 2, "slower", True),
        ([("k", 100), ("k", 100)], [("k", 70), ("k", 138)], "cannot_tell", False),
        ([("k", 100)], [("k", 100)] * 3, "noise", False),
        ([("a", 100), ("b", 50)], [("a", 100)], "cannot_tell", None),
    ],
)
def test_a_verdict_and_a_gate(base, new, verdict, gate):
    [summary] = build("compare_launch_summary", **sides(base, new))
    assert summary["verdict"] == verdict
    assert LaunchComparison(None, None, {"summary": pl.DataFrame([summary])}, None).is_slower_than(0.05) is gate


def test_kernels_are_paired_by_name_and_then_without_what_a_build_appends():
    base = [("add", 1), (f"mm_{HASH}_2_mix_aic", 2), ("cast_0", 3), ("cast_1", 4), ("gone", 5)]
    new = [("add", 10), (f"mm_{HASH[::-1]}_3_mix_aic", 20), ("cast_2", 30), ("renamed", 50)]
    kernels = build("compare_launches", {"op_name_map": '{"gone": "renamed"}'}, **sides(base, new))
    assert {(row["base_ns"], row["new_ns"]) for row in kernels} == {
        *((1000, 10_000), (2000, 20_000), (5000, 50_000)),
        *((3000, None), (4000, None), (None, 30_000)),
    }


@pytest.mark.parametrize(
    ("facts", "bound", "expected"),
    [
        ({"blocks": 1}, None, ["idle_cores"]),
        (
            {"blocks": 24, "op_type": "vector", "imbalance": 0.3, "slowest_block": 7},
            None,
            ["idle_cores", "uneven_cores"],
        ),
        ({"busiest_pipe": "cube"}, "compute", ["cube"]),
        ({"busiest_pipe": "vector"}, "compute", ["conflicts", "vector"]),
        ({"busiest_pipe": "mte2", "l2_hit_rate": 0.1}, "memory", ["missed_loads"]),
        ({"busiest_pipe": "mte2"}, "memory", ["loads"]),
        ({"busiest_pipe": "mte1"}, "memory", ["l1_reuse"]),
        ({"busiest_pipe": "fixpipe"}, "memory", ["stores"]),
        ({}, None, []),
    ],
)
def test_advice_fits_the_launch(facts, bound, expected):
    advice = build(
        "operator_advice",
        operator_profiles=[{"launch": 0, "duration_ns": 50_000, "blocks": 24, "op_type": "cube"} | facts],
        _launch_bounds=[{"launch": 0, "bound": bound}],
        operator_counters=[{"launch": 0, "counter": "vec_total_cflt_ratio", "value": 0.2}],
        operator_paths=[],
        chips=[{"cube_cores": 24, "vector_cores": 48}],
    )
    assert [row["advice"] for row in advice] == expected
    assert all("?" not in row["message"] for row in advice)
