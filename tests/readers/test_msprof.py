import json

import pytest
from invented import EPOCH_US, MONOTONIC_NS, OUTPUT, job_2020, kernel_database, lines, prof, put, raw_prof, summary
from reading import read, read_all
from support import build, rows, run, tracelake

EPOCH_NS = EPOCH_US * 1000
ONE_KERNEL = {"op_summary.csv": summary((0, "mm", 10, 5))}


def test_the_newest_export_is_read_with_its_slices_and_no_leftover(tmp_path):
    output = prof(tmp_path) / OUTPUT
    files = {"slice_0_20260101000001": "old", "slice_2_20260101000001": "leftover", "20260101000000": "oldest"}
    files |= {"slice_0_20260101000005": "first", "slice_1_20260101000006": "second"}
    for start, (suffix, name) in enumerate(files.items()):
        put(output / f"op_summary_{suffix}.csv", summary((0, name, start, 1)))
    put(output / "novelty_20260101000005.csv", "a\n1\n")
    tables = read(tmp_path)
    assert tables["kernels"]["name"].to_list() == ["first", "second"]
    assert "3 older" in tables.said("older_exports")
    assert "novelty" in tables.said("files_not_read")


def test_a_missing_slice_is_an_error(tmp_path):
    for number in (0, 2):
        put(prof(tmp_path) / OUTPUT / f"op_summary_slice_{number}_20260101000000.csv", summary((0, "mm", number, 1)))
    assert "slice 1 of op_summary" in read(tmp_path).said("slices_missing")


@pytest.mark.parametrize("form", ["text", "db"])
def test_each_device_of_a_folder_is_a_rank(tmp_path, form):
    exports = {"hbm.csv": lines("Device_id,Metric,Read(MB/s),Write(MB/s)", "4,0,1,2", "5,0,3,4")}
    if form == "text":
        exports["op_summary.csv"] = summary((4, "mm", 1, 1), (5, "mm", 2, 1), (5, "mm", 4, 1))
    folder = prof(tmp_path, devices=(4, 5), rank=0, exports=exports)
    if form == "db":
        kernel_database(folder / "msprof_20260101000000.db", (1, 4), (2, 5), (3, 5))
    tables = read(tmp_path)
    assert tables["kernels"].select("rank", "device").rows() == [(0, 4), (1, 5), (1, 5)]
    assert tables["system_samples"].filter(metric="read_bandwidth").select("rank", "value").rows() == [
        (0, 2**20),
        (1, 3 * 2**20),
    ]


def test_a_process_without_a_device_is_no_rank_of_the_job(tmp_path):
    prof(tmp_path, "PROF_0_launcher", devices=())
    prof(tmp_path, rank=0, exports=ONE_KERNEL)
    job, launcher = read_all(tmp_path)
    assert (job["ranks"].height, job.keys_of("error"), launcher["kernels"].height) == (1, set(), 0)


def test_old_summaries_keep_each_iteration_and_reach_the_epoch(tmp_path):
    folder = prof(tmp_path) / "device_0" / "summary"
    for iteration in (1, 2):
        header = "Op Name, Task Type, Task Start Time, Task Duration(us)"
        put(
            folder / f"op_summary_0_1_{iteration}.csv", lines(header, f"mm,AI_CORE,{MONOTONIC_NS + iteration * 1001},1")
        )
    assert read(tmp_path)["kernels"]["start_ns"].to_list() == [EPOCH_NS + 1001, EPOCH_NS + 2002]


def test_iterations_are_split_and_become_steps(tmp_path):
    header = "Device_id,Iteration ID,FP Start(us),BP End(us),Iteration End(us),Iteration Time(us),Model ID"
    header += ",Reduce Start(us),Reduce Duration(us)" * 2
    t = EPOCH_US
    trace = lines(
        header,
        f"0,1,{t + 1}\t,{t + 41}\t,{t + 61}\t,60,3,{t + 21},5,{t + 42},7",
        f"0,2,{t + 71}\t,{t + 121}\t,{t + 151}\t,90,3,{t + 91},6,N/A,N/A",
    )
    prof(tmp_path, exports={"step_trace.csv": trace, "op_summary.csv": summary((0, "a", 5, 1), (0, "b", 65, 1))})
    tables = read(tmp_path)
    assert tables["kernels"]["step"].to_list() == [1, 2]
    given = {table: tables[table].drop("run").to_dicts() for table in ("reported_iterations", "iteration_reductions")}
    parts = ("data_augmentation_ns", "forward_backward_ns", "update_ns", "period_ns", "reduction_ns")
    assert [tuple(row[part] for part in parts) for row in build("iterations", **given)] == [
        (None, 40_000, 20_000, None, 12_000),
        (10_000, 50_000, 30_000, 90_000, 6_000),
    ]


def test_the_files_of_job_profiling(tmp_path):
    at = EPOCH_US + 1
    exports = {
        "aicpu.csv": lines("Timestamp(us),Node,Compute_time(ms),Total_time(ms)", f"{at},Unique,0.5,2"),
        "dp.csv": lines("Timestamp(us),Action,Source,Cached Buffer Size", f"{at},Last queue dequeue,iterator,3"),
        "aicpu_mi.csv": lines("Node Name,Start Time(us),End Time(us),Queue Size", f"GetNext,{at},{at + 1},0"),
        "fusion_op.csv": lines("Device_id,Model ID,Fusion Op,Original Ops,Memory Total(KB)", "host,1,ab,a;b,2"),
        "l2_cache.csv": lines("Stream Id,Task Id,Hit Rate,Victim Rate,Op Name", "2,0,0.75,N/A,mm"),
        "runtime_api.csv": lines("Name,Stream ID,Time(%),Time(ns),Calls", "KernelLaunch,1,100,700,7"),
        "npu_mem.csv": lines("event,ddr(KB),hbm(KB),memory(KB),timestamp(us)", f"Device,0,4,4,{at}"),
        "ddr.csv": lines("Metric,Read(MB/s),Write(MB/s)", "Average,1,2"),
        "ai_core_utilization.csv": lines("Core ID,mac_ratio", "Core0,0.5", "Core1,0.7", "Average,0.6"),
    }
    prof(tmp_path, exports=exports | ONE_KERNEL)
    tables = read(tmp_path)
    assert tables.keys_of() == {"rank_assumed", "no_framework"}, tables.said("unreadable")
    assert tables["ai_cpu_operators"].select("name", "compute_ns", "total_ns").rows() == [
        ("Unique", 500_000, 2_000_000)
    ]
    assert tables["preprocessing_events"]["queue_size"].to_list() == [3, 0]
    assert tables["fused_operators"].select("original_operators", "total_bytes").rows() == [("a;b", 2048)]
    assert tables["kernel_counters"].select("counter", "value").rows() == [("l2_hit_rate", 0.75)]
    assert tables["reported_totals"].select("category", "calls", "total_ns").rows() == [("runtime", 7, 700)]
    assert set(tables["system_samples"].select("module", "metric", "instance", "value").rows()) >= {
        ("npu_memory", "device_hbm", None, 4096),
        ("ddr", "write_bandwidth", None, 2 * 2**20),
        ("ai_core", "mac_ratio", "1", 0.7),
    }


def test_system_series_of_a_database(tmp_path):
    sample = {"deviceId": 0, "timestampNs": EPOCH_NS}
    kernel_database(
        prof(tmp_path) / "msprof_20260101000000.db",
        (1, 0),
        ROCE=[sample | {"funcId": 0, "bandwidth": 800, "rxByteRate": 50, "rxPackets": 1000, "rxDropped": 2}],
        PCIE=[sample | {"txPostAvg": 9}],
        SAMPLE_PMU_TIMELINE=[sample | {"usage": 80.0, "coreId": 1, "coreType": 2}],
    )
    assert set(read(tmp_path)["system_samples"].select("module", "metric", "value").rows()) == {
        ("roce", "rx_utilization", 0.5),
        ("roce", "rx_bandwidth", 50),
        ("roce", "rx_drop_rate", 0.002),
        ("pcie", "tx_posted_bandwidth", 9),
        ("ai_core", "utilization", 0.8),
    }


@pytest.mark.parametrize("platform", [5, 1])
def test_raw_graph_replay_with_marks_and_a_collective(tmp_path, platform):
    raw_prof(tmp_path, platform)
    tables = read(tmp_path)
    kernels = tables["kernels"].with_columns(tables["kernels"]["start_ns"] - EPOCH_NS)
    assert kernels.select("step", "name", "is_communication", "start_ns", "duration_ns").rows() == [
        (1, "mm", False, 110_000, 20_000),
        (1, "hcom_allReduce_", True, 140_000, 30_000),
        (2, "mm", False, 210_000, 20_000),
        (2, "hcom_allReduce_", True, 240_000, 30_000),
    ]
    columns = ("op_type", "input_shapes", "input_types", "output_formats", "aic_mac_ratio", "aic_ns")
    assert kernels.select(columns).row(2) == ("MatMul", "4,8", "FLOAT16", "FRACTAL_NZ", 0.75, 20_000)
    assert tables["iteration_reductions"]["duration_ns"].to_list() == [30_000] * 2
    assert tables.said("raw_files_not_read").endswith(": hbm.data.0.")
    assert "msprof --export=on" in tables.said("decoded_raw")


def test_raw_data_of_an_unknown_chip_is_not_guessed_at(tmp_path):
    raw_prof(tmp_path, 15)
    tables = read(tmp_path)
    assert tables["kernels"].is_empty()
    assert "platform 15" in tables.said("unreadable")


def test_job_of_2020(tmp_path):
    job_2020(tmp_path)
    assert read(tmp_path)["kernels"].select("step", "name", "is_communication", "duration_ns").rows() == [
        (1, "Default/Mul-op1", False, 3000),
        (1, "Default/AllReduce-op2", True, 2500),
    ]


@pytest.mark.parametrize(("suffix", "command"), [("pt", "torch_npu.profiler"), ("ms", "mindspore.profiler")])
def test_a_frameworks_raw_folder_is_decoded_and_names_its_export_command(tmp_path, suffix, command):
    folder = tmp_path / f"node_1_20260101000000000_ascend_{suffix}"
    raw_prof(folder)
    put(folder / "profiler_info_3.json", "{}")
    tables = read(tmp_path)
    assert tables["kernels"]["rank"].to_list() == [3] * 4
    assert command in tables.said("decoded_raw")


def test_mindspore_text(tmp_path):
    folder = tmp_path / "node_1_20260101000000000_ascend_ms"
    info = {"profiler_parameters": {"profiler_level": "Level1"}, "ms_profiler_info": {"rank_id": "2"}}
    put(folder / "profiler_info.json", json.dumps(info))
    output, at = folder / "ASCEND_PROFILER_OUTPUT", EPOCH_US + 1
    kernels = [
        f"1,Kernel::Default/MatMul-op1/mm,AI_CORE,{at + 5},2",
        f"1,Kernel::Default/hcom_send__1_0_1,HCCL,{at + 8},3",
    ]
    put(output / "kernel_details.csv", lines("Step ID,Name,Accelerator Core,Start Time(us),Duration(us)", *kernels))
    events = [
        {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "MindSpore"}},
        {"ph": "X", "name": "KernelLaunch", "pid": 1, "tid": 4, "ts": str(at), "dur": 1, "cat": ""},
        {"ph": "s", "name": "mindspore_to_npu", "cat": "async_npu", "id": "1.5", "pid": 1, "tid": 4, "ts": str(at)},
        {"ph": "f", "name": "mindspore_to_npu", "cat": "async_npu", "id": "1.5", "pid": 2, "tid": 2, "ts": str(at + 5)},
    ]
    put(output / "trace_view.json", json.dumps(events))
    put(output / "roce.csv", lines("funcId,rxDropped rate(%)", "0,0.5"))
    tables = read(tmp_path)
    assert tables["ranks"].select("rank", "format", "level").rows() == [(2, "mindspore-text", 1)]
    assert tables["kernels"].select("step", "name", "launched_by").rows() == [
        (1, "Kernel::Default/MatMul-op1/mm", "KernelLaunch"),
        (1, "hcom_send__1_0_1", None),
    ]
    assert tables["system_samples"].select("metric", "value").rows() == [("rx_drop_rate", 0.005)]


def test_mindspore_database(tmp_path):
    kernel_database(tmp_path / "a_ascend_ms" / "ASCEND_PROFILER_OUTPUT" / "ascend_mindspore_profiler_6.db", (1, 0))
    tables = read(tmp_path)
    assert tables["ranks"].select("rank", "format").rows() == [(6, "mindspore-db")]
    assert tables["kernels"]["name"].to_list() == ["mm"]


def exporter(tmp_path, body):
    script = put(tmp_path / "msprof", f'#!/bin/sh\nfolder="${{2#--output=}}"\n{body}\n')
    script.chmod(0o755)
    return script


def test_the_exporter_runs_on_a_copy(tmp_path):
    job, lake = tmp_path / "job", tmp_path / "lake"
    raw_prof(job)
    before = sorted(job.rglob("*"))
    made = put(tmp_path / "made.csv", summary((0, "exported", 1, 1)))
    body = f'test -f "$folder/device_0/data/hbm.data.0.slice_0" && mkdir "$folder/{OUTPUT}"\n'
    run(job, lake, "--exporter", exporter(tmp_path, f'{body}cp "{made}" "$folder/{OUTPUT}/op_summary_1.csv"'))
    assert rows(lake, "SELECT name FROM kernels") == [("exported",)]
    assert sorted(job.rglob("*")) == before
    assert "no such program" in tracelake("run", job, "--lake", lake, "--exporter", tmp_path / "none", status=2).output


@pytest.mark.parametrize(("body", "cause"), [("exec sleep 600", "stopped after 0.3 s"), ("echo oops", "oops")])
def test_a_failing_exporter_falls_back_on_decoding(tmp_path, body, cause):
    raw_prof(tmp_path / "job")
    [tables] = read_all(tmp_path / "job", str(exporter(tmp_path, body)), 0.3)
    assert cause in tables.said("exporter_failed")
    assert tables["kernels"].height == 4


def test_a_raw_folder_is_not_said_to_have_been_exported_twice(tmp_path):
    folder = raw_prof(tmp_path)
    for part in ("host", "device_0"):
        put(folder / part / "incompatible.json", "{}")
    assert not {"older_exports", "files_not_read"} & read(tmp_path).keys_of()
