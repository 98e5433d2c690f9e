"""What kind of task a device ran, from its recorded type or else from its name."""

import polars as pl

TASK_CORES = {
    "KERNEL_AICORE": "AI_CORE",
    "KERNEL_AIVEC": "AI_VECTOR_CORE",
    "KERNEL_AICPU": "AI_CPU",
    "KERNEL_MIX_AIC": "MIX_AIC",
    "KERNEL_MIX_AIV": "MIX_AIV",
}
TASK_CORES |= {core: core for core in (*TASK_CORES.values(), "DSA_SQE", "DVPP")}
NOT_KERNELS = "^(EVENT|MEM|NOTIFY|MODEL|PROFILING)"
CARRIER = "A(iv|icpu)Kernel$"
# The communicating half of an operator that also computes (MC2), and then its operator, which has numbers added.
FUSED = r"(?i:mc2|matmul|moe)\w*AicpuKernel"


def classified(kernels: pl.DataFrame) -> pl.DataFrame:
    core, name, op_type = pl.col("core").str.to_uppercase(), pl.col("name"), pl.col("op_type")
    # The recorded type decides. The name does only where there is none, or for a collective run by the AI CPU.
    is_communication = (
        core.is_in(["HCCL", "COMMUNICATION"])
        | op_type.str.starts_with("hcom_")
        | (core.is_null() & name.str.contains("(^|/)hcom_[^/]*$"))
        | name.str.contains(CARRIER)
    ).fill_null(False)
    if kernels["op_type"].has_nulls():
        # Level 0 records no types, but a name such as aclnnIndex_IndexAiCpu_Index spells call, kernel and type.
        spelled = pl.when(op_type.is_null()).then(name)
        op_type = pl.coalesce(
            op_type, spelled.str.extract(r"(?:^|/)(?:aclnn\w+_\w+|trans)_([A-Z][A-Za-z0-9]*)(?:_\d+)?$")
        )
        core = core.fill_null(pl.when(spelled.str.contains(r"aclnn\w+AiCpu_")).then(pl.lit("AI_CPU")))
    return kernels.with_columns(
        # MindSpore puts the launching operator before the name by which the other files know a collective.
        name=name.str.replace(r"^.*/(hcom_[^/]*)$", "$1"),
        op_type=op_type,
        is_communication=is_communication,
        core=pl.when(is_communication).then(pl.lit("COMMUNICATION")).otherwise(core),
    )


def without_carriers(kernels: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Recent CANN lists the device kernel behind a collective beside the operator, which would count it twice."""
    name, start, end = pl.col("name"), pl.col("start_ns"), pl.col("start_ns") + pl.col("duration_ns")
    is_named_so = name.str.contains(CARRIER).fill_null(False)
    if not kernels.select(is_named_so.any()).item():
        return kernels, kernels.clear()
    # The kernel of a fused operator carries that operator alone, whatever else runs beside it.
    family = pl.when(name.str.contains(FUSED)).then(name.str.extract(r"^(.*Kernel)"))
    is_operator = pl.col("is_communication") & ~is_named_so
    running_until = pl.when(is_operator).then(end).cum_max().forward_fill().over(family)
    next_start = pl.when(is_operator).then(start).backward_fill().over(family)
    overlaps = (running_until > start) | (next_start < end) | (name == "HcclLaunchAicpuKernel")
    is_carrier = kernels.select(is_named_so & overlaps.fill_null(False)).to_series()
    return kernels.filter(~is_carrier), kernels.filter(is_carrier)


def core_of(kind: pl.Expr) -> pl.Expr:
    return kind.replace_strict(TASK_CORES, default=None, return_dtype=pl.String)


def kernels_among(tasks: pl.DataFrame) -> pl.DataFrame:
    """The tasks whose `kind` says that they computed, with the core, and the operator type of a graph's node."""
    kind, name = pl.col("kind"), pl.col("name")
    kernels = tasks.with_columns(core=core_of(kind), op_type=name.str.extract(r"(\w+)-op\d+[^/]*$"))
    # CANN 7 gives most tasks no kind. The runtime's own have names in capitals, or of several words.
    is_unsorted = kind.is_in(["Other", "UNKNOWN"]) & name.str.contains("[a-z]") & ~name.str.contains(" |^hcom_")
    # The AI CPU also runs nameless chores of the runtime, which the profiler does not count as operators.
    return kernels.filter(pl.col("core").is_not_null() | is_unsorted | kind.str.starts_with("KERNEL_"), name != kind)


def collective_type(name: pl.Expr) -> pl.Expr:
    """`hcom_allReduce_`, from such a name or from a graph's, such as `Default/AllReduce-op534`."""
    node = name.str.extract(r"(?:Hcom)?([A-Za-z]+)-op\d+[^/]*$")
    of_graph = "hcom_" + node.str.slice(0, 1).str.to_lowercase() + node.str.slice(1) + "_"
    return name.str.extract(r"(hcom_[A-Za-z]+_)").fill_null(of_graph).fill_null(name.str.extract(r"^(\w+Kernel)_"))
