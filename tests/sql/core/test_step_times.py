from hypothesis import given
from hypothesis import strategies as st
from support import build

PARTS = ("preparing_ns", "computing_ns", "overlapped_ns", "exposed_communication_ns", "free_ns")


def kernel(start, end, step=1, *, communicates=False, rank=0):
    return {"rank": rank, "step": step, "start_ns": start, "duration_ns": end - start, "is_communication": communicates}


def parts(**tables):
    return {row["step"]: tuple(row[part] for part in PARTS) for row in build("step_times", **tables)}


def test_no_input_gives_no_rows():
    assert parts() == {}


def test_overlapping_kernels_count_once():
    kernels = [kernel(10, 30), kernel(20, 40), kernel(35, 60, communicates=True), kernel(70, 80)]
    assert parts(kernels=kernels, steps=[{"rank": 0, "step": 1, "start_ns": 4}]) == {1: (6, 40, 5, 20, 10)}


def test_a_stall_between_steps_prepares_the_next():
    # The host began step 2 long before the device finished step 1.
    steps = [{"rank": 0, "step": 1, "start_ns": 0}, {"rank": 0, "step": 2, "start_ns": 5}]
    assert parts(kernels=[kernel(0, 20), kernel(50, 60, 2)], steps=steps) == {1: (0, 20, 0, 0, 0), 2: (30, 10, 0, 0, 0)}


def test_steps_that_were_not_captured_are_no_stall():
    steps = [{"rank": 0, "step": 9, "start_ns": 995}]
    assert parts(kernels=[kernel(0, 20), kernel(1000, 1010, 9)], steps=steps) == {
        1: (None, 20, 0, 0, 0),
        9: (5, 10, 0, 0, 0),
    }


def test_an_operator_that_crosses_into_the_next_step_is_clipped():
    kernels = [kernel(0, 10), kernel(10, 40, communicates=True), kernel(30, 50, 2)]
    assert parts(kernels=kernels) == {1: (None, 10, 0, 20, 0), 2: (0, 20, 10, 0, 0)}


def test_kernels_that_no_step_claims_are_kept_apart():
    assert parts(kernels=[kernel(0, 5, None), kernel(10, 20)]) == {None: (None, 5, 0, 0, 0), 1: (None, 10, 0, 0, 0)}


def test_without_steps_the_capture_is_one():
    calls = [{"rank": 0, "kind": "operator", "start_ns": 3}]
    assert parts(kernels=[kernel(10, 20, None), kernel(25, 30, None)], framework_calls=calls) == {
        None: (7, 15, 0, 0, 5)
    }


def test_the_summary_serves_only_a_rank_without_kernels():
    summary = {
        "step": 1,
        "computing_ns": 7,
        "overlapped_ns": 1,
        "exposed_communication_ns": 2,
        "free_ns": 3,
        "preparing_ns": 4,
    }
    found = build("step_times", kernels=[kernel(10, 20)], reported_steps=[summary | {"rank": 0}, summary | {"rank": 1}])
    assert [(row["source"], row["computing_ns"], row["step_ns"]) for row in found] == [
        ("kernels", 10, 14),
        ("summary", 7, 16),
    ]


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(1, 15), st.booleans()), min_size=1, max_size=12))
def test_parts_equal_a_count_of_nanoseconds(intervals):
    epoch = 1_736_408_883_704_643_212
    kernels = [
        kernel(epoch + start, epoch + start + length, start // 20, communicates=c) for start, length, c in intervals
    ]
    computing, communicating = (
        {t for s, n, c in intervals if c == kind for t in range(s, s + n)} for kind in (False, True)
    )
    busy, found = computing | communicating, build("step_times", kernels=kernels)
    assert sum(row["computing_ns"] for row in found) == len(computing)
    assert sum(row["exposed_communication_ns"] for row in found) == len(communicating - computing)
    assert sum(row["communication_ns"] for row in found) == len(communicating)
    if max(row["step"] for row in found) - min(row["step"] for row in found) == len(found) - 1:
        assert sum(row["step_ns"] for row in found) == max(busy) + 1 - min(busy)
