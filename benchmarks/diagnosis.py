"""Scores the diagnosis, and optionally msprof-analyze's votes, on seeded simulated jobs. See docs/diagnosis.md."""

import shutil
import sqlite3
import subprocess
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from diagnosis_jobs import Score, Trial, score, trial

from tracelake.api.building import BuildOptions, build_runs
from tracelake.build.runs import Builder
from tracelake.lake.lake import Lake
from tracelake.simulation import simulate

_TOLERANCE = 0.015


@click.command()
@click.option("--jobs", default=209, show_default=True)
@click.option("--first", default=0, help="Number of the first job.")
@click.option("--seed", default=0)
@click.option("--keep", type=Path, help="Keep the lakes here. A later call then only rebuilds their models.")
@click.option("--peer", type=Path, help="Score this msprof-analyze instead, on the jobs with a rank at fault.")
def main(jobs: int, first: int, seed: int, keep: Path | None, peer: Path | None) -> None:
    trials = (trial(number, seed) for number in range(first, first + jobs))
    if peer:
        votes = [_peer_is_right(peer, one) for one in trials if one.culprits]
        print(f"the top votes are the culprits: {_tally(votes)}")
        return
    scored = [(one, _diagnose(one, keep and keep / f"{seed}-{one.number}")) for one in trials]
    errors = [abs(found.error) for _, found in scored if found.error is not None]
    print(f"verdict, ranks and cause right: {_tally([found.is_right for _, found in scored])}")
    print(f"  with a rank at fault: {_tally([found.is_right for one, found in scored if one.culprits])}")
    print(
        f"nobody accused where no rank is: {_tally([not found.accused for one, found in scored if not one.culprits])}"
    )
    print(f"host call or clock named: {_tally([found.is_named for _, found in scored if found.is_named is not None])}")
    print(f"lost_ns within {_TOLERANCE:.1%} of the job's time: {_tally([error <= _TOLERANCE for error in errors])}")
    print(f"  median error: {sorted(errors)[len(errors) // 2]:.2%}" if errors else "")


def _diagnose(one: Trial, kept: Path | None) -> Score:
    with TemporaryDirectory() as scratch:
        lake = kept or Path(scratch, "lake")
        if kept and (kept / "runs/job/versions").exists():
            outcome = Builder(Lake(lake)).rebuild("job")
        else:
            simulate(one.job, Path(scratch, "job"))
            _, [outcome], _ = build_runs(Path(scratch, "job"), str(lake), BuildOptions())
        found = score(one, lake)
    marks = ["WRONG"] * (not found.is_right) + ["OFF"] * (abs(found.error or 0) > _TOLERANCE)
    marks += ["UNNAMED"] * (found.is_named is False) + list(outcome.errors[:1])
    job, error = one.job, "" if found.error is None else f"{found.error:+.1%}"
    layout = f"{job.tp}x{job.pp}x{job.dp}"
    print(one.number, one.case, one.confounder, layout, found.verdict, found.accused, error, *marks, flush=True)
    return found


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
