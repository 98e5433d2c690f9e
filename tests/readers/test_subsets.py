"""People hand over some of a dump's files. Whichever they are, every command answers or says why it cannot."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import read_all
from support import rows, run, tracelake

DUMPS = ["torch-text-level1", "torch-db-level1", "msprof-310b-shapes", "msprof-sys-synthetic", "opprof-910b2-vecadd"]


def subset(data, source, target):
    """Ranks lose the same files, as when someone copies by a pattern, or each its own."""
    files = sorted(file.relative_to(source) for file in source.rglob("*") if file.is_file())
    label = data.draw(st.sampled_from([lambda file: file.name, str]))
    kept = data.draw(st.sets(st.sampled_from(sorted(set(map(label, files)))), min_size=1))
    if data.draw(st.booleans()):
        kept = set(map(label, files)) - kept
    target.mkdir()
    for file in (file for file in files if label(file) in kept):
        (target / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / file, target / file)
    return target


def try_every_command(job, scratch):
    lake = scratch / "lake"
    for name in [outcome["run"] for outcome in run(job, lake, status=(0, 2, 3))][:1]:
        assert not rows(
            lake, "SELECT message FROM problems WHERE message_key IN ('reader_failed', 'model_failed', 'audit_failed')"
        )
        for command in (
            ["run", job, "--workers", 1],
            ["explain", name],
            ["advisor", "all", name],
            ["report", name, "-o", scratch / "report.html"],
            ["compare", name, name, "-o", scratch / "compared"],
            *(
                ["export", name, "--to", form, "-o", scratch / f"out.{form}"]
                for form in ("perfetto", "xlsx", "msprof-analyze")
            ),
        ):
            said = tracelake(*command, "--lake", lake, status=(0, 2, 3)).output
            assert not any(words in said for words in ("Usage:", "SQL is wrong", "Error:")), said


@pytest.mark.parametrize("dump", DUMPS)
@settings(max_examples=8)
@given(data=st.data())
def test_no_subset_of_a_dump_breaks_a_reader(corpus, dump, data):
    with tempfile.TemporaryDirectory() as scratch:
        for tables in read_all(subset(data, corpus / dump, Path(scratch, "job"))):
            assert tables["ranks"].height or tables.keys_of("error")


@settings(max_examples=3)
@given(data=st.data())
def test_no_subset_of_a_dump_breaks_a_command(corpus, data):
    with tempfile.TemporaryDirectory() as scratch:
        try_every_command(subset(data, corpus / data.draw(st.sampled_from(DUMPS)), Path(scratch, "job")), Path(scratch))
