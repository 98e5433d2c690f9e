import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from tracelake.cli import cli
from tracelake.simulation import Job, simulate, truth_of

LAYERS, BATCH = 8, 16
JOB = Job(tp=2, pp=2, dp=2, layers=4, microbatches=8, trace=False, counters=False, modules=False, marks=False)
BARE = replace(JOB, metadata=False, level=0, memory=False, dump_format="db", p2p="send_receive", missing_ranks=(1, 6))
SHAPE = {
    "--num-layers": LAYERS,
    "--hidden-size": 2048,
    "--ffn-hidden-size": 16384,
    "--num-attention-heads": 64,
    "--kv-channels": 128,
    "--seq-length": 4096,
    "--vocab-size": 256,
}


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planning")
    for name, job in {"job": JOB, "bare": BARE}.items():
        simulate(job, folder / name)
        result = CliRunner().invoke(cli, ["run", str(folder / name), "--lake", str(folder / "lake"), "--workers", "1"])
        assert result.exit_code == 0, result.output

    def run(name, *options, nodes=2, devices=4):
        sizes = {"--nodes": nodes, "--devices-per-node": devices, "--global-batch": BATCH, "--memory-limit": 10**6}
        flags = [word for pair in (SHAPE | sizes).items() for word in pair]
        return CliRunner().invoke(
            cli, ["plan", *map(str, [name, "--lake", folder / "lake", "--format", "json", *flags, *options])]
        )

    return run


def true_step_ns(job):
    first, third = (truth_of(replace(job, steps=steps)).capture_ns for steps in (1, 3))
    return (third - first) / 2


@pytest.mark.parametrize(("pp", "dp"), [(1, 2), (1, 8), (2, 1), (2, 8), (4, 1), (4, 4), (8, 2)])
@pytest.mark.parametrize(("name", "job", "stated"), [("job", JOB, "mbs=1"), ("bare", BARE, "tp=2,pp=2,dp=2,mbs=1")])
def test_other_pipeline_and_data_parallel_sizes_are_predicted(plan, name, job, stated, pp, dp):
    pinned = ["--tp", 2, "--pp", pp, "--mbs", 1, "--no-recompute"]
    result = plan(name, "--profiled", stated, *pinned, nodes=pp * dp // 2)
    assert result.exit_code == 0, result.output
    best = json.loads(result.stdout)[0]
    other = replace(job, pp=pp, dp=dp, layers=LAYERS // pp, microbatches=BATCH // dp, missing_ranks=())
    assert best["dp"] == dp
    assert best["step_ns"] == pytest.approx(true_step_ns(other), rel=0.1)


def test_extrapolations_are_labelled(plan):
    result = plan("job", "--profiled", "global_batch=16")
    rows = [row for row in json.loads(result.stdout) if f"dist_opt={row['dist_opt']:d}" in result.stderr]
    assert all("recompute" in row["basis"] for row in rows if row["recompute"])
    bases = {(row["tp"], row["mbs"]): row["basis"] for row in rows if not row["recompute"]}
    assert bases[2, 1] == "measured blocks"
    assert bases[2, 2] == "extrapolated: mbs"
    assert bases[4, 2] == "extrapolated: tp, mbs"
    assert "mbs=1, pp=2, recompute=0" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["jobs", "--profiled", "mbs=1"], "Did you mean job?"),
        (["job"], "does not record its batch size"),
        (["job", "--profiled", "mbs=1,tp=4"], "recorded 2"),
        (["job", "--profiled", "mbs=1,global_batch=64"], "a global batch of 64 does not fit"),
        (["job", "--profiled", "mbs=1", "--num-layers", 7], "7 layers do not fit"),
        (["bare", "--profiled", "mbs=1"], "does not record its layout"),
    ],
)
def test_what_contradicts_the_run_is_refused(plan, arguments, message):
    result = plan(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True), result.output
