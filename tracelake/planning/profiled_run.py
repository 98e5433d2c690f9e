"""What a run in the lake tells of its own strategy and of where its time went."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from tracelake.declarations import named_queries
from tracelake.errors import UsageError

# Runs a query, with its parameters, on the one run.
Query = Callable[..., pl.DataFrame]

SETTINGS = ("tp", "pp", "dp", "ep", "sp", "mbs", "global_batch", "recompute", "dist_opt")
_METADATA = {
    "tensor_model_parallel_size": "tp",
    "pipeline_model_parallel_size": "pp",
    "data_parallel_size": "dp",
    "expert_model_parallel_size": "ep",
    "context_parallel_size": "cp",
    "virtual_pipeline_model_parallel_size": "vpp",
    "sequence_parallel": "sp",
}


@dataclass(frozen=True)
class ProfiledRun:
    settings: dict[str, int]  # All of SETTINGS.
    split: tuple[int, ...]
    microbatches: int
    stages: pl.DataFrame  # Each stage's medians of step_parts.sql, its `layers`, and the `spread` of its ranks' work.
    step_ns: float
    first_stage_memory: tuple[float, float] | None  # Peak allocated and reserved bytes.
    advised_split: tuple[int, ...]  # The advisor's, where it has one.


def read_run(query: Query, run: str, layers: int, stated: Mapping[str, int]) -> ProfiledRun:
    """`stated` is what the user says of the run's strategy; the rest is read or counted."""

    def ask(name: str, **values: object) -> pl.DataFrame:
        return query(named_queries(Path(__file__).parent)[name].text, parameters=values)

    settings = _layout(ask, run, stated)
    tp, pp, dp = settings["tp"], settings["pp"], settings["dp"]
    parts = ask("step_parts", has_tp=tp > 1)
    if parts.is_empty():
        raise UsageError(f"{run} has no marked step with matrix multiplications, so nothing can be calibrated on it")
    if (parts["rank"] >= tp * pp * dp).any():
        raise UsageError(f"{run} has more ranks than tp {tp} x pp {pp} x dp {dp}; correct them with --profiled")

    # A rank's stage is its place in its pipeline group, else where Megatron's usual order puts it.
    declared, memory = ask("declared_stages"), ask("memory")
    busy = pl.col("compute_ns") + pl.col("idle_ns")
    stages = (
        parts.join(declared, on="rank", how="left")
        .join(memory, on="rank", how="left")
        .group_by(pl.col("stage").fill_null(pl.col("rank") // (tp * dp)))
        .agg(pl.exclude("rank", "stage").median(), spread=busy.max() / busy.min() - 1)
        .sort("stage")
    )
    split, microbatches = _work(stages, run, layers, settings)
    forwards, backwards = stages["forwards"].sum(), stages["backwards"].sum()
    gathers = ask("scatters_gradients").item()
    inferred = {"recompute": bool(backwards) and forwards >= 1.5 * float(backwards), "dist_opt": gathers}
    batch = settings.get("global_batch") or settings["mbs"] * dp * microbatches
    first = stages.filter(stage=0).select("allocated_bytes", "reserved_bytes").drop_nulls()
    return ProfiledRun(
        settings=inferred | settings | {"global_batch": batch, "mbs": batch // (dp * microbatches)},
        split=split,
        microbatches=microbatches,
        stages=stages.with_columns(layers=pl.Series([split[stage] for stage in stages["stage"]])),
        step_ns=parts["step_ns"][0],
        first_stage_memory=first.row(0) if first.height else None,
        advised_split=tuple(layers for split in ask("advised_split")["split"] for layers in split),
    )


def _layout(ask: Callable[[str], pl.DataFrame], run: str, stated: Mapping[str, int]) -> dict[str, int]:
    groups = ask("group_sizes").rows()
    recorded = {{"exp": "ep"}.get(role, role): size for role, size in groups if role in ("tp", "pp", "dp", "cp", "exp")}
    for key, value in ask("recorded").rows():
        value = {"true": "1", "false": "0"}.get(value, value or "")
        if (name := _METADATA.get(key.removeprefix("distributed_args."))) and value.isdecimal():
            recorded[name] = int(value)
    if recorded.pop("cp", 1) > 1 or recorded.pop("vpp", 1) > 1:
        raise UsageError(f"{run} uses context parallelism or virtual stages, which the cost model does not describe")
    for name in sorted(recorded.keys() & stated.keys()):
        if recorded[name] != stated[name]:
            raise UsageError(f"--profiled says {name}={stated[name]}, but {run} recorded {recorded[name]}")
    settings = {"ep": 1, "sp": 0} | recorded | dict(stated)
    if missing := [name for name in ("tp", "pp", "dp") if not settings.get(name)]:
        raise UsageError(f"{run} does not record its layout; give --profiled {','.join(f'{n}=N' for n in missing)}")
    if not stated.keys() & {"mbs", "global_batch"}:
        raise UsageError(f"a dump does not record its batch size; give that of {run}, as in --profiled mbs=1")
    return settings


def _work(stages: pl.DataFrame, run: str, layers: int, settings: dict[str, int]) -> tuple[tuple[int, ...], int]:
    """Layers in each stage, and micro-batches in a step. Attention's backward kernel runs once for each of both."""
    pp, dp, mbs, batch = settings["pp"], settings["dp"], settings.get("mbs"), settings.get("global_batch")
    passes = [round(count) for count in stages["backwards"]]
    whole = len(passes) == pp
    if all(passes):
        microbatches, rest = divmod(sum(passes) * pp // len(passes), layers)
        if rest or not microbatches or any(count % microbatches for count in passes):
            raise UsageError(f"{layers} layers do not fit {run}, whose stages make {passes} layer passes a step")
    elif mbs and batch:
        microbatches = max(1, batch // (mbs * dp))
    else:
        raise UsageError(f"{run} has no fused attention to count passes by; give --profiled mbs=N,global_batch=N")
    if batch and (batch % (dp * microbatches) or (mbs and mbs * dp * microbatches != batch)):
        raise UsageError(f"a global batch of {batch} does not fit {run}, with dp {dp} and {microbatches} micro-batches")
    if all(passes) and whole:
        return tuple(count // microbatches for count in passes), microbatches
    if layers % pp or len(set(passes)) > 1:
        raise UsageError(f"the layers of {run} are split unevenly, and its capture does not show how")
    return (layers // pp,) * pp, microbatches
