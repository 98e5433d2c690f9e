"""What an expert would say first of each real capture, and that the first screen says it.

The table is model-labelled, from the raw files and the captures' own descriptions. Rows marked "corrected" were first
labelled otherwise, and were changed when the output pointed to something in the raw files that the label had missed.
"""

import pytest
from support import records, rows, run

from tracelake.lake.lake import Lake
from tracelake.lake.query import Session
from tracelake.reports.screen import screen
from tracelake.reports.summary import Summary

# The bottleneck, which is None where the capture cannot tell, and the kind of finding.
EXPECTED = {
    # 9 ms of kernels and 26 ms of gaps of about 0.1 ms. The rest is a wait for six ranks that were not captured.
    **dict.fromkeys(
        ["torch-text-level0", "torch-text-level1", "torch-db-level0", "torch-db-level1"], ("host", "host_bound")
    ),
    # Stage 1 computes 401 ms, and stage 0 231.
    "torch-4rank-partial": ("compute", "slow_stage"),
    # The authors' own results.
    "stragglers-slow-worker": ("compute", "slow_rank"),
    "stragglers-last-stage": ("compute", "slow_stage"),
    # 1 ms of kernels in 11 to 19 ms, each starting 7 µs after its launch.
    "hostbound-dlrm-8rank": ("host", "host_bound"),
    # Idle for 77%, with a median lead of 13 µs.
    "kineto-nccl": ("host", "host_bound"),
    # One launch takes 6.6 ms of 8.6.
    "kineto-amd": ("host", "first_call"),
    # Corrected from communication, which is 26%: for as long, nothing is launched and the device idles.
    "kineto-2rank": ("host", "host_bound"),
    # Idle for 40%, in gaps of 6 µs.
    "passes-910b-level0": ("host", "host_bound"),
    # One gap of 463 ms, while the host is blocked in a copy.
    "passes-sglang-gpu": (None, "device_stall"),
    # Launched 7 ms ahead, and idle for 25 µs. Without counters, the kernels cannot be judged.
    "passes-vllm-gpu": ("compute", None),
    # Never idle, and all in the scalar pipe.
    "msprof-910b-small": ("compute", "aicore_vector"),
    "msprof-910b-dbonly": ("compute", "aicore_vector"),
    # Kernels of 5 µs with gaps of 9; and of 70 µs with gaps of 64.
    "msprof-910b-aclnn": ("host", "host_bound"),
    "msprof-910b-mix": ("host", "host_bound"),
    # Corrected from compute: one kernel of 11 µs shows no bottleneck.
    "msprof-310b-shapes": (None, None),
    # An all-reduce takes 9 ms of an iteration's 15. Corrected from communication: unexplained gaps between iterations are longer.
    "msprof-910-timeline": (None, "exposed_communication"),
    # Corrected from "cannot tell": the cut log holds whole steps, which compute for 126 ms of 205.
    "msprof-910-job2020": ("compute", None),
    # Three tasks, far apart. Corrected from host, which was not recorded.
    "chip-950-db": (None, "host_bound"),
}


@pytest.fixture(scope="module", params=EXPECTED)
def capture(request, corpus, tmp_path_factory):
    name = request.param
    if shared := {"torch": "torch_lake", "stragglers": "study_lake"}.get(name.partition("-")[0]):
        return request.getfixturevalue(shared), name
    lake = tmp_path_factory.mktemp("capture") / "lake"
    run(corpus / name, lake, "--name", name, status=(0, 3))
    return lake, name


def test_the_first_screen_says_what_an_expert_would(capture):
    lake, name = capture
    bottleneck, kind = EXPECTED[name]
    [health] = records(lake, "FROM run_health WHERE run = $run", run=name)
    assert health["bottleneck"] == bottleneck
    with Session(Lake(lake), {name: None}) as session:
        summary = Summary(session, Lake(lake).version(name))
        said = " ".join(line for part in screen(summary) for line in part.lines)
    findings = records(lake, "FROM findings WHERE run = $run", run=name)
    shown = {row["rule"] for row in findings if summary.message(row) in said} | {health["verdict"]}
    assert kind in shown if kind else not any((row["share"] or 0) >= 0.05 for row in findings)


def test_idle_causes_add_up_to_the_idle_time(capture):
    lake, name = capture
    causes = "SELECT rank, step, sum(idle_ns) FROM idle_causes WHERE run = $run GROUP BY ALL ORDER BY ALL"
    idle = """
        SELECT rank, step, coalesce(preparing_ns, 0) + free_ns AS idle_ns FROM step_times
        WHERE run = $run AND idle_ns > 0 ORDER BY ALL"""
    assert rows(lake, causes, run=name) == rows(lake, idle, run=name)
