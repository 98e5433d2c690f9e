import codecs
import difflib
import json
import shutil
import subprocess

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from tracelake.cli import cli
from tracelake.migration.python_files import migrate_python
from tracelake.migration.support import SupportTable

TABLE = SupportTable()
HEADER = "import os\nimport torch\n"
NPU = "import torch_npu  # noqa: F401\n"
TRANSFER = NPU + "from torch_npu.contrib import transfer_to_npu  # noqa: F401\n"

REWRITES = {
    "x = model.cuda( )  # .cuda()": "x = model.npu( )  # .cuda()",
    "s = '训练'; y = x.cuda().is_cuda": "s = '训练'; y = x.npu().is_npu",
    "y = (x\n     .cuda())": "y = (x\n     .npu())",
    'd = "cuda" if torch.cuda.is_available() else "cpu"': 'd = "npu" if torch.npu.is_available() else "cpu"',
    "x.to(f'cuda:{cuda}')": "x.to(f'npu:{cuda}')",
    "x.to(0)": "x.to('npu:0')",
    "where = 'cuda:%d' % n\nx.to(where)": "where = 'npu:%d' % n\nx.to(where)",
    "torch.load(p, map_location={'cuda:0': 'cuda:1'})": "torch.load(p, map_location={'npu:0': 'npu:1'})",
    "torch.distributed.init_process_group('nccl')": "torch.distributed.init_process_group('hccl')",
    "p.add_argument('--device', default='cuda', help='cuda')": "p.add_argument('--device', default='npu', help='cuda')",
    "def f(device='cuda', label='cuda'): pass": "def f(device='npu', label='cuda'): pass",
    "ok = x.device.type == 'cuda'": "ok = x.device.type == 'npu'",
    "print(f'cuda {torch.cuda.device_count()}')": "print(f'cuda {torch.npu.device_count()}')",
    "from torch.cuda.amp import autocast as ac": "from torch_npu.npu.amp import autocast as ac",
    "from torch.cuda import CUDAGraph": "from torch_npu.npu import NPUGraph as CUDAGraph",
    "from torch import cuda\ncuda.synchronize()": "from torch import npu as cuda\ncuda.synchronize()",
    "import torch as th\ng = th.cuda.CUDAGraph()": "import torch as th\ng = th.npu.NPUGraph()",
    "a = torch.profiler.ProfilerActivity.CUDA": "a = torch_npu.profiler.ProfilerActivity.NPU",
    "x.type('torch.cuda.FloatTensor')": "x.type('torch.npu.FloatTensor')",
}
DECOYS = [
    "# torch.cuda.synchronize() and x.cuda()",
    '"""torch.cuda.is_available(), cuda:0"""',
    "print('cuda'); log.info('cuda:%d' % n); print('CUDA_VISIBLE_DEVICES')",
    "message = 'moving to cuda:0 with nccl'",
    "cuda = args.cuda; self.is_cuda = cuda",
    "def f(torch):\n    return torch.cuda.synchronize()",
    "def g():\n    torch = Fake()\n    return lambda: torch.cuda.synchronize()",
    "counts = [torch.cuda.count for torch in lamps]",
    "class Box:\n    def cuda(self): pass\n    npu = cuda\nbox = Box()\nbox.cuda(); Box().cuda()",
    "def h():\n    from . import torch\n    torch.cuda.init()",
]


def migrate(source, rewrite=False):
    uses, data = migrate_python(source.encode(), TABLE, rewrite=rewrite)
    return [(use.line, use.api, use.status) for use in uses], data.decode()


@pytest.mark.parametrize(("old", "new"), REWRITES.items())
def test_rewrites(old, new):
    uses, migrated = migrate(HEADER + old, rewrite=True)
    assert migrated == HEADER + NPU + new
    assert "automatic" in {status for *_, status in uses}


@pytest.mark.parametrize("rewrite", [False, True])
@pytest.mark.parametrize("decoy", DECOYS)
def test_decoys_are_neither_listed_nor_changed(decoy, rewrite):
    assert migrate(HEADER + decoy, rewrite) == ([], HEADER + decoy)


def test_a_rebound_name_counts_until_it_is_rebound():
    assert migrate("import torch\ntorch.cuda.init()\ntorch = Fake()\ntorch.cuda.init()\n")[0] == [
        (2, "torch.cuda.init", "automatic")
    ]


@pytest.mark.parametrize(
    ("source", "api", "status"),
    [
        ("torch.backends.cudnn.benchmark = True", "torch.backends.cudnn.benchmark", "automatic"),
        ("os.environ['CUDA_VISIBLE_DEVICES'] = '0'", "CUDA_VISIBLE_DEVICES", "needs_edit"),
        ("run(x, env=dict(os.environ, NCCL_DEBUG='1'))", "NCCL_DEBUG", "needs_edit"),
        ("os.environ.update({'CUDA_LAUNCH_BLOCKING': '1'})", "CUDA_LAUNCH_BLOCKING", "needs_edit"),
        ("x.device.type == 'cuda'", "cuda", "needs_edit"),
        ("torch.cuda.DoubleTensor(1)", "torch.cuda.DoubleTensor", "needs_edit"),
        ("torch.nn.parallel.DataParallel(m)", "torch.nn.parallel.DataParallel", "unsupported"),
        ("torch.cuda.comm.gather(x)", "torch.cuda.comm.gather", "unsupported"),
        ("import cupy", "cupy", "unsupported"),
        ("from numba import cuda", "numba.cuda", "unsupported"),
        ("torch.cuda.brand_new()", "torch.cuda.brand_new", "unknown"),
    ],
)
def test_statuses(source, api, status):
    assert migrate(f"{HEADER}{source}\ntorch.nn.Parameter(torch.zeros(1, dtype=torch.float32))")[0] == [
        (3, api, status)
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import torch\n", "m.cuda()"),
        ("import os\n", "from torch.cuda.amp import autocast\n"),
        ('"""Doc."""\nfrom __future__ import annotations\n', "@decorated\ndef f(m): m.cuda()\n"),
        ("# coding: utf-8\n", "if x: import torch\ntorch.cuda.init()\n"),
    ],
)
def test_where_the_automatic_routes_imports_go(before, after):
    assert migrate(before + after)[1] == before + TRANSFER + after


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(
    parts=st.lists(st.sampled_from([*REWRITES, *DECOYS, "\x0c", "x  =  [1 ,\t2]   "]), max_size=8),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "gbk"]),
    rewrite=st.booleans(),
)
def test_the_result_compiles_is_final_and_keeps_other_lines(parts, newline, encoding, rewrite):
    text = f"# coding: {encoding.removesuffix('-sig')}\n{HEADER}" + "\n".join(parts)
    source = text.replace("\n", newline).encode(encoding)
    _, migrated = migrate_python(source, TABLE, rewrite=rewrite)
    compile(migrated, "migrated.py", "exec")
    assert migrate_python(migrated, TABLE, rewrite=rewrite)[1] == migrated
    assert migrated.startswith(codecs.BOM_UTF8) == source.startswith(codecs.BOM_UTF8)
    old, new = source.splitlines(keepends=True), migrated.splitlines(keepends=True)
    for kind, start, end, *_ in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind in ("replace", "delete"):
            assert rewrite
            assert all(any(word in line.lower() for word in (b"cuda", b"nccl", b"to(0")) for line in old[start:end])


FILES = {
    "my train.py": "import torch\nimport triton\nopen('ran', 'w')\nmodel.cuda()",
    "triton.py": "",
    "broken.py": "import torch\nprint 'old'\n",
    "ops/add.cu": "__global__ void add() {}\n",
    "ops/bind.cpp": "#include <torch/extension.h>\n#include <cuda_runtime.h>\n",
    "run.sh": "# CUDA_VISIBLE_DEVICES=1\nCUDA_FLAG=1 CUDA_VISIBLE_DEVICES=0 python train.py\n",
    "requirements.txt": "torch\nflash-attn>=2\n# cupy\n",
}


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def project(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "project" / name).write_text(text)
    return tmp_path / "project"


def run(*arguments):
    return CliRunner().invoke(cli, ["migrate", "--format", "json", *map(str, arguments)])


def test_a_project_is_listed_and_a_broken_file_named(project):
    result = run(project)
    assert [(row["file"], row["line"], row["api"], row["status"]) for row in json.loads(result.stdout)] == [
        ("my train.py", 4, "torch.Tensor.cuda", "automatic"),
        ("ops/add.cu", 1, "CUDA source", "unsupported"),
        ("ops/bind.cpp", 2, "cuda_runtime.h", "unsupported"),
        ("requirements.txt", 2, "flash-attn", "unsupported"),
        ("run.sh", 2, "CUDA_VISIBLE_DEVICES", "needs_edit"),
    ]
    assert result.exit_code == 3
    assert "broken.py was not scanned, and is left as it is: line 2" in result.stderr


@pytest.mark.skipif(not shutil.which("git"), reason="applying the diff needs git")
def test_the_diff_gives_the_copy_and_the_project_is_untouched(project, tmp_path):
    (project / "run.sh").chmod(0o755)
    (project / "latest.sh").symlink_to(project / "run.sh")
    before = contents(project)
    patch = run(project, "--rewrite", "-o", tmp_path / "copy", "--diff").stdout_bytes
    assert contents(project) == before
    assert "=1\nCUDA_FLAG=1 ASCEND_RT_VISIBLE_DEVICES=0" in (tmp_path / "copy/latest.sh").read_text()
    assert (tmp_path / "copy/run.sh").stat().st_mode & 0o111
    subprocess.run(["git", "apply"], input=patch, cwd=project, check=True)
    assert contents(project) == contents(tmp_path / "copy")


def test_nothing_is_written_into_the_project_or_over_other_files(project, tmp_path):
    for options in (["-o", project], ["-o", project / "new"], ["--diff", project / "run.sh"], ["-o", tmp_path]):
        assert run(project, *options).exit_code == 2
    assert contents(project) == {name: text.encode() for name, text in FILES.items()}


def test_a_users_table_overrules_the_shipped_one(tmp_path):
    (tmp_path / "a.py").write_text("import torch, fast\ntorch.nn.RNN(1, 1)\n")
    (tmp_path / "apis.yaml").write_text("supported: [torch.nn.RNN]\nunsupported: [fast]\n")
    assert [row["api"] for row in json.loads(run(tmp_path / "a.py").stdout)] == ["torch.nn.RNN"]
    own = run(tmp_path / "a.py", "--apis", tmp_path / "apis.yaml")
    assert [row["api"] for row in json.loads(own.stdout)] == ["fast"]


@pytest.mark.parametrize("rewrite", [False, True])
@pytest.mark.parametrize(
    "source",
    [
        "VARIABLE = {'npu': 1, 'cuda': 2}\nif device_type == 'cuda':\n    torch.cuda.synchronize()\n",
        "def has_gpu():\n    return torch.cuda.is_available()\ndef is_npu_available(): ...\n",
        "import flash_attn\nif x.is_cuda or x.device.type == 'cuda':\n    flash_attn.run(x)\n",
    ],
)
def test_working_code_is_not_sent_down_a_cuda_branch(source, rewrite):
    uses, migrated = migrate_python((HEADER + source).encode(), TABLE, rewrite=rewrite)
    assert migrated.decode() == HEADER + source
    assert "needs_edit" in {use.status for use in uses} and "automatic" not in {use.status for use in uses}


def test_every_comparison_with_cuda_is_listed():
    source = "a = devices[0].type == 'cuda'\nkind = x.device.type\nb = kind == 'cuda'\nc = accelerator in ('cuda',)\n"
    uses, _ = migrate_python(source.encode(), TABLE, rewrite=False)
    assert [(use.line, use.status) for use in uses] == [(1, "needs_edit"), (3, "needs_edit"), (4, "unknown")]
