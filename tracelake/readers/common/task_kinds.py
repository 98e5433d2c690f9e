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


def kernels_among(tasks: pl.DataFrame) -> pl.DataFrame:
    """The tasks whose `kind` says that they computed, with the core, and the operator type of a graph's node."""
    core = pl.col("kind").replace_strict(TASK_CORES, default=None, return_dtype=pl.String)
    kernels = tasks.with_columns(core=core, op_type=pl.col("name").str.extract(r"(\w+)-op\d+[^/]*$"))
    # The AI CPU also runs nameless chores of the runtime, which the profiler does not count as operators.
    return kernels.filter(pl.col("core").is_not_null(), pl.col("name") != pl.col("kind"))


def collective_type(name: pl.Expr) -> pl.Expr:
    """`hcom_allReduce_`, from such a name or from a graph's, such as `Default/AllReduce-op534`."""
    node = name.str.extract(r"(?:Hcom)?([A-Za-z]+)-op\d+[^/]*$")
    of_graph = "hcom_" + node.str.slice(0, 1).str.to_lowercase() + node.str.slice(1) + "_"
    return name.str.extract(r"(hcom_[A-Za-z]+_)").fill_null(of_graph)
