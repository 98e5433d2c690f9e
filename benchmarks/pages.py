"""How quickly `tracelake serve` answers in Chromium: on 1,024 ranks, and on a rank of 2 million kernels."""

import argparse
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil
from measuring import LEAN, TRACELAKE, WORK, emptied, measure, simulated
from msgspec.structs import replace
from playwright.sync_api import Page, sync_playwright

from tracelake.duck import connect, literal
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Piece
from tracelake.lake.relations import select_from

KERNELS = 2_000_000
# What a timeline and its details read, with the columns that number their rows.
REPEATED = {
    "kernels": ("kernel_id", "connection_id"),
    "kernel_origins": ("kernel_id",),
    "framework_calls": ("queue_id",),
    "api_calls": ("connection_id",),
    "device_tasks": ("connection_id",),
    "idle_gaps": (),
}
INSTANTS = ("start_ns", "launch_ns", "issued_ns", "operator_ns")


def lake_of(name: str, flags: str, finish: Callable[[Lake], None] = lambda lake: None) -> Path:
    """Kept between benchmarks."""
    folder = WORK / name
    if not folder.exists():
        aside = emptied(WORK / f"{name}.partial")
        measure([*TRACELAKE, "run", simulated(f"{name}-dumps", f"{flags} {LEAN} --dump-format db"), "--lake", aside])
        finish(Lake(aside))
        aside.rename(folder)
    return folder


def lengthen(lake: Lake) -> None:
    """Repeats a rank's spans in time, which is far cheaper than simulating and reading a dump of that size."""
    version = lake.version(lake.runs()[0])
    tables, copies = dict(version.tables), -(-KERNELS // version.tables["kernels"].rows)
    rows = {name: select_from(lake.store, [tables[name]]) for name in REPEATED}
    with connect() as connection:
        length = f"SELECT max(start_ns + duration_ns) - min(start_ns) FROM ({rows['framework_calls']})"
        [(period_ns,)] = connection.execute(length).fetchall()
        for name, numbers in REPEATED.items():
            steps = dict.fromkeys(numbers, 10**7) | {one: period_ns for one in INSTANTS if one in tables[name].columns}
            shifted = ", ".join(f"{column} + {{0}}::BIGINT * {step} AS {column}" for column, step in steps.items())
            parts = map(f"SELECT * REPLACE ({shifted}) FROM {name}".format, range(copies))
            file = WORK / "repeated.parquet"
            connection.execute(f"CREATE TABLE {name} AS {rows[name]}")
            [(count,)] = connection.execute(f"COPY ({' UNION ALL '.join(parts)}) TO {literal(str(file))}").fetchall()
            piece = Piece("repeated", (lake.keep(version.run, name, file, count),), rank=0)
            tables[name] = replace(tables[name], pieces=(piece,))
    lake.publish(replace(version, tables=tables))


@contextmanager
def opened(lake: Path) -> Iterator[Page]:
    """The page of the lake's one run, with all its figures drawn."""
    version = Lake(lake).version(Lake(lake).runs()[0])
    counts = (f"{version.tables[name].rows:,} {name}" for name in ("ranks", "kernels", "framework_calls", "api_calls"))
    print(", ".join(counts))
    command = [*TRACELAKE, "serve", "--port", "0", "--lake", lake]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(300_000)
            address = f"{server.stdout.readline().strip()}runs/{version.run}"
            began = time.perf_counter()
            page.goto(address, wait_until="commit")
            page.wait_for_selector("h1")
            print(f"  the verdict shows after {time.perf_counter() - began:.1f} s", flush=True)
            page.wait_for_selector("body[data-state=ready]")
            page.wait_for_selector("[aria-busy=true]", state="detached")
            print(f"  all figures after {time.perf_counter() - began:.1f} s", flush=True)
            yield page
            assert not page.locator(".failed").count()
            status = dict(line.split(":") for line in Path(f"/proc/{server.pid}/status").read_text().splitlines())
            print(f"  the server's peak: {int(status['VmHWM'].split()[0]) * 1024 / 1e6:,.0f} MB")
        finally:
            server.terminate()


def seconds_until_drawn(page: Page, action: str, busy: str) -> float:
    """By the browser's clock, from a piece of script until nothing matches `busy` and the next frame has come."""
    frame = "await new Promise(requestAnimationFrame)"
    waiting = f"do {frame}; while (document.querySelector('{busy}')); {frame}"
    timed = f"const began = performance.now(); {action}; {waiting}; return performance.now() - began"
    return page.evaluate(f"async () => {{ {timed} }}") / 1000


def cpu_seconds() -> float:
    """Of the server and the browser so far. On a busy machine it says more than the clock does."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def report(what: str, seconds: list[float]) -> None:
    print(f"  {what}: median {median(seconds):.2f} s, at most {max(seconds):.2f} s, of {len(seconds)}", flush=True)


def ranks() -> None:
    flags = "--tp 1 --pp 2 --dp 512 --steps 3 --layers 2 --microbatches 4 --fault compute:rank=13"
    with opened(lake_of("pages-ranks", f"{flags} --devices-per-host 8")) as page:
        seconds, cpu = [], []
        for rank in range(100, 1024, 100):
            click = f"document.querySelectorAll('#figure-hosts .tiles button')[{rank}].click()"
            before = cpu_seconds()
            seconds.append(seconds_until_drawn(page, click, "#drill[aria-busy=true], .stage[aria-busy=true]"))
            cpu.append(cpu_seconds() - before)
            assert page.input_value("#figure-drill_tracks input[name=ranks]").startswith(f"{rank},")
            page.wait_for_selector("[aria-busy=true]", state="detached")
        report("a rank opens, with its timeline and all figures but the flame graph", seconds)
        report("the CPU time of that, in the server and the browser together", cpu)


def kernels() -> None:
    flags = "--tp 1 --pp 1 --dp 1 --steps 10 --layers 11 --microbatches 8 --fault none"
    with opened(lake_of("pages-kernels", flags, lengthen)) as page:
        page.click("#figure-drill_tracks button:text-is('Whole capture')")
        page.wait_for_selector("[aria-busy=true]", state="detached")
        press = "[...document.querySelectorAll('#figure-drill_tracks button')].find(b => b.textContent == '{}').click()"
        signs = ["+"] * 20 + ["\N{MINUS SIGN}"] * 20
        report("a zoom redraws", [seconds_until_drawn(page, press.format(s), ".stage[aria-busy=true]") for s in signs])
        page.fill("input[name=find]", "MatMul")
        page.press("input[name=find]", "Enter")
        page.wait_for_selector(".inspector[aria-busy=false]")


if __name__ == "__main__":
    parts = {"ranks": ranks, "kernels": kernels}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    chosen = parser.parse_args().part
    WORK.mkdir(exist_ok=True)
    for name, part in parts.items():
        if chosen in (None, name):
            part()
