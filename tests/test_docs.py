"""The manual's examples are run, and its generated page is current."""

import re
from pathlib import Path

import duckdb
import pytest
from manual import PAGES, ROOT, provide, session
from support import build, rows, tracelake

import tracelake as api
from tracelake.catalog.graph import load_catalog
from tracelake.catalog.reference import reference
from tracelake.cli import COMMANDS
from tracelake.simulation import Fault, Job, simulate


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("query", blocks("cookbook.md", "sql"), ids=lambda query: query[7:40])
def test_each_question_of_the_cookbook_has_an_answer(sample_lake, query):
    assert rows(sample_lake, query)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_guide_shows_what_its_commands_print(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    for arguments, parts in session(page.read_text()):
        for name in arguments[1:3]:
            provide(name, tmp_path, lambda: request.getfixturevalue("corpus"))
        printed = "".join(tracelake(*arguments).stdout.split())
        for part in parts:
            assert "".join(part.split()) in printed, arguments


def test_the_example_model_is_as_documented():
    text = blocks("extending.md", "sql")[0]
    model = load_catalog({"conversions": text}).models["conversions"]
    assert (model.scope, model.grain, model.needs, list(model.audits)) == (
        "rank",
        ("rank",),
        (("kernels",),),
        ["not_negative"],
    )


def test_the_example_cause_reaches_the_verdict_and_every_page(tmp_path):
    # The optimizer is too small a part of the step for the built-in test to name it.
    slow = Fault("compute", rank=2, op_type="ApplyAdamWV2", factor=2)
    job = Job(tp=1, pp=1, dp=4, steps=2, trace=False, counters=False, memory=False, faults=(slow,))
    truth = simulate(job, tmp_path / "job")
    (tmp_path / "models").mkdir()
    (tmp_path / "models/slow_optimizer.sql").write_text(blocks("extending.md", "sql")[1])
    run = api.run(tmp_path / "job", lake=tmp_path / "lake", models=tmp_path / "models")

    assert run.verdict == "slow_rank"
    [(rank, cause, lost_ns)] = run.table("slow_ranks").select("rank", "cause", "lost_ns").rows()
    assert (rank, cause, lost_ns) == (2, "optimizer", pytest.approx(truth.lost_ns, rel=0.1))
    margins = run.sql("SELECT rank, margin > 1 FROM fault_tests WHERE test = 'slow_optimizer' ORDER BY rank")
    assert margins.rows() == [(0, False), (1, False), (2, True), (3, False)]
    assert "The optimizer of rank 2 is slow." in run.explain()
    page = run.report(tmp_path / "page.html").read_text()
    assert "The optimizer of rank 2 is slow." in page
    assert "Keep its state on the device." in page


def test_the_example_kernel_is_known():
    rule = duckdb.sql(blocks("extending.md", "sql")[2]).pl().to_dicts()
    [kind] = build("kernel_kinds", kernel_rules=rule, operator_steps=[{"op_type": "MyFusedExchangeV2"}])
    assert kind["nature"] == "meeting"


def test_the_table_reference_is_current():
    assert (ROOT / "docs/tables.md").read_text() == reference(load_catalog()), "run `make docs`"


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", ROOT / "README.zh.md", *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
    assert {page.name for page in pages[1:]} <= {Path(link).name for page, link in links if page in pages[:2]}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_takes_a_lake(command):
    assert "Usage" in tracelake(command, "--lake", "unused", "--help").stdout
