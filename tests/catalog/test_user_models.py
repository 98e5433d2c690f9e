"""What the catalog makes of a user's model, and what counts as a model's code."""

import pytest

from tracelake.catalog import graph, models
from tracelake.catalog.graph import load_catalog
from tracelake.catalog.parsing import parse_all

RULE = "SELECT rank FROM ranks"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"-- Scop: rank\n{RULE}", "Did you mean `Scope: rank`"),
        (f"-- Scope rank\n{RULE}", "Did you mean `Scope: rank`"),
        (f"-- Mine.\n-- Grian: rank\n{RULE}", "Did you mean `Grain: rank`"),
        (f"-- Need: kernels or steps\n{RULE}", "Did you mean `Needs:"),
        (f"-- Feed: claims\n{RULE}", "Did you mean `Feeds: claims`"),
        (f"-- Audits: low: rank < 9\n{RULE}", "Did you mean `Audit:"),
        (f"-- Scope: run\n-- Scope: rank\n{RULE}", "twice"),
        (f"-- Feeds: claim\n{RULE}", "Did you mean claims"),
        (f"-- Feeds: claims, faults\n{RULE}", "one union"),
        (f"-- Feeds: findings\n{RULE}", "findings is a table"),
        ("-- Feeds: claims\nSELECT rank FROM findings", "circle"),
        ("-- Feeds: claims\n-- Scope: lake\nSELECT rank FROM ranks", "cannot read the lake model mine"),
        ("FROM renamed_since", "no table renamed_since"),
        ("SELEC 1 2", "parsed"),
    ],
)
def test_a_faulty_model_costs_itself_and_its_readers_alone(text, cause):
    catalog = load_catalog({"mine": text, "reader": "FROM mine", "other": RULE})
    assert cause in catalog.broken["mine"]
    assert catalog.broken.keys() == {"mine", "reader"}
    assert catalog.models.keys() == {*load_catalog().models, "other"}
    assert catalog.unions == load_catalog().unions


@pytest.mark.parametrize("name", ["layout", "kernels", "claims"])
def test_a_built_in_name_is_refused(name):
    catalog = load_catalog({name: RULE})
    assert "built-in" in catalog.broken[f"{name}.sql"]
    assert catalog.models == load_catalog().models


def test_other_comments_are_free():
    free = ["Author: me", "Note: slow", "Notes: none", "Source: wiki", "Score: high", "Gain: all of it", "Needs review"]
    text = "".join(f"-- {line}\n" for line in free) + f"\n-- Scope: rank\n{RULE}"
    assert load_catalog({"mine": text}).models["mine"].scope == "rank"


def test_macros_and_messages_count_as_code(monkeypatch):
    text = "SELECT probe(name) AS probed, render('model_failed', '{}') AS sentence FROM kernels"

    def fingerprint(macro):
        monkeypatch.setitem(graph._macros(), "probe", macro)
        return graph._sql_model("mine", text, parse_all({"mine": text})["mine"], is_users=True).fingerprint

    seen = [fingerprint("CREATE MACRO probe(name) AS false"), fingerprint("CREATE MACRO probe(name) AS true")]
    assert fingerprint("-- A comment.\nCREATE MACRO probe(name)\n  AS true") == seen[-1]
    monkeypatch.setitem(graph.catalogue(), "model_failed", {"en": "Other words."})
    assert len({*seen, fingerprint("CREATE MACRO probe(name) AS true")}) == 3


def test_a_python_model_changes_with_its_source_and_with_what_that_imports(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.setattr(models, "__file__", str(tmp_path / "catalog/models.py"))
    files = {
        "work/model.py": "from tracelake.work import (\n    near,\n)\n",
        "work/near.py": "def f():\n    from tracelake.far import LIMIT\n",
        "far.py": "LIMIT = 1\n",
        "unrelated.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    declared = {"doc": "", "function": "tracelake.work.model:build", "reads": [], "columns": {}}
    seen = [models.python_model("m", declared).fingerprint]
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}CHANGED = True\n")
        seen.append(models.python_model("m", declared).fingerprint)
    assert (len(set(seen)), seen[-1]) == (4, seen[-2])
