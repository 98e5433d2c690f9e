"""Comparing two `cluster_analysis_output` folders cell by cell, and the differences that are the vendor's errors."""

import csv
import json
import math
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]
ROW, COLUMNS = "(row)", "(columns)"
# The columns that identify a row, in whichever table has them. Rows that share them are paired in order.
_KEYS = re.compile(
    r"(?i)step(Id)?|type|index|rank|rank_?Id|group_name|hccl_op_name|band_type|package_size|(src|dst)_rank|key|hostUid"
    r"|name|(API |op_?)Name|OpType|TaskType|InputShapes|startTime\(us\)|parallelType|step(Start|End)Time"
    r"|epRanks|GroupId|opTypeRelatedRanksDataSize|path|startNs"
)


@dataclass(frozen=True)
class Difference:
    table: str
    column: str
    # The whole rows; None on the side that lacks one.
    peer: Row | None
    ours: Row | None

    def values(self) -> tuple[Any, Any]:
        return (self.peer or {}).get(self.column), (self.ours or {}).get(self.column)


def read_output(folder: Path) -> dict[str, list[Row]]:
    """Every table and text file as rows. A JSON file has a row for each rank or link."""
    tables = {}
    for path in sorted(folder.glob("*.*")):
        if path.suffix == ".db":
            tables |= read_database(path)
        elif path.suffix == ".csv":
            tables[path.name] = read_csv(path)
        elif path.name == "communication_group.json":
            groups = json.loads(path.read_text())
            tables[path.name] = groups.pop("comm_group_parallel_info")
            tables[f"{path.name} lists"] = [{"type": kind, "rank_set": sorted(sets)} for kind, sets in groups.items()]
        elif path.suffix == ".json":
            tables[path.name] = [
                {"path": f"{step} {operator} {end}", "rank_set": ranks, **dict(_leaves(facts))}
                for ranks, steps in json.loads(path.read_text()).items()
                for step, operators in steps.items()
                for operator, ends in operators.items()
                for end, facts in ends.items()
            ]
    return tables


def read_database(path: Path, only: tuple[str, ...] = ()) -> dict[str, list[Row]]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        database.row_factory = sqlite3.Row
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {n: list(map(dict, database.execute(f'SELECT * FROM "{n}"'))) for n in names if not only or n in only}


def read_csv(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return [{column: _number(text) for column, text in row.items()} for row in csv.DictReader(file)]


def differences(table: str, peer: list[Row], ours: list[Row]) -> Iterator[Difference]:
    if peer and ours and not table.endswith(".json") and list(peer[0]) != list(ours[0]):
        yield Difference(table, COLUMNS, peer[0], ours[0])
        return
    theirs, mine = _keyed(table, peer), _keyed(table, ours)
    for key in {**theirs, **mine}:
        a, b = theirs.get(key), mine.get(key)
        if a is None or b is None:
            yield Difference(table, ROW, a, b)
        else:
            yield from (Difference(table, c, a, b) for c in {**a, **b} if not _same(c, a.get(c), b.get(c)))


def _keyed(table: str, rows: list[Row]) -> dict[tuple[Any, ...], Row]:
    seen: Counter[tuple[Any, ...]] = Counter()
    keyed = {}
    for row in rows:
        # MSTXMarkStats' index only numbers its rows.
        names = [c for c in row if _KEYS.fullmatch(c) and (c, table) != ("index", "MSTXMarkStats")]
        key = tuple(round(row[c], 6) if isinstance(row[c], float) else row[c] for c in names)
        seen[key] += 1
        keyed[*key, seen[key]] = row
    return keyed


def _same(column: str, a: Any, b: Any) -> bool:
    if column in ("value", "profilePath") and a and b:
        return json.loads(a) == json.loads(b) if column == "value" else Path(a).name == Path(b).name
    if column.endswith("_formats"):
        return str(a).replace("FORMAT_", "") == str(b)
    if not isinstance(a, int | float) or not isinstance(b, int | float):
        return bool(a == b)
    # Instants in microseconds pass through doubles, and a dump's own text and database differ that much in `preparing`.
    if abs(a) > 1e14 or column.lower() == "preparing":
        return abs(a - b) <= 0.5
    if re.fullmatch(r"averageNs|Q[13]Ns|medNs|stdev", column):
        return math.isclose(a, b, rel_tol=2e-6, abs_tol=0.11)
    if re.fullmatch(r"ai(core|c|v)_\w*time", column):
        return abs(a - b) <= 2e-3
    # The lake keeps whole nanoseconds, which moves the bandwidth of a transfer of some microseconds.
    if column.endswith(("bandwidth", "Bandwidth(GB/s)")):
        return math.isclose(a, b, rel_tol=2e-3, abs_tol=2e-4)
    return math.isclose(a, b, rel_tol=2e-6, abs_tol=1.1e-4 if re.search(r"(?i)ratio", column) else 2e-5)


def _leaves(facts: Row, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in facts.items():
        name = f"{prefix}{_number(key)}"
        if isinstance(value, dict | list) and value:
            yield from _leaves(value if isinstance(value, dict) else dict(zip("nt", value, strict=True)), f"{name}/")
        else:
            yield name, value


def _number(text: str) -> Any:
    with suppress(ValueError):
        return float(text)
    return text


@dataclass(frozen=True)
class Known:
    tables: str
    columns: str
    error: str
    holds: Callable[[Difference], bool] = lambda difference: True


def _numbers(value: Any) -> list[float]:
    return [float(number) for number in re.findall(r"\d+\.?\d*", str(value).replace("np.int64", ""))]


def _is_rounded(difference: Difference) -> bool:
    peer, ours = difference.values()
    words = [re.sub(r"[\d.]+", "", str(value)) for value in (peer, ours)]
    return words[0] == words[1] and all(abs(a - b) < 0.52 for a, b in zip(_numbers(peer), _numbers(ours), strict=True))


def _has_more_members(difference: Difference) -> bool:
    peer, ours = map(_numbers, difference.values())
    return set(peer) < set(ours)


def _has_same_numbers(difference: Difference) -> bool:
    peer, ours = map(_numbers, difference.values())
    return sorted(peer) == sorted(ours)


def _is_blank(difference: Difference) -> bool:
    return not difference.values()[0]


def _is_added(difference: Difference) -> bool:
    return difference.peer is None


def _is_stage(difference: Difference) -> bool:
    row = difference.ours or {}
    return row.get("type", row.get("Type")) == "stage"


def _has_more_bubble(difference: Difference) -> bool:
    """Whatever the bubble gains, the other column loses."""
    peer, ours = difference.peer or {}, difference.ours or {}
    bubble = "bubble" if "bubble" in peer else "Bubble"
    gain = ours[bubble] - peer[bubble]
    return gain > 0 and abs(abs(ours[difference.column] - peer[difference.column]) - gain) < 0.5


def _is_of(column: str, pattern: str) -> Callable[[Difference], bool]:
    return lambda difference: bool(re.search(pattern, str((difference.ours or difference.peer or {})[column])))


_STEPS = r"ClusterStepTraceTime|cluster_step_trace_time\.csv"
KNOWN = [
    Known(".*", "rank_set", "lists only the captured members of a group", _has_more_members),
    Known(r"(?i)cluster_?communication_?matrix.*", r"\(row\)", "drops links to ranks that have no dump", _is_added),
    Known("CommunicationGroupMapping", "group_id|pg_name", "ignores profiler_metadata.json", _is_blank),
    Known(
        "ClusterCommunication(Time|Bandwidth)", ".*_ratio", "writes 0 for a ratio that it did not work out", _is_blank
    ),
    Known(_STEPS, ".._index", "writes 0 for an unknown index", lambda difference: difference.values() == (0, None)),
    Known(_STEPS, r"[^(].*|\(row\)", "mixes ranks in a stage's row, or has none", _is_stage),
    Known(_STEPS, "(?i)stage|bubble|.*receive.?", "leaves batchSendRecv out of the bubble", _has_more_bubble),
    Known(
        "ClusterTime(Compare)?Summary",
        "communication(Wait|Transmit)StageTime(Base)?",
        "counts as transfer the wait for an absent rank, or for the other end of a send",
    ),
    Known("CannApiSum", "Q1Ns|medNs|Q3Ns|stdev", "builds quantiles and deviation from the ranks' own"),
    Known("FreeAnalysis", r".*IdleTime\(us\)|reason", "rounds instants to 256 ns", _is_rounded),
    Known("CommunicationBottleneck", "reason", "prints 5% as 0.05%, misses absent ranks, or finds no alignment"),
    Known(
        "CommunicationBottleneck",
        "(slow|fast)RankId",
        "compares sends and receives that merely share a name",
        _is_of("communicationOp", "(?i)send|receive"),
    ),
    Known(
        "ComputationalOperatorMaskingLinearity",
        "total.*|timeRatio.*|ratioOf.*",
        "books communication that outlasts the host's step to the next step",
        _is_of("parallelType", "dp"),
    ),
    Known("Slow(Rank|OpStats)", r"\(row\)|slowAffectCount", "votes in groups of four or more only, with no cut-off"),
    Known("SlowLink(Sum|Ops)", r"\(row\)|maxRank|minRank", "reports noise, and misses a link that is always slow"),
    Known("HcclGroupNameMap", "Ranks", "lists ranks in the order of their folders", _has_same_numbers),
    Known("MSTX.*", "Framework.*", "gives ranges no framework time", _is_blank),
    Known("MSTXAllFrameworkStats", "[^(].*", "gives ranges no framework time", _is_blank),
    Known(".*FrequencyRanks", "aicoreFrequency", "writes np.int64(...) around each number", _has_same_numbers),
    Known("api_statistic.csv", r"[^(].*|\(row\)", "sums device tasks for host calls, and lacks most calls"),
    Known("kernel_details.csv", ".*", "writes 0 for what was not recorded", lambda d: d.values() == (0, "N/A")),
    Known("kernel_details.csv", "task_wait_time", "measures from the start of the task before to this one's end"),
]


def explanation(difference: Difference) -> str | None:
    """The vendor's error that accounts for a difference, if one does."""
    for known in KNOWN:
        is_there = re.fullmatch(known.tables, difference.table) and re.fullmatch(known.columns, difference.column)
        if is_there and known.holds(difference):
            return known.error
    return None
