"""`make bench`: tracelake and msprof-analyze in turn on the same simulated jobs, as whole processes."""

import argparse
import json
import shutil
from pathlib import Path
from statistics import median

from measuring import TRACELAKE, WORK, emptied, measure, megabytes, peer_command, simulated

LEAN = "--no-counters --no-memory --no-modules --no-marks"
BASE_JOB = f"--tp 1 --pp 4 --dp 8 --steps 4 --layers 10 --microbatches 8 {LEAN} --fault compute:rank=13"
RECIPES = ["slow_rank", "slow_link", "compute_op_sum", "hccl_sum", "cann_api_sum", "cluster_time_summary"]
QUESTION = "SELECT rank, avg(computing_ns) FROM step_times GROUP BY rank ORDER BY 2 DESC LIMIT 3"


def compare(form: str, repeats: int) -> None:
    job = simulated(f"base-{form}", f"{BASE_JOB} --dump-format {form}")
    # The peer may write into what it reads.
    copy, peer, lake = shutil.copytree(job, emptied(WORK / "copy")), peer_command(), WORK / "lake"
    run = [*TRACELAKE, "run", copy, "--lake", lake]

    def first_run(**options: bool) -> float:
        emptied(lake)
        return measure(run, **options).seconds

    def of_peer(*arguments: object) -> float:
        return measure([*peer, *arguments, "-d", copy, "-o", WORK / "peer-output", "--force"]).seconds

    # The first run ever also parses the models into their cache.
    first_run()
    ours, clusters, others = [], [], []
    for _ in range(repeats):
        ours.append(first_run())
        emptied(WORK / "peer-output").mkdir()
        clusters.append(of_peer("cluster", "-m", "all"))
        others.append([of_peer("advisor", "all")] if form == "text" else [of_peer("cluster", "-m", m) for m in RECIPES])
    first, cluster = median(ours), median(clusters)
    whole = median(seconds + sum(more) for seconds, more in zip(clusters, others, strict=True))
    again = median(measure(run).seconds for _ in range(repeats))
    question = median(measure([*TRACELAKE, "sql", QUESTION, "--lake", lake]).seconds for _ in range(3 * repeats))
    size = megabytes(lake)
    _change_one_rank(copy)
    changed = measure([*run, "--format", "json"])
    read = json.loads(changed.output.splitlines()[-1])["ranks_converted"]
    emptied(lake)
    memory = measure(run, watch_memory=True)
    theirs = measure(
        [*peer, "cluster", "-m", "all", "-d", copy, "-o", WORK / "peer-output", "--force"], watch_memory=True
    )

    more = "advisor all" if form == "text" else "six recipes"
    # The peer's recipes, each of which answers one question, read databases only.
    asking = f"a recipe of the peer: {median(others[0]) / question:.1f} times as long" if form == "db" else ""
    print(f"\n{form}: {megabytes(job):,.0f} MB of dumps, median of {repeats}")
    for work, seconds, remark in [
        ("tracelake run", first, f"{memory.total_mb:,.0f} MB of memory in all"),
        ("peer: cluster -m all", cluster, f"{cluster / first:.1f} times as long, {theirs.total_mb:,.0f} MB"),
        (f"peer: that and {more}", whole, f"{whole / first:.1f} times as long"),
        ("rerun, nothing changed", again, f"{again / first:.0%} of the first run"),
        ("rerun, one rank changed", changed.seconds, f"{read} rank(s) read"),
        ("tracelake sql", question, asking),
    ]:
        print(f"  {work:28}{seconds:6.2f} s   {remark}")
    print(f"  the lake has {size:.1f} MB, {size / megabytes(job):.1%} of the dumps")


def _change_one_rank(job: Path) -> None:
    with min(job.glob("*/profiler_metadata.json")).open("a") as file:
        file.write("\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--form", choices=["text", "db"], action="append")
    arguments = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    for form in arguments.form or ["text", "db"]:
        compare(form, arguments.repeats)
