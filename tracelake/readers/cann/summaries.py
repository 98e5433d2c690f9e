"""The profiler's own summaries of steps and communication, from its text files or from `analysis.db`."""

import codecs
import mmap
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeVar

import msgspec
import polars as pl

from tracelake.errors import InputError
from tracelake.readers.conversion import Conversion
from tracelake.readers.files.csv_table import CsvTable
from tracelake.readers.files.database import Database, Field
from tracelake.readers.files.json_file import SIZE_LIMIT_BYTES, check_size, parse_object
from tracelake.readers.files.values import known, whole

_Value = TypeVar("_Value")
_Sections = dict[str, dict[str, dict[str, _Value]]]
BATCH_ENTRIES = 20_000
# Python's own parser takes ten times a file's size.
_LENIENT_LIMIT_BYTES = 128 << 20
_MS, _MB = 10**6, 10**6
_OPERATOR = ["step", "name", "group_key"]
_KEYS = {"step": pl.String, "key": pl.String}


class _Times(msgspec.Struct):
    start: float | None = msgspec.field(name="Start Timestamp(us)", default=None)
    duration: float | None = msgspec.field(name="Elapse Time(ms)", default=None)
    transit: float | None = msgspec.field(name="Transit Time(ms)", default=None)
    wait: float | None = msgspec.field(name="Wait Time(ms)", default=None)
    synchronization: float | None = msgspec.field(name="Synchronization Time(ms)", default=None)
    idle: float | None = msgspec.field(name="Idle Time(ms)", default=None)


class Traffic(msgspec.Struct):
    size: float | None = msgspec.field(name="Transit Size(MB)", default=None)
    time: float | None = msgspec.field(name="Transit Time(ms)", default=None)
    packets: dict[str, tuple[float, float]] = msgspec.field(name="Size Distribution", default_factory=dict)
    transport: str | None = msgspec.field(name="Transport Type", default=None)
    operator: str | None = msgspec.field(name="Op Name", default=None)


class Operator(msgspec.Struct):
    times: _Times = msgspec.field(name="Communication Time Info")
    traffic: dict[str, Traffic] = msgspec.field(name="Communication Bandwidth Info", default_factory=dict)


def write_summaries(conversion: Conversion, *, prefer_database: bool) -> None:
    """Each summary comes from one source: the preferred one if it holds it, else the other."""
    sources = [_from_text, _from_database]
    for source in reversed(sources) if prefer_database else sources:
        source(conversion, lambda table: not conversion.tables[table].rows)


def _from_text(conversion: Conversion, is_wanted: Callable[[str], bool]) -> None:
    readers = {
        "reported_steps": (r"step_trace_time\.csv", _steps_csv),
        "reported_communication": (r"communication\.json", _operators_json),
        "reported_links": (r"communication_matrix\.json", _links_json),
    }
    for table, (pattern, read) in readers.items():
        for name in conversion.files.find(pattern)[:1] if is_wanted(table) else ():
            with conversion.reading(name):
                read(conversion, name)


def _from_database(conversion: Conversion, is_wanted: Callable[[str], bool]) -> None:
    readers = {"reported_steps": _steps_db, "reported_communication": _operators_db, "reported_links": _links_db}
    wanted = [read for table, read in readers.items() if is_wanted(table)]
    for name in conversion.files.find(r"(analysis|communication_analyzer)\.db")[:1] if wanted else ():
        with conversion.reading(name), Database(conversion.files.path(name)) as database:
            for read in wanted:
                read(conversion, database)


def _steps_csv(conversion: Conversion, name: str) -> None:
    for steps in CsvTable(conversion, name, "reported_steps").blocks():
        _write_steps(conversion, steps)


def _steps_db(conversion: Conversion, database: Database) -> None:
    for steps in database.read("reported_steps", "StepTraceTime"):
        _write_steps(conversion, steps)


def _write_steps(conversion: Conversion, steps: pl.DataFrame) -> None:
    if "device" in steps.columns and steps["device"].n_unique() == 1:
        conversion.rank.note_device(steps["device"][0], trust=3)
    conversion.tables.write("reported_steps", steps)


def _operators_json(conversion: Conversion, name: str) -> None:
    for operators in _entries(conversion, name, Operator):
        write_operator_entries(conversion, operators)


def write_operator_entries(conversion: Conversion, operators: list[tuple[str, str, Operator]]) -> None:
    columns = ["start_ns", "duration_ns", "transit_ns", "wait_ns", "synchronization_ns", "idle_ns"]
    rows = [(step, key, *msgspec.structs.astuple(operator.times)) for step, key, operator in operators]
    times = _keyed(pl.DataFrame(rows, schema=_KEYS | dict.fromkeys(columns, pl.Float64), orient="row"))
    conversion.tables.write(
        "reported_communication", times.with_columns(whole(pl.col("start_ns"), 1000), whole(pl.col(columns[1:]), _MS))
    )
    packets = [
        (step, key, transport, size, count, time, traffic.size, traffic.time)
        for step, key, operator in operators
        for transport, traffic in operator.traffic.items()
        if traffic.size
        for size, (count, time) in (traffic.packets or {"0": (0.0, 0.0)}).items()
    ]
    numbers = dict.fromkeys(["packets", "transit_ns", "all_bytes", "all_ns"], pl.Float64)
    schema = _KEYS | {"transport": pl.String, "packet_bytes": pl.String} | numbers
    scaled = whole(pl.col("packet_bytes", "all_bytes"), _MB), whole(pl.col("transit_ns", "all_ns"), _MS)
    transfers = _keyed(pl.DataFrame(packets, schema=schema, orient="row"))
    _write_transfers(conversion, transfers.with_columns(*scaled, whole(pl.col("packets"))))


def _operators_db(conversion: Conversion, database: Database) -> None:
    for times in database.read("reported_communication", "CommAnalyzerTime"):
        conversion.tables.write("reported_communication", _without_totals(times))
    totals: dict[str, Field] = {
        "all_bytes": (f"round(transit_size * {_MB}.0)", "INTEGER"),
        "all_ns": (f"round(transit_time * {_MS}.0)", "INTEGER"),
    }
    if batches := list(database.read("reported_transfers", "CommAnalyzerBandwidth", **totals)):
        _write_transfers(conversion, _without_totals(pl.concat(batches)).filter(pl.col("all_bytes") > 0))


def _write_transfers(conversion: Conversion, transfers: pl.DataFrame) -> None:
    # SDMA restates HCCS, PCIE and SIO; and each packet size repeats its operator's totals.
    transport, is_sized = pl.col("transport"), pl.col("packets") > 0
    operator = [column for column in _OPERATOR if column in transfers.columns]
    is_restated = (transport == "SDMA") & transport.is_in(["HCCS", "PCIE", "SIO"]).any().over(operator)
    transfers = transfers.filter(~is_restated).with_columns(
        packet_bytes=pl.when(is_sized).then("packet_bytes"),
        packets=pl.when(is_sized).then("packets"),
        bytes=pl.when(is_sized).then(pl.col("packet_bytes") * pl.col("packets")).otherwise("all_bytes"),
        transit_ns=pl.when(is_sized).then("transit_ns").otherwise("all_ns"),
    )
    conversion.tables.write("reported_transfers", transfers)


def _links_json(conversion: Conversion, name: str) -> None:
    for entries in _entries(conversion, name, dict[str, Traffic]):
        write_link_entries(conversion, entries)


def write_link_entries(conversion: Conversion, entries: list[tuple[str, str, dict[str, Traffic]]]) -> None:
    rows = [
        (step, key, link, traffic.transport, traffic.operator, traffic.size, traffic.time)
        for step, key, links in entries
        for link, traffic in links.items()
    ]
    texts = dict.fromkeys(["link", "transport", "sampled"], pl.String)
    links = _keyed(pl.DataFrame(rows, schema=_KEYS | texts | {"bytes": pl.Float64, "time": pl.Float64}, orient="row"))
    links = links.with_columns(
        label="name",
        name="sampled",
        src_position=whole(pl.col("link").str.extract(r"^(\d+)-")),
        dst_position=whole(pl.col("link").str.extract(r"-(\d+)$")),
        bytes=whole(pl.col("bytes"), _MB),
        transit_ns=whole(pl.col("time"), _MS),
    )
    _write_links(conversion, links)


def _links_db(conversion: Conversion, database: Database) -> None:
    for links in database.read("reported_links", "CommAnalyzerMatrix", label=("hccl_op_name", "TEXT")):
        _write_links(conversion, _without_totals(links, "label"))


def _write_links(conversion: Conversion, links: pl.DataFrame) -> None:
    # A label is `family-statistic`, or in older dumps one operator, whose figures then count towards the total.
    label = pl.col("label")
    statistic = label.str.extract(r"-(top\d+|middle|bottom\d+|total)$")
    sampled = known(pl.col("name")) if "name" in links.columns else None
    links = links.with_columns(
        transport=pl.col("transport").str.strip_chars().str.to_uppercase(),
        family=label.str.extract(r"^(?:hcom_)?([^-_]+)").str.to_lowercase(),
        statistic=statistic.fill_null("total"),
        name=pl.when(statistic.is_null()).then(label).otherwise(sampled),
    )
    conversion.tables.write("reported_links", links)


def _entries(conversion: Conversion, name: str, shape: type[_Value]) -> Iterator[list[tuple[str, str, _Value]]]:
    """Step, key and value of each entry in both sections, in batches, without the totals that close a section."""
    try:
        steps, parse = _sections(conversion, name, shape)
        if odd := [step for step in steps if not re.fullmatch(r"step\d*", step, re.IGNORECASE)]:
            raise msgspec.ValidationError(f"{odd[0]!r} is not a step")
        entries = (
            (step, key, parse(value))
            for step, sections in steps.items()
            for section in sections.values()
            for key, value in section.items()
            if not key.startswith("Total")
        )
        while batch := list(islice(entries, BATCH_ENTRIES)):
            yield batch
    except msgspec.ValidationError as error:
        raise InputError(f"it is not laid out as the profiler writes it: {error}") from error


def _sections(conversion: Conversion, name: str, shape: type[_Value]) -> tuple[_Sections[Any], Callable[[Any], _Value]]:
    """The file is mapped and only its keys are parsed, so memory does not grow with what the entries hold."""
    path = conversion.files.path(name)
    check_size(path, SIZE_LIMIT_BYTES)
    path = conversion.as_utf8(path)
    try:
        with path.open("rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        steps = msgspec.json.decode(
            content[3:] if bytes(content[:3]) == codecs.BOM_UTF8 else content, type=_Sections[msgspec.Raw]
        )
    except (msgspec.DecodeError, ValueError, RecursionError):
        if path.stat().st_size > _LENIENT_LIMIT_BYTES:
            raise
        # The slower parser takes NaN, and says where a file is broken.
        steps = msgspec.convert(parse_object(path.read_bytes()), _Sections[Any])
        return steps, lambda value: msgspec.convert(value, shape, strict=False)
    return steps, msgspec.json.Decoder(shape, strict=False).decode


def _keyed(rows: pl.DataFrame) -> pl.DataFrame:
    key = pl.col("key")
    return rows.with_columns(
        step=whole(pl.col("step").str.slice(4)), name=key.str.extract("^([^@]*)"), group_key=key.str.extract("@(.+)")
    )


def _without_totals(rows: pl.DataFrame, column: str = "name") -> pl.DataFrame:
    return rows.filter(~pl.col(column).str.starts_with("Total"))


def with_reported_groups(conversion: Conversion, kernels: pl.DataFrame) -> pl.DataFrame:
    """Give operators the group that the summary names. Two groups can use one name, so the nearest in time wins."""
    reported = conversion.tables["reported_communication"].gather(
        lambda rows: rows.select("name", "start_ns", "group_key")
    )
    found = kernels.select("name", "start_ns").join_asof(
        reported.with_columns(pl.col("start_ns").fill_null(0)).sort("start_ns"),
        on="start_ns",
        by="name",
        strategy="nearest",
        check_sortedness=False,
    )
    return kernels.with_columns(found["group_key"].fill_null(kernels["group_key"]))
