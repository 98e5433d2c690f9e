"""`run`, `backfill` and the sensor make the same runs of a root."""

import os
import shutil

import pytest
from invented import prof, put, summary
from lake_users import backfill, capture_again, folder_of, held, probe, sense
from support import run, tracelake

pytestmark = pytest.mark.usefixtures("no_models")
ALL = [0, 1, 2, 3]


def pack(folder, target):
    shutil.make_archive(target, "gztar", folder.parent, folder.name)


@pytest.fixture(scope="module")
def root(template, tmp_path_factory):
    root, job = tmp_path_factory.mktemp("all") / "root", template / "job"
    for name in ("train-1", "train-2", "../outside/a", os.fsdecode(b"gbk\xd1\xb5")):
        capture_again(job, root / name, 0, [0])
    for name, target in {"latest": "train-2", "current": "../outside/a", "linked": "../outside/a", "up": ".."}.items():
        (root / name).symlink_to(target)
    for rank in range(2):
        pack(folder_of(job, rank), root / "packed" / "xy"[rank])
        pack(folder_of(job, rank), root / f"packed-hosts/node{rank}/prof")
        pack(folder_of(job, rank), root / f"packed-apart/{'xy'[rank]}/prof")
        capture_again(job, root / f"deep/node{rank}/prof", 0, [rank])
        prof(root / f"msprof/host-{'ab'[rank]}", rank=rank, exports={"op_summary.csv": summary((0, "mm", 1, 1))})
        (root / f"bare/rank{rank}").mkdir(parents=True)
        shutil.copy(next(folder_of(job, rank).rglob("kernel_details.csv")), root / f"bare/rank{rank}")
        shutil.copytree(root / f"bare/rank{rank}", root / "lone" / ("before", "after")[rank])
    capture_again(job, root / "deep/node0/prof", 0, [2])
    probe(root / "accuracy", 1, ranks=(0, 1), steps=(0, 1))
    put(root / "accuracy/step0/rank0/construct.json", "{}" + " " * 3000)
    put(root / "train-2/lake.json", '{"depth": 3}')
    for name in ("logs/loss.csv", "logs/old/metrics.db", "logs/rank0.json", "train-1/logs/loss.csv"):
        put(root / name, "step,loss\n1,2\n")
    return root


@pytest.mark.parametrize("make", [run, backfill, sense])
def test_no_job_is_missed_or_multiplied(root, lake, make):
    started = make(root, lake)
    runs = held(lake)
    [gbk] = [name for name in runs if name.startswith("gbk")]
    singles = ("train-1", "train-2", "linked", "lone-before", "lone-after", gbk)
    pairs = ("packed", "packed-hosts", "packed-apart", "msprof", "bare", "accuracy")
    assert runs == {name: [0] for name in singles} | {name: [0, 1] for name in pairs} | {"deep": [0, 1, 2]}
    assert make is not sense or sorted(started) == sorted(runs)


@pytest.mark.parametrize("follow", [backfill, sense])
def test_archives_side_by_side_may_be_several_jobs(job, tmp_path, lake, follow):
    root = tmp_path / "root"
    for name in "abc":
        pack(job, root / "team" / name)
        follow(root, lake)
    pack(put(tmp_path / "logs/loss.txt", "1").parent, root / "logs")
    follow(root, lake)
    assert held(lake) == {"team-a": ALL, "team-b": ALL, "team-c": ALL}


def test_one_of_several_archives_can_be_picked_by_its_name(template, tmp_path, lake):
    for name in "ab":
        pack(folder_of(template / "job", 0), tmp_path / "root/team" / name)
    tracelake("backfill", tmp_path / "root", "--match", "team-b", "--lake", lake, "--workers", 1)
    assert held(lake) == {"team-b": [0]}


@pytest.mark.parametrize("follow", [backfill, sense])
def test_hosts_that_come_and_go_one_at_a_time_are_one_run(template, tmp_path, lake, follow):
    root = tmp_path / "root"
    for host, ranks in enumerate([(0, 1), (2,), (3,)]):
        capture_again(template / "job", root / f"job/node{host}", 0, ranks)
        follow(root, lake)
    assert held(lake) == {"job": ALL}
    for host in range(2):
        shutil.rmtree(root / f"job/node{host}")
        follow(root, lake)
    run(root / "job", lake)
    assert held(lake) == {"job": ALL}


@pytest.mark.parametrize("follow", [backfill, sense])
@pytest.mark.parametrize("is_packed", [True, False])
def test_a_root_may_itself_be_the_job_of_ranks_or_hosts(template, tmp_path, lake, follow, is_packed):
    root, job = tmp_path / "root", template / "job"
    capture_again(job, root / "other", 0, [3])
    for rank in range(3):
        if is_packed:
            pack(folder_of(job, rank), root / f"rank{rank}")
        else:
            capture_again(job, root / f"node{rank}", 0, [rank])
        follow(root, lake)
    assert held(lake) == {"root": [0, 1, 2], "other": [3]}


def test_an_early_hosts_run_stays_if_it_holds_more_than_the_job_does(template, tmp_path, lake):
    job = tmp_path / "root/job"
    backfill(capture_again(template / "job", job / "node0", 0, [0, 1]).parents[1], lake)
    shutil.rmtree(folder_of(job, 0))
    backfill(capture_again(template / "job", job / "node1", 0, [2, 3]).parents[1], lake)
    assert held(lake) == {"job": [1, 2, 3], "job-node0": [0, 1]}
