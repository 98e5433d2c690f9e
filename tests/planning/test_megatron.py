import subprocess

import pytest

from tracelake.planning import megatron

SPLIT = dict.fromkeys(megatron._NOT_MODELLED) | {"--num-layer-list": "3,4,1"}


def passed(tmp_path, script, flags=SPLIT):
    """What the patched script hands to its program, as the shell parses it."""
    (path := tmp_path / "train.sh").write_text(script)
    patch = megatron.LaunchScript(path).diff(flags, nodes=1, devices_per_node=8)
    subprocess.run(["git", "apply", "-"], input=patch, text=True, cwd=tmp_path, check=True)
    return subprocess.run(["bash", path], capture_output=True, text=True, cwd=tmp_path, check=True).stdout.split()


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        (
            "--recompute-activations --num-virtual-stages-per-pipeline-rank 2",
            "--pipeline-model-parallel-layout Et*3|t*4|t*1L",
        ),
        ("--pipeline-model-parallel-layout {q}E(tt|)*3,ttL{q}", "--pipeline-model-parallel-layout Et*3|t*4|t*1L"),
        ("--mtp-num-layers 1", "--pipeline-model-parallel-layout Et*3|t*4|t*1mL --mtp-num-layers 1"),
        ("--pipeline-num-transformer-layers [[4],[4]]", "--pipeline-num-transformer-layers [[3],[4],[1]]"),
        ("--num-layer-list 4,4", "--num-layer-list 3,4,1"),
        ("--spec mindspeed_llm.x", "--num-layer-list 3,4,1 --spec mindspeed_llm.x"),
    ],
)
@pytest.mark.parametrize("form", ["echo {}\n", 'ARGS="{}"\necho $ARGS\n'])
def test_an_uneven_split_is_spelled_as_the_scripts_framework_takes_it(tmp_path, form, more, expected):
    script = form.format("--num-layers 8 " + more.format(q="" if '"' in form else '"'))
    assert passed(tmp_path, script) == f"--num-layers 8 {expected}".split()


def test_layers_that_only_pad_the_stages_go_with_their_flag(tmp_path):
    flags = SPLIT | {"--num-layer-list": None}
    assert passed(tmp_path, "echo --num-layers 10 --noop-layers 0,9\n", flags) == ["--num-layers", "8"]
