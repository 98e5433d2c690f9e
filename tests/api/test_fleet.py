"""Three captures of one rank, the last on a device that is 25% slow."""

import json
import shutil

import pytest
from receivers import receiver
from support import run, small_job, tracelake

from tracelake import open as open_lake
from tracelake.lake.lake import Lake
from tracelake.simulation import Fault
from tracelake.upkeep.news import send_news
from tracelake.upkeep.webhooks import Webhook


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nights")
    for seed, name in enumerate(["a", "b"]):
        run(small_job(folder / name, dp=1, seed=seed), folder / "lake", "--label", f"commit={name}")
    slow = small_job(folder / "c", dp=1, seed=2, faults=(Fault("compute", rank=0, factor=1.25),))
    return folder / "lake", tracelake("run", slow, "--lake", folder / "lake", "--workers", 1).stdout


def test_one_rank_is_told_that_it_is_slower_than_usual(nights, tmp_path):
    lake, screen = nights
    assert "Kernels of most types take 25% longer than usual" in screen
    page = open_lake(lake).run("c").report(tmp_path / "c.html").read_text()
    assert "Kernels of most types take 25% longer" in page.partition("<h3>Against other runs")[2]
    assert "比平常多 25%" in open_lake(lake).run("c").explain(language="zh")
    assert "usual on this chip" not in open_lake(lake).run("b").explain()


def test_the_fleet_is_the_same_after_gc_and_with_a_stale_or_damaged_digest(nights, tmp_path):
    lake = shutil.copytree(nights[0], tmp_path / "lake", symlinks=True)
    told = json.loads(tracelake("fleet", "--lake", lake, "--format", "json").stdout)
    regression, unusual = told
    assert (regression["began_run"], regression["baseline_run"], regression["causes"][0]["cause"]) == (
        "c",
        "b",
        "MatMulV3",
    )
    assert regression["differences"] == ["label commit: b -> (none)"]
    assert (unusual["topic"], unusual["host"], unusual["device"]) == ("slower_than_usual", "node-0", 0)

    tracelake("gc", "--keep", 1, "--lake", lake)
    sentences = [row["sentence"] for row in told]
    # As a writer leaves it that dies after publishing.
    with Lake(lake).changing("c"):
        assert open_lake(lake).fleet().findings()["sentence"].to_list() == sentences
    for path in lake.glob("overview/*.parquet"):
        path.write_bytes(b"")
    assert open_lake(lake).fleet().findings()["sentence"].to_list() == sentences
    fleet = open_lake(lake).fleet()
    assert unusual["sentence"] in fleet.explain().splitlines() and "MatMulV3" in fleet._repr_html_()


def test_news_is_sent_once(nights, tmp_path):
    lake = Lake(shutil.copytree(nights[0], tmp_path / "lake", symlinks=True))
    with receiver() as server:
        assert send_news(lake, Webhook(server.url)) is send_news(lake, Webhook(server.url)) is None
    [message] = server.taken
    assert "slower than its baseline b" in message["text"]
    assert [finding["topic"] for finding in message["findings"]] == ["regression", "slower_than_usual"]


def test_the_index_shows_the_fleet(nights, tmp_path):
    page = open_lake(nights[0]).report(tmp_path / "index.html").read_text()
    assert "Suspect devices" in page
    assert "Each in the run where it began" in page
