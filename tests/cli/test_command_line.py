"""Ordinary mistakes get a message that says what to do."""

import pytest
from support import copy, run, tracelake


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (["explian"], "Did you mean explain"),
        (["gc", "slowrank"], "Did you mean slow-rank?"),
        (["verify", "other"], "`tracelake runs` lists them"),
        (["explain", "slow-rank@9"], "has no version 9; it has 1"),
        (["lineage", "kernels"], "kernels is read from the dumps"),
        (["report", "slow-rank", "--step", "-1"], "--step"),
    ],
)
def test_a_wrong_call_is_put_right(sample_lake, call, said):
    assert said in tracelake(*call, "--lake", sample_lake, status=2).stderr


def test_private_tables_are_not_suggested(sample_lake):
    said = tracelake("describe", "kernel", "--lake", sample_lake, status=2).stderr
    assert "Did you mean kernels" in said and " _" not in said


def test_a_version_can_be_explained(sample_lake):
    assert "Rank 5" in tracelake("explain", "slow-rank@1", "--lake", sample_lake).stdout


def test_a_file_in_place_of_a_folder_is_named(samples, tmp_path):
    file = tmp_path / "notes"
    file.touch()
    assert tracelake("run", samples, "--lake", file, status=2).stderr == f"error: {file}: Not a directory\n"


def test_no_workbook_goes_into_the_dump_of_a_named_run(samples, tmp_path):
    job, lake = copy(samples, tmp_path / "job"), tmp_path / "lake"
    run(job, lake)
    inside = next(job.iterdir()) / "result.xlsx"
    for call in (["advisor", "job"], ["compare", "job", "job"]):
        assert "input is never written to" in tracelake(*call, "-o", inside, "--lake", lake, status=2).stderr
    assert not inside.exists()
