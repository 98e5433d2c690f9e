"""`make bench`: `tracelake run` in turn with release 0.1.0 and with msprof-analyze, as whole processes."""

import argparse
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from measuring import (
    LEAN,
    QUESTION,
    TRACELAKE,
    WORK,
    emptied,
    in_turn,
    measure,
    megabytes,
    one_rank,
    peer_command,
    released_command,
    simulated,
)

JOB = f"--tp 1 --pp 4 --dp 8 --steps 4 --layers 10 --microbatches 8 {LEAN} --fault compute:rank=13"
RECIPES = ["slow_rank", "slow_link", "compute_op_sum", "hccl_sum", "cann_api_sum", "cluster_time_summary"]
SAMPLE = Path(__file__).parents[1] / "data_samples"
LAKE = WORK / "lake"
Timed = Callable[[], float]


def first_run(program: Sequence[object], job: Path, *flags: str) -> Timed:
    return lambda: measure([*program, "run", job, "--lake", emptied(LAKE), *flags]).seconds


def of_peer(job: Path, *calls: Sequence[str]) -> Timed:
    # The peer may write into what it reads.
    copy, peer = shutil.copytree(job, emptied(WORK / "copy")), peer_command()

    def timed() -> float:
        (output := emptied(WORK / "peer-output")).mkdir()
        return sum(measure([*peer, *call, "-d", copy, "-o", output, "--force"]).seconds for call in calls)

    return timed


def compare(title: str, job: Path, contenders: dict[str, Timed], repeats: int) -> None:
    """The first contender is the one whose speed is given against the others."""
    times = in_turn(contenders, repeats)
    ours = next(iter(times.values()))
    print(f"\n{title}, {megabytes(job):,.0f} MB; median of {repeats}")
    for name, seconds in times.items():
        ratio = median(theirs / own for own, theirs in zip(ours, seconds, strict=True))
        remark = f"the first is {ratio:.2f} times as fast" * (seconds is not ours)
        print(f"  {name:28}{median(seconds):6.2f} s ({min(seconds):.2f} to {max(seconds):.2f})   {remark}", flush=True)


def releases(job: Path) -> dict[str, Timed]:
    return {"tracelake run": first_run(TRACELAKE, job), "0.1.0": first_run(released_command(), job)}


def cluster_job(form: str) -> Path:
    return simulated(f"base-{form}", f"{JOB} --dump-format {form}")


def clusters(form: str, repeats: int) -> None:
    job = cluster_job(form)
    peer = {"peer: cluster -m all": of_peer(job, ["cluster", "-m", "all"])}
    compare(f"32 ranks as {form}", job, releases(job) | peer, repeats)


def first_look(repeats: int) -> None:
    job = simulated("base-stacks", f"{JOB} --modules --dump-format text")
    ours, peer = first_run(TRACELAKE, job, "--traces", "none"), of_peer(job, ["cluster", "-m", "all"])
    compare("32 ranks with Python frames", job, {"run --traces none": ours, "peer: cluster -m all": peer}, repeats)


def questions(repeats: int) -> None:
    """What follows a first run. The peer's recipes each answer one question, and read databases only."""
    job = cluster_job("db")
    first_run(TRACELAKE, job)()
    contenders = {
        "tracelake sql": lambda: measure([*TRACELAKE, "sql", QUESTION, "--lake", LAKE]).seconds,
        "rerun, nothing changed": lambda: measure([*TRACELAKE, "run", job, "--lake", LAKE]).seconds,
        "peer: six recipes": of_peer(job, *(["cluster", "-m", recipe] for recipe in RECIPES)),
    }
    compare(f"A lake of {megabytes(LAKE):.0f} MB from 32 ranks as db", job, contenders, repeats)


if __name__ == "__main__":
    parts: dict[str, Callable[[int], None]] = {
        "text": lambda repeats: clusters("text", repeats),
        "db": lambda repeats: clusters("db", repeats),
        "small": lambda repeats: compare("A small capture", small, releases(small), repeats),
        "large": lambda repeats: compare("One rank", job := one_rank(200), releases(job), repeats),
        "first-look": first_look,
        "questions": questions,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--small", type=Path, default=SAMPLE, help="a capture of your own, in place of the sample")
    arguments = parser.parse_args()
    small = arguments.small.resolve()
    WORK.mkdir(parents=True, exist_ok=True)
    # The first run ever also parses the models into their cache.
    for warm_up in releases(SAMPLE).values():
        warm_up()
    for name in arguments.parts or parts:
        parts[name](arguments.repeats)
