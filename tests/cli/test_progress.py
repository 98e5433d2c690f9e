from contextlib import nullcontext

from support import small_job

from tracelake.api.building import BuildOptions, build_runs
from tracelake.cli.progress import Pace, logged


def test_a_log_gives_the_time_left_at_the_pace_of_the_ranks_that_were_read(capsys):
    now = [0]
    log = logged(Pace(lambda: now[0]))
    # Half of the ranks are reused at once. The next ten take a second, and the ten after them 59.
    for now[0], done in [(0, 50), (1, 60), (30, 65), (60, 70), (120, 90), (150, 100)]:
        log("ranks", done, 100)
    assert capsys.readouterr().err.splitlines() == [
        "ranks: 50/100",
        "ranks: 60/100",
        "ranks: 70/100, about 90 s left",
        "ranks: 90/100, about 30 s left",
        "ranks: 100/100",
    ]


def test_models_are_logged_only_when_they_take_long(capsys):
    now = [0]
    log = logged(Pace(lambda: now[0]))
    for now[0], stage, done in [(0, "constants", 1), (1, "constants", 5), (2, "run models", 1), (62, "run models", 2)]:
        log(stage, done, 10)
    assert capsys.readouterr().err == "run models: 2/10, about 8 min left\n"


def test_a_lone_rank_tells_how_far_its_trace_has_been_read(tmp_path, lake, no_models):
    job, told = small_job(tmp_path / "job", dp=1, trace=True, faults=()), []
    build_runs(
        job, str(lake), BuildOptions(progress=lambda: nullcontext(lambda stage, done, total: told.append(stage)))
    )
    assert list(dict.fromkeys(told)) == ["ranks", "MB of trace", "trace events"]
