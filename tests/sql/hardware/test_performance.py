import pytest
from support import build

# A 910B3 does 294.912 TFLOPS and 1,750 GB/s.
RANKS = [{"rank": 0, "chip": "Ascend910B3"}]


def product(side, duration_ns, rows=None, **others):
    rows = rows or side
    return {
        "rank": 0,
        "kernel_id": 0,
        "start_ns": 0,
        "duration_ns": duration_ns,
        "is_communication": False,
        "op_type": "MatMulV2",
        "core": "AI_CORE",
        "input_types": "FLOAT16;FLOAT16",
        "output_types": "FLOAT16",
        "input_shapes": f"{rows},{side};{side},{side}",
        "output_shapes": f"{rows},{side}",
        **others,
    }


@pytest.mark.parametrize(
    ("kernel", "bound", "share"),
    [
        (product(4096, 500_000), "compute", 2 * 4096**3 / 500_000 / 294_912),
        (product(4096, 20_000, rows=1), "memory", 2 * 4098 * 4096 / 20_000 / 1750),
        (product(4096, 700_000, aic_ns=700_000, aic_mte2_ratio=0.9), "compute", 2 * 4096**3 / 700_000 / 294_912),
        (product(4096, 2_000_000, aic_ns=10**6, aic_mte2_ratio=0.9), "memory", 2 * 4096**3 / 2_000_000 / 294_912),
        (product(64, 5_000), "latency", 6 * 64 * 64 / 5_000 / 1750),
    ],
)
def test_the_nearest_roof_bounds_an_operator(kernel, bound, share):
    [row] = build("roofline", kernels=[kernel], ranks=RANKS)
    assert (row["bound"], row["roof_share"]) == (bound, pytest.approx(share))


def test_an_unknown_chip_gets_no_peak():
    [row] = build("roofline", {"soc": "999X"}, kernels=[product(4096, 500_000)], ranks=RANKS)
    assert row["tflops"] == pytest.approx(274.878, rel=1e-5)
    assert [row[name] for name in ("peak_tflops", "peak_gb_per_s", "roof_share", "bound")] == [None] * 4


@pytest.mark.parametrize(
    ("mac", "read_bw", "verdict", "tiling"),
    [(0.9, None, "good", "unknown"), (0.7, None, "poor", "unknown"), (None, None, "unknown", "unknown"),
     (0.9, 4.0, "good", "sound"), (0.9, 8.0, "poor", "redundant")],
)  # fmt: skip
def test_the_verdict_follows_pipes_and_tiling(mac, read_bw, verdict, tiling):
    # The cores together run for 1/1024 s, and the inputs are 4 MiB: 4 GiB/s reads them once.
    kernel = product(1024, 100_000, blocks=10, aic_ns=90_000, aic_mac_ratio=mac, aic_cycles=1_757_812)
    counters = [{"rank": 0, "kernel_id": 0, "counter": "aic_main_mem_read_bw", "value": read_bw}] if read_bw else []
    [row] = build("model_performance", kernels=[kernel], ranks=RANKS, kernel_counters=counters)
    assert (row["verdict"], row["tiling"], row["block_use"], row["aicore_ns"]) == (verdict, tiling, 0.5, 90_000)
    assert row["read_redundancy"] == (read_bw and pytest.approx(read_bw / 4))
    assert row["bounding_pipe"] == (mac and "cube")
