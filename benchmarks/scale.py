"""How time and memory grow: with the size of a trace, the number of ranks, and the number of runs."""

import argparse
import shutil
import time
from pathlib import Path
from statistics import median

from measuring import LEAN, QUESTION, TRACELAKE, WORK, emptied, measure, megabytes, one_rank, simulated

from tracelake.lake.lake import Lake
from tracelake.upkeep.jobs import Root
from tracelake.upkeep.seen import mark_seen
from tracelake.upkeep.watch import Cursor, look


def _run(job: Path) -> str:
    found = measure([*TRACELAKE, "run", job, "--lake", emptied(WORK / "lake")], watch_memory=True)
    return f"{found.seconds:6.1f} s  {found.process_mb:,.0f} MB a process, {found.total_mb:,.0f} MB in all"


def traces() -> None:
    """One rank, with a trace of about 50 MB, ten times that, and a hundred times."""
    for steps in (10, 100, 1000):
        job = one_rank(steps)
        print(f"trace of {next(job.rglob('trace_view.json')).stat().st_size / 1e6:7,.0f} MB  {_run(job)}", flush=True)


def ranks() -> None:
    for pp, dp in ((2, 51), (2, 512)):
        flags = f"--tp 1 --pp {pp} --dp {dp} --steps 3 --layers 2 --microbatches 4 --devices-per-host 8 {LEAN}"
        job = simulated(f"ranks-{pp * dp}", f"{flags} --dump-format db --fault compute:rank=13")
        print(f"{pp * dp:5,} ranks, {megabytes(job):5,.0f} MB  {_run(job)}", flush=True)


def runs() -> None:
    """A backfill of 200 small runs, then a query on one of them."""
    job = simulated(
        "small", f"--tp 1 --pp 1 --dp 2 --steps 2 --layers 1 --microbatches 1 {LEAN} --dump-format db --fault none"
    )
    query = QUESTION.replace("GROUP BY", "WHERE run = 'job-0' GROUP BY")
    for count in (1, 200):
        root, lake = emptied(WORK / "root"), emptied(WORK / "lake")
        for number in range(count):
            shutil.copytree(job, root / f"job-{number}")
        seconds = measure([*TRACELAKE, "backfill", root, "--lake", lake]).seconds
        asking = median(measure([*TRACELAKE, "sql", query, "--lake", lake]).seconds for _ in range(7))
        print(f"{count:3} runs: backfill {seconds:.0f} s, a query on one run {asking:.2f} s", flush=True)


def ticks() -> None:
    """The sensor over 10,000 runs of 8 ranks that the lake has seen, when one more arrives."""
    root, lake = emptied(WORK / "root"), Lake(emptied(WORK / "lake"), create=True)

    def drop(name: str) -> None:
        for rank in range(8):
            (output := root / name / f"rank{rank}" / "ASCEND_PROFILER_OUTPUT").mkdir(parents=True)
            for file in (output.parent / f"profiler_info_{rank}.json", output / "kernel_details.csv"):
                file.touch()

    for number in range(10_000):
        drop(f"job{number}")
    for job in Root(root).walk():
        lake.store.create(f"seen/{job.name}@{job.stamp()}", b"")
    drop("zebra")
    cursor, seconds, found_at = Cursor(), [], None
    while not seconds or cursor.all_after:
        began = time.perf_counter()
        for due in look(Root(root), lake, cursor, 0, time.time()):
            mark_seen(lake, due.run, due.stamp)
            found_at = len(seconds) + 1
        seconds.append(time.perf_counter() - began)
    print(f"10,000 runs: longest tick {max(seconds):.1f} s, new job due at tick {found_at}, a round in {len(seconds)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (traces, ranks, runs, ticks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    WORK.mkdir(parents=True, exist_ok=True)
    for name in parser.parse_args().parts or parts:
        parts[name]()
