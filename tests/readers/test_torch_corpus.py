"""Real torch_npu dumps against their README, their own summary files and the peer's output."""

import csv
import json
import sqlite3
from collections import Counter
from contextlib import closing
from decimal import Decimal

import pytest
from support import records, rows

ROUNDING_NS = 250
RUNS = ["torch-text-level0", "torch-text-level1", "torch-db-level0", "torch-db-level1", "torch-4rank-partial"]
PARTS = {
    "computing_ns": ("Computing", "computing"),
    "communication_ns": ("Communication", "communication"),
    "exposed_communication_ns": ("Communication(Not Overlapped)", "communication_not_overlapped"),
    "overlapped_ns": ("Overlapped", "overlapped"),
    "free_ns": ("Free", "free"),
    "preparing_ns": ("Preparing", "preparing"),
}


def outputs(corpus, run):
    return enumerate(sorted((corpus / run).glob("*/ASCEND_PROFILER_OUTPUT")))


def csv_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def sqlite_rows(path, query):
    with closing(sqlite3.connect(f"file:{path}?mode=ro&immutable=1", uri=True)) as database:
        database.row_factory = sqlite3.Row
        return database.execute(query).fetchall()


@pytest.mark.parametrize("run", RUNS)
def test_step_times_match_each_dumps_own_summary(corpus, torch_lake, run):
    for rank, output in outputs(corpus, run):
        is_text = (output / "step_trace_time.csv").exists()
        [own] = (
            csv_rows(output / "step_trace_time.csv")
            if is_text
            else sqlite_rows(output / "analysis.db", "SELECT * FROM StepTraceTime")
        )
        [ours] = records(torch_lake, "FROM step_times WHERE run = $run AND rank = $rank", run=run, rank=rank)
        for column, names in PARTS.items():
            assert ours[column] == pytest.approx(float(own[names[not is_text]]) * 1000, abs=ROUNDING_NS), column
        assert ours["source"] == ("summary" if run == "torch-4rank-partial" and rank in (1, 3) else "kernels")


def test_step_times_match_the_peer(golden, torch_lake):
    for run in ("torch-text-level1", "torch-4rank-partial"):
        theirs = [row for row in csv_rows(golden / run / "cluster_step_trace_time.csv") if row["Type"] == "rank"]
        ours = rows(torch_lake, "SELECT rank, step, computing_ns, free_ns FROM step_times WHERE run = $run", run=run)
        assert len(ours) == len(theirs)
        for row in theirs:
            expected = (int(row["Index"]), int(row["Step"]), float(row["Computing"]) * 1000, float(row["Free"]) * 1000)
            assert pytest.approx(expected, abs=ROUNDING_NS) in [row for row in ours if row[:2] == expected[:2]]


def test_timestamps_are_exact(corpus, torch_lake):
    for rank, output in outputs(corpus, "torch-text-level1"):
        written = [
            int(Decimal(row["Start Time(us)"].strip()) * 1000) for row in csv_rows(output / "kernel_details.csv")
        ]
        query = "SELECT start_ns FROM kernels WHERE run = 'torch-text-level1' AND rank = $rank ORDER BY kernel_id"
        assert [start for (start,) in rows(torch_lake, query, rank=rank)] == sorted(written)


def test_top_operators_are_those_of_the_readme(torch_lake):
    query = "SELECT op_type, calls, total_ns FROM operators_by_rank WHERE run = 'torch-text-level1' AND rank = 0 ORDER BY position"
    assert rows(torch_lake, query)[:3] == [
        ("ForeachAddList", 3, pytest.approx(1_959_079, abs=ROUNDING_NS)),
        ("TransData", 57, pytest.approx(1_423_208, abs=ROUNDING_NS)),
        ("MatMulV2", 8, pytest.approx(921_498, abs=ROUNDING_NS)),
    ]


@pytest.mark.parametrize("run", ["torch-text-level1", "torch-4rank-partial"])
def test_operator_ranking_matches_op_statistic(corpus, torch_lake, run):
    calls, time = Counter(), Counter()
    for row in (row for path in (corpus / run).rglob("op_statistic.csv") for row in csv_rows(path)):
        calls[row["OP Type"]] += int(row["Count"])
        time[row["OP Type"]] += float(row["Total Time(us)"]) * 1000
    ranking = records(torch_lake, "FROM operator_ranking WHERE run = $run ORDER BY position", run=run)
    assert {row["op_type"]: row["calls"] for row in ranking} == calls
    assert {row["op_type"]: row["total_ns"] for row in ranking} == pytest.approx(time, abs=ROUNDING_NS)
    assert ranking[0]["op_type"] == time.most_common(1)[0][0]


def test_level_0_ranks_by_name_where_the_name_spells_no_type_and_says_so(torch_lake):
    query = "SELECT DISTINCT op_type, is_name FROM operator_ranking WHERE run LIKE '%level0' AND op_type IN ('Conv2D1', 'MatMulV2')"
    assert sorted(rows(torch_lake, query)) == [("Conv2D1", True), ("MatMulV2", False)]


@pytest.mark.parametrize("run", ["torch-text-level1", "torch-db-level1"])
def test_links_to_uncaptured_ranks_are_kept(torch_lake, run):
    query = "SELECT dst_rank, transport, bytes FROM communication_matrix WHERE run = $run AND src_rank = 0 ORDER BY 1"
    links = rows(torch_lake, query, run=run)
    assert [link[:2] for link in links] == [(rank, "HCCS") for rank in range(1, 8)]
    assert [round(link[2] / 1e6, 3) for link in links] == [61.211] * 6 + [60.332]


def test_matrix_in_global_ranks_matches_the_peer(golden, torch_lake):
    query = """SELECT CAST(src_rank AS INT), CAST(dst_rank AS INT), sum(transit_size) * 1e6 FROM ClusterCommunicationMatrix
               WHERE hccl_op_name = 'Total Op Info' AND src_rank <> dst_rank GROUP BY 1, 2"""
    theirs = {(a, b): size for a, b, size in sqlite_rows(golden / "torch-4rank-partial/cluster_analysis.db", query)}
    query = (
        "SELECT src_rank, dst_rank, sum(bytes) FROM communication_matrix WHERE run = 'torch-4rank-partial' GROUP BY ALL"
    )
    ours = {(a, b): size for a, b, size in rows(torch_lake, query)}
    assert len(theirs) >= 8
    assert {link: ours[link] for link in theirs} == pytest.approx(theirs, rel=1e-6)


def test_tasks_give_the_traffic_that_the_summary_reports(corpus, torch_lake):
    summary = json.loads(next((corpus / "torch-text-level1").glob("rank0*/*/communication.json")).read_text())
    reported = summary["step50"]["collective"]["Total Op Info"]["Communication Bandwidth Info"]["HCCS"]
    query = "SELECT sum(bytes), sum(transit_ns) FROM link_transfers WHERE run = 'torch-text-level1' AND rank = 0"
    expected = (reported["Transit Size(MB)"] * 1e6, reported["Transit Time(ms)"] * 1e6)
    assert rows(torch_lake, query) == [pytest.approx(expected, abs=ROUNDING_NS)]


def test_waiting_for_absent_ranks_is_not_transfer(torch_lake):
    query = "SELECT sum(transfer_ns), sum(wait_ns), bool_or(is_complete) FROM collective_members WHERE run = 'torch-text-level1' AND rank = 0"
    [(transfer, wait, is_complete)] = rows(torch_lake, query)
    assert transfer == pytest.approx(4_000_000, rel=0.05)
    assert transfer + wait == pytest.approx(105_991_878, abs=ROUNDING_NS)
    assert not is_complete


def test_every_kernel_has_its_launcher_and_both_forms_agree(torch_lake):
    query = (
        "SELECT name, launched_by, input_shapes, core, blocks FROM kernels WHERE run = $run AND NOT is_communication"
    )
    text, database = (Counter(rows(torch_lake, query, run=f"torch-{form}-level1")) for form in ("text", "db"))
    assert text == database
    assert rows(torch_lake, "SELECT count(*), count(launched_by) FROM kernels WHERE run LIKE '%level%'") == [
        (1528, 1528)
    ]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT name, input_shapes, input_types, call_stack FROM framework_calls WHERE kind = 'operator' AND run = $run",
        "SELECT name, bytes FROM memory_blocks WHERE run = $run",
        "SELECT DISTINCT level, name FROM api_calls WHERE run = $run",
        "SELECT name FROM device_tasks WHERE run = $run",
        "SELECT name, plane, src_position, dst_position, link, bytes FROM communication_tasks WHERE run = $run",
    ],
)
def test_both_forms_of_one_workload_hold_the_same_things(torch_lake, query):
    text, database = (Counter(rows(torch_lake, query, run=f"torch-{form}-level1")) for form in ("text", "db"))
    assert text
    assert text == database


def test_layout_and_devices_of_the_pipeline_job(torch_lake):
    query = "SELECT rank, device, stage, dp_index FROM ranks JOIN layout USING (run, rank) WHERE run = 'torch-4rank-partial' ORDER BY 1"
    assert rows(torch_lake, query) == [(0, 0, 0, 0), (1, 1, 0, 1), (2, 4, 1, 0), (3, 5, 1, 1)]
    query = "SELECT rank FROM problems WHERE run = 'torch-4rank-partial' AND path LIKE '%kernel_details.csv' ORDER BY 1"
    assert rows(torch_lake, query) == [(1,), (3,)]


def test_no_audit_fails(torch_lake):
    assert (
        rows(torch_lake, "SELECT run, message FROM problems WHERE severity = 'error' OR message_key = 'audit_failed'")
        == []
    )
