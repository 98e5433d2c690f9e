"""Files as people bring them: under any name, alone or among others."""

import csv
import gzip
import io
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import EPOCH_US, kernel_database, kineto, lines, monitor_step, put
from invented_dumps import call, tensor
from reading import read, read_all
from small_dumps import kernel_table, step, task, torch_dump, trace
from support import build, copy, tracelake

KERNELS = kernel_table((1, 2, "mm", "MatMul", "AI_CORE", 1, 10), (1, 2, "add", "Add", "AI_VECTOR_CORE", 21, 5))
STEPS = lines("Step,Computing,Communication(Not Overlapped),Free", "2,900,60,40", "3,900,70,30")
TOTALS = lines(
    "OP Type,Core Type,Count,Total Time(us)",
    "Add,AI_VECTOR_CORE,4,10",
    "Dispatch,MIX_AIV,2,30",
    "xAicpuKernel,AI_CPU,1,99",
)
BASICS = lines("Op Name,Op Type,Task Duration(us),Pid", "mm,cube,5,77")
COUNTERS = lines("block_id,sub_block_id,aic_time(us),aic_cube_ratio", "0,cube0,4,0.5")
CALLS = {"Torch.abs.0.forward": call([tensor(np.ones(2))], tensor(np.ones(2)))}
PROBE = json.dumps({"task": "statistics", "dump_data_dir": None, "data": CALLS})
TRACE = trace(step(1, 0, 50), task(2, "mm", "KERNEL_AICORE", 1, 10, 1))


def later(table, seconds):
    return table.replace(str(EPOCH_US)[:10], str(EPOCH_US + seconds * 10**6)[:10])


def workbook(path, as_numbers=False, **sheets):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        for row in csv.reader(io.StringIO(text)):
            sheet.append([float(cell) if as_numbers and cell[0].isdigit() else cell for cell in row])
    book.save(path)
    return path


def model(name, tables):
    return build(name, **{table: rows.to_dicts() for table, rows in tables.items()})


def captures(folder):
    return sorted(tables["ranks"].select("rank", "path").rows() for tables in read_all(folder))


@pytest.mark.parametrize("name", ["kernel_details (1).csv", "算子.txt", "data"])
@pytest.mark.parametrize(
    ("content", "table", "count"),
    [
        (KERNELS, "kernels", 2),
        (KERNELS.replace(",", ";").encode("utf-16"), "kernels", 2),
        (STEPS, "reported_steps", 2),
        (TRACE, "kernels", 1),
        (gzip.compress(TRACE.encode()), "kernels", 1),
        (json.dumps(kineto()), "kernels", 2),
        (monitor_step(0), "kernels", 2),
        (lines("Iteration ID,Iteration End(us),Iteration Time(us)", f"1,{EPOCH_US + 51},50"), "steps", 1),
        (BASICS, "operator_launches", 1),
        (PROBE, "probe_calls", 1),
        (lines("Mode,Task,Hit Rate(%),Throughput(MB/s)", "read,0,50,100"), "system_samples", 2),
    ],
    ids=["kernels", "resaved", "steps", "trace", "gzip", "gpu", "monitor", "iterations", "launch", "probe", "cache"],
)
def test_a_file_alone_is_known_under_any_name(tmp_path, name, content, table, count):
    tables = read(put(tmp_path / name, content))
    assert (tables[table].height, tables["ranks"]["path"].to_list(), tables.keys_of("error")) == (count, [name], set())


def test_the_name_tells_parts_apart_that_share_a_header(tmp_path):
    for name in "my ddr.csv", "memory.csv":
        put(tmp_path / name, lines("Metric,Read(MB/s),Write(MB/s)", "0,10,20"))
    assert read(tmp_path)["system_samples"]["module"].to_list() == ["ddr", "ddr"]


@pytest.mark.parametrize("folder", ["OPPROF_1", "sent"])
def test_renamed_files_of_an_operator_profile_are_one_launch(tmp_path, folder):
    put(tmp_path / folder / "a.csv", BASICS)
    put(tmp_path / folder / "b.csv", COUNTERS)
    tables = read(tmp_path / folder)
    assert (tables["operator_launches"]["duration_ns"].to_list(), tables["operator_counters"].height) == ([5000], 2)


def test_launches_that_were_sent_alone_are_a_profile_each(tmp_path):
    for name in "before.csv", "after.csv":
        put(tmp_path / name, BASICS)
    assert captures(tmp_path) == [[(0, "after.csv")], [(0, "before.csv")]]


def test_renamed_accuracy_dumps_keep_their_place_and_loose_ones_are_no_job(tmp_path):
    for name in "job/step0/rank1/dump.json", "job/step1/rank1/dump (1).json", "two/good.json", "two/dump.json":
        put(tmp_path / name, PROBE)
    assert read(tmp_path / "job")["probe_calls"].select("rank", "step").rows() == [(1, 0), (1, 1)]
    assert captures(tmp_path / "two") == [[(0, "dump.json")], [(0, "good.json")]]


def test_an_accuracy_dump_whose_keys_were_sorted_is_refused(tmp_path):
    calls = dict.fromkeys(["Torch.mul.0.forward", "Torch.abs.0.forward"], CALLS["Torch.abs.0.forward"])
    put(tmp_path / "dump.json", json.dumps(json.loads(PROBE) | {"data": calls}, sort_keys=True))
    assert any("keys were sorted" in message for message in read(tmp_path)["read_problems"]["message"])


def test_a_monitors_times_may_be_written_as_floats(tmp_path):
    kernel = (
        f'{{"kind": "Kernel", "name": "mm", "start": {EPOCH_US}000.0, "end": {EPOCH_US + 1024}000.0, "stream_id": 2.0}}'
    )
    [(start, stream)] = (
        read(put(tmp_path / "mspti.jsonl", lines(kernel)))["kernels"].select("start_ns", "stream").rows()
    )
    assert abs(start - EPOCH_US * 1000) < 512 and stream == 2


def test_a_renamed_database_gives_its_kernels_and_its_rank(tmp_path):
    kernel_database(tmp_path / "from_li.sqlite", (1, 0), RANK_DEVICE_MAP=[{"rankId": 5, "deviceId": 0}])
    assert read(tmp_path)["kernels"]["rank"].to_list() == [5]


@pytest.mark.parametrize("as_numbers", [False, True])
def test_each_known_sheet_of_a_workbook_is_read(tmp_path, as_numbers):
    tables = read(workbook(tmp_path / "book.xlsx", as_numbers, steps=STEPS, kernels=KERNELS))
    assert tables["kernels"].select("name", "start_ns").row(1) == ("add", (EPOCH_US + 21) * 1000)
    assert (tables["reported_steps"].height, "times_as_numbers" in tables.keys_of()) == (2, as_numbers)


def test_totals_alone_rank_the_operators(tmp_path):
    ranking = model("operator_ranking", read(put(tmp_path / "op_statistic.csv", TOTALS)))
    assert [(row["op_type"], row["total_ns"], row["mean_ns"], row["share"]) for row in ranking] == [
        ("Dispatch", 30_000, 15_000, 0.75),
        ("Add", 10_000, 2_500, 0.25),
    ]


@pytest.mark.parametrize("beside", [[], ["kernel_details.csv"]])
def test_files_among_others_are_sorted_into_captures(tmp_path, beside):
    for name in (
        "kernel_details_rank0.csv",
        "kernel_details_rank1.csv",
        "rank7_kernel_details.csv",
        "copy.csv",
        *beside,
    ):
        put(tmp_path / name, KERNELS)
    put(tmp_path / "step_trace_time_rank1.csv", STEPS)
    put(tmp_path / "prof16_step_trace_time.csv", STEPS)
    put(tmp_path / "prices.csv", lines("Name,Start Time,Duration", "tea,9:00,5"))
    assert captures(tmp_path) == [
        *[[(0, ".")]] * len(beside),
        [(0, "copy.csv")],
        [(0, "kernel_details_rank0.csv"), (1, "kernel_details_rank1.csv")],
        [(0, "prof16_step_trace_time.csv")],
        [(7, "rank7_kernel_details.csv")],
    ]
    [job] = [tables for tables in read_all(tmp_path) if tables["ranks"].height == 2]
    assert set(job["reported_steps"]["rank"]) == {1}


@pytest.mark.parametrize("layout", ["kernel_details_rank{}.csv", "rank{}/kernel_details.csv", "rank{}/mine.csv"])
@pytest.mark.parametrize(("seconds", "count"), [(300, 1), (6 * 86_400, 2)])
def test_ranks_by_name_are_one_job_unless_they_are_days_apart(tmp_path, layout, seconds, count):
    for rank in (0, 1):
        put(tmp_path / layout.format(rank), later(KERNELS, rank * seconds))
    assert len(read_all(tmp_path)) == count


def test_single_cards_that_ran_an_hour_apart_are_no_job(tmp_path):
    for process in (1, 2):
        output = tmp_path / f"node_{process}_20260101000000000_ascend_pt" / "ASCEND_PROFILER_OUTPUT"
        put(output / "kernel_details.csv", later(KERNELS, 3600 * process))
    assert len(read_all(tmp_path)) == 2


def test_a_copy_beside_a_job_is_no_rank_of_it_and_the_jobs_cluster_output_is_no_run(tmp_path):
    torch_dump(tmp_path, kernel_details_csv=KERNELS)
    put(tmp_path / "kernel_details_rank1.csv", KERNELS)
    put(
        tmp_path / "cluster_analysis_output" / "cluster_step_trace_time.csv",
        lines("Step,Type,Index,Computing,Free", "1,rank,0,1,1"),
    )
    put(tmp_path / "cluster_analysis_output" / "ExportSummary" / "kernel_details_rank0.csv", KERNELS)
    assert [[rank for rank, _ in ranks] for ranks in captures(tmp_path)] == [[0], [1]]


def test_the_vendors_cluster_output_alone(tmp_path):
    steps = lines(
        "Step,Type,Index,Computing,Communication(Not Overlapped),Free",
        "1,rank,2,80,60,10",
        "1,rank,6,80,10,60",
        '1,stage,"(2, 6)",80,60,60',
    )
    times = {
        str(rank): {"Communication Time Info": {"Elapse Time(ms)": elapsed}} for rank, elapsed in ((2, 0.06), (6, 0.01))
    }
    link = {"6-2": {"Transport Type": "HCCS", "Transit Size(MB)": 2, "Transit Time(ms)": 0.01}}
    put(tmp_path / "cluster_step_trace_time.csv", steps)
    put(tmp_path / "cluster_communication.json", json.dumps({"(2, 6)": {"step1": {"hcom_allReduce__1_0_1@1": times}}}))
    put(tmp_path / "cluster_communication_matrix.json", json.dumps({"(2, 6)": {"step1": {"allreduce-total@1": link}}}))
    tables = read(tmp_path)
    assert [(row["rank"], row["free_ns"]) for row in model("step_times", tables)] == [(2, 10_000), (6, 60_000)]
    assert {row["rank"]: row["wait_ns"] for row in model("collective_members", tables)} == {2: 50_000, 6: 0}
    assert [(row["src_rank"], row["dst_rank"], row["bytes"]) for row in model("communication_matrix", tables)] == [
        (6, 2, 2 * 10**6)
    ]


@pytest.mark.parametrize("kept", ["cluster_*.[cj]s*", "cluster_analysis.db"])
def test_real_cluster_output_gives_the_summaries_of_its_dumps(corpus, golden, tmp_path, kept):
    for file in (golden / "torch-4rank-partial").glob(kept):
        shutil.copyfile(file, tmp_path / file.name)
    theirs, ours = read(tmp_path), read(corpus / "torch-4rank-partial")
    assert not theirs.keys_of("error")
    for table, column in [("reported_steps", "free_ns"), ("reported_communication", "duration_ns")][
        : 1 + ("*" in kept)
    ]:
        assert sorted(theirs[table].select("rank", "step", column).rows()) == sorted(
            ours[table].select("rank", "step", column).rows()
        )


def test_where_nothing_is_usable_it_says_what_was_seen_and_what_would_do(tmp_path):
    put(tmp_path / "job" / "notes.txt", "slow on Tuesday")
    put(tmp_path / "job" / "pipes.csv", COUNTERS)
    said = tracelake("run", tmp_path / "job", "--lake", tmp_path / "lake", status=2).stderr
    assert all(words in said for words in ("Seen: notes.txt, pipes.csv", "OpBasicInfo.csv", "What would do"))


REAL = {
    "torch-text-level1": "rank0_ascend_pt",
    "torch-db-level1": "rank1_ascend_pt",
    "msprof-310b-shapes": ".",
    "msprof-910b-dbonly": ".",
    "kineto-amd": ".",
}
NAMES = st.builds(
    "{}{}".format,
    st.text("abcxyzAB_ -()算子7", min_size=1, max_size=8).map("f".__add__),
    st.sampled_from(["", ".csv", ".json", ".db", ".txt", ".bak"]),
)


def figures(folder):
    tables = read(folder)
    assert not tables.keys_of("error")
    return {
        name: sorted(rows.drop("path", strict=False).hash_rows())
        for name, rows in tables.items()
        if name != "read_problems"
    }


@pytest.fixture(scope="module", params=REAL)
def real(request, corpus):
    folder = corpus / request.param / REAL[request.param]
    return folder, figures(folder)


@settings(max_examples=6)
@given(data=st.data())
def test_renaming_files_changes_no_figure(real, data):
    source, expected = real
    with tempfile.TemporaryDirectory() as scratch:
        job = copy(source, Path(scratch, source.resolve().name))
        exported = sorted(
            file
            for file in job.rglob("*")
            if file.suffix in (".csv", ".json", ".db", ".gz")
            and not any(part.startswith(("host", "device_")) for part in file.relative_to(job).parts)
        )
        chosen = data.draw(st.lists(st.sampled_from(exported), min_size=1, unique=True))
        for file, name in zip(
            chosen, data.draw(st.lists(NAMES, min_size=len(chosen), max_size=len(chosen), unique=True)), strict=True
        ):
            file.rename(file.with_name(name))
        assert figures(job) == expected


def test_a_training_trace_alone_is_summarised_by_its_iterations(tmp_path):
    marks = (
        f"{n},{EPOCH_US + 100 * n + 11},{EPOCH_US + 100 * n + 71},{EPOCH_US + 100 * n + 101},100" for n in (1, 2, 3)
    )
    put(
        tmp_path / "job" / "step_trace_0_1_1.csv",
        lines("Iteration ID,FP Start(us),BP End(us),Iteration End(us),Iteration Time(us)", *marks),
    )
    said = " ".join(tracelake("run", tmp_path / "job", "--lake", tmp_path / "lake", "--workers", 1).stdout.split())
    assert all(words in said for words in ("3 step", "3 iterations of 100 µs", "forward and backward 60"))
