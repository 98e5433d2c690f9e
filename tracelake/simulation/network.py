"""The sub-tasks of a rank's communication operators, and the vendor's summaries of them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tracelake.simulation.capture import Recording
from tracelake.simulation.cluster import PLANES, Ints

MASTER_PLANE = 1
TRANSPORTS = ("RDMA", "HCCS", "PCIE", "SDMA", "SIO")

_SIGNAL_NS = 600
_ON_CHIP_BYTES_PER_NS = 400
_LARGE_MB = {"RDMA": 0.5, "HCCS": 32}
_INVALID = "INVALID_TYPE"


class _Kind(NamedTuple):
    name: str
    hardware_name: str
    transport: str
    link: str
    rdma_type: str = _INVALID


_KINDS = (
    _LOCAL := _Kind("Memcpy", "SDMA", "SDMA", "ON_CHIP"),
    _COPY := _Kind("Memcpy", "SDMA", "SDMA", "HCCS"),
    _REDUCE := _Kind("Reduce_Inline", "SDMA", "SDMA", "HCCS"),
    _RECORD := _Kind("Notify_Record", "Write Value", "SDMA", _INVALID),
    _WAIT := _Kind("Notify_Wait", "Notify Wait", "LOCAL", _INVALID),
    _PAYLOAD := _Kind("RDMASend", "Write Value", "RDMA", "ROCE", "RDMA_SEND_PAYLOAD"),
    _NOTIFY := _Kind("RDMASend", "Write Value", "RDMA", "ROCE", "RDMA_SEND_NOTIFY"),
)
_KIND_FRAME = pl.DataFrame(_KINDS, orient="row")


def is_p2p(name: str) -> bool:
    return name.startswith(("hcom_send", "hcom_receive", "hcom_batchSendRecv"))


def sub_tasks(capture: Recording) -> pl.DataFrame:
    """Plane 0 copies on the chip. Each other plane signals its peer, waits for the group, moves data and waits."""
    comms = capture.comms
    start, met, end, payload = (comms[name].to_numpy() for name in ("start", "met", "end", "payload"))
    p2p = (comms["role"] == "pp").to_numpy()
    reduces = comms["op_type"].str.contains("(?i)reduce").to_numpy()
    parts = []

    def add(rows: Any, kind: _Kind, plane: int, dst: Any, begins: Ints, ends: Ints, size: Any = 0) -> None:
        columns = np.broadcast_arrays(np.arange(len(comms)), _KINDS.index(kind), plane, dst, begins, ends, size)
        parts.append(np.array(columns, np.int64)[:, rows])

    add(slice(None), _LOCAL, 0, comms["src"].to_numpy(), start, start + _local_ns(payload, end - start), payload)
    for plane in range(1, PLANES + 1):
        dst, size, rdma, transit = (comms[f"{name}_{plane}"].to_numpy() for name in ("dst", "size", "rdma", "transit"))
        used, done = dst >= 0, met + transit
        near, far = (size > 0) & (rdma == 0), (size > 0) & (rdma == 1)
        # An RDMA send only rings a doorbell: its time shows in the wait for the acknowledgement.
        answered = np.where(p2p, done, done - 2 * _SIGNAL_NS)
        add(used, _RECORD, plane, dst, start, start + _SIGNAL_NS)
        add(used, _WAIT, plane, dst, start + _SIGNAL_NS, met)
        add(near & reduces, _REDUCE, plane, dst, met, done, size)
        add(near & ~reduces, _COPY, plane, dst, met, done, size)
        add(far, _PAYLOAD, plane, dst, met, met + _SIGNAL_NS, size)
        add(far, _NOTIFY, plane, dst, met + _SIGNAL_NS, met + 2 * _SIGNAL_NS, 4)
        add(far, _WAIT, plane, dst, met + 2 * _SIGNAL_NS, answered)
        add(far & ~p2p, _NOTIFY, plane, dst, answered, answered + _SIGNAL_NS, 4)
        add(far & ~p2p, _WAIT, plane, dst, answered + _SIGNAL_NS, done)
        add(used, _WAIT, plane, dst, done, end)
    table = np.concatenate(parts, axis=1)
    op, kind, *rest = table[:, np.lexsort((table[4], table[2], table[0]))]
    own = pl.DataFrame(dict(zip(("plane", "dst", "start", "end", "size"), rest, strict=True)))
    inherited = comms.select("role", "src", "connection", "stream", "task_id", "data_type", op_name="name")
    return pl.DataFrame([*own, *_KIND_FRAME[kind], *inherited[op]]).with_columns(
        op_id=op + 1,
        context=np.arange(len(op)) - np.searchsorted(op, op),
        data_type=pl.when(name=_REDUCE.name).then("data_type").otherwise(pl.lit(_INVALID)),
    )


def _local_ns(payload: Any, elapsed: Any) -> Any:
    return np.minimum(_SIGNAL_NS + payload // _ON_CHIP_BYTES_PER_NS, elapsed)


class _Transfer(NamedTuple):
    op_name: str
    transport: str
    size: int
    time: int


def summaries(capture: Recording) -> tuple[dict[str, Any], dict[str, Any]]:
    """The contents of `communication.json` and of `communication_matrix.json`."""
    operators: dict[str, Any] = {}
    links: dict[tuple[str, ...], list[_Transfer]] = defaultdict(list)
    comms = capture.comms.with_columns(local=_local_ns(*(capture.comms[c].to_numpy() for c in ("payload", "duration"))))
    for op in comms.iter_rows(named=True):
        step = f"step{op['step']}" if capture.job.step_marks else "step"
        section = "p2p" if is_p2p(op["name"]) else "collective"
        moved = {
            op[f"dst_{plane}"]: _Transfer(
                op["name"], "RDMA" if op[f"rdma_{plane}"] else "HCCS", op[f"size_{plane}"], op[f"transit_{plane}"]
            )
            for plane in range(1, PLANES + 1)
            if op[f"size_{plane}"]
        }
        operators.setdefault(step, {"p2p": {}, "collective": {}})[section][f"{op['name']}@{op['key']}"] = {
            "Communication Time Info": _time_info(op),
            "Communication Bandwidth Info": {name: _bandwidth_info(name, list(moved.values())) for name in TRANSPORTS},
        }
        moved[op["src"]] = _Transfer(op["name"], "LOCAL", op["payload"], op["local"])
        for dst, transfer in moved.items():
            links[step, section, _family(op["name"]), op["key"], f"{op['src']}-{dst}"].append(transfer)

    matrix: dict[str, Any] = {step: {"p2p": {}, "collective": {}} for step in operators}
    for (step, section, family, key, link), transfers in links.items():
        for statistic, entry in _samples(transfers):
            matrix[step][section].setdefault(f"{family}-{statistic}@{key}", {})[link] = entry
    for sections in operators.values():
        for entries in filter(None, sections.values()):
            entries["Total Op Info"] = _total(list(entries.values()))
    return operators, matrix


def _time_info(op: dict[str, Any]) -> dict[str, float]:
    transit = op[f"transit_{MASTER_PLANE}"]
    wait = op["duration"] - transit - _SIGNAL_NS
    # With no transfer on the plane, all of its waiting counts as synchronisation.
    synchronization = op["met"] - op["start"] - _SIGNAL_NS if transit else wait
    times = {"Elapse": op["duration"], "Transit": transit, "Wait": wait, "Synchronization": synchronization}
    info = {f"{name} Time(ms)": ns / 1e6 for name, ns in (times | {"Idle": _SIGNAL_NS}).items()}
    return {"Start Timestamp(us)": op["start"] / 1000, **info, **_ratios(info)}


def _ratios(info: dict[str, float]) -> dict[str, float]:
    parts = {name: info[f"{name} Time(ms)"] for name in ("Wait", "Synchronization")}
    return {f"{name} Time Ratio": round(ms / (ms + info["Transit Time(ms)"]), 4) for name, ms in parts.items()}


def _bandwidth_info(transport: str, transfers: list[_Transfer]) -> dict[str, Any]:
    # SDMA repeats the sum of HCCS, PCIE and SIO.
    transfers = [one for one in transfers if one.transport == ("HCCS" if transport == "SDMA" else transport)]
    sizes: dict[str, list[float]] = {}
    large = 0
    for one in transfers if transport != "SDMA" else ():
        _count(sizes, str(one.size / 1e6), 1, one.time / 1e6)
        large += one.size / 1e6 > _LARGE_MB[transport]
    return {**_traffic(transfers), "Large Packet Ratio": large and large / len(transfers), "Size Distribution": sizes}


def _traffic(transfers: list[_Transfer]) -> dict[str, float]:
    if not transfers:
        return {"Transit Size(MB)": 0, "Transit Time(ms)": 0, "Bandwidth(GB/s)": 0}
    size, time = sum(one.size for one in transfers), sum(one.time for one in transfers)
    return {"Transit Size(MB)": size / 1e6, "Transit Time(ms)": time / 1e6, "Bandwidth(GB/s)": round(size / time, 4)}


def _count(sizes: dict[str, list[float]], size: str, count: float, ms: float) -> None:
    so_far = sizes.get(size, (0, 0))
    sizes[size] = [so_far[0] + count, so_far[1] + ms]


def _total(entries: list[dict[str, Any]]) -> dict[str, Any]:
    infos = [entry["Communication Time Info"] for entry in entries]
    times = {name: sum(info[name] for info in infos) for name in infos[0] if name.endswith("(ms)")}
    traffic = {}
    for transport in TRANSPORTS:
        parts = [entry["Communication Bandwidth Info"][transport] for entry in entries]
        sizes: dict[str, list[float]] = {}
        for part in parts:
            for size, (count, ms) in part["Size Distribution"].items():
                _count(sizes, size, count, ms)
        sums = {name: sum(part[name] for part in parts) for name in ("Transit Time(ms)", "Transit Size(MB)")}
        traffic[transport] = {**sums, "Size Distribution": sizes}
    return {"Communication Time Info": times | _ratios(times), "Communication Bandwidth Info": traffic}


def _family(name: str) -> str:
    """The vendor's match is lossy: reduceScatter becomes `reduce`, and alltoallv `alltoall`."""
    return str(re.findall("batchsendrecv|send|receive|allreduce|allgather|alltoall|reduce", name.lower())[0])


def _samples(transfers: list[_Transfer]) -> Iterator[tuple[str, dict[str, Any]]]:
    ranked = sorted(transfers, key=lambda one: -one.size / one.time)
    transport = {"Transport Type": ranked[0].transport}
    picks = {"top1": 0, "middle": len(ranked) // 2, **{f"bottom{n}": -n for n in (1, 2, 3) if n <= len(ranked)}}
    for statistic, index in picks.items():
        yield statistic, {**transport, **_traffic([ranked[index]]), "Op Name": ranked[index].op_name}
    yield "total", transport | _traffic(transfers)
