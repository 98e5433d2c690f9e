"""FLOPs, peaks and MFU. Expected values are worked by hand."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import build, rows

CHIP = {"rank": 0, "chip": "Ascend910B"}


def kernel(op_type, inputs, outputs, **more):
    types = {
        "input_types": ";".join(["DT_BF16"] * len(inputs.split(";"))),
        "output_types": ";".join(["DT_BF16"] * len(outputs.split(";"))),
    }
    facts = {"rank": 0, "step": 1, "is_communication": False, "start_ns": 0, "duration_ns": 1000, "core": "AI_CORE"}
    return {**facts, **types, "op_type": op_type, "input_shapes": inputs, "output_shapes": outputs, **more}


NZ = {"input_formats": "FRACTAL_NZ;FRACTAL_NZ", "output_formats": "FRACTAL_NZ"}
CASES = [
    (kernel("MatMulV2", "32,9216;4096,9216;4096", "32,4096"), 2 * 32 * 9216 * 4096),
    (kernel("BatchMatMulV2", "8,16,32;32,64", "8,16,64"), 2 * 8 * 16 * 32 * 64),
    (kernel("MatMulV2", "9496,256,16,16;64,256,16,16", "64,9496,16,16", **NZ), 2 * 151936 * 4096 * 1024),
    # Two rows, padded to a tile on the way in only.
    (
        kernel("MatMulV2", "128,1,16,16;128,768,16,16", "2,12288", input_formats=NZ["input_formats"]),
        2 * 2 * 2048 * 12288,
    ),
    (kernel("MatMulV2", "128,1,16,16;2048,4096", "2,4096", input_formats="FRACTAL_NZ;ND"), 2 * 2 * 2048 * 4096),
    (kernel("aten::addmm", "256;16,13;13,256;;", "", output_shapes=None), 2 * 16 * 13 * 256),
    (kernel("aten::bmm", "8,16,32;8,32,64", "", output_shapes=None), 2 * 8 * 16 * 32 * 64),
    (kernel("GroupedMatmul", "100,64;4,64,32;;;4", "100,32"), 2 * 100 * 64 * 32),
    (kernel("GroupedMatmul", "64,100;100,32;;;4", "4,64,32"), 2 * 100 * 64 * 32),
    (kernel("GroupedMatmul", "10,64;30,64;64,32;64,32", "10,32;30,32"), 2 * 40 * 64 * 32),
    # 2 batches, 4 heads of 16, 128 queries and 256 keys, in each layout.
    (kernel("FlashAttentionScore", "128,2,64;256,2,64;256,2,64", "2,4,128,8;;;128,2,64"), 4 * 2 * 128 * 256 * 64),
    (kernel("FlashAttentionScore", "2,128,64;2,256,64;2,256,64", "2,4,128,8;;;2,128,64"), 4 * 2 * 128 * 256 * 64),
    (kernel("FlashAttentionScore", "2,4,128,16;2,4,256,16;2,4,256,16", "2,4,128,8"), 4 * 2 * 128 * 256 * 64),
    (kernel("FlashAttentionScore", "2,128,4,16;2,128,4,16;2,128,4,16;;2048,2048", "2,4,128,8"), 2 * 2 * 128 * 128 * 64),
    (kernel("FlashAttentionScoreGrad", "128,2,64;256,2,64;256,2,64;2,4,128,8", "128,2,64"), 10 * 2 * 128 * 256 * 64),
    (kernel("FlashAttentionScore", "300,4,16;300,4,16;300,4,16", "300,4,8;300,4,8;;300,4,16"), None),
    (kernel("Conv2D", "2,3,8,8;16,3,3,3", "2,16,6,6"), 2 * 2 * 6 * 6 * 16 * 3 * 3 * 3),
    (kernel("MatMulV2", "-1,64;64,32", "-1,32"), None),
    (kernel("MatMulV2", "x;'", "?"), None),
    (kernel("Add", "4,8;4,8", "4,8"), None),
]


def test_flops_come_from_shapes():
    work = build("operator_work", kernels=[{**case, "step": step} for step, (case, _) in enumerate(CASES)])
    assert [row["flops"] for row in work] == [flops for _, flops in CASES]
    assert work[-1]["bytes"] == 3 * 32 * 2


def test_the_kernels_of_one_gpu_operator_are_one_call():
    kernels = [kernel("aten::mm", "4,8;8,2", "", launch_ns=start) for start in (1, 1, 2, 2)]
    assert [(row["calls"], row["total_ns"]) for row in build("operator_work", kernels=kernels)] == [(2, 4000)]


def test_no_kernel_is_far_above_a_roof():
    """Each moves 2 MB by its shapes, on a chip whose memory gives 1,750 GB/s and whose L2 gives 7,780."""
    times = {"Plain": 2000, "InL2": 500, "OnAState": 100, "ScatterPaKvCache": 2000}
    kernels = [kernel(name, "1000,500", "1000,500", duration_ns=ns) for name, ns in times.items()]
    points = build("roofline", {"soc": "910B2"}, kernels=kernels, ranks=[CHIP])
    assert {row["op_type"]: (row["gb_per_s"], row["roof_share"]) for row in points} == {
        "Plain": (1000, pytest.approx(1000 / 1750)),
        "InL2": (4000, None),
        "OnAState": (None, None),
        "ScatterPaKvCache": (None, None),
    }


@settings(max_examples=5)
@given(st.lists(st.tuples(*[st.integers(1, 9000)] * 3, st.booleans(), st.booleans()), min_size=20, max_size=20))
def test_a_product_costs_the_same_however_it_is_transposed(products):
    kernels = [
        kernel("MatMul", f"{f'{k},{m}' if a else f'{m},{k}'};{f'{n},{k}' if b else f'{k},{n}'}", f"{m},{n}", step=step)
        for step, (m, k, n, a, b) in enumerate(products)
    ]
    assert [row["flops"] for row in build("operator_work", kernels=kernels)] == [
        2 * m * k * n for m, k, n, *_ in products
    ]


@pytest.mark.parametrize(
    ("rank", "chosen", "peak", "memory"),
    [
        (CHIP, {}, None, None),
        (CHIP, {"soc": "ascend910b3"}, 294.912, 1750),
        (CHIP | {"cube_cores": 24, "rated_mhz": 1850.0}, {}, 363.7248, 1800),
        # A 910B4 has either of two memories.
        (CHIP | {"cube_cores": 20, "rated_mhz": 1650.0}, {}, 270.336, None),
        (CHIP | {"cube_cores": 24, "rated_mhz": 1800.0}, {"soc": "999Z"}, None, None),
        (CHIP | {"chip": "Ascend950", "cube_cores": 32, "rated_mhz": 1650.0}, {}, 432.5376, None),
        (CHIP | {"chip": "platform 9", "cube_cores": 32, "rated_mhz": 1650.0}, {}, None, None),
        (CHIP, {"soc": "Ascend910_9392"}, 363.7248, 1750),
        (CHIP, {"soc": "Ascend950DT_9582"}, 432.5376, None),
        (CHIP, {"soc": "310P3"}, 69.46816, None),
        (CHIP, {"soc": "910B4-cj"}, 270.336, 1250),
        # A family's name needs the dump's cores and clock.
        (CHIP, {"soc": "910C"}, None, None),
        (CHIP | {"cube_cores": 24, "rated_mhz": 1800.0}, {"soc": "910C"}, 353.8944, 1750),
        (CHIP, {"peak_tflops": 100.0}, 100, None),
    ],
)
def test_only_a_known_chip_has_peaks(rank, chosen, peak, memory):
    [chip] = build("chips", chosen, ranks=[rank])
    assert (chip["peak_tflops"], chip["memory_gb_per_s"]) == (pytest.approx(peak), memory)


@pytest.mark.parametrize(("soc", "is_reported"), [("999Z", True), ("950", True), ("910b3", False), ("", False)])
def test_a_chosen_chip_that_is_not_known_is_reported(soc, is_reported):
    noticed = build("_coverage_problems", {"soc": soc}, ranks=[CHIP])
    assert ("soc_unknown" in [row["message_key"] for row in noticed]) == is_reported


def test_a_910b4_that_moves_more_than_its_usual_memory_can_has_the_other_kind():
    sample = {"rank": 0, "module": "hbm", "metric": "read_bandwidth", "value": 1100e9}
    [chip] = build("chips", {"soc": "910B4"}, ranks=[CHIP], system_samples=[sample])
    assert (chip["memory_gb_per_s"], chip["l2_gb_per_s"]) == (1250, 6300)


@pytest.mark.parametrize(("keys", "flops"), [(1024, 2 * 8 * 1024 * 128 * 1024), (8192, None)])
def test_a_causal_mask_halves_attention_only_where_it_is_square(keys, flops):
    inputs = f"1,8,1024,128;1,8,{keys},128;1,8,{keys},128;;;;2048,2048"
    attention = kernel("FlashAttentionScore", inputs, "1,8,1024,8;1,8,1024,8;;1,8,1024,128")
    assert build("operator_work", kernels=[attention], ranks=[CHIP])[0]["flops"] == flops


def test_a_steps_mfu_counts_idle_time_and_says_what_it_could_not_count():
    kernels = [kernel("MatMul", "100,100;100,1000", "100,1000"), kernel("Fused", "1", "1", start_ns=3000)]
    [step] = build("step_mfu", {"peak_tflops": 10.0}, kernels=kernels, ranks=[CHIP])
    assert (step["flops"], step["tflops"], step["mfu"], step["counted_share"]) == (2e7, 5, 0.5, 0.5)


def test_one_process_on_two_devices_has_each_device_s_mfu():
    kernels = [kernel("MatMul", "100,100;100,1000", "100,1000", duration_ns=4000) | {"device": n} for n in (0, 1)]
    [step] = build("step_mfu", {"peak_tflops": 10.0}, kernels=kernels, ranks=[CHIP])
    assert (step["flops"], step["devices"], step["mfu"]) == (4e7, 2, 0.5)


def test_alexnets_linear_layers(torch_lake):
    query = """SELECT sum(flops) FROM module_operators
        WHERE run = $run AND rank = 0 AND module LIKE '%/Linear_%' GROUP BY is_backward ORDER BY is_backward"""
    forward = 2 * 32 * (9216 * 4096 + 4096 * 4096 + 4096 * 1000)
    for run in ("torch-text-level1", "torch-db-level1"):
        assert rows(torch_lake, query, run=run) == [(forward,), (2 * forward,)]
