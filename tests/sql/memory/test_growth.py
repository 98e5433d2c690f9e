import pytest
from support import build, rows


def profile(used, reserved=None, **more):
    """A level for the end of each step."""
    steps = [{"rank": 0, "step": step, "start_ns": 100 * step, "end_ns": 100 * step + 99} for step in range(len(used))]
    samples = [
        {"rank": 0, "component": "PTA", "is_module": False, "time_ns": 100 * step + 50}
        | {"allocated_bytes": level, "reserved_bytes": reserved[step] if reserved else 9000}
        for step, level in enumerate(used)
    ]
    return {"steps": steps, "memory_samples": samples} | more


@pytest.mark.parametrize(
    ("used", "reserved", "said"),
    [
        ([100, 200, 300], None, ["memory_use_grows", "fix_memory_growth"]),
        ([100, 200, 300, 400], [100, 300, 500, 700], ["memory_use_grows", "fix_memory_growth"]),
        ([100 + 10 * n + 25 * (n % 2) for n in range(12)], None, ["memory_use_grows", "fix_memory_growth"]),
        ([100] * 4, [200, 216, 232, 248], ["memory_fragmentation", "fix_fragmentation"]),
        ([100, 200, 300, 400, 400, 400, 400, 400], None, ["memory_unsteady"]),
        ([100, 140, 90, 130, 100], None, ["memory_no_leak"]),
        ([100, 200], None, ["memory_too_few_steps"]),
    ],
)
def test_growth_is_judged_by_the_level(used, reserved, said):
    remarks = build("memory_remarks", **profile(used, reserved), input_gaps=[])
    assert [row["message_key"] for row in remarks if row["topic"] in ("leak", "fragmentation")] == said


def test_a_block_that_a_larger_one_replaces_is_named():
    blocks = [
        {"rank": 0, "name": "aten::cat", "bytes": 100 * (n + 1), "allocated_ns": 100 * n + 40}
        | {"released_ns": 100 * n + 145 if n < 3 else None}
        for n in range(4)
    ]
    [fault] = build("_pool_faults", **profile([100, 200, 300, 400], memory_blocks=blocks))
    assert (fault["kind"], fault["bytes"]) == ("leak", 300) and "aten::cat" in fault["message_args"]


def test_a_workspace_s_block_belongs_to_its_own_pool():
    levels = {"PTA": (10, 20), "WORKSPACE": (70, 80)}
    samples = [
        {
            "rank": 0,
            "component": pool,
            "is_module": False,
            "time_ns": 5,
            "allocated_bytes": used,
            "reserved_bytes": held,
        }
        for pool, (used, held) in levels.items()
    ]
    blocks = [
        {"rank": 0, "name": f"of {pool}", "bytes": used, "allocated_ns": 5}
        | {"pool_allocated_bytes": used, "pool_reserved_bytes": held}
        for pool, (used, held) in levels.items()
    ]
    live = build("memory_at_peak", memory_samples=samples, memory_blocks=blocks)
    assert [(row["pool"], row["operator"], row["share"]) for row in live] == [
        (pool, f"of {pool}", 1) for pool in levels
    ]


def test_steps_without_a_trace(torch_lake):
    # The highest Total Allocated in each rank's memory_record.csv.
    query = (
        "SELECT rank, step, peak_bytes FROM memory_steps WHERE run = 'torch-4rank-partial' AND pool = 'PTA' ORDER BY 1"
    )
    assert rows(torch_lake, query) == [(0, 13, 10_782_243_840), (2, 13, 11_343_561_216)]


def test_fragmentation_is_a_finding_whose_remedy_is_not_already_in_use():
    setting = {"rank": 0, "key": "ENV_VARIABLES.PYTORCH_NPU_ALLOC_CONF", "value": "expandable_segments:True"}
    [claim] = build("_rule_memory_fragmentation", **profile([100] * 4, [200, 216, 232, 248], metadata=[setting]))
    assert (claim["subject"], claim["action_key"]) == ("PTA", "fix_fragmentation_by_shapes")
