"""The program among what real hosts have: odd folders, other people's files, terminals and Ctrl-C."""

import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path
from unicodedata import east_asian_width

import psutil
import pytest
from support import answers, run, start, tracelake, wait_until


def test_the_current_folder_is_not_imported_from(job, lake, tmp_path):
    for name in ("polars", "click", "duckdb", "typing", "selectors"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported from the current folder')")
    (tmp_path / "tracelake").mkdir()
    program = Path(sys.executable).with_name("tracelake")
    command = [program, "run", job, "--lake", lake, "--workers", "2", "--format", "json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (tmp_path / "tracelake").rmdir()
    printed, errors = start("sql", "SELECT count(*) AS n FROM ranks", "--format", "json", cwd=tmp_path).communicate()
    assert json.loads(printed or "null") == [{"n": 4}], errors


@pytest.mark.parametrize("name", [os.fsdecode("数据".encode("gbk")), "a\\b [1]"], ids=["gbk", "backslash"])
def test_a_lake_may_lie_under_any_folder(template, tmp_path, expected, name):
    run(template / "job", tmp_path / name / "lake")
    assert answers(tmp_path / name / "lake", "job") == expected


def test_ctrl_c_ends_a_query_without_a_traceback(sample_lake):
    query = start("sql", "SELECT count(*) FROM range(1000000000000) WHERE hash(range) = 1", "--lake", sample_lake)
    wait_until(lambda: psutil.Process(query.pid).cpu_times().user > 1.5)
    query.send_signal(signal.SIGINT)
    try:
        assert query.communicate(timeout=60)[1].strip() == "Aborted!"
    finally:
        query.kill()


@pytest.mark.parametrize("form", ["csv", "json"])
def test_text_cannot_steer_a_terminal(sample_lake, form):
    ours, theirs = pty.openpty()
    query = "SELECT 'a' || chr(27) || ']0;' || chr(7) || chr(155) || 'z' AS name"
    start("sql", query, "--lake", sample_lake, "--format", form, stdout=theirs).communicate()
    shown = os.read(ours, 4096).decode()
    os.close(ours), os.close(theirs)
    assert "]0;" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


def test_chinese_is_wrapped_by_the_cells_that_it_takes(sample_lake, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    lines = tracelake("explain", "slow-rank", "--lang", "zh", "--lake", sample_lake).stdout.splitlines()
    assert 50 < max(sum(1 + (east_asian_width(letter) in "WF") for letter in line) for line in lines) <= 60
