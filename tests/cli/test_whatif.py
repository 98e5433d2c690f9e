import json

import pytest
from support import rows, run, tracelake

import tracelake as api


def whatif(lake, *arguments, status=0):
    return tracelake("whatif", "slow-rank", *arguments, "--lake", lake, status=status)


def test_mending_the_planted_device_wins_what_it_cost(sample_lake):
    [row] = json.loads(whatif(sample_lake, "--kernels", 1 / 1.4, "--ranks", 5, "--format", "json").stdout)
    assert row["captured_ns"] - row["predicted_ns"] == pytest.approx(17.1e6, rel=0.01)
    assert row["low_ns"] <= row["predicted_ns"] <= row["high_ns"]
    assert api.open(sample_lake).run("slow-rank").whatif(kernels=1 / 1.4, ranks=[5]).predicted_ns == row["predicted_ns"]


def test_the_answer_says_what_was_inferred(sample_lake):
    said = " ".join(whatif(sample_lake, "--kernels", "MatMulV3=0.5").stdout.split())
    assert "instead of 162 ms" in said and "inferred" in said
    assert "执行图" in whatif(sample_lake, "--host", 2, "--lang", "zh").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--kernels", "MatMulV4=0.5"], "MatMulV3"),
        (["--kernels", "fast"], "TYPE=FACTOR"),
        (["--kernels", "1", "--kernels", "2"], "two factors"),
        (["--host", "nan"], "a factor is from 0"),
        (["--transfers", "-1"], "a factor is from 0"),
        (["--ranks", "9"], "no rank 9"),
    ],
)
def test_a_wrong_call_is_refused(sample_lake, arguments, cause):
    assert cause in whatif(sample_lake, *arguments, status=2).stderr


@pytest.mark.usefixtures("no_models")
def test_given_hosts_stay_with_the_run(job, lake, tmp_path):
    (tmp_path / "hosts.csv").write_text("Our cluster\nHost;Rank\n\n节点;0\nb;1\n", encoding="gbk")
    run(job, lake, "--hosts", tmp_path / "hosts.csv")
    run(job, lake)
    expected = [("节点", False), ("b", False), ("node-0", True), ("node-0", True)]
    assert rows(lake, "SELECT host, is_host_guessed FROM ranks ORDER BY rank") == expected
    (tmp_path / "hosts.csv").write_text("0,a\n0,b\n")
    refusal = tracelake("run", job, "--lake", lake, "--hosts", tmp_path / "hosts.csv", status=2).stderr
    assert "line 2 gives rank 0 a second host" in refusal
