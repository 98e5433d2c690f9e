"""Scores the diagnosis, and optionally msprof-analyze's votes, on seeded simulated jobs. See docs/diagnosis.md."""

import shutil
import sqlite3
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import shaped_jobs
from diagnosis_jobs import Score, Trial, score, trial

from tracelake.api.building import BuildOptions, build_runs
from tracelake.api.reading import Run
from tracelake.build.runs import Builder
from tracelake.lake.lake import Lake
from tracelake.simulation import Change, duration_with, simulate

_TOLERANCE = 0.015
_WHATIF_TOLERANCE = 0.03


@click.command()
@click.option("--jobs", default=209, show_default=True)
@click.option("--first", default=0, help="Number of the first job.")
@click.option("--seed", default=0)
@click.option("--shapes", is_flag=True, help="Jobs of other shapes than Megatron's.")
@click.option("--whatif", is_flag=True, help="Also predict 12 changes to each job.")
@click.option("--keep", type=Path, help="Keep the lakes here. A later call then only rebuilds their models.")
@click.option("--peer", type=Path, help="Score this msprof-analyze instead, on the jobs with a rank at fault.")
def main(jobs: int, first: int, seed: int, shapes: bool, whatif: bool, keep: Path | None, peer: Path | None) -> None:
    trials = ((shaped_jobs.trial if shapes else trial)(number, seed) for number in range(first, first + jobs))
    if peer:
        votes = [_peer_is_right(peer, one) for one in trials if one.culprits]
        print(f"the top votes are the culprits: {_tally(votes)}")
        return
    misses: list[tuple[float, bool]] | None = [] if whatif else None
    scored = [(one, _diagnose(one, keep and keep / f"{shapes}-{seed}-{one.number}", misses)) for one in trials]
    errors = [abs(found.error) for _, found in scored if found.error is not None]
    print(f"verdict, ranks and cause right: {_tally([found.is_right for _, found in scored])}")
    print(f"  with a rank at fault: {_tally([found.is_right for one, found in scored if one.culprits])}")
    print(
        f"nobody accused where no rank is: {_tally([not found.accused for one, found in scored if not one.culprits])}"
    )
    print(f"host call or clock named: {_tally([found.is_named for _, found in scored if found.is_named is not None])}")
    print(f"lost_ns within {_TOLERANCE:.1%} of the job's time: {_tally([error <= _TOLERANCE for error in errors])}")
    print(f"  median error: {sorted(errors)[len(errors) // 2]:.2%}" if errors else "")
    print(f"no innocent rank named: {_tally([found.accused.keys() <= one.culprits.keys() for one, found in scored])}")
    if misses:
        print(f"whatif within {_WHATIF_TOLERANCE:.0%}: {_tally([miss <= _WHATIF_TOLERANCE for miss, _ in misses])}")
        print(f"  the truth within its bounds, to 1%: {_tally([is_bounded for _, is_bounded in misses])}")


def _diagnose(one: Trial, kept: Path | None, misses: list[tuple[float, bool]] | None) -> Score:
    with TemporaryDirectory() as scratch:
        lake = kept or Path(scratch, "lake")
        if kept and (kept / "runs/job/versions").exists():
            outcome = Builder(Lake(lake)).rebuild("job")
        else:
            simulate(one.job, Path(scratch, "job"))
            _, [outcome], _ = build_runs(Path(scratch, "job"), str(lake), BuildOptions())
        found = score(one, lake)
        if misses is not None:
            misses += _prediction_misses(one, Run(Lake(lake), outcome.version))
    marks = ["WRONG"] * (not found.is_right) + ["OFF"] * (abs(found.error or 0) > _TOLERANCE)
    marks += ["UNNAMED"] * (found.is_named is False) + list(outcome.errors[:1])
    job, error = one.job, "" if found.error is None else f"{found.error:+.1%}"
    layout = f"{job.tp}x{job.pp}x{job.dp}"
    print(one.number, one.case, one.confounder, layout, found.verdict, found.accused, error, *marks, flush=True)
    return found


def _prediction_misses(one: Trial, run: Run) -> Iterator[tuple[float, bool]]:
    """Kernels, host and transfers, twice as fast and as slow, on one rank and on all."""
    has_host = run.table("replay_fidelity")["ranks_with_host"].item() == one.job.world_size
    levers = ["kernels", "transfers", *["host"] * has_host]
    for lever, factor, ranks in product(levers, (0.5, 2), ((), (one.number % one.job.world_size,))):
        truth = duration_with(one.job, Change(**{lever: factor}, ranks=ranks))
        found = run.whatif(**{lever: factor}, ranks=ranks or None)
        miss = abs(found.predicted_ns / truth - 1)
        if miss > _WHATIF_TOLERANCE:
            print(f"  {one.number}: {lever} x {factor} on {ranks or 'all'} is {miss:.1%} off")
        yield miss, 0.99 * found.low_ns <= truth <= 1.01 * found.high_ns


def _peer_is_right(peer: Path, one: Trial) -> bool:
    """It reads only databases, so it gets the same job in that form."""
    with TemporaryDirectory() as scratch:
        dumps, output = Path(scratch, "job"), Path(scratch, "output")
        simulate(replace(one.job, dump_format="db"), dumps)
        command = [shutil.which(peer) or peer, "cluster", "-m", "slow_rank", "-d", dumps, "-o", output]
        subprocess.run(command, capture_output=True, check=False, timeout=600)
        votes: dict[int, int] = {}
        for file in output.rglob("cluster_analysis.db"):
            with closing(sqlite3.connect(file)) as database:
                if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'SlowRank'").fetchall():
                    votes = dict(database.execute("SELECT CAST(rankId AS INTEGER), slowAffectCount FROM SlowRank"))
    fewest = min(votes.get(rank, 0) for rank in one.culprits)
    is_right = fewest > max((count for rank, count in votes.items() if rank not in one.culprits), default=0)
    print(one.number, one.case, one.confounder, sorted(one.culprits), votes, "right" * is_right, flush=True)
    return is_right


def _tally(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / max(len(outcomes), 1):.1%})"


if __name__ == "__main__":
    main()
