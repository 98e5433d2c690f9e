"""A change is judged against the scatter of what changed. Times are in ms."""

import json

import pytest
from support import build, run, tracelake

MS = 1_000_000
STEADY, JITTER = (100.0, 100.1, 99.9, 100.0), (100, 112, 92, 104)


def summary(computing, idle, base_idle=JITTER):
    sides = {"base": (STEADY, base_idle), "new": ([ms + computing for ms in STEADY], [ms + idle for ms in base_idle])}
    steps = [
        {
            "side": side,
            "rank": 0,
            "job_step": step,
            "weight": 0.25,
            "computing_ns": busy * MS,
            "step_ns": (busy + free) * MS,
        }
        for side, times in sides.items()
        for step, (busy, free) in enumerate(zip(*times, strict=True))
    ]
    [row] = build("compare_summary", _side_times=steps, comparison_gaps=[])
    return row["verdict"], row["decided_by"], round(row["gated_change"] * 202, 1)


@pytest.mark.parametrize(
    ("computing", "idle", "expected"),
    [
        (8, -7, ("slower", "computing", 8)),
        (-8, 7, ("faster", "computing", -1)),
        (0.5, 2, ("noise", None, 2.5)),
        (8, 30, ("slower", "step", 38)),
        (8, -40, ("faster", "step", -32)),
    ],
)
def test_a_hosts_jitter_does_not_hide_the_device(computing, idle, expected):
    assert summary(computing, idle) == expected


def test_computing_that_a_steady_host_hides_does_not_slow_the_step():
    assert summary(8, -8, base_idle=(102,) * 4) == ("noise", None, 0)


def trace(folder, calls, us, *, has_operators=False, steps=1):
    """One GPU function, launched again and again. Steps differ in how long the host pauses."""
    name = "void at::native::(anonymous namespace)::vectorized_elementwise_kernel<4>(int)"
    events, time = [], 0

    def add(cat, name, start, length, tid=1, **args):
        events.append(
            {"ph": "X", "cat": cat, "name": name, "ts": start, "dur": length, "pid": 1, "tid": tid, "args": args}
        )

    for step in range(steps):
        length = 50 * calls + 900 * (step % 2)
        if steps > 1:
            add("user_annotation", f"ProfilerStep#{step}", time, length)
        for call in range(calls):
            start, number = time + 50 * call + 900 * (step % 2), len(events) + 1
            if has_operators:
                add("cpu_op", "aten::add", start + 1, 8)
            add("cuda_runtime", "cudaLaunchKernel", start + 2, 3, correlation=number)
            add("kernel", name, start + 10, us, 7, correlation=number, stream=7, device=0)
        time += length
    folder.mkdir()
    (folder / "trace.json").write_text(json.dumps({"schemaVersion": 1, "traceEvents": events}))
    run(folder, folder.parent / "lake")
    return folder.name


def test_benchmarks_compare_by_the_call_though_one_has_no_operators(tmp_path):
    names = trace(tmp_path / "a", 30, 6, has_operators=True), trace(tmp_path / "b", 10, 12)
    said = " ".join(tracelake("compare", *names, "--lake", tmp_path / "lake").stdout.split())
    assert "vectorized_elementwise_kernel, takes 6.00 µs (30 calls)" in said
    assert "180 µs -> 120 µs (6.00 µs -> 12.0 µs a call)" in said


def test_each_cause_has_its_own_noise(tmp_path):
    names = trace(tmp_path / "a", 20, 10, steps=5), trace(tmp_path / "b", 20, 15, steps=5)
    found = json.loads(tracelake("compare", *names, "--lake", tmp_path / "lake", "--format", "json").stdout)
    real = {cause["cause"]: cause["is_real"] for cause in found["causes"]}
    assert (real["vectorized_elementwise_kernel"], real["idle before the first kernel"]) == (True, False)
    assert (found["summary"][0]["verdict"], found["summary"][0]["decided_by"]) == ("slower", "computing")
