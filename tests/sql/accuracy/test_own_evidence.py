"""Masks, cancellation and unwritten memory, each told by the figures of the tensors themselves."""

import json

import numpy as np
import pytest
from invented_dumps import call, tensor, write_probe
from reading import read
from support import build

INF, NAN = np.inf, np.nan
X = np.array([1.0, -2.0, 3.0, 4.0])
MASK = np.array([0, -1e9, 0, -1e9])
ROWS = np.arange(1.0, 17).reshape(8, 2)
SPARE = np.where(ROWS > 6, NAN, ROWS)


def calls_of(*calls):
    return {
        f"{api}.{n}.forward": call([*map(tensor, inputs)], tensor(output), **more)
        for n, (api, inputs, output, more) in enumerate(calls)
    }


def origin(folder):
    given = {name: rows.drop("run").to_dicts() for name, rows in read(folder).items() if name.startswith("probe_")}
    return [row["name"] for row in build("nan_origin", **given)]


def experts(result, covered=3):
    grouped = call([tensor(ROWS)], tensor(SPARE), group_list_type=0)
    grouped["input_kwargs"]["group_list"] = tensor([1, covered], "int64")
    rest = calls_of(
        ("NPU.npu_swiglu", [SPARE], SPARE[:, :1], {}), ("NPU.npu_moe_token_unpermute", [SPARE[:, :1]], result, {})
    )
    return {"NPU.npu_grouped_matmul.0.forward": grouped} | rest


def filled(mask):
    fill = call([tensor(X * NAN), tensor(mask, "bool")], tensor(np.where(mask, 0, NAN)), value=0)
    return calls_of(("Torch.empty", [], X * NAN, {})) | {"Tensor.masked_fill_.0.forward": fill}


OVERFLOW = ("Torch.matmul", [X], [INF, 1, 2, 3], {})
ORIGINS = {
    "overflow_after_a_norm": (calls_of(("Torch.norm", [X], 4, {"p": INF}), OVERFLOW), "Torch.matmul.1.forward"),
    "overflow_after_a_fill": (
        calls_of(("Torch.full", [], X + INF, {"value": INF}), OVERFLOW),
        "Torch.matmul.1.forward",
    ),
    "cast_of_an_outlier": (calls_of(("Tensor.half", [[-7e4, 1, 2, 3]], [-INF, 1, 2, 3], {})), "Tensor.half.0.forward"),
    "cast_of_large_values": (
        calls_of(("Tensor.half", [[-7e4, -3e4, 0]], [-INF, -3e4, 0], {})),
        "Tensor.half.0.forward",
    ),
    "overflow_beside_a_mask": (calls_of(("Torch.add", [X, MASK], [INF, -INF, 1, 2], {})), "Torch.add.0.forward"),
    "cast_of_a_mask": (calls_of(("Tensor.half", [MASK], [0, -INF, 0, -INF], {})), None),
    "cast_of_masked_scores": (
        calls_of(
            ("Torch.add", [X, MASK], X + MASK, {}),
            ("Tensor.half", [X + MASK], [1, -INF, 3, -INF], {}),
            ("Torch.softmax", [[1, -INF, 3, -INF]], [0.1, 0, 0.9, 0], {}),
        ),
        None,
    ),
    "spare_rows": (experts(X), None),
    "nan_that_reaches_the_result": (experts(X * NAN), "NPU.npu_grouped_matmul.0.forward"),
    "no_spare_rows": (experts(X, covered=8), "NPU.npu_grouped_matmul.0.forward"),
    "filled_buffer": (filled([1, 1, 1, 1]) | calls_of(("Torch.rsqrt", [X], X * NAN, {})), "Torch.rsqrt.0.forward"),
    "half_filled_buffer": (filled([1, 1, 0, 0]), None),
}


@pytest.mark.parametrize("case", ORIGINS)
def test_the_origin_of_a_nan(tmp_path, case):
    calls, truth = ORIGINS[case]
    write_probe(tmp_path, calls)
    assert origin(tmp_path) == ([truth] if truth else [])


def test_nan_check_in_the_folders_of_graph_mode(tmp_path):
    bare = {"type": "torch.Tensor", "dtype": "torch.float16", "shape": [4]}
    data = {f"Torch.f{n}.0.forward": call([bare], bare) | {"is_nan": flag} for n, flag in enumerate([0, 1, 1])}
    (folder := tmp_path / "step0/pid77").mkdir(parents=True)
    (folder / "dump.json").write_text(json.dumps({"task": "nan_check", "data": data}))
    assert origin(tmp_path) == ["Torch.f1.0.forward"]


NOISE = np.random.default_rng(1).normal(size=(2, 64)) * 1e-8


@pytest.mark.parametrize(
    ("base", "new", "differs"),
    [
        (np.full(64, 1e-8), np.full(64, 8e-8), True),
        (NOISE[0], 1.1 * NOISE[0], True),
        (NOISE[0], 8 * NOISE[1], True),
        (NOISE[0], NOISE[1], False),
        (NOISE[0] * 0, NOISE[1], False),
    ],
)
def test_a_small_gradient_is_not_taken_for_cancellation(base, new, differs):
    def slot(role, *sides):
        row = {"rank": 0, "step": 0, "position": 0, "name": "f", "slot": role, "role": role, "is_placeholder": False}
        for prefix, values in zip(("base_", ""), sides, strict=True):
            row |= {prefix + key.lower(): value for key, value in tensor(values).items() if key != "type"}
        return row

    given = {"_matched_tensors": [slot("input", X, X), slot("output", base, new)], "_element_errors": []}
    assert [row["differs"] for row in build("tensor_differences", **given)] == [False, differs]


def test_nan_that_pandas_saved_as_empty_cells(tmp_path):
    (folder := tmp_path / "rank_0").mkdir()
    lines = [
        "step,name,max,norm,shape,dtype",
        "0,fc.output,1,2,[4],float32",
        "1,fc.output,,,[4],float32",
        "1,absent,,,,",
    ]
    (folder / "actv_0-1.csv").write_text("\n".join([*lines, ""]))
    assert read(tmp_path)["training_statistics"]["norm"].is_nan().to_list() == [False, True]
