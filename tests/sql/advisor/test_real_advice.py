import csv
import io
import json

import pytest
from support import copy, records, rows, run, tracelake

TEXT = "torch-text-level1"


def found(lake, name):
    return records(lake, "FROM findings WHERE run = $run ORDER BY position", run=name)


def states(lake, name):
    return dict(rows(lake, "SELECT rule, state FROM rule_checks WHERE run = $run", run=name))


def test_the_host_comes_first_and_costs_are_given(torch_lake):
    findings = found(torch_lake, TEXT)
    by_subject = {row["subject"]: row for row in findings}
    assert findings[0]["rule"] == "host_bound"
    assert "with_stack" in findings[0]["evidence"]
    assert by_subject["ranks not captured"]["gain_ns"] is None
    # The print at line 485 blocks longest, but the device works meanwhile.
    assert by_subject["aclrtSynchronizeStreamWithTimeout"]["source"].endswith("main.py(350): train")
    assert by_subject["TransData"]["cost_ns"] == pytest.approx(1_423_208, rel=0.01)
    assert by_subject["TransData"]["source"].endswith("main.py(354): train")
    assert by_subject["aclopCompileAndExecute"]["cost_ns"] == pytest.approx(14e6, rel=0.03)
    assert 0 < by_subject["TransData"]["gain_ns"] < by_subject["TransData"]["cost_ns"]


def test_the_peers_true_findings_are_there(torch_lake, golden):
    def column(file, name):
        return {row[name] for row in csv.DictReader((golden / TEXT / "advisor" / file).read_text().splitlines())}

    subjects = {row["subject"] for row in found(torch_lake, TEXT)}
    assert column("environment_variables.csv", "variable") | column("affinity_api.csv", "api") <= subjects
    assert "ForeachAddList" in subjects
    checks = states(torch_lake, TEXT)
    assert {checks[rule] for rule in ("byte_alignment", "aicore_vector", "dynamic_shape")} == {"fired"}
    assert (checks["slow_rank"], checks["gc"]) == ("passed", "lacked_data")


def test_a_job_without_traces_gets_a_layer_split(torch_lake):
    [stage] = [row for row in found(torch_lake, "torch-4rank-partial") if row["rule"] == "slow_stage"]
    # Qwen3-0.6B has 28 layers.
    assert "19, 9 in place of 14, 14" in stage["action"]
    checks = states(torch_lake, "torch-4rank-partial")
    assert {checks[rule] for rule in ("dataloader", "op_dispatch", "byte_alignment")} == {"lacked_data"}


def test_plan_gives_the_advisors_split(torch_lake):
    model = ("--num-layers", 28, "--hidden-size", 1024, "--seq-length", 4096, "--vocab-size", 151936)
    cluster = ("--nodes", 1, "--devices-per-node", 4, "--global-batch", 4, "--memory-limit", 57000)
    flags = ("--profiled", "mbs=1", "--lake", torch_lake, "--format", "json")
    plans = json.loads(tracelake("plan", "torch-4rank-partial", *model, *cluster, *flags).stdout)
    assert next(row["split"] for row in plans if (row["tp"], row["pp"]) == (1, 2)) == [19, 9]


def test_level_0_lacks_what_kernel_rules_need(torch_lake):
    for name in ("torch-text-level0", "torch-db-level0"):
        checks = states(torch_lake, name)
        assert {checks[rule] for rule in ("aicore_cube", "fusible_sequence", "packet")} == {"lacked_data"}
        # The kind of each task tells the AI CPU from the rest.
        assert checks["aicpu"] == "passed"


def test_what_an_expert_sees_in_a_two_stage_job_is_found(torch_lake):
    by_subject = {row["subject"]: row for row in found(torch_lake, "torch-4rank-partial")}
    # The shortest member's time in each call, summed by hand from communication.json.
    assert by_subject["dp_cp"]["gain_ns"] == pytest.approx(65e6, rel=0.02)
    assert by_subject["embd"]["gain_ns"] == pytest.approx(35e6, rel=0.02)
    assert "151,936" in by_subject["output layer"]["message"]
    assert "not fused" in by_subject["output layer"]["message"]


def test_idle_causes_agree_with_a_split_of_the_raw_trace(torch_lake):
    """That split books 5,210, 173, 18,528 and 1,833 µs to the host, of which 4.8 ms come after the next launch."""
    query = "SELECT launch_stage, sum(idle_ns) / 1000 FROM idle_causes WHERE run = $run AND rank = 0 AND NOT is_before_step GROUP BY ALL"
    stages = dict(rows(torch_lake, query, run=TEXT))
    assert sum(stages.values()) == pytest.approx(25_744, abs=1)
    assert stages.pop("device") == pytest.approx(4_800, rel=0.05)
    for stage, whole in {"launching": 5_210, "queued": 173, "operator": 18_528, "python": 1_833}.items():
        assert 0.6 * whole < stages[stage] <= whole


def test_every_kernel_has_a_line_of_the_jobs_own_code(torch_lake):
    query = "SELECT is_backward, count(*) = count(source), bool_and(source LIKE '%main.py(%') FROM kernel_origins WHERE run = $run GROUP BY ALL"
    assert sorted(rows(torch_lake, query, run=TEXT)) == [(False, True, True), (True, True, True)]


def test_the_planted_fault_comes_first_in_both_languages(sample_lake):
    english = tracelake("advisor", "slow-rank", "--lake", sample_lake).stdout
    assert "1. slow_rank (high)" in english
    assert "Model performance: good" in english
    tables = json.loads(tracelake("advisor", "slow-rank", "--lake", sample_lake, "--agent", "-l", "cn").stdout)
    first = tables["findings"][0]
    [(lost_ns,)] = rows(sample_lake, "SELECT lost_ns FROM slow_ranks")
    assert (first["rank"], first["gain_ns"]) == (5, pytest.approx(lost_ns / 3, abs=1))
    assert not any(first[part].isascii() for part in ("message", "evidence", "action"))


def test_a_mode_keeps_its_own_rules(sample_lake):
    text = tracelake("advisor", "computation", "slow-rank", "--lake", sample_lake, "--format", "csv").stdout
    rules = {row["rule"] for row in csv.DictReader(io.StringIO(text))}
    assert "dynamic_shape" in rules
    assert "slow_rank" not in rules


def test_the_peers_flags_and_a_chip_given_later(samples, tmp_path):
    dumps = tmp_path / "job"
    copy(next(samples.glob("node-0_40000_*")), dumps / "a_ascend_pt")
    lake = ("--lake", tmp_path / "lake", "--workers", 1)
    flags = ("-cv", "8.0.0", "-tv", "2.1.0", "-pt", "pytorch", "--force", "--agent")
    tables = json.loads(tracelake("advisor", "all", "-d", dumps, "-o", tmp_path / "out", *flags, *lake).stdout)
    assert len(list((tmp_path / "out").glob("mstt_advisor_*.xlsx"))) == 1
    assert {row["peak_gb_per_s"] for row in tables["roofline"]} == {None}
    name = tables["rule_checks"][0]["run"]
    tables = json.loads(tracelake("advisor", name, "--soc", "910B3", "--agent", *lake).stdout)
    assert {row["peak_gb_per_s"] for row in tables["roofline"]} == {1750}
    assert "give one RUN" in tracelake("advisor", *lake, status=2).stderr
    tracelake("advisor", "all", "-d", dumps, "-o", dumps / "out", *lake, status=2)


def test_a_rule_of_ones_own_joins_the_findings(samples, tmp_path):
    copy(next(samples.glob("node-0_40000_*")), tmp_path / "job" / "a_ascend_pt")
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "rule_mine.sql").write_text(
        "-- Feeds: claims\nSELECT rank, 'x' AS subject, 'idle' AS budget, 3000000 AS gain_ns, "
        "'advice_own' AS message_key, 'fix_own' AS action_key, "
        "json_object('message', 'Too slow.', 'action', 'Hurry.')::VARCHAR AS message_args FROM ranks"
    )
    run(tmp_path / "job", tmp_path / "lake", "--models", tmp_path / "models")
    query = (
        "SELECT f.message, action, f.gain_ns, state FROM findings f JOIN rule_checks USING (rule) WHERE rule = 'mine'"
    )
    assert rows(tmp_path / "lake", query) == [("Too slow.", "Hurry.", 1_000_000, "fired")]
