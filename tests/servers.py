"""Invented captures of a mixture-of-experts server, with the kernels and shapes of vllm-ascend and no step marks."""

import json
import random
from dataclasses import dataclass

import polars as pl

EAGER = 4294967295
START_US = 1_793_871_655_000_000


@dataclass(frozen=True)
class Pass:
    tokens: int = 12
    requests: int = 12
    layers: int = 4
    idle_before_us: int = 300
    # Multiplies its attention.
    slowness: float = 1


DECODE, PREFILL, MIXED, DRAFT = Pass(), Pass(2048, 2), Pass(1036, 13), Pass(layers=1)


def _kernels(one, is_dummy):
    """The aclnn call, type, input shapes and microseconds of each, and whether a decode's graph holds it."""
    t, b, scale = one.tokens, one.requests, max(1, one.tokens / 100)
    yield from [("Copy", "Cast", f"{b}", 2, False), ("Add", "Add", f"{b};{b}", 2, False)] * 3
    yield "Embedding", "GatherV2", f"151936,2048;{t};1", 5, True
    yield "RmsNorm", "RmsNorm", f"{t},2048;2048", 6, True
    attention = f"{t},32,128;3238,128,512;3238,128,512;;2048,2048;{b};{b};;;;;;;;{b},288"
    for _ in range(one.layers):
        yield "Matmul", "MatMulV2", f"{t},2048;5120,2048", 100 * scale, True
        yield "Fia", "FusedInferAttentionScore", attention, 20 if is_dummy else 300 * scale * one.slowness, True
        yield "Matmul", "MatMulV2", f"{t},4096;2048,4096", 50 * scale, True
        yield "Dispatch", "MoeDistributeDispatchV2", f"{t},2048;{t},8", 40 * scale, True
        yield "Gmm", "GroupedMatmul", "768,2048;16,2048,1536", 100 * scale, True
        yield "Combine", "MoeDistributeCombineV2", f"768,2048;{t},8", 20 * scale, True
        yield "Norm", "AddRmsNormBias", f"{t},2048;{t},2048;2048", 6, True
    for call, kind, shapes, us in [
        ("Matmul", "MatMulV2", f"{b},2048;151936,2048", 200),
        ("ArgMax", "ArgMaxV2", f"{b},151936;", 30),
        ("Copy", "Cast", f"{b}", 2),
    ]:
        yield call, None if is_dummy else kind, shapes, us, False


def server(folder, passes, *, ranks=1, idle=(), late=None, hot=None, kept=None, clocks=None, level=1, seed=0):
    """`late` is a rank that starts each pass 2 ms late, and `hot` a (rank, layer) whose experts take three times as long.

    `kept` has the slice of its kernels that each rank recorded, and `clocks` how many microseconds its clock is ahead.
    """
    chance, now, rows = random.Random(seed), [0.0] * ranks, [[] for _ in range(ranks)]
    for one in passes:
        pause = one.idle_before_us * chance.uniform(0.9, 1.1)
        now = [max(now) + pause + 2000 * (rank == late) for rank in range(ranks)]
        layer = 0
        for together in zip(*(_kernels(one, rank in idle) for rank in range(ranks)), strict=True):
            layer += together[0][0] == "Fia"
            last_arrival = max(now)
            for rank, (call, kind, shapes, us, is_in_graph) in enumerate(together):
                if kind is None:
                    continue
                took = us * chance.uniform(0.99, 1.01) * (3 if call == "Gmm" and (rank, layer) == hot else 1)
                took = last_arrival + us - now[rank] if kind.startswith("Moe") else took
                model = 47 if is_in_graph and one.tokens == one.requests else EAGER
                rows[rank].append((f"aclnn{call}_{kind}_{kind}", kind, model, len(rows[rank]), now[rank], took, shapes))
                now[rank] += took + 0.5
    for rank, own in enumerate(rows):
        dump = folder / f"dp{rank}_pp0_tp0_dcp0_ep{rank}_rank{rank}_{1000 + rank}_20261105174055000_ascend_pt"
        _write(dump, rank, own[(kept or {}).get(rank, slice(None))], (clocks or {}).get(rank, 0), level)
    return folder


def _write(dump, rank, rows, ahead_us, level):
    columns = ["Name", "Type", "Model ID", "Task ID", "Start Time(us)", "Duration(us)", "Input Shapes"]
    rows = [(*row[:4], f"{START_US + ahead_us + int(row[4])}.{int(row[4] % 1 * 1000):03}", *row[5:]) for row in rows]
    state = pl.when(pl.col("Model ID") == EAGER).then(pl.lit("dynamic")).otherwise(pl.lit("static"))
    table = pl.DataFrame(rows, schema=columns, orient="row").with_columns(**{"OP State": state, "Stream ID": 72})
    (dump / "ASCEND_PROFILER_OUTPUT").mkdir(parents=True)
    table = table if level else table.select("Name", "Start Time(us)", "Duration(us)")
    table.write_csv(dump / "ASCEND_PROFILER_OUTPUT" / "kernel_details.csv", float_precision=3)
    info = {"config": {"experimental_config": {"_profiler_level": f"Level{level}"}}, "rank_id": rank}
    (dump / f"profiler_info_{rank}.json").write_text(json.dumps(info))
