"""What the real samples lack: pipelines, masks, extra calls, 16-bit types and `.pt` files."""

import zipfile

import numpy as np
import pytest
from invented_dumps import call, compare, tensor, write_probe
from reading import read
from support import rows, run

X = np.array([1.0, -2.0, 3.0, 4.0])
NAN = X * [1, 1, np.nan, 1]
MASK = np.array([0, -np.inf, 0, 0])


def chain(*outputs, **options):
    values = [tensor(value, **options) for value in (X, *outputs)]
    return {f"Torch.f{n}.0.forward": call([values[n]], values[n + 1]) for n in range(len(outputs))}


def pipeline(sent, garbage):
    """Rank 1 is the first stage, and its fault comes later in its file than rank 0's first sign does."""
    first = chain(X, X, sent) | {"Distributed.send.0.forward": call([tensor(sent)], None, dst=0)}
    second = {
        "Torch.empty.0.forward": call([], tensor(garbage)),
        "Distributed.recv.0.forward": call([tensor(garbage)], tensor(sent), src=1),
    }
    return [second, first]


def layer(inner):
    return {
        "Module.attn.proj.Linear.forward.0": call([tensor(inner)], tensor(2 * inner)),
        "Module.attn.Attention.forward.0": call([tensor(X)], tensor(2 * inner)),
    }


def reduction(output):
    return {"Distributed.all_reduce.0.forward": call([tensor(X)], tensor(output))}


CASES = {
    "pipeline": (pipeline(X, X), pipeline(1.01 * X, NAN), [(1, "Torch.f2.0.forward", "output")]),
    "garbage": (pipeline(X, X), pipeline(X, NAN), []),
    "undumped_operator": ([layer(X)], [layer(1.1 * X)], [(0, "Module.attn.Attention.forward.0", "output")]),
    "faulty_collective": (
        [reduction(2 * X)] * 2,
        [reduction(2 * X), reduction(3 * X)],
        [(1, "Distributed.all_reduce.0.forward", "communication")],
    ),
    "creeping": ([chain(X, X, X)], [chain(1.00006 * X, 1.00012 * X, 1.0003 * X)], []),
    "bfloat16": (
        [chain(X, X, dtype="bfloat16")],
        [chain(1.004 * X, 1.1 * X, dtype="bfloat16")],
        [(0, "Torch.f1.0.forward", "output")],
    ),
    "cancelled": ([chain(1e-10 * X)], [chain(-3e-10 * X)], []),
    "permuted": (
        [chain(X, X, checksum=True)],
        [chain(X[::-1], 2 * X, checksum=True)],
        [(0, "Torch.f0.0.forward", "output")],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_first_divergence(tmp_path, case):
    *sides, truth = CASES[case]
    for name, ranks in zip(("base", "new"), sides, strict=True):
        for rank, calls in enumerate(ranks):
            write_probe(tmp_path / name, calls, rank)
    tables = compare(tmp_path / "lake", tmp_path / "base", tmp_path / "new")
    assert [(row["rank"], row["name"], row["cause"]) for row in tables["first_divergence"]] == truth
    assert (tables["accuracy_summary"][0]["verdict"] == "drifted") == (case == "creeping")


def test_an_extra_call_shifts_nothing(tmp_path):
    for name, lines in ("base", [1, 2]), ("new", [9, 1, 2]):
        calls = {f"Torch.mul.{n}.forward": call([tensor(X)], tensor(line * X)) for n, line in enumerate(lines)}
        stack = {key: [f"File m.py, line {n}, in f, \n x * {lines[n]}"] for n, key in enumerate(calls)}
        write_probe(tmp_path / name, calls, stack=stack)
    tables = compare(tmp_path / "lake", tmp_path / "base", tmp_path / "new")
    assert tables["accuracy_summary"][0]["verdict"] == "equal"
    assert tables["unmatched_calls"] == [{"side": "new", "rank": 0, "step": 0, "name": "Torch.mul.0.forward"}]


def test_a_dump_that_stops_short_is_not_called_equal(tmp_path):
    write_probe(tmp_path / "base", chain(X, X, X))
    write_probe(tmp_path / "new", chain(X))
    tables = compare(tmp_path / "lake", tmp_path / "base", tmp_path / "new")
    assert tables["accuracy_summary"][0]["verdict"] == "cannot_tell"
    assert [(gap["side"], gap["message_key"]) for gap in tables["gaps"]] == [("new", "compare_ends_early")]


def test_masks_and_buffers_are_no_origin_of_nan(tmp_path):
    second, first = pipeline(NAN, NAN)
    masked = {
        "Tensor.masked_fill.0.forward": call([tensor(X)], tensor(MASK), value=-np.inf),
        "Torch.add.0.forward": call([tensor(X), tensor(MASK)], tensor(X + MASK)),
    }
    write_probe(tmp_path / "job", second, 0)
    write_probe(tmp_path / "job", masked | first, 1)
    run(tmp_path / "job", tmp_path / "lake")
    assert rows(tmp_path / "lake", "SELECT rank, name FROM nan_origin") == [(1, "Torch.f2.0.forward")]


def test_tensor_files_are_read_without_any_pickle(tmp_path):
    dtypes = {"plain": "float32", "brain": "bfloat16", "view": "float32", "objects": "float32", "wrong": "float32"}
    calls = {f"Torch.{key}.0.forward": call([], tensor(X, dtypes[key], data_name=f"{key}.pt")) for key in dtypes}
    folder = write_probe(tmp_path, calls) / "dump_tensor_data"
    single = X.astype("<f4")
    stored = {
        "plain": single,
        "brain": (single.view("<u4") >> 16).astype("<u2"),
        "view": np.tile(single, 2),
        "wrong": 2 * single,
    }
    for key, storage in stored.items():
        with zipfile.ZipFile(folder / f"{key}.pt", "w") as archive:
            archive.writestr(f"{key}/data.pkl", b"not a pickle")
            archive.writestr(f"{key}/data/0", storage.tobytes())
    np.save(folder / "objects.npy", X.astype(object))
    tables = read(tmp_path)
    assert tables["probe_tensors"]["values_key"].is_not_null().to_list() == [True, True, False, False, False]
    assert tables["probe_values"]["elements"].to_list() == [list(X)]
    assert "no pickle is loaded" in tables.said("probe_tensors_unread")
    assert "plain numbers" in tables.said("unreadable") and "Max and Min" in tables.said("unreadable")


def test_a_cut_off_step_costs_only_itself(tmp_path):
    write_probe(tmp_path, chain(X))
    (write_probe(tmp_path, chain(X), step=1) / "dump.json").write_text('{"data": {"Torch.')
    tables = read(tmp_path)
    assert tables["probe_calls"]["step"].to_list() == [0]
    assert tables["read_problems"].select("path", "severity").rows() == [("step1/rank0/dump.json", "error")]


def test_a_spike_handed_down_a_pipeline_is_charged_to_its_source(tmp_path):
    for rank, names in enumerate([["b.input.0", "b.output.0"], ["a.input.0", "a.output.0"]]):
        lines = [
            f"-1;{step};{name};forward;{'50,5' if step == 6 and name != 'a.input.0' else '1,5'}"
            for step in range(8)
            for name in names
        ]
        (folder := tmp_path / "job" / f"rank_{rank}").mkdir(parents=True)
        (folder / "module_step0-7.csv").write_text("\n".join(["vpp_stage;step;module_name;scope;norm", *lines, ""]))
    run(tmp_path / "job", tmp_path / "lake")
    assert rows(tmp_path / "lake", "SELECT step, rank, module, ranks FROM training_anomalies") == [(6, 1, "a", 2)]
