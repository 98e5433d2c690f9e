"""What today's profilers write, laid out by hand as their source gives it."""

import gzip
import json

import pytest
from invented import EPOCH_US, kineto, lines, prof, put
from reading import read
from small_dumps import (
    CANN,
    HARDWARE,
    HCCL,
    HEADER,
    PYTHON,
    cann_database,
    flow,
    kernel_table,
    ns,
    operator_row,
    span,
    step,
    task,
    task_row,
    torch_dump,
    trace,
)
from support import build

from tracelake.readers.common import kernels as kernel_writer
from tracelake.readers.files import database

FUSED, ALL_REDUCE = "MatmulAllReduceMc2AicpuKernel", "hcom_allReduce__285_0_1"
TRANSFER = {"src rank": 0, "dst rank": 1, "transport type": "SDMA", "link type": "HCCS", "size(Byte)": 4000}


def model(name, tables):
    return build(name, **{table: rows.to_dicts() for table, rows in tables.items()})


@pytest.mark.parametrize("beside", ["trace", "summary", "its own row", "nothing"])
def test_a_fused_operator_keeps_its_group_and_is_not_taken_for_a_carrier(tmp_path, beside):
    rows = [
        (1, 9, FUSED, FUSED, "AI_CPU", 100, 490),
        (1, None, ALL_REDUCE, "hcom_allReduce_", "COMMUNICATION", 50, 100),
    ]
    operator = f"{FUSED}_503_0_1"
    times = {"Start Timestamp(us)": EPOCH_US + 110, "Elapse Time(ms)": 0.47}
    files = {
        "trace": {
            "trace_view_json": trace(
                span(HCCL, 0, operator, 110, 470, count=2000),
                span(HCCL, 1, "Memcpy", 200, 9, **TRANSFER),
                threads=["Group tp Communication", "Plane 0"],
            )
        },
        "summary": {
            "communication_json": json.dumps(
                {"step1": {"collective": {f"{operator}@503": {"Communication Time Info": times}}}}
            )
        },
    }.get(beside, {})
    rows += [(1, None, operator, FUSED, "COMMUNICATION", 110, 470)] * (beside == "its own row")
    torch_dump(tmp_path, kernel_details_csv=kernel_table(*rows), **files)
    tables = read(tmp_path)
    plain, fused = model("communication_ops", tables)
    expected = (FUSED, 1, 490_000) if beside == "nothing" else (operator, 1, 470_000)
    assert (plain["name"], (fused["name"], fused["step"], fused["duration_ns"])) == (ALL_REDUCE, expected)
    assert (fused["group_key"] is not None) == (beside in ("trace", "summary"))
    assert fused["moved_bytes"] == {"trace": 4000, "summary": 0}.get(beside)


def test_the_kernel_that_launches_a_collective_is_none(tmp_path):
    launch = (1, 9, "HcclLaunchAicpuKernel", "HcclLaunchAicpuKernel", "AI_CPU")
    operator = (1, None, "hcom_allReduce_AicpuKernel_503_1_1", "hcom_allReduce_AicpuKernel", "COMMUNICATION", 210, 15)
    torch_dump(tmp_path, kernel_details_csv=kernel_table((*launch, 0, 120), (*launch, 200, 70), operator))
    assert read(tmp_path)["kernels"]["duration_ns"].to_list() == [15_000]


@pytest.mark.parametrize("listed", [1, 3], ids=["described once", "described for each replay"])
def test_each_replay_of_a_graph_gets_its_own_rows(tmp_path, monkeypatch, listed):
    monkeypatch.setattr(database, "BATCH_ROWS", 2)
    monkeypatch.setattr(kernel_writer, "SLICE_ROWS", 2)
    replays = list(enumerate((0, 2000, 4000)))
    kinds = {1: "KERNEL_AICORE", 2: "SDMA_SQE", 3: "MEMCPY_ASYNC"}
    cann_database(
        tmp_path,
        TASK=[task_row(number, kind, at + 100 * number, 10 + n) for n, at in replays for number, kind in kinds.items()],
        COMPUTE_TASK_INFO=[{"globalTaskId": 1, "name": "mm", "taskType": "AI_CORE"}] * listed,
        MEMCPY_INFO=[{"globalTaskId": 3, "size": 64}] * listed,
        COMMUNICATION_OP=[operator_row(n, f"hcom_allReduce__503_0_{n}", at + 200, 10 + n) for n, at in replays],
        COMMUNICATION_TASK_INFO=[
            {"globalTaskId": 2, "taskType": "Memcpy", "opId": n, "size": 1000} for n, _ in replays
        ],
        TASK_PMU_INFO=[{"globalTaskId": 1, "name": "aic_mac_ratio", "value": value} for value in (0.9, 0.5, 0.1)],
    )
    tables = read(tmp_path)
    assert tables["kernels"]["aic_mac_ratio"].to_list() == [0.9, None, 0.5, None, 0.1, None]
    assert sorted(tables["communication_tasks"].select("kernel_id", "duration_ns").rows()) == [
        (1, 10_000),
        (3, 11_000),
        (5, 12_000),
    ]
    assert tables["device_tasks"]["bytes"].to_list() == [64] * 3
    assert "miscounted_tasks" not in tables.keys_of()


def test_hccls_helpers_in_a_database_are_no_collectives_and_level_0_has_cores(tmp_path):
    described = [
        ("aclnnIndex_IndexAiCpu_Index", "N/A"),
        ("mixed", "N/A"),
        ("hcom_allReduce_", "COMMUNICATION"),
        ("x", "HCCL_AI_CPU"),
    ]
    kinds = ["KERNEL_AICPU", "KERNEL_MIX_AIC", "KERNEL_AICORE", "KERNEL_AICPU"]
    cann_database(
        tmp_path,
        TASK=[task_row(number, kind, 100 * number, 10) for number, kind in enumerate(kinds)],
        COMPUTE_TASK_INFO=[
            {"globalTaskId": n, "name": name, "taskType": kind} for n, (name, kind) in enumerate(described)
        ],
        COMMUNICATION_OP=[operator_row(0, ALL_REDUCE, 190, 200)],
    )
    assert read(tmp_path)["kernels"].select("op_type", "core").rows() == [
        ("Index", "AI_CPU"),
        (None, "MIX_AIC"),
        (None, "COMMUNICATION"),
    ]


def test_tasks_that_no_longer_join_their_descriptions_are_reported(tmp_path):
    cann_database(
        tmp_path, TASK=[task_row(1, "KERNEL_AICORE", 0, 1)], COMPUTE_TASK_INFO=[{"globalTaskId": 7, "name": "mm"}]
    )
    assert "COMPUTE_TASK_INFO has 1 " in read(tmp_path).said("miscounted_tasks")


def test_level_0_text_takes_types_from_names_and_cores_from_the_trace(tmp_path):
    kinds = {
        "aclnnIndex_IndexAiCpu_Index": None,
        "aclnnMm_MatMulCommon_MatMulV2": "KERNEL_AICORE",
        "trans_Cast_7": "AI_CORE",
        "Conv2D1": None,
    }
    table = kernel_table(*((1, None, name, None, None, 11 * n, 5) for n, name in enumerate(kinds)))
    tasks = [task(2, name, kind, 11 * n, 5, n) for n, (name, kind) in enumerate(kinds.items()) if kind]
    torch_dump(tmp_path, kernel_details_csv=table, trace_view_json=trace(*tasks))
    assert read(tmp_path)["kernels"].select("op_type", "core").rows() == [
        ("Index", "AI_CPU"),
        ("MatMulV2", "AI_CORE"),
        ("Cast", None),
        (None, None),
    ]


def test_types_from_names_equal_those_that_level_1_records(corpus):
    guessed, recorded = (
        read(corpus / f"torch-text-level{level}")["kernels"].filter(is_communication=False) for level in (0, 1)
    )
    pairs = set(guessed.select("name", "op_type").drop_nulls().rows())
    assert len(pairs) > 50
    assert pairs <= set(recorded.select("name", "op_type").rows())


def test_a_950s_links_and_dies(tmp_path):
    moved = {"srcRank": 0, "dstRank": 1, "transportType": "UB", "linkType": "UB", "size": 10**6}
    cann_database(
        tmp_path / "db",
        TASK=[task_row(1, "UBDMA", 0, 50)],
        COMMUNICATION_OP=[operator_row(0, ALL_REDUCE, 0, 50)],
        COMMUNICATION_TASK_INFO=[{"globalTaskId": 1, "taskType": "Memcpy", "opId": 0, **moved}],
        AICORE_FREQ=[{"timestampNs": ns(0), "freq": 1650, "dieId": die} for die in (-1, 1)],
    )
    tables = read(tmp_path / "db")
    [link] = model("link_transfers", tables)
    assert (link["transport"], link["bytes"], link["transit_ns"]) == ("UB", 10**6, 50_000)
    assert tables["system_samples"]["instance"].to_list() == [None, "1"]
    samples = [
        {
            "ph": "C",
            "name": f"AI Core Freq Die {die}",
            "pid": 9,
            "ts": f"{EPOCH_US + at}",
            "args": {"MHz": 1000 if die and at else 1650},
        }
        for die in (0, 1)
        for at in (0, 300, 900)
    ]
    torch_dump(tmp_path / "text", trace_view_json=trace(*samples))
    levels = model("frequencies", read(tmp_path / "text"))
    assert [(level["mhz"], level["duration_ns"]) for level in levels] == [(1000, 600_000), (1650, 300_000)]


@pytest.mark.parametrize(("platform", "chip"), [(5, "Ascend910B"), (16, "Ascend950"), (9, "platform 9")])
def test_the_table_of_chips_names_a_platform(tmp_path, platform, chip):
    prof(tmp_path, platform=platform, exports={"op_summary.csv": kernel_table((1, 2, "mm", "mm", "AI_CORE", 1, 1))})
    assert read(tmp_path)["ranks"]["chip"].to_list() == [chip]


def test_wild_cycle_counters_give_way_to_the_duration(tmp_path):
    header = "Name,aicore_time(us),aic_total_cycles,aic_mte2_time(us),aic_mte2_ratio,Start Time(us),Duration(us)"
    table = kernel_table(("wild", 7000, 10**8, 13, 0.002, 0, 20), ("sound", 19, 10**5, 9.5, 0.5, 30, 20), header=header)
    torch_dump(tmp_path, kernel_details_csv=table)
    tables = read(tmp_path)
    assert tables["kernels"].select("aic_ns", "aic_cycles", "aic_mte2_ratio").rows() == [
        (20_000, None, 0.65),
        (19_000, 10**5, 0.5),
    ]
    assert "1 kernel" in tables.said("counters_wild")


def test_a_trace_alone_gives_kernels_and_steps(tmp_path):
    tasks = [
        task(2, name, "Other", at, 5, at)
        for name, at in [("left", 1), ("mm", 110), ("MEMCPY_ASYNC", 120), ("graph", 130), ("add", 150)]
    ]
    launches = [
        *flow("async_npu", 1, (PYTHON, 1, 20), (HARDWARE, 2, 110)),
        *flow("HostToDevice", 2, (CANN, 7, 140), (HARDWARE, 2, 150)),
    ]
    put(tmp_path / "trace_view.json", trace(step(1, 0, 100), step(2, 101, 100), *tasks, *launches))
    tables = read(tmp_path)
    assert tables["kernels"].select("name", "step").rows() == [("left", None), ("mm", 1), ("graph", 1), ("add", 2)]
    assert "missing_kernels" not in tables.keys_of()


def test_steps_in_which_nothing_was_launched(tmp_path):
    torch_dump(tmp_path, trace_view_json=trace(*(step(number, 100 * number, 90) for number in range(5))))
    tables = read(tmp_path)
    assert (tables.keys_of(), len(model("step_facts", tables))) == ({"none_launched"}, 5)


def test_a_table_that_was_cut_at_the_end_of_a_row_disagrees_with_the_trace(tmp_path):
    tasks = [task(2, "mm", "AI_CORE", at, 5, at) for at in (0, 10, 20)]
    torch_dump(
        tmp_path, kernel_details_csv=kernel_table((1, 2, "mm", "mm", "AI_CORE", 0, 5)), trace_view_json=trace(*tasks)
    )
    assert "has 3 kernels or transfers, but 1 were read" in read(tmp_path).said("miscounted_tasks")


@pytest.mark.parametrize("gap", [100, 177], ids=["the same capture", "another"])
def test_a_trace_that_was_made_to_start_at_0_is_moved_back(tmp_path, gap):
    table = kernel_table((1, 2, "mm", "mm", "AI_CORE", 50, 5), (1, 2, "add", "add", "AI_CORE", 150, 5))
    events = [step(1, 0, 200), task(2, "mm", "AI_CORE", 50, 5, 1), task(2, "add", "AI_CORE", 50 + gap, 5, 2)]
    # Through a float, which rounds.
    moved = [event | {"ts": float(event["ts"]) - EPOCH_US + 0.2 * (event["name"] == "mm")} for event in events]
    torch_dump(tmp_path, kernel_details_csv=table, trace_view_json=trace(*moved))
    tables = read(tmp_path)
    if gap == 100:
        assert tables["kernels"]["connection_id"].to_list() == [1, 2]
        assert (model("step_times", tables)[0]["step_ns"], tables.keys_of()) == (155_000, {"trace_moved"})
    else:
        assert "another capture" in tables.said("unreadable")


@pytest.mark.parametrize("has_steps", [True, False], ids=["O0", "O2"])
def test_mindspores_steps_pools_and_side_files(tmp_path, has_steps):
    rows = [(number, 2, "mm", "mm", "AI_CORE", 1000 * number + 650, 300)[not has_steps :] for number in (1, 2)]
    events = [
        span(PYTHON, 1, f"Python::PythonObserved::ProfilerStep#{number}", 1000 * number, 990, "") for number in (1, 2)
    ]
    torch_dump(
        tmp_path,
        suffix="ms",
        kernel_details_csv=kernel_table(*rows, header=HEADER if has_steps else HEADER.partition(",")[2]),
        trace_view_json=trace(*events, processes={PYTHON: "MindSpore"}),
        hbm_csv=lines("Metric,Read(MB/s),Write(MB/s)", "0,900,400"),
        soc_pmu_csv=lines("a,b", "1,2"),
        memory_record_csv=lines("Component,Timestamp(us),Total Allocated(MB)", f"MindSpore,{EPOCH_US + 1},1"),
        operator_memory_csv=lines(
            "Name,Size(KB),Allocation Time(us),Allocation Total Allocated(MB)", f"mm,1024,{EPOCH_US + 1},1"
        ),
    )
    tables = read(tmp_path)
    assert [(row["step"], row["step_ns"], row["preparing_ns"]) for row in model("step_times", tables)] == [
        (1, 950_000, 650_000),
        (2, 10**6, 700_000),
    ]
    assert {row["pool"] for row in model("memory_levels", tables)} == {"MindSpore"}
    assert (tables["system_samples"].height, tables.keys_of()) == (2, {"files_not_read"})


def test_mindspores_operator_details_have_no_times(tmp_path):
    torch_dump(
        tmp_path,
        suffix="ms",
        kernel_details_csv=kernel_table((1, 2, "mm", "mm", "AI_CORE", 0, 5)),
        operator_details_csv=lines("Name,Input Shapes", 'MatMul,"[4,4]"'),
    )
    assert not read(tmp_path).keys_of("error")


def test_kernels_launched_before_the_capture_are_of_no_step(tmp_path):
    recorded = kineto()
    recorded["traceEvents"].append(recorded["traceEvents"][-2] | {"ts": 1010, "dur": 180, "args": {"correlation": 2}})
    put(tmp_path / "trace.json", json.dumps(recorded))
    tables = read(tmp_path)
    assert tables["kernels"]["step"].to_list() == [None, 7, 7]
    # A pause of a ninth of the step follows the leftover kernel, so the step begins where that ends.
    assert model("step_times", tables)[0]["step_ns"] == 1_290_000 - 1_190_000


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_trace_taken_on_demand_names_its_rank_last(tmp_path, pack):
    for rank, process in enumerate((4002, 4001)):
        recorded = kineto(rank)
        group = {"pg_name": "0", "ranks": "[0, 1]"}
        recorded["traceEvents"] += [{"ph": "i", "name": "x" * 1_200_000}]
        recorded["distributedInfo"] = recorded.pop("distributedInfo") | {"pg_config": [group]}
        put(tmp_path / f"libkineto_activities_{process}.json", pack(json.dumps(recorded).encode()))
    tables = read(tmp_path)
    assert [path[-9:-5] for path in tables["ranks"]["path"]] == ["4002", "4001"]
    assert tables["declared_groups"]["members"].to_list() == [[0, 1], [0, 1]]


def test_a_merged_trace_is_split_unless_its_sources_are_beside_it(tmp_path):
    labels = ["TP00-PP00", "TP01-PP00", "TP00-PP01"]
    events = [
        event | {"pid": f"[{label}] 1", "dur": event["dur"] + rank}
        for rank, label in enumerate(labels)
        for event in kineto()["traceEvents"]
    ]
    put(tmp_path / "merged-17.trace.json.gz", gzip.compress(json.dumps({"traceEvents": events}).encode()))
    assert read(tmp_path)["kernels"].filter(name="sgemm").select("rank", "duration_ns").rows() == [
        (0, 30_500),
        (1, 31_500),
        (2, 32_500),
    ]
    put(tmp_path / "17-TP-0.trace.json", json.dumps(kineto()))
    assert read(tmp_path)["ranks"]["path"].to_list() == ["17-TP-0.trace.json"]
