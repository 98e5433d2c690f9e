"""Every dump format. A folder goes to the first that claims it."""

from tracelake.dumps.dump import Format
from tracelake.readers.torch_npu import TORCH_NPU

_IN_ORDER = (TORCH_NPU,)

FORMATS: dict[str, Format] = {kind.name: kind for kind in _IN_ORDER}
