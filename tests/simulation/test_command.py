import json
import re
import shlex
from pathlib import Path

from click.testing import CliRunner
from simulation.simulated import dumps

from tracelake.cli import cli
from tracelake.simulation import Fault

SAMPLES = Path(__file__).resolve().parents[2] / "data_samples"


def simulate(*arguments):
    return CliRunner().invoke(cli, ["simulate", *map(str, arguments)])


def test_the_default_job_has_a_slow_rank(tmp_path):
    result = simulate(tmp_path / "out", "--format", "json", "--lake", tmp_path / "lake")
    (row,) = json.loads(result.stdout)
    assert (row["verdict"], row["ranks"], row["cause"]) == ("slow_rank", [5], "compute")
    assert Fault.parse(row["fault"]) == Fault("compute", 5)
    assert list(dumps(tmp_path / "out")) == list(range(8))
    assert not (tmp_path / "lake").exists()


def test_no_fault_gives_a_healthy_job(tmp_path):
    result = simulate(tmp_path, "--tp=1", "--pp=1", "--fault=none", "--format=csv")
    assert result.stdout.splitlines()[1].startswith("healthy,[]")


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("mine")
    result = simulate(tmp_path)
    assert result.exit_code == 2
    assert "not an empty folder" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]


def test_a_job_beyond_the_limits_is_refused(tmp_path):
    result = simulate(tmp_path, "--dp", 10**9)
    assert result.exit_code == 2
    assert "at most 16,384 ranks" in result.stderr


def test_the_samples_are_what_their_readme_says(tmp_path):
    readme = (SAMPLES / "README.md").read_text()
    folder, *options = shlex.split(re.search(r"^tracelake simulate (.*)", readme, re.MULTILINE)[1])
    (row,) = json.loads(simulate(tmp_path, *options, "--format=json").stdout)
    assert f"{row['lost_ns']:,}" in readme
    fresh, kept = dumps(tmp_path), dumps(SAMPLES.parent / folder)
    assert fresh[0].kernels() == kept[0].kernels()
    traces = (sorted(top.rglob("trace_view.json")) for top in (tmp_path, SAMPLES))
    assert [a.read_bytes() == b.read_bytes() for a, b in zip(*traces, strict=True)] == [True] * 3
    assert fresh[5].sql("SELECT * FROM TASK") == kept[5].sql("SELECT * FROM TASK")
    assert sum(path.stat().st_size for path in SAMPLES.rglob("*") if path.is_file()) < 3_000_000
