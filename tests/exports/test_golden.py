"""The export against what msprof-analyze wrote for real dumps."""

import sys
from pathlib import Path

import pytest
from support import tracelake

sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))
from peer_output import differences, explanation, read_csv, read_output

JOBS = ("torch-text-level1", "torch-db-level1", "torch-4rank-partial")


@pytest.fixture(scope="module")
def ours(torch_lake, corpus, tmp_path_factory):
    top = tmp_path_factory.mktemp("golden")
    for job in JOBS:
        tracelake("export", job, "--to", "msprof-analyze", "-o", top / job, "--lake", torch_lake)
    dumps = corpus / JOBS[1]
    flags = ["-d", dumps, "-o", top / JOBS[1], "--lake", top / "lake", "--workers", 1]
    tracelake("cluster", "-m", "cluster_time_compare_summary", "--bp", dumps, *flags)
    tracelake("cluster", "-m", "export_summary", *flags)
    outputs = {job: read_output(top / job / "cluster_analysis_output") for job in JOBS}
    outputs[JOBS[1]] |= {path.name: read_csv(path) for path in top.glob("*/*/ExportSummary/rank0*/*/*.csv")}
    return outputs


def one(rows, **wanted):
    [row] = [row for row in rows if wanted.items() <= row.items()]
    return row


@pytest.mark.parametrize("job", JOBS)
def test_only_the_vendors_errors_differ(ours, golden, job):
    peer = read_output(golden / job)
    peer |= {path.name.removeprefix("rank0_"): read_csv(path) for path in (golden / job).glob("export_summary/*.csv")}
    assert len(peer) >= 5
    found = [difference for table, rows in peer.items() for difference in differences(table, rows, ours[job][table])]
    assert [(d.table, d.column, d.values()) for d in found if not explanation(d)] == []


def test_a_wrong_value_is_not_explained_away(ours):
    rows = ours[JOBS[1]]["ClusterStepTraceTime"]
    spoiled = [row | {"free": row["free"] + 1} for row in rows]
    assert [explanation(d) for d in differences("ClusterStepTraceTime", rows, spoiled)] == [None, None]


@pytest.mark.parametrize("job", JOBS[:2])
def test_groups_and_links_include_ranks_without_a_dump(ours, job):
    assert one(ours[job]["CommunicationGroupMapping"])["rank_set"] == "(0,1,2,3,4,5,6,7)"
    links = [row for row in ours[job]["ClusterCommunicationMatrix"] if row["hccl_op_name"] == "Total Op Info"]
    assert len(links) == 16
    assert round(one(links, src_rank=0, dst_rank=7)["transit_size"], 3) == 60.332
    assert round(sum(r["transit_size"] for r in links if r["src_rank"] == 0 != r["dst_rank"]), 3) == 427.596


def test_true_values_of_the_database_job(ours):
    tables = ours[JOBS[1]]
    first = {"rank_id": 0, "hccl_op_name": "hcom_allReduce__210_0_1"}
    assert one(tables["ClusterCommunicationTime"], **first)["wait_time_ratio"] == 0.9398
    assert {row["pp_index"] for row in tables["ClusterStepTraceTime"]} == {None}
    summary = one(tables["ClusterTimeSummary"], rank=0)
    assert summary["communicationTransmitStageTime"] == pytest.approx(4000, rel=0.1)
    assert summary["communicationWaitStageTime"] + summary["communicationTransmitStageTime"] == pytest.approx(102108.1)
    assert one(tables["CannApiSum"], name="aclnnCast")["medNs"] == 7425
    reason = one(tables["CommunicationBottleneck"], communicationOp=first["hccl_op_name"])["reason"]
    assert "less than 5%" in reason
    assert "a rank that was not captured" in reason
    assert any(round(row["cannIdleTime(us)"] * 1000) % 256 for row in tables["FreeAnalysis"] if row["cannIdleTime(us)"])
    launch = one(tables["api_statistic.csv"], **{"API Name": "launch"})
    assert (launch["Count"], round(launch["Total Time(ns)"] / 1e6, 3)) == (191, 3.722)
    assert len(tables["api_statistic.csv"]) == 57
    # 1736410576404619.8 less 1736410576404465.5 and 53.761.
    assert tables["kernel_details.csv"][1]["task_wait_time"] == pytest.approx(100.5, abs=0.3)


def test_true_values_of_the_pipeline_job(ours):
    tables = ours[JOBS[2]]
    steps = tables["ClusterStepTraceTime"]
    assert [round(one(steps, index=rank)["bubble"] / 1000, 1) for rank in "01"] == [313.9, 323.0]
    stage = one(steps, index="(0,1)")
    parts = stage["computing"] + stage["communication_not_overlapped"] + stage["free"]
    assert parts == pytest.approx(stage["stage"] + stage["bubble"]) == pytest.approx(810022.36)
    named = one(tables["CommunicationGroupMapping"], group_name="5862276114690318097")
    assert (named["group_id"], named["pg_name"]) == ("group_name_5", "dp_cp")
    totals = {"rank_id": 0, "hccl_op_name": "Total Op Info", "group_name": named["group_name"], "band_type": "HCCS"}
    bands = [row for row in tables["ClusterCommunicationBandwidth"] if totals.items() <= row.items()]
    large = sum(row["count"] for row in bands if row["package_size"] > 32) / sum(row["count"] for row in bands)
    assert bands[0]["large_packet_ratio"] == pytest.approx(large, abs=1e-4) != 0


@pytest.mark.parametrize("job", ["torch-text-level0", "torch-db-level0"])
def test_level_0_exports_what_it_has(torch_lake, tmp_path, job):
    tracelake("export", job, "--to", "msprof-analyze", "-o", tmp_path, "--lake", torch_lake)
    tables = read_output(tmp_path / "cluster_analysis_output")
    assert tables["ClusterStepTraceTime"]
    assert tables["ComputeOpPerRankStatsByOpName"]
    assert "ClusterCommunicationMatrix" not in tables
