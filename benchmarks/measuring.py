"""Timing whole processes, the jobs for that, and the environments of the peer and of the last release."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

PEER = "msprof-analyze==26.2.0"
RELEASED = "f9fc786"
LEAN = "--no-counters --no-memory --no-modules --no-marks"
QUESTION = "SELECT rank, avg(computing_ns) FROM step_times GROUP BY rank ORDER BY 2 DESC LIMIT 3"
WORK = Path(os.environ.get("TRACELAKE_BENCH_DIR", ".bench")).resolve()
TRACELAKE = [sys.executable, "-m", "tracelake"]
# An installed program has its bytecode, as the peer does; a checkout must be allowed to write it.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass(frozen=True)
class Measured:
    seconds: float
    # Resident memory: of the largest process, and the highest sum over all of them, shared pages counted once.
    process_mb: float
    total_mb: float
    output: str


def measure(command: Sequence[object], *, watch_memory: bool = False) -> Measured:
    """Watching takes time of its own, so timings that matter are taken without it."""
    log = WORK / "output.log"
    largest = total = 0
    with log.open("w") as file:
        began = time.perf_counter()
        process = psutil.Popen([str(part) for part in command], stdout=file, stderr=subprocess.STDOUT, cwd=WORK)
        while watch_memory and process.poll() is None:
            try:
                sizes = [each.memory_full_info() for each in [process, *process.children(recursive=True)]]
            except psutil.Error:
                continue
            largest, total = max(largest, *(s.rss for s in sizes)), max(total, sum(s.pss for s in sizes))
            time.sleep(0.03)
        status = process.wait()
        seconds = time.perf_counter() - began
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read_text()[-2000:]}")
    return Measured(seconds, largest / 1e6, total / 1e6, log.read_text())


def in_turn(contenders: Mapping[str, Callable[[], float]], repeats: int) -> dict[str, list[float]]:
    """Every other round goes backwards, so that a machine that drifts favours none."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for number in range(repeats):
        for name in list(contenders)[:: -1 if number % 2 else 1]:
            times[name].append(contenders[name]())
    return times


def simulated(name: str, flags: str) -> Path:
    """Kept between benchmarks, since writing a job takes longer than reading it."""
    folder = WORK / name
    if not folder.exists():
        print(f"simulating {name}", file=sys.stderr)
        aside = emptied(WORK / f"{name}.partial")
        measure([*TRACELAKE, "simulate", aside, *flags.split()])
        aside.rename(folder)
    return folder


def one_rank(steps: int) -> Path:
    """Each step adds 5 MB to its trace."""
    flags = f"--tp 1 --pp 1 --dp 1 --steps {steps} --layers 11 --microbatches 8 {LEAN} --fault none"
    return simulated(f"trace-{steps}", f"{flags} --dump-format text")


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.parent.mkdir(parents=True, exist_ok=True)
    return folder


def megabytes(folder: Path) -> float:
    return sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir()) / 1e6


def peer_command() -> list[object]:
    """$MSPROF_ANALYZE, or an installation made here; cut off from the network where the system allows."""
    program = os.environ.get("MSPROF_ANALYZE") or _installed("peer", "msprof-analyze", PEER, "setuptools")
    can_isolate = shutil.which("unshare") and not subprocess.run(["unshare", "-n", "true"], check=False).returncode
    return [*(["unshare", "-n"] if can_isolate else []), program]


def released_command() -> list[object]:
    """$TRACELAKE_RELEASED, or an installation of 0.1.0 made here from this repository's history."""
    source = f"git+{Path(__file__).resolve().parents[1].as_uri()}@{RELEASED}"
    return [os.environ.get("TRACELAKE_RELEASED") or _installed("released", "tracelake", source)]


def _installed(environment: str, program: str, *requirements: str) -> Path:
    programs = WORK / environment / "bin"
    if not (programs / program).exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        subprocess.run([programs / "pip", "install", "--quiet", *requirements], check=True)
    return programs / program
