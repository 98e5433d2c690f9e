"""Every command in any order, while dumps come and go among foreign files. TRACELAKE_HISTORIES sets how many."""

import os
import shutil
from itertools import count

import polars as pl
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from invented import put
from lake_users import DAY_NS, capture_again, folder_of, snapshot, state_of
from support import rows, tracelake

from tracelake.lake.lake import Lake

JOBS, RANKS = st.sampled_from(["a", "b"]), st.integers(0, 3)
FILES = st.sampled_from(["kernel_details.csv", "communication.json", "step_trace_time.csv", "profiler_info_*.json"])
PLACES = st.sampled_from(
    [
        ".",
        "..",
        "runs",
        "runs/{}",
        "runs/{}/scratch",
        "runs/{}/receipts",
        "runs/{}/versions",
        "runs/{}/.hidden",
        "runs/mine",
        "data",
        "data/run={}",
        "tables",
        "tables/kernels/run={}",
        "tables/kernels/run={}/rank=0",
        "empty",
        "seen",
        "queue",
        "damaged",
        "overview",
        "user_models",
        "tables/runs",
        "tables/mine",
        "runs/{}/pins",
        "../root",
        "../root/{}",
    ]
)
NAMES = st.sampled_from(["notes.txt", ".env", "1.json", "mine.parquet", "0123456789ab", "report.html"])
# A rank of a capture, with enough of its rows to see a loss.
HELD = f"""
SELECT run, rank, regexp_extract(run, '^[ab]'), round((captured_ns - $start) / {DAY_NS})::INT,
  (SELECT count(*) FROM kernels AS k WHERE (k.run, k.rank) = (ranks.run, ranks.rank))
  + (SELECT count(*) FROM reported_communication AS c WHERE (c.run, c.rank) = (ranks.run, ranks.rank))
  + (SELECT count(*) FROM reported_steps AS s WHERE (s.run, s.rank) = (ranks.run, ranks.rank))
FROM ranks"""


class Users(RuleBasedStateMachine):
    def __init__(self, template, folder):
        super().__init__()
        self.template, self.folder, self.root, self.lake = template / "job", folder, folder / "root", folder / "lake"
        [(self.start,)] = rows(template / "lake", "SELECT min(captured_ns) FROM ranks")
        self.whole = {rank: size for _, rank, *_, size in rows(template / "lake", HELD, start=self.start)}
        self.outside = shutil.copytree(template / "lake", folder / "outside", symlinks=True)
        self.foreign = snapshot(self.outside)
        # Each of these is a set of (job, day, rank).
        self.ingested, self.dropped, self.there, self.harmed = set(), set(), set(), set()
        self.labels, self.pins, self.factor = {}, set(), None
        self.today, self.numbers = {"a": 0, "b": 0}, count()

    def command(self, *arguments, status=0):
        dumps = snapshot(self.root)
        tracelake(*arguments, "--lake", self.lake, status=status)
        assert snapshot(self.root) == dumps

    def held(self):
        return {(job, day, rank): (run, size) for run, rank, job, day, size in rows(self.lake, HELD, start=self.start)}

    def pick(self, dumps, number):
        return sorted(dumps)[number % len(dumps)]

    def forget(self, job, rank):
        self.there, self.harmed = ({d for d in dumps if d[::2] != (job, rank)} for dumps in (self.there, self.harmed))

    def folder_at(self, job, rank):
        return self.root / job / folder_of(self.template, rank).name

    @initialize()
    def begin(self):
        for job, rank in [("a", 0), ("a", 1), ("a", 2), ("b", 0)]:
            self.a_rank_arrives(job, rank)
        self.backfill()

    @rule(job=JOBS, rank=RANKS)
    def a_rank_arrives(self, job, rank):
        capture_again(self.template, self.root / job, self.today[job], [rank])
        self.forget(job, rank)
        self.there.add((job, self.today[job], rank))

    @rule(job=JOBS, ranks=st.sets(RANKS, min_size=1))
    def the_job_is_captured_again(self, job, ranks):
        self.today[job] += 1
        for rank in range(4):
            self.a_rank_goes(job, rank)
        for rank in ranks:
            self.a_rank_arrives(job, rank)

    @rule(job=JOBS, rank=RANKS)
    def a_rank_goes(self, job, rank):
        shutil.rmtree(self.folder_at(job, rank), ignore_errors=True)
        self.forget(job, rank)

    @precondition(lambda self: self.there & self.ingested)
    @rule(number=RANKS, name=FILES, is_emptied=st.booleans())
    def a_file_goes(self, number, name, is_emptied):
        job, day, rank = self.pick(self.there & self.ingested, number)
        for path in self.folder_at(job, rank).rglob(name):
            path.write_bytes(b"") if is_emptied else path.unlink()
            self.harmed.add((job, day, rank))

    @rule(
        place=PLACES,
        job=JOBS,
        name=NAMES,
        to=st.none() | st.sampled_from(["lake.json", "data/run=job", "runs/job", "gone"]),
    )
    def a_stranger_leaves_something(self, place, job, name, to):
        path = self.lake / place.format(job) / name
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(self.outside / to) if to else put(path, "mine")
            self.foreign[path] = state_of(path)

    @rule(job=JOBS)
    def run(self, job):
        dumps = {dump for dump in self.there if dump[0] == job}
        if dumps:
            self.command(
                "run", self.root / job, "--workers", 1, "--format", "json", status=(0, 3) if self.harmed else 0
            )
            self.ingested |= dumps
            self.dropped -= dumps

    @precondition(lambda self: self.there)
    @rule()
    def backfill(self):
        self.command("backfill", self.root, "--workers", 1, status=(0, 3) if self.harmed else 0)
        gone = {dump[:2] for dump in self.dropped} - {dump[:2] for dump in self.ingested}
        self.ingested |= {dump for dump in self.there - self.dropped if dump[:2] not in gone}

    @rule()
    def rebuild(self):
        self.command("rebuild", "--workers", 1, "--set", f"job=name{next(self.numbers)}")

    @rule(has_more_columns=st.booleans())
    def a_model_changes(self, has_more_columns):
        self.factor = next(self.numbers) + 1
        text = f"SELECT rank, {self.factor} AS factor{', 0 AS more' * has_more_columns} FROM ranks"
        put(self.folder / "models/mine.sql", text)
        self.command("rebuild", *Lake(self.lake).runs()[:1], "--models", self.folder / "models", "--workers", 1)

    @precondition(lambda self: self.ingested)
    @rule(number=RANKS, value=st.sampled_from(["", "x", "it's"]))
    def label(self, number, value):
        run, _ = self.held()[self.pick(self.ingested, number)]
        self.command("label", run, f"note={value}")
        self.labels[run] = value

    @precondition(lambda self: self.ingested)
    @rule(number=RANKS)
    def a_pinned_version_outlasts_gc_and_is_restored(self, number):
        run, _ = self.held()[self.pick(self.ingested, number)]
        before = Lake(self.lake).version(run)
        self.command("pin", run)
        self.pins.add((run, before.number))
        self.command("rebuild", run, "--workers", 1, "--set", f"job=name{next(self.numbers)}")
        self.gc(keep=1)
        self.command("restore", f"{run}@{before.number}")
        assert Lake(self.lake).version(run).tables == before.tables

    @precondition(lambda self: self.ingested)
    @rule(number=RANKS, is_anonymous=st.booleans())
    def a_run_is_sent_and_comes_back(self, number, is_anonymous):
        run, _ = self.held()[self.pick(self.ingested, number)]
        sent = self.folder / f"sent{next(self.numbers)}"
        self.command("export", run, "--to", "lake", "-o", sent, *["--anonymous"] * is_anonymous, status=(0, 3))
        self.command("import", sent, "--name", "copy", "--workers", 1, status=(0, 3))
        counted = "SELECT rank, count(*) FROM kernels WHERE run = $run GROUP BY 1 ORDER BY 1"
        assert rows(self.lake, counted, run="copy") == rows(self.lake, counted, run=run)
        self.command("drop", "copy")

    @rule(keep=st.integers(1, 3))
    def gc(self, keep):
        self.command("gc", "--keep", keep)

    @rule(pattern=st.sampled_from(["empty/*.parquet", "runs/[ab]/source.json", "lake.json", "data/*/run_health-*"]))
    def a_power_cut_is_repaired(self, pattern):
        # A pinned version would keep its damage.
        while self.pins:
            self.command("pin", "{}@{}".format(*self.pins.pop()), "--remove")
        for path in set(self.lake.glob(pattern)) - self.foreign.keys():
            path.write_bytes(b"")
        self.command("verify", "--repair", status=(0, 3))
        self.command("rebuild", "--workers", 1)
        self.gc(keep=1)
        self.command("verify")

    @precondition(lambda self: self.ingested)
    @rule(number=RANKS, form=st.sampled_from(["xlsx", "perfetto"]))
    def export(self, number, form):
        run, _ = self.held()[self.pick(self.ingested, number)]
        self.command(
            "export", run, "--to", form, "-o", self.folder / f"exported.{'xlsx' if form == 'xlsx' else 'json'}"
        )

    @precondition(lambda self: self.ingested)
    @rule(number=RANKS, is_whole=st.booleans())
    def drop(self, number, is_whole):
        held, dump = self.held(), self.pick(self.ingested, number)
        self.command("drop", held[dump][0], *([] if is_whole else ["--ranks", dump[2]]))
        dumps = {other for other in held if held[other][0] == held[dump][0]} if is_whole else {dump}
        self.ingested -= dumps
        runs = Lake(self.lake).runs()
        self.labels = {run: value for run, value in self.labels.items() if run in runs}
        self.pins = {pin for pin in self.pins if pin[0] in runs}
        self.dropped |= dumps
        # What a dump with files missing gives when it is read anew is not what this test is about.
        for job, _, rank in dumps & self.harmed:
            self.a_rank_goes(job, rank)

    @invariant()
    def no_foreign_file_changes(self):
        assert {path: state_of(path) for path in self.foreign} == self.foreign
        assert snapshot(self.outside).keys() <= self.foreign.keys()

    @invariant()
    def other_tools_see_every_run_and_one_definition(self):
        def plain(table):
            files = sorted(set(self.lake.glob(f"tables/{table}/**/*.parquet")) - self.foreign.keys())
            return pl.read_parquet(files, hive_partitioning=False)

        lake = Lake(self.lake)
        assert all(number in lake.version_numbers(run) for run, number in self.pins)
        if newest := {run: lake.version_numbers(run)[-1] for run in lake.runs()}:
            assert dict(plain("runs")["run", "version"].rows()) == newest
            assert dict(plain("run_labels")["run", "value"].rows()) == {r: v for r, v in self.labels.items() if v}
        if newest and self.factor:
            expected = {(run, self.factor) for run in newest}
            assert set(plain("mine")["run", "factor"].rows()) == expected
            assert set(rows(self.lake, "SELECT run, factor FROM mine")) == expected

    @invariant()
    def every_rank_is_held_whole_and_once_and_each_capture_is_one_run(self):
        held = self.held()
        assert {dump: size for dump, (_, size) in held.items()} == {dump: self.whole[dump[2]] for dump in self.ingested}
        assert rows(self.lake, "SELECT count(*) FROM ranks") == [(len(held),)]
        runs = {(dump[:2], run) for dump, (run, _) in held.items()}
        assert len(runs) == len(dict(runs)) == len(Lake(self.lake).runs())


@pytest.mark.filterwarnings("ignore:.*keeps what was read")
def test_no_foreign_file_changes_and_no_rank_is_lost_unasked(template, tmp_path_factory):
    histories = int(os.environ.get("TRACELAKE_HISTORIES", "4"))
    chosen = settings(max_examples=histories, stateful_step_count=20, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Users(template, tmp_path_factory.mktemp("users")), settings=chosen)


def test_a_history_that_has_every_command_on_versions(template, tmp_path):
    """A few random histories leave most rules out."""
    users = Users(template, tmp_path)
    users.begin()
    for step in (
        lambda: users.a_stranger_leaves_something("tables/mine", "a", "notes.txt", None),
        lambda: users.a_model_changes(has_more_columns=False),
        lambda: users.label(0, "it's"),
        lambda: users.a_pinned_version_outlasts_gc_and_is_restored(0),
        lambda: users.a_run_is_sent_and_comes_back(3, is_anonymous=True),
        lambda: users.a_model_changes(has_more_columns=True),
        lambda: users.a_power_cut_is_repaired("data/*/run_health-*"),
        lambda: users.drop(0, is_whole=True),
        users.backfill,
    ):
        step()
        users.no_foreign_file_changes()
        users.other_tools_see_every_run_and_one_definition()
        users.every_rank_is_held_whole_and_once_and_each_capture_is_one_run()
