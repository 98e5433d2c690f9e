"""What is known about APIs, libraries and environment variables on NPUs."""

import re
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import yaml

from tracelake.errors import UsageError
from tracelake.migration.uses import Status

Verdict = tuple[Status, str]

NPU_NAMES = {"cuda": "npu", "CUDAGraph": "NPUGraph", "is_nccl_available": "is_hccl_available"}
NPU_VARIABLES = {
    "CUDA_VISIBLE_DEVICES": "ASCEND_RT_VISIBLE_DEVICES",
    "CUDA_LAUNCH_BLOCKING": "ASCEND_LAUNCH_BLOCKING",
    "PYTORCH_CUDA_ALLOC_CONF": "PYTORCH_NPU_ALLOC_CONF",
    "PYTORCH_NO_CUDA_MEMORY_CACHING": "PYTORCH_NO_NPU_MEMORY_CACHING",
    "NCCL_SOCKET_IFNAME": "HCCL_SOCKET_IFNAME",
    "TORCH_NCCL_BLOCKING_WAIT": "TORCH_HCCL_BLOCKING_WAIT",
    "TORCH_NCCL_ASYNC_ERROR_HANDLING": "TORCH_HCCL_ASYNC_ERROR_HANDLING",
}
# Projects call their own variables CUDA_SOMETHING too, so those of CUDA itself are spelled out.
CUDA_VARIABLE = re.compile(
    r"(?:(?:PY)?TORCH_(?:NO_)?(?:CUDA|NCCL|CUDNN)_|NCCL_|CUDNN_|CUBLAS_|NVIDIA_|NVTE_"
    r"|CUDA_(?=VISIBLE_|LAUNCH_|DEVICE_|HOME|PATH|ROOT|MODULE_|CACHE_|MPS_|AUTO_BOOST))[A-Z0-9_]+"
)
PORT_KERNEL = "Custom CUDA kernels must be rewritten in Ascend C, or replaced with PyTorch operators."
UNLISTED = "Not in the support table; try it on an NPU."

_NO_BUILD = (Status.UNSUPPORTED, "This library runs only on CUDA.")
_LIBRARIES: dict[str, Verdict] = {
    "amp_C": (Status.NEEDS_EDIT, "Remove it; use the fused optimizers of torch_npu.optim."),
    "apex": (Status.NEEDS_EDIT, "Use torch.amp and torch_npu.optim, or Ascend's port of apex."),
    "bitsandbytes": (Status.UNKNOWN, "Its usual build needs CUDA; check whether your version supports Ascend."),
    "flash_attn": (Status.UNSUPPORTED, "Use torch_npu.npu_fusion_attention or scaled_dot_product_attention."),
    "pynvml": (Status.UNSUPPORTED, "Use torch.npu.mem_get_info, torch.npu.utilization or npu-smi."),
    "triton": (Status.UNSUPPORTED, "Needs triton-ascend instead; transfer_to_npu reports Triton as absent."),
    "xformers": (Status.UNSUPPORTED, "Use scaled_dot_product_attention."),
    **dict.fromkeys(("cuda", "cudf", "cuml", "cupy", "cupyx", "cutlass", "numba.cuda", "pycuda"), _NO_BUILD),
    **dict.fromkeys(("deep_ep", "deep_gemm", "flashinfer", "tinycudann", "transformer_engine"), _NO_BUILD),
    **dict.fromkeys(("GPUtil", "nvidia", "nvtx", "tensorrt", "torch_tensorrt"), _NO_BUILD),
}

_NO_EFFECT = (Status.AUTOMATIC, "Harmless: it has no effect on an NPU.")
# Where the support table's yes or no is not the whole story. A name also stands for everything below it.
_EXCEPTIONS: dict[str, Verdict] = {
    "torch.backends.cuda.matmul": _NO_EFFECT,
    "torch.backends.cudnn": _NO_EFFECT,
    "torch.backends.cudnn.deterministic": (Status.NEEDS_EDIT, "Use torch.use_deterministic_algorithms."),
    "torch.cuda.CUDAPluggableAllocator": (Status.NEEDS_EDIT, "Build the allocator for NPUPluggableAllocator."),
    "torch.cuda.DoubleTensor": (Status.NEEDS_EDIT, "transfer_to_npu silently makes it a 32-bit type."),
    "torch.cuda.get_device_capability": (Status.NEEDS_EDIT, "NPUs have no compute capability; check what it guards."),
    "torch.cuda.nvtx": (Status.NEEDS_EDIT, "Use torch_npu.npu.mstx."),
    "torch.nn.DataParallel": (Status.UNSUPPORTED, "Use DistributedDataParallel, with one process per NPU."),
    "torch.utils.cpp_extension.CUDAExtension": (Status.UNSUPPORTED, PORT_KERNEL),
    "torch.utils.cpp_extension.CUDA_HOME": (Status.NEEDS_EDIT, "It is None without CUDA."),
    "torch.utils.cpp_extension.load": (Status.UNSUPPORTED, PORT_KERNEL),
    "torch.utils.cpp_extension.load_inline": (Status.UNSUPPORTED, PORT_KERNEL),
    "torch.version.cuda": (Status.NEEDS_EDIT, "It is None without CUDA."),
}
_CONSTANT = re.compile(
    r"torch\.(b?float\d*|u?int\d*|complex\d+|long|short|half|double|bool|dtype|Size|__version__|pi|inf|nan"
    r"|(Float|Long|Int|Short|Half|Double|Byte|Char|Bool)Tensor|\w+_format|channels_last)(\..*)?"
)
_SPELLINGS = {"torch.amp.autocast": "torch.autocast", "torch.amp.GradScaler": "torch.cuda.amp.GradScaler"}


class SupportTable:
    """The shipped table of PyTorch APIs, overruled by a user's own."""

    def __init__(self, own: Path | None = None) -> None:
        self._own = _load(own.read_bytes(), str(own)) if own else {}
        self._listed = _load(files(__package__).joinpath("torch_apis.yaml").read_bytes(), "the shipped table")
        self._modules = {module for name in self._listed for module in list(_prefixes(name))[1:]}
        # The table lists a class once, under its public name or under the module that defines it.
        classes = Counter(map(_class_key, self._listed))
        self._classes = {key: name for name in self._listed if (key := _class_key(name)) and classes[key] == 1}
        # A receiver's type is not known, so only names that little else could bear are matched.
        self.unsupported_methods = {
            name.removeprefix("torch.Tensor.")
            for name, works in (self._listed | self._own).items()
            if not works and name.startswith("torch.Tensor.") and "_" in name
        }

    def is_module(self, name: str) -> bool:
        return name in self._modules and name not in self._listed

    def verdict(self, api: str) -> Verdict | None:
        """How a dotted name fares on an NPU; None if it needs no attention."""
        names = list(_prefixes(api))
        if own := next((name for name in names if name in self._own), None):
            return None if self._own[own] else (Status.UNSUPPORTED, "Listed as unsupported in your table.")
        if names[-1] != "torch":
            return next((_LIBRARIES[name] for name in names if name in _LIBRARIES), None)
        if "torch.npu" in names or _CONSTANT.fullmatch(api):
            return None
        names = [_SPELLINGS.get(name) or self._classes.get(_class_key(name), name) for name in names]
        if exception := next((_EXCEPTIONS[name] for name in names if name in _EXCEPTIONS), None):
            return exception
        for name in names:
            if self._listed.get(name) is False:
                return Status.UNSUPPORTED, "Huawei's table lists it as unsupported."
            if name in self._listed or (name == api and name in self._modules):
                return (Status.AUTOMATIC, "") if re.search("cuda|nccl", api, re.IGNORECASE) else None
        return Status.UNKNOWN, UNLISTED


def library_verdict(package: str) -> Verdict | None:
    """The same for a requirement, such as `cupy-cuda12x` or `flash-attn`."""
    module = re.sub("[-.]", "_", package.lower())
    return next((verdict for name, verdict in _LIBRARIES.items() if f"{module}_".startswith(f"{name.lower()}_")), None)


def variable_advice(name: str) -> str:
    return f"Use {NPU_VARIABLES[name]}." if name in NPU_VARIABLES else "NPUs ignore this variable; remove it."


def _class_key(name: str) -> str:
    found = re.fullmatch(r"(torch\.(?:nn|optim|distributions|utils\.data))(?:\.[a-z_]+)*(\.[A-Z]\w+)", name)
    return found[1] + found[2] if found else ""


def _prefixes(name: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition(".")[0]


def _load(data: bytes, source: str) -> dict[str, bool]:
    try:
        table = yaml.load(data, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(f"{source} is not YAML: {error}") from None
    if not isinstance(table, dict) or not table.keys() <= {"supported", "unsupported"}:
        raise UsageError(f"{source} must have the keys `supported` and `unsupported`, or one of them")
    listed: dict[str, bool] = {}
    for key, names in table.items():
        if isinstance(names, dict) and all(isinstance(members, str) for members in names.values()):
            names = [f"{module}.{member}" for module, members in names.items() for member in members.split()]
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise UsageError(f"{source}: `{key}` must be a list of dotted names")
        listed |= dict.fromkeys(names, key == "supported")
    return listed
