"""Rows that people add, limits, and trouble that is the machine's and not the dump's."""

import errno
import json
import shutil
import tracemalloc

import duckdb
import pytest
from invented import kernel_database, kineto, lines, put
from reading import read
from small_dumps import PYTHON, kernel_table, span, torch_dump, trace
from support import rows, run, tracelake

from tracelake.errors import TransientError
from tracelake.readers.cann import summaries
from tracelake.readers.files.csv_file import CsvFile

KERNELS = kernel_table((1, 2, "mm", "MatMul", "AI_CORE", 0, 10), (2, 2, "Sum", "Sum", "AI_CORE", 20, 10))
STEPS = lines("Step,Computing,Free", "1,10,2", "2,10,4")
BLOCKS = lines("Name,Size(KB),Allocation Time(us)", "aten::add,1,", "aten::mul,2,", "Sum,4,")


@pytest.mark.parametrize("label", ["Total", "TOTAL:", "合计", "Sum", ""])
def test_a_row_of_totals_is_left_out_of_every_table(tmp_path, label):
    torch_dump(
        tmp_path,
        kernel_details_csv=KERNELS + f",,{label},,,,20\n",
        step_trace_time_csv=STEPS + f"{label},20,6\n",
        operator_memory_csv=BLOCKS + f"{label},7,\n",
    )
    tables = read(tmp_path)
    assert tables["kernels"]["name"].to_list() == ["mm", "Sum"]
    assert tables["reported_steps"]["step"].to_list() == [1, 2]
    assert tables["memory_blocks"]["bytes"].to_list() == [1024, 2048, 4096]
    assert tables["read_problems"].filter(message_key="total_rows").height == 3
    assert not tables.keys_of("error")


def test_a_row_of_means_is_no_step_and_an_operator_called_sum_is_no_total(tmp_path):
    torch_dump(tmp_path, step_trace_time_csv=STEPS + "Average,10,3\n", operator_memory_csv=BLOCKS)
    tables = read(tmp_path)
    assert (tables["reported_steps"].height, tables["memory_blocks"].height) == (2, 3)


def test_thousands_that_a_spreadsheet_grouped_and_pools_in_small_letters(tmp_path):
    memory = lines("Component,Timestamp(us),Total Reserved(MB)", 'pta,"1,700,000,000,000,001.500","2,048"')
    torch_dump(tmp_path, memory_record_csv=memory)
    assert read(tmp_path)["memory_samples"].select("component", "time_ns", "reserved_bytes").rows() == [
        ("PTA", 1_700_000_000_000_001_500, 2**31)
    ]


def failing(error):
    def blocks(_):
        raise error

    return blocks


@pytest.mark.parametrize(
    "error", [MemoryError(), RuntimeError("can't start new thread"), duckdb.OutOfMemoryException("Out of Memory Error")]
)
def test_a_shortage_is_no_damage(tmp_path, monkeypatch, error):
    torch_dump(tmp_path, kernel_details_csv=KERNELS)
    monkeypatch.setattr(CsvFile, "blocks", failing(error))
    with pytest.raises(TransientError, match="just now"):
        read(tmp_path)


def test_a_full_tmpdir_is_named_and_the_next_run_reads_the_dump(tmp_path, monkeypatch, lake):
    torch_dump(tmp_path / "job", kernel_details_csv=KERNELS)
    full, usage = tmp_path / "small", shutil.disk_usage
    full.mkdir()
    with monkeypatch.context() as patch:
        patch.setattr(CsvFile, "blocks", failing(OSError(errno.ENOSPC, "No space left on device")))
        patch.setattr("tempfile.tempdir", str(full))
        patch.setattr(
            "shutil.disk_usage", lambda path: usage(path)._replace(free=0) if path == str(full) else usage(path)
        )
        said = tracelake("run", tmp_path / "job", "--lake", lake, "--workers", 1, status=75).output
    assert f"the disk of {full} is full" in said
    run(tmp_path / "job", lake)
    assert rows(lake, "SELECT count(*) FROM kernels") == [(2,)]


def test_a_database_under_a_long_path(tmp_path):
    short = kernel_database(tmp_path / "msprof_1.db", (1, 0))
    job = tmp_path.joinpath(*["长" * 80] * 3)
    job.mkdir(parents=True)
    short.rename(job / short.name)
    assert read(job)["kernels"].height == 1


def test_an_oversized_description_is_refused_unparsed(tmp_path):
    output = torch_dump(tmp_path, kernel_details_csv=KERNELS)
    with (output.parent / "profiler_info_0.json").open("r+b") as file:
        file.truncate(65 << 20)
    tables = read(tmp_path)
    assert "larger than 64 MiB" in tables.said("unreadable")
    assert tables["kernels"].height == 2


@pytest.mark.parametrize("depth", [500, 100_000])
@pytest.mark.parametrize("key", ["Input Dims", "stream", "other"])
def test_a_deeply_nested_argument_costs_no_other_event(tmp_path, key, depth):
    recorded = kineto()
    recorded["traceEvents"][-2]["args"][key] = "DEEP"
    events = span(PYTHON, 1, "a", 0, 1, "cpu_op", **{key: "DEEP"}), span(PYTHON, 1, "b", 2, 1, "cpu_op")
    deep = "[" * depth + "]" * depth
    put(tmp_path / "gpu" / "trace.json", json.dumps(recorded).replace('"DEEP"', deep))
    torch_dump(tmp_path / "npu", trace_view_json=trace(*events).replace('"DEEP"', deep))
    gpu, npu = read(tmp_path / "gpu"), read(tmp_path / "npu")
    assert (gpu["kernels"].height, npu["framework_calls"].height) == (2, 2)
    assert "1 event" in gpu.said("arguments_too_deep")


def test_a_long_summary_of_communication_is_not_held_whole(tmp_path, monkeypatch):
    traffic = {"Transit Size(MB)": 1, "Size Distribution": {f"0.{size:03}": [1, 1] for size in range(1, 100)}}
    operator = {"Communication Time Info": {"Elapse Time(ms)": 1}, "Communication Bandwidth Info": {"HCCS": traffic}}
    text = json.dumps({"step1": {"collective": {f"hcom_allReduce__1_{n}_1@1": operator for n in range(2000)}}})
    torch_dump(tmp_path, communication_json=text, kernel_details_csv=KERNELS)
    monkeypatch.setattr(summaries, "BATCH_ENTRIES", 50)
    read(tmp_path)
    tracemalloc.start()
    tables = read(tmp_path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert tables["reported_transfers"].height == 2000 * 99
    # Held whole, its entries take ten times the text.
    assert peak < 4 * len(text)
