"""The files: their two forms agree, and their summaries follow from their details by the vendor's rules."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

import pytest
from simulation.simulated import Dump, dumps, ns

from tracelake.simulation import Fault, Job, simulate

# Three devices a host put HCCS and RDMA links into every kind of group.
JOB = Job(steps=2, layers=1, microbatches=2, devices_per_host=3, ep=2, level=2, faults=(Fault("gc", 2),))


@pytest.fixture(scope="module", params=["batch", "send_receive"])
def job(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    for form in ("text", "db"):
        truth = simulate(replace(JOB, p2p=request.param, dump_format=form), folder / form)
    return dumps(folder / "text"), dumps(folder / "db"), truth


def test_both_forms_hold_the_same_kernels(job):
    for text, db in zip(job[0].values(), job[1].values(), strict=True):
        stored = db.sql("""
            SELECT n.value, startNs, endNs, s.value FROM COMPUTE_TASK_INFO JOIN TASK USING (globalTaskId)
            JOIN STRING_IDS n ON n.id = name JOIN STRING_IDS s ON s.id = inputShapes
            UNION ALL SELECT value, startNs, endNs, 'N/A' FROM COMMUNICATION_OP JOIN STRING_IDS ON id = opName""")
        assert sorted(stored) == sorted((k["Name"], k["start"], k["end"], k["Input Shapes"]) for k in text.kernels())


def test_both_forms_hold_the_same_calls_tasks_counters_and_memory(job):
    text, db = job[0][2], job[1][2]

    def spans(process):
        return sorted((e["start"], e["end"]) for e in text.slices(process))

    tables = {"Python": "PYTORCH_API", "CANN": "CANN_API", "Ascend Hardware": "TASK"}
    for process, table in (tables | {"Python GC": "GC_RECORD", "python3": "MSTX_EVENTS"}).items():
        assert spans(process) == sorted(db.sql(f"SELECT startNs + 0, endNs + 0 FROM {table}"))
    assert db.sql("SELECT DISTINCT typeof(startNs) FROM PYTORCH_API") == [("text",)]
    mac = db.sql("SELECT p.value FROM TASK_PMU_INFO p JOIN STRING_IDS s ON id = name WHERE s.value = 'aic_mac_time'")
    assert [value for (value,) in mac] == [ns(k["aic_mac_time(us)"]) for k in text.kernels() if k["Task ID"] != "N/A"]
    blocks = [(float(row["Size(KB)"]) * 1024, ns(row["Release Time(us)"])) for row in text.csv("operator_memory")]
    assert blocks == db.sql("SELECT size, releaseTime FROM OP_MEMORY")
    times = db.sql("SELECT hccl_op_name || '@' || group_name, transit_time FROM CommAnalyzerTime", "analysis.db")
    assert dict(times) == {k: v["Communication Time Info"]["Transit Time(ms)"] for k, v in text.operators().items()}


def test_every_kernel_leads_back_to_the_operator_that_launched_it(job):
    text, db = job[0][5], job[1][5]
    flows = {(e["id"], e["ph"]): e for e in text.json("trace_view") if e.get("cat") == "async_npu"}
    operators = {(e["tid"], e["start"]): e["name"] for e in text.slices("Python") if e["cat"] == "cpu_op"}
    launchers = {}
    for kernel in text.kernels():
        source = flows[kernel["start"], "s"]
        assert ns(source["ts"]) < kernel["start"]
        launchers[kernel["start"]] = operators[source["tid"], ns(source["ts"])]
    assert {"aclnnMatmul", "HcclAllreduce"} < set(launchers.values())
    assert launchers == dict(
        db.sql("""
            SELECT t.startNs, s.value FROM (
              SELECT startNs, connectionId FROM TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId)
              UNION ALL SELECT startNs, connectionId FROM COMMUNICATION_OP) t
            JOIN CONNECTION_IDS c USING (connectionId) JOIN PYTORCH_API p ON p.connectionId = c.id
            JOIN STRING_IDS s ON s.id = p.name""")
    )


def test_host_calls_nest_and_the_device_lags(job):
    dump = job[0][2]
    for process in ("Python", "CANN"):
        open_calls = defaultdict(list)
        for call in sorted(dump.slices(process), key=lambda e: (e["start"], -e["end"])):
            stack = open_calls[call["tid"]]
            while stack and stack[-1] <= call["start"]:
                stack.pop()
            assert call["start"] < call["end"] <= min(stack, default=call["end"]), call
            stack.append(call["end"])
    (step,) = (e for e in dump.slices("Python") if e["name"] == "ProfilerStep#1")
    assert any(k["start"] > step["end"] for k in dump.kernels() if k["Step Id"] == "1" and k["Task ID"] != "N/A")


def test_members_start_apart_and_end_together_once_clocks_are_set_right(job):
    text, _, truth = job
    calls = defaultdict(list)
    for rank, dump in text.items():
        offset = truth.clock_offsets_ns[rank // JOB.devices_per_host]
        keys = dict(label.split("@") for label in dump.operators())
        for kernel in dump.kernels():
            if kernel["Name"] in keys:
                number = kernel["Name"].split("_")[-2]
                calls[keys[kernel["Name"]], number].append((kernel["start"] - offset, kernel["end"] - offset))
    assert len(set(truth.clock_offsets_ns)) == 3
    for members in calls.values():
        assert len(members) in (2, 4)
        assert len({end for _, end in members}) == 1
    assert sum(len(set(members)) > 1 for members in calls.values()) > 0.8 * len(calls)


def test_step_summary_follows_from_the_kernels(job):
    dump = job[0][0]
    for summary in dump.csv("step_trace_time"):
        rows = [k for k in dump.kernels() if k["Step Id"] == summary["Step"]]
        spent = Counter()
        for left, right in pairwise(sorted({k[edge] for k in rows for edge in ("start", "end")})):
            active = {k["Task ID"] == "N/A" for k in rows if k["start"] <= left < k["end"]}
            spent[False in active, True in active] += right - left
        assert ns(summary["Overlapped"]) == spent[True, True] > 0
        assert ns(summary["Computing"]) == spent[True, True] + spent[True, False]
        assert ns(summary["Communication(Not Overlapped)"]) == spent[False, True]
        assert ns(summary["Free"]) == spent[False, False]
        assert ns(summary["Bubble"]) == sum(k["duration"] for k in rows if k["Name"].startswith("hcom_receive"))


def test_link_summaries_follow_from_the_sub_tasks(job):
    seen = set()
    for text, db in zip(job[0].values(), job[1].values(), strict=True):
        planes = defaultdict(list)
        for name, plane, *task in db.sql("""
                SELECT n.value, planeId, startNs, endNs, size, k.value, l.name, r.name
                FROM COMMUNICATION_TASK_INFO c JOIN TASK USING (globalTaskId)
                JOIN STRING_IDS n ON n.id = c.name JOIN STRING_IDS k ON k.id = c.taskType
                JOIN ENUM_HCCL_LINK_TYPE l ON l.id = linkType JOIN ENUM_HCCL_RDMA_TYPE r ON r.id = rdmaType
                ORDER BY startNs"""):
            planes[name, plane].append(task)
        for label, entry in text.operators().items():
            name = label.partition("@")[0]
            after = 2 if "send" in name.lower() else 4
            size, time = Counter(), Counter()
            for tasks in (planes[name, plane] for plane in range(3)):
                for index, (start, end, moved, kind, link, rdma) in enumerate(tasks):
                    if rdma == "RDMA_SEND_PAYLOAD":
                        size["RDMA"] += moved
                        time["RDMA"] += tasks[index + after][1] - start
                    elif kind in ("Memcpy", "Reduce_Inline") and link != "ON_CHIP":
                        size[link] += moved
                        time[link] += end - start
            for transport in ("RDMA", "HCCS"):
                info = entry["Communication Bandwidth Info"][transport]
                assert info["Transit Size(MB)"] == size[transport] / 1e6
                assert info["Transit Time(ms)"] == time[transport] / 1e6
            seen |= {(transport, after) for transport in size}
    assert {("RDMA", 2), ("RDMA", 4), ("HCCS", 4)} <= seen


def test_files_have_the_columns_of_real_ones(job, corpus):
    real = Dump(corpus / "torch-4rank-partial/rank_2_ascend_pt")
    for path in real.output.glob("*.csv"):
        assert list(job[0][0].csv(path.stem)[0]) == list(real.csv(path.stem)[0])
    columns = "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c"
    assert set(job[1][0].sql(columns, "analysis.db")) == set(real.sql(columns, "analysis.db"))
    ours = set(job[1][0].sql(columns))
    theirs = Dump(corpus / "torch-db-level1/rank1_ascend_pt").sql(columns)
    assert {(table, column) for table, column in theirs if table in dict(ours)} <= ours


def test_level_0_keeps_only_what_that_level_records(tmp_path):
    simulate(replace(JOB, level=0, dump_format="mixed", missing_ranks=(2, 3, 4, 5, 6, 7)), tmp_path)
    text, db = dumps(tmp_path).values()
    assert {k["Type"] for k in text.kernels()} == {"N/A"}
    assert not text.slices("CANN")
    assert not list(text.output.glob("comm*"))
    assert db.sql("SELECT DISTINCT size FROM COMMUNICATION_TASK_INFO") == [(-1,)]
    assert db.sql("SELECT name FROM sqlite_master", "analysis.db") == [("StepTraceTime",)]
