"""`tracelake up`, left alone with slow copies, broken jobs, deleted dumps, a flaky webhook and two restarts.

    python benchmarks/soak.py [JOBS]

It exits with 0 if each sound job is in the lake once, and each alert was delivered once.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from tracelake.lake.failures import failures
from tracelake.lake.lake import Lake
from tracelake.simulation import Fault, Job, simulate

SETTLE_SECONDS = 5
# Longer than the settling time and two ticks of the sensor.
SLOW_COPY_SECONDS = 30
ARRIVAL_SECONDS = 12
RANKS = 4
KINDS = ("healthy", "slow", "healthy", "slow-copied", "broken", "healthy-deleted", "slow", "mended", "healthy", "slow")


class Receiver(HTTPServer):
    """Down for 40 s of every 100, in turns with a 503 and with a refusal inside a 200."""

    def __init__(self) -> None:
        self.taken: list[dict[str, object]] = []
        self.refused, self.began = 0, time.monotonic()
        super().__init__(("127.0.0.1", 0), Handler)


class Handler(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        turn, second = divmod(time.monotonic() - self.server.began, 100)
        if is_down := second > 60:
            self.server.refused += 1
        else:
            self.server.taken.append(body)
        self.send_response(503 if is_down and turn % 2 else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"errcode": 45009 * is_down}).encode())

    def log_message(self, *_: object) -> None:
        pass


def wait_until(condition: Callable[[], object], seconds: float = 900) -> bool:
    end = time.monotonic() + seconds
    while not (holds := bool(condition())) and time.monotonic() < end:
        time.sleep(1)
    return holds


def is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


def arrive(kind: str, folder: Path, aside: Path, lake: Lake) -> None:
    lean = dict.fromkeys(["trace", "counters", "memory", "modules", "marks"], False)
    faults = (Fault("compute", rank=2, factor=2),) if kind.startswith("slow") else ()
    simulate(
        Job(tp=1, pp=1, dp=RANKS, steps=2, layers=1, microbatches=1, dump_format="text", faults=faults, **lean), aside
    )
    folder.mkdir()
    if kind in ("broken", "mended"):
        shutil.copytree(aside, staged := aside.with_suffix(".broken"))
        for file in staged.rglob("ASCEND_PROFILER_OUTPUT/*"):
            file.write_bytes(b"\0" * 64)
        shutil.copytree(staged, folder, dirs_exist_ok=True)
        if kind == "broken":
            return
        wait_until(lambda: any(failure.run == folder.name and failure.is_lasting for failure in failures(lake)))
    for index, rank in enumerate(sorted(aside.iterdir())):
        shutil.copytree(rank, folder / rank.name, dirs_exist_ok=True)
        if kind == "slow-copied" and not index:
            (raw := folder / rank.name / "PROF_000001_1_X/device_0/data").mkdir(parents=True)
            for _ in range(SLOW_COPY_SECONDS):
                with (raw / ".stars_soc.data.0.slice_0.Ab3xYz").open("ab") as file:
                    file.write(b"raw")
                time.sleep(1)
    if kind == "healthy-deleted":
        wait_until(lambda: lake.has_run(folder.name))
        for rank in sorted(folder.iterdir()):
            shutil.rmtree(rank)
            time.sleep(SLOW_COPY_SECONDS / 2)


def soak(work: Path, count: int) -> list[str]:
    """What went wrong."""
    root, models, lake, receiver = work / "dumps", work / "models", Lake(work / "lake", create=True), Receiver()
    root.mkdir(), models.mkdir()
    (models / "mine.sql").write_text("SELECT rank, count(*) AS kernels FROM kernels GROUP BY rank")
    threading.Thread(target=receiver.serve_forever, daemon=True).start()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"lake": lake.store.root, "port": port, "settle": SETTLE_SECONDS, "workers": 1, "models": models}
    options["webhook"] = f"http://127.0.0.1:{receiver.server_port}/"
    command = [sys.executable, "-m", "tracelake", "up", root, *(f"--{name}={value}" for name, value in options.items())]
    log = (work / "up.log").open("ab")

    def start() -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | {"no_proxy": "127.0.0.1"})

    kinds = {f"job{number:02}x": KINDS[number % len(KINDS)] for number in range(count)}
    sound = {run for run, kind in kinds.items() if kind != "broken"}
    wanted = Counter((run, "slow_rank") for run, kind in kinds.items() if kind.startswith("slow"))
    wanted += Counter((run, "failed") for run, kind in kinds.items() if kind in ("broken", "mended"))
    up, threads = start(), []
    try:
        for number, (run, kind) in enumerate(kinds.items()):
            threads.append(threading.Thread(target=arrive, args=(kind, root / run, work / run, lake), daemon=True))
            threads[-1].start()
            time.sleep(ARRIVAL_SECONDS)
            if up.poll() is not None:
                return ["`tracelake up` has stopped by itself"]
            if number == count // 2:
                (models / "mine.sql").write_text("SELEC rank FROM kernels")
            if stop := {count // 3: signal.SIGTERM, 2 * count // 3: signal.SIGKILL}.get(number):
                # In the middle of a run.
                wait_until(lambda: any((work / "lake/runs").glob("*/scratch/*")), 60)
                up.send_signal(stop)
                up.wait()
                wait_until(lambda: is_free(port))
                up = start()
        for thread in threads:
            thread.join()
        wait_until(lambda: sound <= set(lake.runs()) and len(receiver.taken) >= len(wanted))
        # Time for whatever would happen twice.
        time.sleep(2 * SLOW_COPY_SECONDS)
    finally:
        up.terminate()
        up.wait()
    held = {run: (lake.version_numbers(run), len(lake.version(run).parts)) for run in lake.runs()}
    told = Counter((alert["run"], *alert["reasons"]) for alert in receiver.taken)
    records = sum(file.stat().st_size for file in (work / "lake/dagster").rglob("*") if file.is_file())
    started = len(list((work / "lake/dagster/history/runs").glob("*-*.db")))
    print(f"{len(held)} runs of {count} jobs, from {started} Dagster runs with {records / 1e6:.0f} MB of records")
    print(f"{told.total()} alerts were taken, and {receiver.refused} tries refused")
    failed = {failure.run for failure in failures(lake)}
    return [
        *(f"{run} has the versions and ranks {held.get(run)}" for run in sound if held.get(run) != ([1], RANKS)),
        *(f"{run} should be no run" for run in held.keys() - sound),
        *(f"{alert} came {told[alert]} times" for alert in told | wanted if told[alert] != wanted[alert]),
        *(f"{run} is wrongly listed as failed, or not" for run in failed ^ (kinds.keys() - sound)),
    ]


if __name__ == "__main__":
    folder = Path(tempfile.mkdtemp(prefix="soak-"))
    if wrong := soak(folder, int(sys.argv[1]) if sys.argv[1:] else 30):
        sys.exit("\n".join([*wrong, f"See {folder}"]))
    shutil.rmtree(folder)
