"""Every dump format. A folder goes to the first that claims it."""

from tracelake.dumps.dump import Format
from tracelake.readers.formats.cluster_output import CLUSTER_OUTPUT
from tracelake.readers.formats.kineto import KINETO
from tracelake.readers.formats.loose import LOOSE, LOOSE_MSPROF
from tracelake.readers.formats.memscope import MEMSCOPE, MEMSCOPE_LOOSE
from tracelake.readers.formats.monitor import MONITOR
from tracelake.readers.formats.msprobe import MSPROBE
from tracelake.readers.formats.msprobe_monitor import MSPROBE_MONITOR
from tracelake.readers.formats.msprof import MSPROF, MSPROF_2020, MSPROF_HOST, MSPROF_LOOSE
from tracelake.readers.formats.operation_traces import OPERATION_TRACES
from tracelake.readers.formats.operator_profiles import OPERATOR_PROFILES
from tracelake.readers.formats.torch_npu import TORCH_NPU

_IN_ORDER = (
    TORCH_NPU,
    MSPROF,
    MSPROF_HOST,
    MSPROF_2020,
    MSPROF_LOOSE,
    MONITOR,
    KINETO,
    OPERATION_TRACES,
    OPERATOR_PROFILES,
    MSPROBE,
    MSPROBE_MONITOR,
    MEMSCOPE,
    MEMSCOPE_LOOSE,
    LOOSE,
    LOOSE_MSPROF,
    CLUSTER_OUTPUT,
)

FORMATS: dict[str, Format] = {kind.name: kind for kind in _IN_ORDER}
