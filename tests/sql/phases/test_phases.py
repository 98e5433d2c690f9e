"""Reinforcement learning: phases from role folders and from marked ranges."""

import json

import pytest
from servers import DECODE, PREFILL, START_US, Pass, server
from support import copy, records, rows, run, tracelake

import tracelake as api
from tracelake.build.naming import default_name

SECOND_US = 10**6


def role(folder, at_s, passes, **options):
    """Two ranks that begin so many seconds into the step."""
    server(folder, passes, ranks=2, clocks=dict.fromkeys(range(2), at_s * SECOND_US), **options)


@pytest.fixture(scope="module")
def experiments(tmp_path_factory):
    """Two experiments whose folders have the same names. In the second, the update takes twice as long."""
    top = tmp_path_factory.mktemp("rl")
    first, second = (top / owner / "grpo" / "outputs" / "profile" for owner in ("a", "b"))
    role(first / "agent_loop_rollout_replica_0", 0, [DECODE] * 4)
    role(first / "agent_loop_rollout_replica_1", 0, [DECODE] * 14)
    role(first / "actor_update", 2, [PREFILL] * 2, hot=(1, 2))
    role(second / "agent_loop_rollout_replica_0", 0, [DECODE] * 14)
    role(second / "actor_update", 2, [PREFILL] * 4, hot=(1, 2))
    screen = tracelake("run", first, "--lake", top / "lake", "--workers", 1).stdout
    run(second, top / "lake")
    return top / "lake", " ".join(screen.split()), first, second


def test_one_command_gives_phases_gaps_the_tail_and_the_slow_rank(experiments):
    lake, screen, *_ = experiments
    rollout, update = records(lake, "FROM experiment_phases WHERE experiment = 'grpo'")
    assert (rollout["phase"], rollout["rank_count"], update["phase"]) == ("rollout", 4, "actor_update")
    # A decode pass lasts 2.74 ms, and 0.3 ms lie before it.
    assert rollout["tail_ns"] == pytest.approx(10 * 3.04e6, rel=0.03)
    assert rollout["last_run"] == "grpo-agent_loop_rollout_replica_1"
    assert update["gap_ns"] == pytest.approx(2e9 - 14 * 3.04e6, rel=0.01)
    assert (rollout["slow_rank"], update["slow_rank"], update["cause"]) == (None, 1, "work")
    # Two passes, in one layer of which its experts take 2 x 2.05 ms more.
    assert update["excess_ns"] == pytest.approx(2 * 4.096e6, rel=0.05)
    for said in ("1 step in 3 runs", "has a tail of 30", "In the actor's update, rank 1 of grpo-actor_update"):
        assert said in screen


def test_experiments_share_no_run_and_compare_phase_by_phase(experiments):
    lake, _, first, second = experiments
    counts = rows(lake, "SELECT count(DISTINCT run) FROM phase_ranks GROUP BY experiment ORDER BY experiment")
    assert counts == [(3,), (2,)]
    answer = json.loads(tracelake("compare", first, second, "--lake", lake, "--format", "json").stdout)
    changes = {row["phase"]: row["change"] for row in answer["phases"]}
    assert changes == pytest.approx({"rollout": 0, "actor_update": 1, "between": 0}, abs=0.02)
    assert "actor's update" in tracelake("compare", "grpo", second, "--lake", lake).stdout
    assert len(rows(lake, "FROM runs")) == 5


def test_experiments_in_python(experiments, tmp_path):
    location, _, _, second = experiments
    lake = api.open(location)
    grpo, other = map(lake.experiment, lake.experiments())
    assert grpo.phases()["phase"].to_list() == ["rollout", "actor_update"]
    assert "rank 1" in grpo.explain() and "rank 1" in grpo._repr_html_()
    for changes in (api.compare(grpo, other), api.compare("grpo", second, lake=location)):
        assert changes.tables["phases"].filter(phase="actor_update")["change"].item() == pytest.approx(1, abs=0.02)
    assert "actor's update" in changes.explain()
    assert changes.report(tmp_path / "phases.xlsx").is_file()
    for wrong, cause in {
        lambda: changes.is_slower_than(5): "a gate takes two runs",
        lambda: changes.report(tmp_path / "phases.html"): "a page takes two runs",
        lambda: api.compare(grpo, other, base_step=1): "takes two runs",
        lambda: api.compare(lake.run(grpo.runs[0]), other): "is an experiment",
        lambda: lake.experiment("grp"): "Did you mean grpo",
    }.items():
        with pytest.raises(api.TracelakeError, match=cause):
            wrong()


def test_ranges_tell_the_phases_of_one_capture(tmp_path):
    job = server(tmp_path / "job", [DECODE, Pass(idle_before_us=10_000), Pass(idle_before_us=10_000)], ranks=2)
    ranges = [("generate_sequences", 0, 4), ("actor_update", 13, 16), ("train_batch", 13, 4), ("other", 5, 1)]
    marks = [
        {
            "ph": "X",
            "pid": 9,
            "tid": 9,
            "name": name,
            "ts": START_US + 1000 * at,
            "dur": 1000 * ms,
            "args": {"event_type": "start/end"},
        }
        for name, at, ms in ranges
    ]
    for output in job.glob("*/ASCEND_PROFILER_OUTPUT"):
        (output / "trace_view.json").write_text(json.dumps(marks))
    run(job, tmp_path / "lake")
    phases = rows(
        tmp_path / "lake", "SELECT experiment, phase, duration_ns // 1000000, gap_ns // 1000000 FROM experiment_phases"
    )
    assert phases == [("job", "rollout", 4, None), ("job", "actor_update", 16, 9)]


@pytest.mark.parametrize(
    ("location", "top", "name"),
    [
        ("/x/grpo/outputs/profile/actor_update", "/x/grpo/outputs/profile/actor_update", "grpo-actor_update"),
        ("/x/grpo/outputs/profile/train", "/x/grpo", "grpo-train"),
        ("/x/grpo/outputs/profile", "/x/grpo/outputs/profile", "grpo"),
        ("/x/grpo/outputs/profile/actor_update", "/x", "grpo-outputs-profile-actor_update"),
        ("/x/night/train", "/x/night", "train"),
    ],
)
def test_a_roles_name_holds_its_experiment(location, top, name):
    assert default_name(location, top) == name


def test_the_real_roles_of_verl_in_order(corpus, tmp_path):
    run(copy(corpus / "rl-verl-roles", tmp_path / "verl"), tmp_path / "lake")
    phases = rows(
        tmp_path / "lake", "SELECT phase, (start_ns + duration_ns) // 10000000 - 177328589000 FROM experiment_phases"
    )
    # The ends of collection, in hundredths of a second, as each profiler_info_0.json has them.
    assert phases == [("rollout", 448), ("actor_log_prob", 1306), ("reference_log_prob", 1436), ("actor_update", 1740)]


def test_the_page_of_an_experiment_and_of_each_role_has_the_chart(experiments, tmp_path):
    for name in ("grpo", "grpo-actor_update"):
        tracelake("report", name, "--lake", experiments[0], "-o", tmp_path)
        page = (tmp_path / f"{name}.html").read_text()
        assert "Ranks against time" in page
        assert '"replica_1 rank 0"' in page
