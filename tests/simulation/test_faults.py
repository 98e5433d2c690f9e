"""Each fault leaves the trace that its truth claims, and each confounder the damage that it names."""

from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulation.simulated import dumps

from tracelake.errors import UsageError
from tracelake.simulation import Fault, Job, simulate, truth_of

SMALL = Job(tp=1, steps=2, layers=1, microbatches=2, devices_per_host=2, trace=False, memory=False, counters=False)


@pytest.fixture
def run(tmp_path):
    folders = (tmp_path / str(number) for number in count())

    def run(*faults, **settings):
        folder = next(folders)
        return simulate(replace(SMALL, faults=faults, **settings), folder), dumps(folder)

    return run


def stretches(before, after):
    """How many times longer each compute kernel took, by step and type."""
    pairs = zip(*([k for k in dump.kernels() if k["Task ID"] != "N/A"] for dump in (before, after)), strict=True)
    return {(old["Step Id"], old["Type"], round(new["duration"] / old["duration"], 3)) for old, new in pairs}


def test_a_fault_changes_only_its_own_kernels_and_costs_what_the_dumps_show(run):
    healthy, before = run()
    truth, after = run(Fault("compute", 3, 1.5, op_type="MatMulV3", steps=(2,)))
    changed = {(rank, *one) for rank in before for one in stretches(before[rank], after[rank]) if one[2] != 1}
    assert changed == {(3, "2", "MatMulV3", 1.5)}

    def end(job):
        return max(k["end"] - truth.clock_offsets_ns[rank // 2] for rank, dump in job.items() for k in dump.kernels())

    assert truth.lost_ns == end(after) - end(before) > 0
    assert (truth.verdict, truth.slow_ranks) == ("slow_rank", {3: "compute"})
    assert (healthy.verdict, healthy.slow_ranks, healthy.lost_ns) == ("healthy", {}, 0)


def test_a_throttled_host_lowers_the_clock_of_all_its_ranks(run):
    truth, job = run(Fault("throttle", host=1, factor=1.5), dump_format="db")
    assert [dump.sql("SELECT DISTINCT freq FROM AICORE_FREQ")[0][0] for dump in job.values()] == [
        1800,
        1800,
        1200,
        1200,
    ]
    assert truth.slow_ranks == {2: "compute", 3: "compute"}


@pytest.mark.parametrize("kind", ["data_loading", "gc", "launch", "sync", "compile"])
def test_a_stall_shows_as_the_call_that_the_truth_names(run, kind):
    truth, job = run(Fault(kind, 1, delay_ms=200), pp=1, dump_format="db")
    calls = """
        SELECT coalesce(sum(endNs - startNs), 0) FROM (
          SELECT startNs, endNs, name FROM CANN_API UNION ALL SELECT startNs, endNs, name FROM PYTORCH_API)
        JOIN STRING_IDS ON id = name WHERE value = '{}'"""
    query = "SELECT sum(endNs - startNs) FROM GC_RECORD" if kind == "gc" else calls.format(truth.planted[0].detail)
    assert 400e6 * 0.999 < job[1].sql(query)[0][0] < 500e6
    assert 250e6 < truth.lost_ns < 410e6
    assert truth.slow_ranks == {1: "host"}


@pytest.mark.parametrize(
    ("fault", "slowed", "verdict"),
    [
        (Fault("link", 0, 3, peer=1), {(0, 1)}, "slow_rank"),
        (Fault("link", 0, 3), {(0, 1), (1, 0), (0, 2), (2, 0)}, "slow_rank"),
        (Fault("network", factor=3), {(0, 2), (2, 0), (1, 3), (3, 1)}, "slow_network"),
    ],
)
def test_slow_links_show_in_the_matrix(run, fault, slowed, verdict):
    truth, job = run(fault)
    links = {link: rate for dump in job.values() for link, rate in dump.bandwidths().items()}
    assert {(src, dst) for (src, dst, _), rate in links.items() if rate < 8} == slowed
    assert all((transport == "HCCS") == (src // 2 == dst // 2) for src, dst, transport in links)
    assert truth.verdict == verdict
    assert truth.lost_ns > 0


def test_a_heavier_stage_has_that_much_more_work(run):
    truth, job = run(Fault("stage", stage=1, factor=1.4))
    computing = [float(dump.csv("step_trace_time")[0]["Computing"]) for dump in job.values()]
    assert computing[2] / computing[0] == pytest.approx(1.4, abs=0.03)
    assert (truth.verdict, truth.slow_ranks) == ("slow_stage", {})


def test_uneven_data_and_experts_show_in_the_shapes(run):
    def tokens(dump, op_type):
        return [int(k["Input Shapes"].strip('"').split(",")[0]) for k in dump.kernels() if k["Type"] == op_type]

    truth, job = run(Fault("uneven_data", factor=2))
    assert tokens(job[0], "RmsNorm") == tokens(job[2], "RmsNorm") != tokens(job[1], "RmsNorm")
    assert (truth.verdict, truth.slow_ranks) == ("uneven_data", {})
    truth, job = run(Fault("uneven_experts", 1, 1.5), ep=2)
    assert [set(tokens(dump, "GroupedMatmul")) for dump in job.values()] == [{2048}, {6144}, {4096}, {4096}]
    assert set(tokens(job[1], "RmsNorm")) == {4096}
    assert (truth.verdict, truth.slow_ranks) == ("uneven_data", {})


def test_a_lesser_fault_hides_behind_a_greater_one():
    truth = truth_of(replace(SMALL, pp=1, dp=4, faults=(Fault("compute", 0, 1.2), Fault("compute", 3, 1.6))))
    lesser, greater = truth.planted
    assert lesser.lost_ns < 0.01 * truth.capture_ns
    assert greater.lost_ns / truth.lost_ns == pytest.approx(2 / 3, abs=0.05)


def test_confounders_change_the_record_and_not_the_job(run):
    fault = Fault("compute", 1)
    plain, whole = run(fault)
    confounders = {"cut_edges": True, "shifted_numbers": True, "step_marks": False, "metadata": False}
    truth, job = run(fault, **confounders, missing_ranks=(1,), clock_skew_s=600)
    assert (truth.verdict, truth.lost_ns) == ("cannot_tell", plain.lost_ns)
    assert list(job) == [0, 2, 3]
    assert abs(truth.clock_offsets_ns[1]) > 10**9
    assert list(job[0].metadata) == ["ENV_VARIABLES"]
    assert list(job[0].json("communication")) == ["step"]
    assert "Step Id" not in job[0].kernels()[0]
    names = {k["start"]: k["Name"] for k in whole[0].kernels()}
    kept = {k["start"]: k["Name"] for k in job[0].kernels()}
    assert min(names) < min(kept) < max(kept) < max(names)
    assert set(kept) < set(names)
    assert any(names[start] != name for start, name in kept.items())


@settings(max_examples=20)
@given(
    st.builds(
        Job,
        **dict.fromkeys(("tp", "dp", "steps"), st.integers(1, 3)),
        **dict.fromkeys(("pp", "microbatches", "devices_per_host"), st.integers(1, 5)),
        **dict.fromkeys(("cut_edges", "step_marks", "marks"), st.booleans()),
        layers=st.just(1),
        level=st.integers(0, 2),
        p2p=st.sampled_from(["batch", "send_receive"]),
        dump_format=st.sampled_from(["text", "db"]),
    )
)
def test_any_layout_runs_to_its_end(tmp_path_factory, job):
    folder = tmp_path_factory.mktemp("any")
    job = replace(job, faults=(Fault("compute", 0, 3),), missing_ranks=tuple(range(1, job.world_size)))
    truth = simulate(job, folder)
    assert truth == truth_of(job)
    assert 0 < truth.lost_ns < truth.capture_ns * 2 / 3
    assert list(dumps(folder)) == [0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("slow:rank=1", "no fault is called 'slow'"),
        ("compute", "needs one rank or one host"),
        ("compute:rank=4", "no rank 4: they run from 0 to 3"),
        ("compute:rnk=1", "Did you mean rank"),
        ("compute:rank=one", "'one' is no value for rank"),
        ("compute:rank=1,factor=nan", "factor must be above 1"),
        ("compute:rank=1,op_type=MatMul", "runs no such kernel"),
        ("gc:rank=1,steps=3", "no step 3"),
        ("link:rank=0,peer=3", "Rank 0 has links to 1, 2"),
        ("network:rank=1", "takes no rank"),
        ("uneven_experts:rank=1", "needs ep above 1"),
    ],
)
def test_a_fault_that_cannot_be_planted_is_refused(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        simulate(replace(SMALL, faults=(Fault.parse(text),)), tmp_path / "out")
    assert not (tmp_path / "out").exists()
