import doctest
import pkgutil
import re
import shutil
import subprocess
import sys
from datetime import timedelta
from decimal import Decimal
from importlib import import_module
from pathlib import Path

import polars as pl
import pytest
import support

import tracelake
import tracelake.api

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = "\n".join(re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text()))


def test_the_manuals_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data_samples").symlink_to(ROOT / "data_samples")
    names = {}
    exec(EXAMPLES, names)
    assert "rank 5" in capsys.readouterr().out.lower()
    assert "<title>job" in (tmp_path / "job.html").read_text()
    assert names["steps"].height == 3
    assert names["changes"].tables["causes"].height > 0
    assert repr(names["run"]).endswith(".run('job@1')")
    assert (tmp_path / "change.xlsx").is_file() and (tmp_path / "to-send/lake.json").is_file()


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


def test_the_docstrings_examples(sample_lake, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data_samples").symlink_to(ROOT / "data_samples")
    lake = tracelake.open(shutil.copytree(sample_lake, tmp_path / "lake", symlinks=True))
    names = {"tracelake": tracelake, "lake": lake, "run": lake.run("slow-rank")}
    modules = [import_module(f"tracelake.api.{found.name}") for found in pkgutil.iter_modules(tracelake.api.__path__)]
    results = [doctest.testmod(module, globs=dict(names), optionflags=doctest.ELLIPSIS) for module in modules]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 15


@pytest.mark.parametrize(
    ("expression", "kind", "value"),
    [
        ("sum(range)", pl.Int64, 3),
        ("sum(range) FILTER (false)", pl.Int64, None),
        ("sum(9223372036854775807)", pl.Int128, 3 * (2**63 - 1)),
        ("[sum(range)]", pl.List(pl.Int64), [3]),
        ("{'all': sum(range), 'part': 1.5}", pl.Struct, {"all": 3, "part": 1.5}),
        ("map(['all'], [sum(range)])", pl.Map(pl.String, pl.Int64), {"all": 3}),
        ("sum(range)::DECIMAL(38, 0)", pl.Decimal(38, 0), Decimal(3)),
        (f"max({2**128 - 1}::UHUGEINT)", pl.UInt128, 2**128 - 1),
        ("max(TIMESTAMP '2026-01-03' - TIMESTAMP '2026-01-01')", pl.Duration("us"), timedelta(days=2)),
    ],
)
def test_sums_are_integers_and_wide_only_where_they_must_be(sample_lake, expression, kind, value):
    rows = tracelake.open(sample_lake).sql(f"SELECT $n AS x, {expression} AS x FROM range(3)", parameters={"n": 1})
    assert rows.dtypes[1] == kind
    assert rows.row(0) == (1, value) and type(rows.row(0)[1]) is type(value)


def test_ranks_may_be_a_column_or_a_generator_but_not_empty(sample_lake):
    run = tracelake.open(sample_lake).run("slow-rank")
    expected = run.whatif(kernels=0.5, ranks=[5])
    for ranks in (run.table("slow_ranks")["rank"], iter([5])):
        assert run.whatif(kernels=0.5, ranks=ranks) == expected
    for ranks in ([], 5, "5"):
        with pytest.raises(tracelake.TracelakeError, match="ranks"):
            run.whatif(kernels=0.5, ranks=ranks)


def test_a_notebook_shows_results_and_text_stays_text(sample_lake, tmp_path):
    lake = tracelake.open(shutil.copytree(sample_lake, tmp_path / "lake", symlinks=True))
    lake.label("slow-rank", {"note": "<script>"})
    run = lake.run("slow-rank")
    assert run.labels == {"note": "<script>"}
    assert "note=&lt;script&gt;" in lake._repr_html_()
    assert "Rank 5" in run._repr_html_() and "tracelake explain" not in run._repr_html_()
    changes = tracelake.compare(run, run)
    assert "No real change" in repr(changes) and "No real change" in changes._repr_html_()
    ranks = tracelake.compare(run, run, base_ranks=[4], new_ranks=[5]).explain()
    assert "\nMatMulV3 went from" in ranks and "chiefly as waiting went from" in ranks


def test_a_script_with_workers_needs_no_main_guard(job, tmp_path):
    script = f"import tracelake\nprint('began')\nprint(tracelake.run({str(job)!r}, workers=2).table('ranks').height)"
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("began\n4\n", "")


def test_unread_input_gives_a_warning_and_the_rest(job, lake):
    next(job.rglob("communication.json")).write_text("{")
    with pytest.warns(UserWarning, match="communication.json"):
        run = tracelake.run(job, lake=lake, settings={"regression_share": 0.2})
    assert run.sql("SELECT count(*) FROM ranks").item() == 4
    assert tracelake.compare("job", run).summary["change"] == pytest.approx(0)
