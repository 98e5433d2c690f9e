"""One rank of an operation trace as kernels, steps and groups."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl
import yaml
from polars import col

from tracelake.dumps.folder import Folder, InputFile
from tracelake.errors import InputError
from tracelake.readers.conversion import Conversion
from tracelake.storage import LocalStore
from tracelake.text import decode

_COLUMNS = ("rank", "dp_rank", "stage", "step", "optype", "start_ts", "duration", "seq_id")
_SIZES = {"world_size": "world_size", "dp_size": "data_parallel_size", "pp_size": "pipeline_model_parallel_size"}


def ranks_in(folder: Folder, trace: InputFile) -> list[int]:
    store = folder.store
    try:
        source = store.path / trace.path if isinstance(store, LocalStore) else store.read(trace.path)
        ranks = pl.read_parquet(source, columns=["rank"], glob=False)["rank"].cast(pl.Int64)
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return []
    return ranks.filter(ranks >= 0).unique().sort().to_list()


def read(conversion: Conversion) -> None:
    trace, meta = conversion.files.names
    sizes: Mapping[str, int] = {}
    with conversion.reading(meta):
        sizes = _sizes(conversion.files.path(meta))
    with conversion.reading(trace):
        rows = pl.scan_parquet(conversion.files.path(trace), glob=False)
        if lacking := [name for name in _COLUMNS if name not in rows.collect_schema()]:
            raise InputError(f"it has no column {', '.join(lacking)}")
        rows = rows.with_columns(
            col("rank", "dp_rank", "stage", "step", "seq_id").cast(pl.Int64),
            col("optype").cast(pl.String),
            (col("start_ts", "duration").cast(pl.Float64).fill_nan(None) * 1e9).round().cast(pl.Int64),
        )
        steps = _steps(rows)
        own = rows.filter(rank=conversion.dump.rank).collect().join(steps, on="step")
        if own.is_empty():
            return
        places = rows.select("rank", "dp_rank", "stage").unique().drop_nulls().sort("stage", "dp_rank").collect()
        groups = _groups(places, own["dp_rank"][0], own["stage"][0])
        own = own.with_columns(start_ns=col("start_ns") + col("start_ts"), duration_ns="duration", name="optype")
        pauses = own.filter(col("optype") == "gc", col("duration") > 0)
        conversion.tables.write("framework_calls", pauses.with_columns(kind=pl.lit("gc")))
        conversion.tables.write("kernels", _kernels(own.filter(col("optype") != "gc"), groups))
        conversion.tables.write("steps", steps)
        conversion.problems.add("warning", "operation_trace")
        conversion.tables.write("declared_groups", groups.drop("use").unique("group_key", maintain_order=True))
        values = {f"distributed_args.{key}": str(sizes[name]) for name, key in _SIZES.items() if name in sizes}
        conversion.tables.write("metadata", pl.DataFrame({"key": list(values), "value": list(values.values())}))


def _sizes(path: Path) -> dict[str, int]:
    try:
        declared = yaml.safe_load(decode(path.read_bytes()))
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"it is not YAML: {error}") from error
    if not isinstance(declared, dict):
        raise InputError("it does not list the parallel sizes")
    return {str(name).lower(): int(size) for name, size in declared.items() if str(size).strip().isdecimal()}


def _steps(rows: pl.LazyFrame) -> pl.DataFrame:
    """Each step's clock starts from 0, so the steps are laid end to end."""
    lengths = rows.drop_nulls("step").group_by("step").agg(length=(col("start_ts") + col("duration")).max())
    end = col("length").cum_sum()
    return lengths.sort("step").select("step", start_ns=end - col("length"), end_ns=end).collect()


def _groups(places: pl.DataFrame, replica: int, stage: int) -> pl.DataFrame:
    """The trace names no groups, but the layout implies them. It holds one rank of each tensor parallel group."""
    pipeline = places.filter(dp_rank=replica)
    stages = places["stage"].n_unique()

    def between(*ends: int) -> pl.DataFrame:
        return pipeline.filter(col("stage").is_in([end % stages for end in ends]))

    uses = {
        "data": ("dp", f"dp{stage}", places.filter(stage=stage)),
        "pipeline": ("pp", f"pp{replica}", pipeline),
        "all": ("model", "all", places),
        "embedding": ("embd", f"embd{replica}", between(0, -1)),
        # Each direction between two stages is a stream of its own.
        "forward-send": ("p2p", f"forward{replica}.{stage}", between(stage, stage + 1)),
        "forward-recv": ("p2p", f"forward{replica}.{(stage - 1) % stages}", between(stage - 1, stage)),
        "backward-send": ("p2p", f"backward{replica}.{(stage - 1) % stages}", between(stage - 1, stage)),
        "backward-recv": ("p2p", f"backward{replica}.{stage}", between(stage, stage + 1)),
    }
    rows = [(use, role, key, members["rank"].to_list()) for use, (role, key, members) in uses.items()]
    groups = pl.DataFrame(rows, ["use", "role", "group_key", "members"], orient="row")
    return groups.filter(col("members").list.contains(pipeline.filter(stage=stage)["rank"][0]))


def _kernels(own: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    kind = col("optype")
    use = (
        pl.when(kind.str.contains("-(send|recv)$"))
        .then(kind)
        .when(kind.is_in(["params-all-gather", "grads-reduce-scatter", "separate-grads-all-reduce"]))
        .then(pl.lit("data"))
        .when(kind == "optimizer-clip-main-grad")
        .then(pl.lit("all"))
        .when(kind == "embedding-grads-all-reduce")
        .then(pl.lit("embedding"))
    )
    # The reduction of layer norms stays within a tensor parallel group, so it is that group's own work.
    own = own.with_columns(use=use).join(groups.select("use", "group_key"), on="use", how="left")
    own = own.filter(col("use").is_null() | col("group_key").is_not_null()).sort("start_ns", "duration_ns", "optype")
    is_communication = col("group_key").is_not_null()
    return own.with_columns(
        kernel_id=pl.int_range(pl.len()),
        op_type=pl.when(kind == "layernorm-grads-all-reduce").then(pl.lit("layernorm-grads")).otherwise(kind),
        is_communication=is_communication,
    )
