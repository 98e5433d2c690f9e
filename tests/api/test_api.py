import re
from pathlib import Path

import pytest
import support

import tracelake

ROOT = Path(__file__).resolve().parents[2]


def test_the_manuals_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data_samples").symlink_to(ROOT / "data_samples")
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text())[1], names)
    assert "rank 5" in capsys.readouterr().out.lower()
    assert "<title>job" in (tmp_path / "job.html").read_text()
    assert names["steps"].height == 3
    assert names["changes"].tables["causes"].height > 0
    assert repr(names["run"]).endswith(".run('job@1')")


def test_a_run_answers_as_the_commands_do(sample_lake):
    lake = tracelake.open(sample_lake)
    run = lake.run("slow-rank@1")
    printed = support.tracelake("explain", "slow-rank", "--lake", sample_lake).stdout
    assert run.explain().split() == printed.split()
    english, chinese = run.findings(), run.findings(language="zh")
    assert english.row(0, named=True)["rule"] == "slow_rank"
    assert english["gain_ns"].equals(chinese["gain_ns"]) and re.search("[\u4e00-\u9fff]", chinese["action"][0])
    assert run.table("run_trends")["run"].to_list() == lake.runs() == ["slow-rank"]
    assert lake.tables().filter(table="step_times")["rows"].item() == 24
    assert tracelake.__version__ in support.tracelake("--version").stdout
    for wrong in (lambda: run.table("slow_rank"), lambda: lake.run("slow"), lambda: run.explain(language="cn")):
        with pytest.raises(tracelake.TracelakeError):
            wrong()


def test_unread_input_gives_a_warning_and_the_rest(job, lake):
    next(job.rglob("communication.json")).write_text("{")
    with pytest.warns(UserWarning, match="communication.json"):
        run = tracelake.run(job, lake=lake, settings={"regression_share": 0.2})
    assert run.sql("SELECT count(*) FROM ranks").item() == 4
    assert tracelake.compare("job", run).summary["change"] == pytest.approx(0)
