"""Steps found in captures without marks."""

import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import read
from servers import DECODE, DRAFT, MIXED, PREFILL, server
from support import small_job

LAYER = ["RmsNorm", "MatMulV2", "FlashAttentionScore", "MatMulV2", "Add", "MatMulV2", "Swish", "MatMulV2", "Add"]
BLOCK = ["Conv2D", "BatchNorm", "Relu"]
RESNET = ["Cast", "Conv2D", "MaxPool", *BLOCK * 8, "ReduceMean", "MatMulV2", "Softmax"]


def sizes(tables):
    """Kernels in each step, and which steps are cut."""
    counts = tables["kernels"].group_by("step", maintain_order=True).len()
    return dict(counts.rows()), tables["inferred_steps"].filter("is_cut")["step"].to_list()


def table_of(folder, types, pause_before=()):
    starts = pl.Series([500 if place in pause_before else 11 for place in range(len(types))]).cum_sum()
    columns = {"Name": types, "Type": types, "Start Time(us)": starts + 1_793_871_655_000_000, "Duration(us)": 10}
    pl.DataFrame(columns).write_csv(folder / "kernel_details.csv")
    return read(folder)


def test_three_real_passes_at_level_0(corpus):
    assert sizes(read(corpus / "passes-910b-level0")) == ({1: 1319, 2: 1319, 3: 1319}, [])


@pytest.mark.parametrize("name", ["msprof-910b-aclnn", "msprof-910b-mix", "msprof-910b-small"])
def test_a_real_loop_over_one_operator_has_no_steps(corpus, name):
    assert read(corpus / name)["kernels"]["step"].count() == 0


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([DECODE, PREFILL, MIXED, DRAFT]), min_size=2, max_size=6), st.sampled_from([0, 1]))
def test_passes_of_any_kinds_are_cut_where_they_began(tmp_path_factory, passes, level):
    tables = read(server(tmp_path_factory.mktemp("server"), passes, level=level))
    assert sizes(tables) == ({step: 11 + 7 * one.layers for step, one in enumerate(passes, 1)}, [])


@pytest.mark.parametrize(
    ("kept", "expected"),
    [
        (slice(16, -12), ({1: 23, 2: 39, 3: 39, 4: 27}, [1, 4])),
        # It begins amid the preparing of inputs.
        (slice(4, -20), ({1: 35, 2: 39, 3: 39, 4: 19}, [4])),
        # Only the sampler of the first pass, and only the preparing of the last.
        (slice(37, -32), ({None: 9, 1: 39, 2: 39}, [])),
    ],
)
def test_a_capture_may_begin_and_end_within_a_pass(tmp_path, kept, expected):
    assert sizes(read(server(tmp_path, [DECODE] * 4, kept={0: kept}))) == expected


@pytest.mark.parametrize(
    "types",
    [
        LAYER * 12,
        ["Embedding", *LAYER * 12, "MatMulV2", "ArgMaxV2"],
        ["Embedding", *[*LAYER, "ArgMaxV2"] * 12],
        [*LAYER, *LAYER, "Cast"] * 6,
        ["GatherV2", *["MatMulV2", "GatherV2", *LAYER * 4] * 5],
        RESNET,
        ["MatMulV2"] * 50,
    ],
    ids=[
        "layers",
        "one pass",
        "a router that takes the maximum",
        "pairs of layers",
        "a hybrid",
        "one image",
        "a benchmark",
    ],
)
def test_layers_are_not_steps(tmp_path, types):
    assert sizes(table_of(tmp_path, types)) == ({None: len(types)}, [])


@pytest.mark.parametrize("attention", ["SparseFlashMla", "OfAnUnknownName"])
def test_the_further_heads_of_a_draft_are_no_passes(tmp_path, attention):
    layer = ["Hadamard", "MatMulV2", attention, "MatMulV2"]
    draft = ["Embedding", *layer, "MatMulV2", *["Embedding", "MatMulV2", "ArgMaxV2"] * 3]
    main = ["Embedding", *layer * 4, "MatMulV2", "ArgMaxV2"]
    assert sizes(table_of(tmp_path, [*main, *draft] * 2))[0] == {1: 19, 2: 15, 3: 19, 4: 15}


def test_a_lone_pass_is_parted_from_the_sampler_before_it(tmp_path):
    assert sizes(read(server(tmp_path, [DECODE] * 2, kept={0: slice(37, None)}))) == ({None: 2, 1: 39}, [])


def test_a_plain_gather_opens_passes_that_sample_nothing(tmp_path):
    dummy = ["GatherV2", *LAYER * 4]
    real = [*dummy, "MatMulV2", "ArgMaxV2"]
    tables = table_of(tmp_path, [*real, *real, *dummy, *dummy, *real])
    assert sizes(tables) == ({1: 39, 2: 39, 3: 37, 4: 37, 5: 39}, [])


def test_pauses_between_single_layers_make_no_passes(tmp_path):
    layer = ["MatMulV2", "MoeGatingTopK", "DynamicQuant", "GroupedMatmul", "GroupedMatmul", *["TensorMove"] * 8]
    assert sizes(table_of(tmp_path, layer * 6, pause_before=range(0, 78, 13))) == ({None: 78}, [])


def test_a_model_without_landmarks_is_cut_where_it_repeats(tmp_path):
    assert sizes(table_of(tmp_path, RESNET * 4)) == (dict.fromkeys(range(1, 5), 30), [])


def test_a_middle_stage_is_cut_at_its_pauses(tmp_path):
    stage = ["Cast", *LAYER * 4]
    tables = table_of(tmp_path, (stage * 5)[12:-3], pause_before=range(25, 200, 37))
    assert sizes(tables) == ({1: 25, 2: 37, 3: 37, 4: 37, 5: 34}, [1, 5])


@pytest.mark.parametrize("trace", [False, True])
def test_training_without_marks_has_the_steps_that_marks_would_give(tmp_path, trace):
    shape = {"pp": 2, "dp": 2, "steps": 3, "layers": 2, "microbatches": 2, "trace": trace}
    marked, unmarked = (read(small_job(tmp_path / str(marks), step_marks=marks, **shape)) for marks in (True, False))
    assert unmarked["inferred_steps"].height == 12
    assert unmarked["kernels"]["step"].equals(marked["kernels"]["step"].rank("dense").cast(pl.Int64))


def test_spans_decide_and_a_pass_outside_them_is_still_found(tmp_path):
    events, names = [], ["triton_embedding", "gemm", "paged_attention", "gemm"]
    for number, span in enumerate(["step[EXTEND bs=4 toks=8192]", None, "step[DECODE bs=32]"]):
        start = 1_000_000 + 1000 * number
        host = {"ph": "X", "pid": 1, "tid": 1}
        events += [{**host, "cat": "user_annotation", "name": span, "ts": start, "dur": 100}] * bool(span)
        for place, name in enumerate(names):
            args = {"correlation": 10 * number + place + 1, "stream": 7, "device": 0}
            events.append(
                {
                    **host,
                    "cat": "cuda_runtime",
                    "name": "cudaLaunchKernel",
                    "ts": start + 5 + place * 10,
                    "dur": 2,
                    "args": args,
                }
            )
            # The device runs a whole pass behind its host.
            events.append(
                {
                    "ph": "X",
                    "pid": 0,
                    "tid": 7,
                    "cat": "kernel",
                    "name": name,
                    "ts": start + 1200 + place * 50,
                    "dur": 40,
                    "args": args,
                }
            )
    (tmp_path / "rank0.pt.trace.json").write_text(json.dumps({"schemaVersion": 1, "traceEvents": events}))
    tables = read(tmp_path)
    assert sizes(tables) == ({1: 4, 2: 4, 3: 4}, [])
    assert tables["inferred_steps"]["basis"].to_list() == ["span", "landmark", "span"]
