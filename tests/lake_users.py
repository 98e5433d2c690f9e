"""What people do to dumps and lakes, for the tests of what a lake keeps."""

import json
import os
import shutil
from collections import defaultdict

from invented_dumps import call, tensor, write_probe
from support import rows, tracelake

from tracelake.build.runs import Builder
from tracelake.lake.lake import Lake
from tracelake.upkeep.jobs import Root
from tracelake.upkeep.refresh import refresh
from tracelake.upkeep.watch import Cursor, look

DAY_NS = 86_400 * 10**9


def folder_of(job, rank):
    return next(job.rglob(f"profiler_info_{rank}.json")).parent


def capture_again(template, job, day, ranks=range(4)):
    """The job's ranks as captured on another day, under the same folder names."""
    for rank in ranks:
        target = job / folder_of(template, rank).name
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(folder_of(template, rank), target)
        info = json.loads((path := target / f"profiler_info_{rank}.json").read_text())
        info["end_info"]["collectionTimeEnd"] += round(day * DAY_NS)
        path.write_text(json.dumps(info))
    return job


def probe(job, value, ranks=(0,), steps=(0,)):
    for step in steps:
        for rank in ranks:
            shutil.rmtree(job / f"step{step}/rank{rank}", ignore_errors=True)
            write_probe(job, {"Torch.add.0.forward": call([tensor([1])], tensor([value]))}, rank, step, stack={})
    return job


def held(lake):
    """The ranks of each run."""
    ranks = defaultdict(list)
    for run, rank in rows(lake, "SELECT run, rank FROM ranks ORDER BY ALL"):
        ranks[run].append(rank)
    return ranks


def backfill(root, lake, status=0):
    return tracelake("backfill", root, "--lake", lake, "--workers", 1, status=status)


def sense(root, lake):
    """What the sensor and its job do, until nothing is due. Gives the runs that were started."""
    opened, cursor, started = Lake(lake, create=True), Cursor(), []
    for now in range(5):
        for due in look(Root(root), opened, cursor, 0, now):
            refresh(Builder(opened), due.run, Root(root), due.path)
            started.append(due.run)
    return started


def state_of(path):
    """Of a file or a link. None if it is gone."""
    if path.is_symlink():
        return os.fspath(path.readlink())
    return (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns) if path.exists() else None


def snapshot(folder):
    return {path: state_of(path) for path in folder.rglob("*") if path.is_symlink() or path.is_file()}
