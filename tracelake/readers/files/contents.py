"""What a file is, by its content. A kind is the name that its writer gives such a file."""

import gzip
import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tracelake.dumps.archive_store import is_archive
from tracelake.dumps.folder import Folder, InputFile
from tracelake.errors import InputError
from tracelake.readers.files import workbook
from tracelake.readers.files.headers import bare_keys, first_lines, possible_headers
from tracelake.text import decode

HEAD_BYTES = 1 << 17
GPU_TRACE, MONITOR_LINES = "pt.trace.json", "mspti.jsonl"
PROBE_DUMP, LAUNCH_BASICS, LAUNCH_COUNTERS = "dump.json", "OpBasicInfo.csv", "OpCounters.csv"
# By the columns that its header has. In each of these tables, the first that fits is taken.
_TABLES = {
    "op_summary.csv": "opname taskstarttime taskduration",
    "acl.csv": "name starttime duration threadid",
    "kernel_details.csv": "name starttime duration",
    "task_time.csv": "kernelname kerneltype taskstart",
    "cluster_step_trace_time.csv": "type index computing free",
    "step_trace_time.csv": "computing free",
    "step_trace.csv": "iterationid iterationend",
    "op_statistic.csv": "optype coretype count totaltime",
    "communication_statistic.csv": "optype count totaltime",
    "api_statistic.csv": "level apiname time count",
    "operator_details.csv": "name hostselfduration",
    "operator_memory.csv": "name size allocationtime",
    "memory_record.csv": "component timestamp totalallocated",
    "npu_module_mem.csv": "component timestamp totalreserved",
    "l2_cache.csv": "streamid taskid hitrate victimrate",
    "data_preprocess.csv": "node computetime totaltime",
    "fusion_op.csv": "fusionop originalops",
    LAUNCH_BASICS: "opname optype taskduration pid",
    LAUNCH_COUNTERS: "blockid subblockid",
    "hbm.csv": "metric read write",
    "nic.csv": "rxpacket/s txpacket/s",
    "llc_read_write.csv": "mode task hitrate throughput",
    "hccs.csv": "mode max min average",
    "pcie.csv": "mode max min avg",
    "npu_mem.csv": "event ddr hbm",
    "cpu_usage.csv": "cputype user sys idle",
    "sys_mem.csv": "memorytotal memoryfree",
    "process_mem.csv": "pid resident(pages)",
    "host_cpu_usage.csv": "totalcpunumbers occupiedcpunumbers",
    "host_mem_usage.csv": "totalmemory peakusedmemory",
    "host_network_usage.csv": "netcardspeed peakusedspeed",
    "host_disk_usage.csv": "peakdiskread peakdiskwrite",
}
# These parts share a header, so a word of the file's name must tell which it is.
_ALIKE = {"hbm.csv": ("hbm", "ddr"), "nic.csv": ("nic", "roce")}
# Many tables have a name, a start and a duration. The profiler's has one of these too.
_OF_KERNELS = {"acceleratorcore", "waittime", "blockdim", "blocknum", "streamid", "stepid", "deviceid", "inputshapes"}
# By the tables that it has.
_DATABASES = {
    "ascend_pytorch_profiler.db": "STRING_IDS PYTORCH_API",
    "ascend_mindspore_profiler.db": "STRING_IDS STEP_TIME",
    "msprof.db": "STRING_IDS TASK",
    "analysis.db": "STEPTRACETIME",
    "communication_analyzer.db": "COMMANALYZERTIME",
    "cluster_analysis.db": "CLUSTERSTEPTRACETIME",
}
_OF_CANN = r'"(Ascend Hardware|Task Type|Overlap Analysis|HostToDevice|AI Core Freq|Iteration ID|HCCL|CANN)"'
_OF_TORCH_NPU = r'"(async_npu|async_task_queue|enqueue|dequeue|MindSpore)"'
_OF_TORCH = r'"cat"\s*:\s*"(cpu_op|python_function)"'
_OF_KINETO = r'"(deviceProperties|distributedInfo|baseTimeNanoseconds)"|"cat"\s*:\s*"(cpu_op|cuda_runtime|[kK]ernel)"'
_BY_STEP = r'(?i)^\{\s*"step\d*"'
# By patterns that its start all has.
_DOCUMENTS = [
    ("trace_view.json", ['"ph"', _OF_TORCH_NPU]),
    ("trace_view.json", ['"ph"', _OF_TORCH, rf"^\[|{_OF_CANN}"]),
    ("msprof.json", ['"ph"', _OF_CANN]),
    (GPU_TRACE, [r"^\{", '"(traceEvents|schemaVersion)"', _OF_KINETO]),
    ("communication.json", [_BY_STEP, '"Communication Time Info"']),
    ("communication_matrix.json", [_BY_STEP, '"Transport Type"']),
    ("cluster_communication.json", ['"Communication Time Info"']),
    ("cluster_communication_matrix.json", ['"Transport Type"', r'"Transit Size\(MB\)"']),
    ("profiler_info.json", ['"(common_config|experimental_config|profiler_parameters|ms_profiler_info)"']),
    ("profiler_metadata.json", [r'^\{\s*"(parallel_group_info|distributed_args|ENV_VARIABLES)"']),
    (MONITOR_LINES, [r'^\{[^\n]*"kind"', '"(correlationId|correlation_id|stream_id|sourceKind|source_kind)"']),
    (PROBE_DUMP, ['"task"', '"dump_data_dir"', r'(?s)^(?!.*"level"\s*:\s*"debug")']),
]
_LIKELY = r".*\.(csv|tsv|jsonl?|gz|db|sqlite3?|xlsx|xlsm)"
_NEVER = (
    r".*\.(pt|pth|bin|ckpt|safetensors|np[yz]|pkl|onnx|om|parquet|arrow|log|out|err|py|pyc|sh|c|cpp|h|o|so|md|rst|html?|js"
    r"|ipynb|png|jpe?g|svg|pdf|docx?|pptx?|ya?ml|toml|ini|cfg|lock|done|complete|slice_\d+|db-\w+|tmp|part|crdownload)"
)
# A folder with more files of other endings than this holds a data set.
_MOST_UNLIKELY = 200


def candidates(folder: Folder) -> list[InputFile]:
    """The files that are worth a look."""
    files = {file for file in folder.files.values() if not is_archive(file.name)} - set(folder.files_like(_NEVER))
    likely = files.intersection(folder.files_like(_LIKELY))
    return sorted(likely if len(files - likely) > _MOST_UNLIKELY else files, key=lambda file: file.path)


def head_of(folder: Folder, file: InputFile) -> bytes:
    head = folder.store.read(file.path, HEAD_BYTES)
    if head.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            return zlib.decompressobj(wbits=31).decompress(head, 8 * HEAD_BYTES)
    return head


def kinds_of(folder: Folder, file: InputFile) -> list[str]:
    """One for each sheet of a workbook that is known; else one, or none."""
    if file not in folder.kinds:
        folder.kinds[file] = _kinds(folder, file)
    return folder.kinds[file]


def _kinds(folder: Folder, file: InputFile) -> list[str]:
    with suppress(InputError, ValueError, sqlite3.Error, gzip.BadGzipFile):
        head = head_of(folder, file)
        if head.startswith(workbook.MAGIC):
            with fetched(folder, file) as path:
                return list(sheets_of(path))
        if head.startswith(b"SQLite format 3"):
            names = {name.upper() for (name,) in query(folder, file, "SELECT name FROM sqlite_master")}
            return [kind for kind, tables in _DATABASES.items() if names.issuperset(tables.split())][:1]
        text = text_of(head)
        if text.startswith(("{", "[")) and '"' in text[:1000]:
            return [kind for kind, patterns in _DOCUMENTS if all(re.search(each, text) for each in patterns)][:1]
        kinds = _table_kinds(cells for *_, cells in possible_headers(first_lines(text)))
        return [told for kind in kinds for told in _told_apart(kind, file.name)]
    return []


def files_of_kinds(folder: Folder, *kinds: str) -> dict[InputFile, str]:
    """The folder's files that are one of these and nothing else."""
    found = {}
    for file in candidates(folder):
        with suppress(OSError):
            if len(of := kinds_of(folder, file)) == 1 and of[0] in kinds:
                found[file] = of[0]
    return found


def _told_apart(kind: str, name: str) -> list[str]:
    if kind not in _ALIKE:
        return [kind]
    parts = set(re.findall("[a-z]+", name.lower())).intersection(_ALIKE[kind])
    return [f"{part}.csv" for part in parts if len(parts) == 1]


def text_of(head: bytes) -> str:
    """It may end within a character, so it is cut back to a whole one."""
    whole = head if len(head) < HEAD_BYTES else head.rstrip(bytes(range(0x30, 0x100)))
    return decode(whole[: len(whole) // 2 * 2] if whole != head else head).lstrip("\ufeff \t\r\n")


def sheets_of(path: Path) -> dict[str, str]:
    """The name of a workbook's first sheet of each kind."""
    sheets = reversed(workbook.first_rows(path).items())
    return {told: sheet for sheet, rows in sheets for kind in _table_kinds(rows) for told in _told_apart(kind, sheet)}


def _table_kinds(rows: Iterable[list[str]]) -> list[str]:
    for cells in (cells for cells in rows if len(cells) > 1):
        keys = bare_keys(cells)
        for kind, needed in _TABLES.items():
            if keys.issuperset(needed.split()) and (kind != "kernel_details.csv" or keys & _OF_KERNELS):
                return [kind]
    return []


@contextmanager
def fetched(folder: Folder, file: InputFile) -> Iterator[Path]:
    """The file itself if it is on this machine, else a copy."""
    with TemporaryDirectory(prefix="tracelake-") as scratch:
        yield folder.store.fetch(file.path, Path(scratch))


def query(folder: Folder, file: InputFile, text: str) -> list[tuple[str, ...]]:
    """Nothing if the database lacks what is asked for."""
    with fetched(folder, file) as path, suppress(sqlite3.Error):
        address = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.text_factory = lambda raw: raw.decode(errors="replace")
            return database.execute(text).fetchall()
    return []
