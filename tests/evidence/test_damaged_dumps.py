"""A faulty dump that has lost files, or parts of them, gives its true fault or says that it cannot tell.

`TRACELAKE_DAMAGES=60` tries that many of each kind.
"""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from invented_dumps import Trace, call, tensor, write_probe
from support import small_job

import tracelake
from tracelake.simulation import Fault

pytestmark = pytest.mark.filterwarnings("ignore::tracelake.errors.MissingRowsWarning")
tries = settings(max_examples=int(os.environ.get("TRACELAKE_DAMAGES", "5")), phases=[Phase.generate])
X = np.array([1.0, -2.0, 3.0, 4.0])
PROFILES = {
    "late_compute": (Fault("compute", rank=2, factor=1.5, steps=(3, 4)), {}),
    "data_loading": (Fault("data_loading", rank=2, factor=1.5), {"trace": True}),
    "link": (Fault("link", rank=2, factor=8), {"trace": True}),
    "database": (Fault("compute", rank=2, factor=1.5), {"dump_format": "db"}),
}


def damages(job):
    """One to three times: a file, or that file of every rank, is deleted, or cut at a byte or at the end of a line."""
    files = sorted(str(path.relative_to(job)) for path in job.rglob("*") if path.is_file())
    # Hypothesis favours small numbers, and a cut should fall anywhere.
    shares = st.randoms(use_true_random=True).map(lambda random: random.random())
    ways = st.sampled_from(["byte", "line", "delete", "empty"])
    return st.lists(
        st.tuples(shares.map(lambda x: files[int(x * len(files))]), st.booleans(), ways, shares), min_size=1, max_size=3
    )


@contextmanager
def damaged(home, name, data):
    """The run of a damaged copy, in a lake that also has the sound job; None if nothing of it is usable."""
    with tempfile.TemporaryDirectory() as folder:
        job, lake = (shutil.copytree(home / part, Path(folder, part), symlinks=True) for part in (name, "lake"))
        for file, is_everywhere, way, share in data.draw(damages(job)):
            for path in sorted(job.rglob(Path(file).name) if is_everywhere else job.glob(file)):
                content = path.read_bytes()
                end = int(share * len(content))
                path.write_bytes(content[: {"byte": end, "line": content.rfind(b"\n", 0, end) + 1}.get(way, 0)])
                if way == "delete":
                    path.unlink()
        try:
            runs = tracelake.run_all(job, lake=lake)
        except tracelake.TracelakeError:
            runs = []
        yield runs


def compared(run):
    """None if the comparison is refused."""
    try:
        return tracelake.compare("sound", run)
    except tracelake.TracelakeError:
        return None


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    home = tmp_path_factory.mktemp("profiles")
    for name, (fault, options) in PROFILES.items():
        small_job(home / name, steps=4, faults=(fault,), **options)
    tracelake.run(small_job(home / "sound", steps=4), lake=home / "lake")
    return home


@tries
@given(name=st.sampled_from(list(PROFILES)), data=st.data())
def test_a_profile(profiles, name, data):
    with damaged(profiles, name, data) as runs:
        for run in runs:
            assert not run.sql("FROM problems WHERE message_key = 'model_failed'").rows()
            found = run.verdict, run.table("slow_ranks")["rank"].to_list()
            assert found in (("slow_rank", [2]), ("cannot_tell", [])), (found, run.is_whole)
            changes = compared(run)
            assert changes is None or changes.is_slower_than(3) is not False


def probed(job, factor):
    """Rank 1's second call of step 1 is off by the factor. A sum hands that to rank 0, and the weights keep it."""
    for step in range(3):
        for rank in range(2):
            own = X * (factor if (step, rank) == (1, 1) else 1)
            total, weight = X * (1 + (factor if step == 1 else 1)), X * (factor if step == 2 else 1)
            calls = {
                "Torch.abs.0.forward": call([tensor(weight)], tensor(weight)),
                "Torch.mul.0.forward": call([tensor(X)], tensor(own)),
                "Distributed.all_reduce.0.forward": call([tensor(own)], tensor(total)),
                "Torch.neg.0.forward": call([tensor(total)], tensor(-total)),
            }
            stack = {name: [f"File m.py, line {line}, in f, \n x"] for line, name in enumerate(calls)}
            write_probe(job, calls, rank, step, stack=stack, construct=dict.fromkeys(calls, "Module.net.Net.forward.0"))
    return job


@pytest.fixture(scope="module")
def probes(tmp_path_factory):
    home = tmp_path_factory.mktemp("probes")
    probed(home / "nan", np.nan)
    probed(home / "scaled", 1.5)
    tracelake.run(probed(home / "sound", 1), lake=home / "lake")
    return home


@tries
@given(name=st.sampled_from(["nan", "scaled"]), data=st.data())
def test_an_accuracy_dump(probes, name, data):
    truth = [(1, 1, "Torch.mul.0.forward")]
    with damaged(probes, name, data) as runs:
        for run in runs:
            origin = run.sql("SELECT rank, step, name FROM nan_origin").rows()
            is_clear = "accuracy_no_nan" in run.table("accuracy_remarks")["message_key"]
            assert name != "nan" or origin == truth or not (origin or is_clear or run.is_whole)
            if changes := compared(run):
                found = changes.tables["first_divergence"].select("rank", "step", "name").rows()
                assert (changes.tables["accuracy_summary"]["verdict"][0], found) in (
                    ("diverged", truth),
                    ("cannot_tell", []),
                )


def traced(job, leak):
    """Two processes of six steps. The second keeps `leak` bytes of each."""
    for device in range(2):
        trace = Trace()
        for step in range(1, 7):
            scratch = trace.malloc(500)
            if leak and device:
                trace.malloc(leak)
            trace.free(scratch)
            trace.add("SYSTEM", "STEP", step)
        # msMemScope writes a block's events when it is freed, and last those of blocks that never are.
        freed = {row[9].partition(",")[0] for row in trace.rows if row[1] == "FREE"}
        trace.rows.sort(
            key=lambda row: (row[1] == "MALLOC" and row[9].partition(",")[0] not in freed, row[0]), reverse=True
        )
        trace.write(job / f"msmemscope_{device}_1_ascend/device_{device}/dump/memscope_dump_1.csv")
    return job


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    home = tmp_path_factory.mktemp("traces")
    traced(home / "leaking", 64)
    tracelake.run(traced(home / "sound", 0), lake=home / "lake")
    return home


@tries
@given(data=st.data())
def test_a_memory_dump(traces, data):
    with damaged(traces, "leaking", data) as runs:
        for run in runs:
            assert "memory_no_leak" not in run.table("memory_remarks")["message_key"]
            assert run.sql("SELECT rule, ranks FROM findings").rows() in ([], [("memory_leak", [1])])
            if changes := compared(run):
                leaking = set(changes.tables["leaked_blocks"]["rank"])
                assert leaking == {1} or not (leaking or changes.is_whole)
