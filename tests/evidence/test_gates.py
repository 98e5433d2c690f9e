"""Runs that are not whole, as verdicts, gates and exit statuses take them."""

import json

import pytest
from support import copy, rows, run, small_job, tracelake

from tracelake.simulation import Fault


def cut_after(job, step):
    for file in job.rglob("kernel_details.csv"):
        header, *lines = file.read_text().splitlines(keepends=True)
        file.write_text("".join([header, *(line for line in lines if int(line.partition(",")[0]) <= step)]))
    return job


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("gates")
    small_job(home / "sound", steps=4)
    cut_after(copy(home / "sound", home / "sound-cut"), 2)
    cut_after(small_job(home / "slow-cut", steps=4, faults=(Fault("compute", rank=2, factor=1.5, steps=(3, 4)),)), 2)
    for name, status in ("sound", 0), ("sound-cut", 3), ("slow-cut", 3):
        run(home / name, home / "lake", status=status)
    return home


def test_the_summary_serves_for_missing_kernels(home):
    assert rows(home / "lake", "SELECT run, rank, cause FROM slow_ranks") == [("slow-cut", 2, "compute")]
    query = "SELECT DISTINCT step, source, is_cut FROM step_times JOIN step_facts USING (run, rank, step)"
    assert rows(home / "lake", f"{query} WHERE run = 'slow-cut' ORDER BY 1") == [
        *((step, "kernels", False) for step in (1, 2)),
        *((step, "summary", True) for step in (3, 4)),
    ]


def test_half_a_job_gets_no_all_clear(home):
    query = "SELECT run, verdict, count_if(state = 'passed') > 0 FROM run_health JOIN rule_checks USING (run)"
    assert rows(home / "lake", f"{query} WHERE run LIKE 'sound%' GROUP BY ALL ORDER BY 1") == [
        ("sound", "healthy", True),
        ("sound-cut", "cannot_tell", False),
    ]


@pytest.mark.parametrize(
    ("name", "fail_on", "verdict", "status"),
    [
        ("sound", "any", "healthy", 0),
        ("slow-cut", "slow_stage,slow_rank", "slow_rank", 1),
        ("slow-cut", "slow_stage", "slow_rank", 3),
        ("sound-cut", "slow_rank", "cannot_tell", 3),
    ],
)
def test_run_as_a_gate(home, name, fail_on, verdict, status):
    [record] = run(home / name, home / "lake", "--fail-on", fail_on, status=status)
    assert (record["verdict"], record["is_whole"]) == (verdict, name == "sound")


def test_a_run_given_by_name_is_as_partial_as_its_dumps(home, tmp_path):
    lake = ("--lake", home / "lake")
    result = tracelake("compare", "sound", "sound-cut", "--fail-above", 3, "--format", "json", *lake, status=3)
    tables = json.loads(result.stdout)
    assert tables["summary"][0]["verdict"] == "cannot_tell" and {gap["side"] for gap in tables["gaps"]} == {"new"}
    tracelake("export", "slow-cut", "--to", "xlsx", "-o", tmp_path / "run.xlsx", *lake, status=3)
    for command in ["advisor"], ["explain"], ["whatif", "--kernels", 0.5], ["report", "-o", tmp_path]:
        result = tracelake(*command, "slow-cut", *lake, status=3)
        assert result.stdout and "error: rank 0" in result.stderr
    assert "percentage" in tracelake("compare", "sound", "sound", "--fail-above", "nan", *lake, status=2).stderr


def test_a_slowdown_in_steps_that_only_the_summary_has_fails_the_gate(home):
    gate = ("--fail-above", 3, "--format", "json", "--lake", home / "lake")
    tables = json.loads(tracelake("compare", "sound", "slow-cut", *gate, status=1).stdout)
    assert tables["summary"][0]["change"] > 0.1 and tables["summary"][0]["new_steps"] == 4
    assert tables["causes"][0]["cause"] == "computing"


def test_captures_without_steps_pass_no_gate_unless_they_did_the_same_work(tmp_path):
    for name, calls in ("long", 30), ("short", 20):
        kernels = [f"MatMul,MatMulV2,{1_793_871_655_000_000 + 11 * call},10" for call in range(calls)]
        (tmp_path / name).mkdir()
        (tmp_path / name / "kernel_details.csv").write_text(
            "\n".join(["Name,Type,Start Time(us),Duration(us)", *kernels])
        )
    gate = ("--fail-above", 3, "--lake", tmp_path / "lake", "--workers", 1)
    assert "no step marks" in tracelake("compare", tmp_path / "long", tmp_path / "short", *gate, status=3).stderr
    tracelake("compare", tmp_path / "long", tmp_path / "long", *gate)
