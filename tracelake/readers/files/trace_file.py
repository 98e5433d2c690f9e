"""Chrome trace files of any size, streamed through DuckDB. A damaged one gives the events that are whole."""

import gzip
import os
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Literal, cast

import duckdb
import msgspec
import polars as pl

from tracelake.duck import connect, file_pattern, literal
from tracelake.dumps.folder import unpacked_limit
from tracelake.errors import InputError
from tracelake.machine import Allowance, allowance
from tracelake.readers.conversion import Conversion
from tracelake.readers.conversion.background import ahead
from tracelake.readers.conversion.spool import Spool
from tracelake.readers.files.values import instant_ns, whole

BATCH_EVENTS = 32_768
EVENT_LIMIT_BYTES = 16 << 20
NESTING_LIMIT = 100
# It has two events for each kernel, which the kernels' own times give again.
_SUMMARY_TRACK = "Overlap Analysis"
_BLOCK_BYTES = 4 << 20
_TAIL_BYTES = 32 << 10
_BETWEEN_EVENTS = re.compile(rb'\}\s*,\s*(?=\{\s*"(?:ph|name|cat|pid|tid|ts|dur|args|id|bp)"\s*:)')
_NUMERIC_TIME = re.compile(rb'("ts"\s*:\s*)(\d[\d.]*)(?=[\s,}])')
_AFTER_EVENTS = re.compile(
    rb'(?<=\})\s*+\]\s*+,\s*+"(?:traceName|displayTimeUnit|baseTimeNanoseconds|deviceProperties|distributedInfo|INFO)"'
)
_WRAPPER = re.compile(rb'"traceEvents"\s*:\s*\[')

# Flows are the bulk of a trace, and only those from an operator, a launch or a mark to the device say anything new.
_EVENTS = """
SELECT ph, name, cat, {pid} AS pid, {tid} AS tid, ts, dur, hash(id) AS id, args
FROM read_json($path, {options}, hive_partitioning = false, compression = 'uncompressed', columns = {{
  ph: 'VARCHAR', name: 'VARCHAR', cat: 'VARCHAR', pid: '{number}', tid: '{number}',
  ts: 'VARCHAR', dur: 'DOUBLE', id: 'VARCHAR', args: 'JSON'}}) AS events
WHERE (ph IS NULL OR ph NOT IN ('s', 'f') OR cat IN ('async_npu', 'HostToDevice', 'MsTx'))
"""
_FROM_ARRAY = _EVENTS.format(options="format = 'array'", number="BIGINT", pid="pid", tid="tid")
_FROM_LINES = _EVENTS.format(
    options="format = 'newline_delimited', ignore_errors = true",
    number="VARCHAR",
    pid="TRY_CAST(pid AS BIGINT)",
    tid="TRY_CAST(tid AS BIGINT)",
)


@dataclass
class Trace:
    """Events have ph, name, cat, pid, tid, start_ns, duration_ns, a hash of id, and args as JSON text."""

    events: Spool
    processes: dict[int, str] = field(default_factory=dict)
    threads: dict[tuple[int, int], str] = field(default_factory=dict)
    lost: int = 0
    # Of a trace that is an object: the text before its events, and the end of the file.
    surroundings: bytes = b""
    # How far its times can be from those of the same events in the dump's other files.
    slack_ns: int = 2


# Gives those of a trace's events that it has not dealt with.
Sieve = Callable[[Trace, pl.DataFrame], pl.DataFrame]


class _ProcessName(msgspec.Struct):
    ph: Literal["M"]
    name: Literal["process_name"]
    pid: int
    args: dict[str, str]


def read_trace(conversion: Conversion, name: str, label: str = "", sieve: Sieve = lambda _, events: events) -> Trace:
    """Call it inside `conversion.reading(name)`. A `label` picks the processes whose name starts with it.

    The `sieve` of a large trace may put events into tables at once. It gets a new `Trace` if reading starts over.
    """
    path = conversion.files.path(name)
    if not label and _is_plain_array(path):
        with suppress(duckdb.InvalidInputException, duckdb.IOException, OSError), _all_or_nothing(conversion):
            return _load(conversion, _FROM_ARRAY, path, sieve, _named_at_the_end(path))
    path = path if _is_gzip(path) else conversion.as_utf8(path)
    lines = conversion.scratch / "events.jsonl"
    is_closed, size, surroundings = _write_lines(path, lines)
    chosen = f" AND coalesce(starts_with(events.pid, {literal(label)}), true)" if label else ""
    with _all_or_nothing(conversion):
        trace = _load(conversion, _FROM_LINES + chosen, lines, sieve, {})
    trace.surroundings = surroundings
    if not trace.events.rows and (trace.lost or not is_closed):
        raise InputError("it holds no whole trace event" if size else "the file is empty")
    if not is_closed:
        conversion.problems.add("error", "trace_cut_off", position=size)
    elif trace.lost:
        conversion.problems.add("error", "trace_broken", count=trace.lost, position=_first_broken(lines))
    lines.unlink()
    return trace


def arguments(events: pl.DataFrame, **keys: str) -> pl.DataFrame:
    """Add arguments of the events as text columns: `column="key in args"`."""
    fields = pl.Struct(dict.fromkeys(keys.values(), pl.String))
    objects = pl.when(pl.col("args").str.starts_with("{")).then("args").otherwise(pl.lit("{}"))
    decoded = events.select(objects).to_series().str.json_decode(fields)
    return events.with_columns(decoded.struct.field(key).alias(column) for column, key in keys.items()).drop("args")


@contextmanager
def _all_or_nothing(conversion: Conversion) -> Iterator[None]:
    """A failure discards the tables that were begun, and what was counted in the file."""
    filled = conversion.tables.filled().keys()
    try:
        yield
    except BaseException:
        conversion.tables.discard(*conversion.tables.filled().keys() - filled)
        conversion.problems.start_over()
        raise


def _load(conversion: Conversion, query: str, path: Path, sieve: Sieve, processes: dict[int, str]) -> Trace:
    trace = Trace(conversion.spool(), processes)
    trace.events.sieve = partial(sieve, trace)
    for batch in ahead(_batches(conversion, query, path)):
        trace.lost += batch["ph"].null_count()
        batch = _without_deep_arguments(conversion, batch)
        names = batch.filter(pl.col("ph") == "M", pl.col("name").is_in(["process_name", "thread_name"]))
        for kind, pid, tid, label in arguments(names, label="name").select("name", "pid", "tid", "label").rows():
            if kind == "process_name":
                trace.processes[pid] = label or ""
            else:
                trace.threads[pid, tid] = label or ""
        times = {
            "start_ns": conversion.clock.on_epoch(instant_ns(pl.col("ts"))),
            "duration_ns": whole(pl.col("dur"), 1000),
        }
        summed_up = [pid for pid, label in trace.processes.items() if label == _SUMMARY_TRACK]
        events = batch.lazy().filter(pl.col("ph") != "M", ~pl.col("pid").is_in(summed_up).fill_null(False))
        trace.events.add(events.with_columns(**times).drop("ts", "dur").collect(engine="in-memory"))
    return trace


def _named_at_the_end(path: Path) -> dict[int, str]:
    """Some writers name their processes last, but events are sorted sooner and for less once the names are known."""
    names = {}
    for event in _BETWEEN_EVENTS.sub(b"}\n", _tail(path).replace(b"\n", b" ").rstrip(b"] \r")).splitlines():
        with suppress(msgspec.MsgspecError, UnicodeError, RecursionError):
            named = msgspec.json.decode(event, type=_ProcessName)
            names[named.pid] = named.args.get("name", "")
    return names


def _without_deep_arguments(conversion: Conversion, events: pl.DataFrame) -> pl.DataFrame:
    """The JSON decoder recurses. Only a long text can nest deeply, so few are looked into."""
    rows = events["args"].str.len_bytes().gt(2 * NESTING_LIMIT).arg_true()
    long = events["args"].gather(rows).str
    rows = rows.filter(long.count_matches("[", literal=True) + long.count_matches("{", literal=True) > NESTING_LIMIT)
    if rows.is_empty():
        return events
    brackets = events["args"].gather(rows).str.replace_all(r'"(?:[^"\\]|\\.)*"', "").str.extract_all(r"[\[\]{}]")
    depths = brackets.list.eval((2 * pl.element().is_in(["[", "{"]).cast(pl.Int32) - 1).cum_sum()).list.max()
    deep = rows.filter(depths > NESTING_LIMIT)
    conversion.problems.count("warning", "arguments_too_deep", len(deep), str(NESTING_LIMIT))
    return events.with_columns(events["args"].scatter(deep, None)) if len(deep) else events


def _batches(conversion: Conversion, query: str, path: Path) -> Generator[pl.DataFrame, None, None]:
    with _database(os.getpid(), allowance()).cursor() as cursor:
        cursor.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
        reader = cursor.sql(query.replace("$path", literal(file_pattern(path)))).to_arrow_reader(BATCH_EVENTS)
        yield cast(pl.DataFrame, pl.from_arrow(reader.schema.empty_table()))
        megabytes = path.stat().st_size // 10**6
        for batch in reader:
            conversion.progress("MB of trace", int(megabytes * max(0, cursor.query_progress()) / 100), megabytes)
            yield cast(pl.DataFrame, pl.from_arrow(batch))


@cache
def _database(process: int, allowed: Allowance) -> duckdb.DuckDBPyConnection:
    # Opening one costs as much as reading a small trace. Another budget needs another.
    return connect(threads=1)


def _is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def _tail(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        return file.read()


def _is_plain_array(path: Path) -> bool:
    """DuckDB takes a cut-off array without a word, and passes a time that is not in quotes through a float."""
    with path.open("rb") as file:
        head = file.read(1 << 16)
    is_closed = _tail(path).rstrip().endswith(b"]")
    return is_closed and head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"[") and not _NUMERIC_TIME.search(head)


def _write_lines(path: Path, target: Path) -> tuple[bool, int, bytes]:
    """Put each event on a line, so that a broken one spoils no other.

    Gives whether the array ends, the size of the text, and what surrounds the array.
    """
    pending, size, has_begun, head = b"", 0, False, b""
    limit = unpacked_limit(path.stat().st_size)
    with target.open("wb") as lines:
        for block in _blocks(path):
            size += len(block)
            if size > limit:
                raise InputError(f"it unpacks to more than {limit:,} bytes, the limit for a file of its size")
            pending += block.replace(b"\n", b" ").replace(b"\r", b" ")
            if not has_begun:
                start = re.match(rb"(?:\xef\xbb\xbf)?\s*\[", pending) or _WRAPPER.search(pending)
                if start:
                    head, pending, has_begun = pending[: start.start()], pending[start.end() :], True
            if has_begun and not (head and _AFTER_EVENTS.search(pending)):
                events, _, pending = _BETWEEN_EVENTS.sub(b"}\n", pending).rpartition(b"\n")
                lines.write(_NUMERIC_TIME.sub(rb'\1"\2"', events) + b"\n")
            if len(pending) > EVENT_LIMIT_BYTES:
                raise InputError(f"it is not a trace, or has an event of over {EVENT_LIMIT_BYTES >> 20} MiB")
        end = (_AFTER_EVENTS.search(pending) if head else None) or (_last_bracket(pending) if has_begun else None)
        last = _BETWEEN_EVENTS.sub(b"}\n", pending[: end.start()] if end else pending).rstrip(b", ")
        lines.write(_NUMERIC_TIME.sub(rb'\1"\2"', last) + b"\n")
    return end is not None, size, head + (pending[end.start() :] if end else b"")


def _last_bracket(text: bytes) -> re.Match[bytes] | None:
    return re.search(rb'(?:(?<=\})|^)[\s,]*+\]\s*+(?:$|\}\s*$|,\s*")', text)


def _blocks(path: Path) -> Iterator[bytes]:
    with gzip.open(path) if _is_gzip(path) else path.open("rb") as file:
        try:
            while block := file.read1(_BLOCK_BYTES):
                yield block
        except EOFError:
            # A cut-off archive: what came out so far is a cut-off trace.
            return


def _first_broken(lines: Path) -> int:
    """The number of the first event that is not valid JSON."""
    query = """
        SELECT min(number) FILTER (WHERE json IS NULL OR json ->> 'ph' IS NULL)
        FROM read_ndjson_objects($path, ignore_errors = true, hive_partitioning = false)
          WITH ORDINALITY AS events(json, number)"""
    with _database(os.getpid(), allowance()).cursor() as cursor:
        return int(cursor.execute(query, {"path": file_pattern(lines)}).fetchall()[0][0] or 1)
