"""The manual's examples are run, and its generated page is current."""

import re
import shlex
from pathlib import Path

import pytest
from support import rows, tracelake

from tracelake.catalog.graph import load_catalog
from tracelake.catalog.reference import reference
from tracelake.cli import COMMANDS

ROOT = Path(__file__).resolve().parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("query", blocks("cookbook.md", "sql"), ids=lambda query: query[7:40])
def test_each_question_of_the_cookbook_has_an_answer(sample_lake, query):
    assert rows(sample_lake, query)


def test_the_walkthrough_ends_in_a_faster_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data_samples").symlink_to(ROOT / "data_samples")
    commands = [shlex.split(line)[1:] for block in blocks("walkthrough.md", "sh") for line in block.splitlines()]
    run, victim, _, operators, *_, comparison = (" ".join(tracelake(*command).stdout.split()) for command in commands)
    assert "17.1 ms" in run
    assert "began at rank 5" in victim
    assert "MatMulV3" in operators
    assert "faster" in comparison


def test_the_example_model_is_as_documented():
    [text] = blocks("extending.md", "sql")
    model = load_catalog({"conversions": text}).models["conversions"]
    assert (model.scope, model.grain, model.needs, list(model.audits)) == (
        "rank",
        ("rank",),
        (("kernels",),),
        ["not_negative"],
    )


def test_the_table_reference_is_current():
    assert (ROOT / "docs/tables.md").read_text() == reference(load_catalog()), "run `make docs`"


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
    assert {page.name for page in pages[1:]} <= {Path(link).name for page, link in links if page == pages[0]}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_takes_a_lake(command):
    assert "Usage" in tracelake(command, "--lake", "unused", "--help").stdout
