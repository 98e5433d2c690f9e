import json
import re
import shutil
import subprocess
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from tracelake.cli import cli
from tracelake.planning.cost_model import CostModel
from tracelake.planning.costs import MIB, Block, Blocks, Profile, Strategy
from tracelake.planning.search import best_split, search

HEADER = "config,block_name,forward-compute,backward_compute,input_size,output_size,weights,activations,fwd_reserved,bwd_reserved"
ROWS = [
    "toy_1b_tp1_sp0_ep1_mbs1_algo0,embedding,0,0,0,10,0,0,0,0",
    "toy_1b_tp1_sp0_ep1_mbs1_algo0,transformer_block,1000.0,2000.0,10,10,100,50,5,7",
    "toy_1b_tp1_sp0_ep1_mbs1_algo0,final_norm,0,0,10,10,0,0,0,0",
    "toy_1b_tp1_sp0_ep1_mbs1_algo0,post_process,2000,4000,10,0,0,0,0,0",
]
CSV = "\n".join([HEADER, *ROWS, ""])


@pytest.fixture
def toy(tmp_path):
    """Four layers of 3 ms, a head of 6 ms, and links of 10 GB/s."""
    (tmp_path / "profiled_data.csv").write_text(CSV)
    (tmp_path / "p2p_intra_node.csv").write_text("1,2,4\n10,10,10\n")
    (tmp_path / "model_info_seq1024.json").write_text('{"seq_length": 1024, "bf16": true, "num_layers": 4}')
    return tmp_path


def plan(source, *options, devices=2, batch=4, limit=57000):
    sizes = ["--nodes", 1, "--devices-per-node", devices, "--global-batch", batch, "--memory-limit", limit]
    return CliRunner().invoke(cli, ["plan", *map(str, [source, *sizes, "--format", "json", *options])])


def rows(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_all_of_tinkers_rows_are_reproduced(corpus):
    folder = corpus / "tinker-dense7b"
    lines = (folder / "vendor/results.csv").read_text().splitlines()[1:]
    expected = [re.sub(r"\],\[.*\]", "]", line) for line in lines]  # Without the lists by stage.
    found = [
        ",".join(str(int(row[key])) for key in ("tp", "sp", "ep", "mbs", "dp", "pp", "recompute", "dist_opt"))
        + f",[{','.join(map(str, row['split']))}],{row['step_ns'] / 1e6:.3f},{row['peak_bytes'] / MIB / 1000:.3f}"
        + f",{row['tokens_per_device_s']}"
        for row in rows(plan(folder / "profiled_data", "--cost-model", "tinker", devices=8, batch=64))
    ]
    assert len(expected) == 124
    assert found == expected


def test_a_heavy_head_moves_a_layer_forward(toy):
    best = rows(plan(toy, "--pp", 2, "--cost-model", "tinker"))[0]
    assert best["split"] == [3, 1]
    assert best["step_ns"] == (2 + 3) * 10_000_000  # Each stage takes 9 ms and a transfer of 1 ms.
    assert best["peak_bytes"] == (3 * 900 + 2 * 3 * 50 + 3 + 7) * MIB
    assert "--num-layer-list 3,1" in best["flags"]


def test_the_full_model_charges_for_gradients(toy):
    (best,) = rows(plan(toy, "--dp", 2, "--no-recompute", "--no-dist-opt"))
    # An all-reduce of 800 MiB between two devices, of which 8 ms are hidden behind the last backward pass.
    assert best["step_ns"] == 2 * 18_000_000 + 800 * MIB // 10 - 8_000_000


def test_experts_are_spread_only_where_they_divide_the_devices(toy):
    (toy / "profiled_data.csv").write_text(CSV + "\n".join(ROWS).replace("ep1", "ep2"))
    spread = [row for row in rows(plan(toy)) if row["ep"] == 2]
    assert {row["pp"] for row in spread} == {1}
    assert "--expert-model-parallel-size 2" in spread[0]["flags"]


def test_a_resaved_file_gives_the_same_plan(toy):
    clean = rows(plan(toy))
    lines = ["Measured on Monday", HEADER.upper(), *sorted(ROWS), ""]
    (toy / "profiled_data.csv").write_text("\r\n".join(lines).replace(",", ";").replace(".", ","), encoding="utf-16")
    assert rows(plan(toy)) == clean


def test_failed_and_damaged_configurations_are_named_and_the_rest_used(toy):
    failed = "\n".join(ROWS).replace("mbs1", "mbs2").replace("1000.0", "1000000000")
    damaged = "\n".join(ROWS).replace("tp1", "tp2").replace("1000.0", "fast")
    (toy / "profiled_data.csv").write_text(f"{CSV}\n{failed}\n\n{damaged}\n")
    result = plan(toy)
    assert result.exit_code == 3
    assert {(row["tp"], row["mbs"]) for row in json.loads(result.stdout)} == {(1, 1)}
    assert "ran out of memory" in result.stderr
    assert "'fast' is not a plain number" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--memory-limit", 100], "nothing fits in 100 MiB: the leanest strategy needs 1,898 MiB"),
        (["--tp", 2], "no strategy divides 2 devices"),
        (["--split", "1,2"], "all 4 layers"),
        (["--seq-length", 2048], "measured at a sequence length of 1024"),
        (["--num-layers", 10**6], "the limit is 512"),
    ],
)
def test_impossible_requests_are_explained(toy, options, message):
    result = plan(toy, *options)
    assert (result.exit_code, message in result.stderr) == (2, True), result.output


SCRIPT = """\
PP=1  # --pipeline-model-parallel-size 9
ARGS="
    --pipeline-model-parallel-size ${PP} \\
    --micro-batch-size 8 \\
    --sequence-parallel \\
    --context-parallel-size=$((1 + 1)) \\
    --lr 1e-4
"
echo $ARGS --global-batch-size 64 \\
    --recompute-granularity selective
echo done"""


@pytest.mark.skipif(not (shutil.which("git") and shutil.which("sh")), reason="needs git and sh")
def test_the_patched_script_passes_the_planned_flags(toy):
    (toy / "train.sh").write_text(SCRIPT)
    best = rows(plan(toy, "--pp", 2, "--script", toy / "train.sh"))[0]
    subprocess.run(["git", "apply"], input=best["diff"], text=True, cwd=toy, check=True)
    passed, done = subprocess.check_output(["sh", "train.sh"], cwd=toy, text=True).splitlines()
    assert sorted(f" {passed}".split(" --")) == sorted(f" {best['flags']} --lr 1e-4".split(" --"))
    assert done == "done"
    assert (toy / "train.sh").read_text().startswith("PP=2  # --pipeline-model-parallel-size 9\n")
    assert rows(plan(toy, "--pp", 2, "--script", toy / "train.sh"))[0]["diff"] == ""


@given(st.lists(st.lists(st.sampled_from([1, 2, 3, 5, 8, np.inf]), min_size=7, max_size=7), min_size=1, max_size=4))
def test_the_split_is_as_good_as_brute_force(costs):
    def worst(split):
        return max(row[layers] for row, layers in zip(costs, split, strict=True))

    best = min(worst(split) for split in product(range(1, 7), repeat=len(costs)) if sum(split) == 6)
    split = best_split(np.array(costs, float))
    assert (worst(split) if split and sum(split) == 6 else np.inf) == best


def even_model(forward, backward):
    nothing = Block(0, 0, 0, 0, 0, 0)
    layer = Block(forward, backward, 0, 0, 100 * MIB, 50 * MIB)
    blocks = Blocks(tp=1, sp=False, ep=1, mbs=1, embedding=nothing, layer=layer, head=nothing)
    return CostModel(
        Profile(layers=12, seq_length=1, bf16=True, variants=(blocks,), intra_node=(9,), inter_node=(9,)), 8
    )


@given(st.integers(1, 6), st.integers(1, 9), st.integers(1, 50), st.integers(1, 50))
def test_the_closed_form_matches_the_schedule_played_out(pp, microbatches, forward, backward):
    todo = []
    for stage in range(pp):
        ahead = pp - stage - 1
        passes = [(n + ahead * back + back / 2, back, n) for n in range(microbatches) for back in (0, 1)]
        todo.append([one[1:] for one in sorted(passes)])
    ended, free = {}, [0] * pp
    while any(todo):
        for stage, passes in enumerate(todo):
            for back, n in passes[:1]:
                source = stage + (1 if back else -1)
                if (source, back, n) in ended or source in (-1, pp):
                    start = max(free[stage], ended.get((source, back, n), 0))
                    free[stage] = ended[stage, back, n] = start + (backward if back else forward)
                    passes.pop(0)
    model = even_model(forward, backward)
    (blocks,) = model.profile.variants
    strategy = Strategy(blocks=blocks, pp=pp, dp=1, microbatches=microbatches, recompute=False, dist_opt=False)
    assert model.estimate(strategy, [1] * pp).step_ns == max(free)


@given(st.integers(2000, 12000), st.integers(0, 8000))
def test_more_memory_never_worsens_the_best(limit, more):
    model = even_model(10**7, 2 * 10**7)
    tight, roomy = (search(model, devices=8, global_batch=16, limit_bytes=mib * MIB) for mib in (limit, limit + more))
    assert roomy[0].step_ns <= tight[0].step_ns
    assert all(estimate.peak_bytes < limit * MIB for estimate in tight)


@pytest.mark.parametrize(
    ("shape", "refusal"),
    [
        # 10 MiB for 1,024 tokens is a width of 5,120, and 100 MiB of weights leave no room for a feed-forward block.
        ("--hidden-size 5120", None),
        ("--hidden-size 8192", "hidden size is 5120"),
        ("--num-experts 8 --ffn-hidden-size 1024", "a layer's weights take 100 MiB"),
        ("--vocab-size 32000", "its embedding"),
        ("--hidden-size $((WIDTH * 2))", "one plain number"),
    ],
)
def test_a_script_for_another_model_is_refused(toy, shape, refusal):
    (toy / "train.sh").write_text(f"torchrun train.py --micro-batch-size 1 {shape}\n")
    result = plan(toy, "--script", toy / "train.sh")
    assert result.exit_code == (2 if refusal else 0) and (refusal or "") in result.output
