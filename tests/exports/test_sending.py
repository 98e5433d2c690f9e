"""A run as a lake of its own: sent as it is or anonymously, and imported."""

import json
import re
import shutil

import polars as pl
import polars.selectors as cs
import pytest
from invented import put
from polars.testing import assert_frame_equal
from support import answers, listing, rows, tracelake

from tracelake.exports.anonymous import Disguise
from tracelake.lake.lake import Lake


def unpacked(lake):
    """Every name and byte, and every cell of its Parquet files, which are compressed."""
    parts = []
    for path in lake.rglob("*"):
        parts.append(str(path.readlink() if path.is_symlink() else path.relative_to(lake)).encode())
        if path.is_file() and not path.is_symlink():
            parts.append(path.read_bytes())
            if path.suffix == ".parquet":
                parts.append(pl.read_parquet(path, hive_partitioning=False).write_ndjson().encode())
    return b"\n".join(parts).lower()


@pytest.mark.parametrize(
    ("run", "secrets"),
    [
        (
            "torch-db-level1",
            ["ubuntu", "user00000", "/home/", "imagenet_script", "90.91.105.46", "3538958389648580163"],
        ),
        ("torch-4rank-partial", ["rank_3_ascend_pt"]),
    ],
)
def test_an_anonymous_run_names_nobody_and_keeps_every_figure(torch_lake, corpus, tmp_path, run, secrets):
    sent, secrets = tmp_path / "sent", [*secrets, str(corpus.resolve())]
    tracelake("export", run, "--to", "lake", "-o", tmp_path / "plain", "--lake", torch_lake, status=(0, 3))
    tracelake("export", run, "--to", "lake", "-o", sent, "--anonymous", "--lake", torch_lake, status=(0, 3))
    plain, disguised = unpacked(tmp_path / "plain"), unpacked(sent)
    assert [secret for secret in secrets if secret.lower().encode() not in plain] == []
    assert [secret for secret in [*secrets, str(tmp_path.parent)] if secret.lower().encode() in disguised] == []

    copy = Lake(sent).version(run)
    for name, table in Lake(torch_lake).version(run).tables.items():
        for ours, theirs in zip(table.files, copy.tables[name].files, strict=True):
            original, other = (
                pl.read_parquet(path.read_bytes()) for path in (torch_lake / ours.path, sent / theirs.path)
            )
            figures = ~cs.by_dtype(pl.String, pl.List(pl.String))
            assert_frame_equal(original.select(figures), other.select(figures), check_exact=True)
    judged = (
        "SELECT verdict, bottleneck, (SELECT list((rule, gain_ns) ORDER BY position) FROM findings WHERE run = $run)"
    )
    judged += " FROM run_health WHERE run = $run"
    assert rows(sent, judged, run=run) == rows(torch_lake, judged, run=run)
    tracelake("verify", "--lake", sent)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ranks of GPU-Node7 wait, says zhangwei.", "Ranks of host-1 wait, says user-1."),
        ('{"host": "compute", "cause": "compute"}', '{"host": "host-1", "cause": "compute"}'),
        ("/home/li/My big job/a.py(3): f\n/home/li/My big job/b.py(4)", "folder-1/a.py(3): f\nfolder-1/b.py(4)"),
        (r"File C:\Users\li\job\a.py, line 3", "File folder-1/a.py, line 3"),
        (
            "/opt/li/site-packages/torch/nn.py(1) secret/model.py(2)",
            "folder-1/site-packages/torch/nn.py(1) folder-2/model.py(2)",
        ),
        ("/data/job(li)/a.py(3) /mnt/实验【李】/a.py(3)", "folder-1/a.py(3) folder-2/a.py(3)"),
        ("3 GB/s,(/data/li/out)", "3 GB/s,(folder-1)"),
        ("/opt/site-packages/../secret/a.py", "folder-1/a.py"),
        ("gpu-node7.other.cn:22 ::ffff:10.9.8.7", "host-1:22 ::ffff:address-1"),
        ("Cannot open /data/secret.", "Cannot open folder-1"),
        ("10.0.0.1%eth0_6 fe80::1a2b 0a:1b:2c:3d:4e:5f", "address-1%eth0_6 address-2 address-3"),
        ("s3://bucket/job li@corp.example", "address-1 address-2"),
        ("aten::add at 12:30:45, 3 GB/s in Default/net/Conv2D-op1, torch/nn/f.py(1), layers.0.1.2.3", None),
    ],
)
def test_names_go_from_any_text(text, expected):
    disguise = Disguise()
    disguise.learn("host", ["gpu-node7.corp.example", "compute"])
    disguise.learn_from("metadata", pl.DataFrame({"key": ["ENV_VARIABLES.USER"], "value": ["zhangwei"]}))
    assert disguise.rows("any", pl.DataFrame({"message": [text], "lines": [[text]]})).rows() == [
        (expected or text, [expected or text])
    ]


@pytest.mark.parametrize(
    ("key", "value", "names"),
    [
        ("note", "nothing to hide", []),
        ("HOSTNAME", "n01", ["n01"]),
        ("USER", "lxy", ["lxy"]),
        ("rdzv_endpoint", "atlas7:29500", ["atlas7"]),
        ("data", "filer2:/vol/sets", ["filer2"]),
        ("PS1", "zhouba@devbox3:~$", ["zhouba", "devbox3"]),
        ("command", "train.py --master-addr=box9 --user sunqi", ["box9", "sunqi"]),
        ("traceName", "./log/bms-a8_1234.1700000000123.pt.trace.json", ["bms-a8"]),
    ],
)
def test_a_name_in_any_setting_goes_from_it_and_from_sentences(key, value, names):
    disguise, settings = Disguise(), pl.DataFrame({"key": [key], "value": [value]})
    disguise.learn_from("metadata", settings)
    [said] = disguise.rows("any", pl.DataFrame({"message": [" ".join(["Look at", *names])]}))["message"]
    assert re.fullmatch(rf"Look at( (host|user)-\d){{{len(names)}}}", said)
    assert not [name for name in names if name in disguise.rows("metadata", settings)["value"].item()]


def test_settings_keep_only_what_cannot_name_anybody():
    kept = {"args.lr": "1e-05", "args.bf16": "true", "cann_version": "8.3.RC1", "torch_npu_version": "2.7.1.post2"}
    kept |= {"ENV_VARIABLES.PYTORCH_NPU_ALLOC_CONF": "expandable_segments:True", "ENV_VARIABLES.HCCL_ALGO": ""}
    withheld = {"args.output": "lixiaoyu_out", "no_proxy": "buildbox,.corp", "data_version": "2-by-lixiaoyu"}
    settings, disguise = kept | withheld, Disguise()
    expected = kept | {key: f"text-{number}" for number, key in enumerate(withheld, 1)}
    sent = disguise.rows("metadata", pl.DataFrame({"key": list(settings), "value": list(settings.values())}))
    assert dict(sent.rows()) == expected
    summary = pl.DataFrame({"recorded": [json.dumps(settings)], "software": ["data 2-by-lixiaoyu"]})
    [(recorded, software)] = disguise.rows("run_summaries", summary).rows()
    assert (json.loads(recorded), software) == (expected, None)


@pytest.fixture(scope="module")
def sent(template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sender")
    lake = shutil.copytree(template / "lake", folder / "lake", symlinks=True)
    put(folder / "models/theirs.sql", "SELECT count(*) AS n FROM ranks")
    put(folder / "models/across.sql", "-- Scope: lake\nSELECT 1 AS n")
    tracelake("rebuild", "--models", folder / "models", "--set", "job=sent", "--lake", lake)
    tracelake("label", "job", "commit=4f2a", "--lake", lake)
    tracelake("export", "job", "--to", "lake", "-o", folder / "sent", "--lake", lake)
    tracelake("export", "job", "--to", "lake", "-o", folder / "sent", "--lake", lake, status=2)
    shutil.rmtree(lake)
    return folder / "sent"


def test_a_sent_run_is_queried_and_imported_and_its_sql_runs_only_when_asked(sent, lake, expected):
    assert (answers(sent, "job"), rows(sent, "SELECT n FROM theirs")) == (expected, [(4,)])
    tracelake("sql", "FROM across", "--lake", sent, status=2)
    assert "count(*) AS n" in tracelake("history", "job@1", "--lake", sent).stdout
    before = listing(sent)
    for _ in range(2):
        assert "was not run" in tracelake("import", sent, "--name", "mine", "--lake", lake).stderr
    assert (answers(lake, "mine"), listing(sent)) == (expected, before)
    assert rows(lake, "SELECT run, version, job, labels FROM runs") == [("mine", 1, "sent", "commit=4f2a")]
    tracelake("sql", "FROM theirs", "--lake", lake, status=2)
    tracelake("import", sent, "--name", "mine", "--with-models", "--lake", lake)
    assert rows(lake, "SELECT theirs.n, across.n FROM theirs, across") == [(4, 1)]


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        (r'"data/run=job/kernels-', '"data/run=job/../../../kernels-', "no file of the run"),
        (r'(kernels-\w+\.parquet","rows":\d+,"size":\d+,"checksum":")\w', r"\1x", "missing or damaged"),
        (r'"parts":\[\{"rank":0', '"parts":[{"rank":1', "about the ranks"),
        (r'"notes":\[\]', '"notes":[{"severity":"error","path":null,"key":"x","arguments":{}}]', "cannot word"),
        (r'"values":\{', '"values":{"regression_share":["x"],', "takes a number"),
        (r'"tables":', '"tables', "is damaged"),
    ],
)
def test_a_damaged_lake_is_refused_with_its_cause(sent, tmp_path, lake, pattern, replacement, cause):
    copy = shutil.copytree(sent, tmp_path / "sent", ignore=shutil.ignore_patterns("tables"))
    manifest = copy / "runs/job/versions/000001.json"
    manifest.write_text(re.sub(pattern, replacement, manifest.read_text()))
    assert cause in tracelake("import", copy, "--lake", lake, status=2).stderr
    assert json.loads(tracelake("runs", "--lake", lake, "--format", "json").stdout) == []


def test_a_new_name_leaves_no_trace_of_the_old(two_runs, tmp_path):
    lake = tmp_path / "lake"
    tracelake("export", "other", "--to", "lake", "-o", tmp_path / "first", "--name", "bluebird7", "--lake", two_runs)
    tracelake("rebuild", "--set", "job=bluebird", "--lake", tmp_path / "first")
    tracelake(
        "export", "bluebird7", "--to", "lake", "-o", lake, "--anonymous", "--name", "x", "--lake", tmp_path / "first"
    )
    assert b"bluebird" not in unpacked(lake)
    assert rows(lake, "SELECT DISTINCT run FROM kernels") == [("x",)]


def test_an_import_takes_no_other_runs_name(sent, template, tmp_path):
    lake = shutil.copytree(template / "lake", tmp_path / "lake", ignore=shutil.ignore_patterns("tables"))
    assert "--name" in tracelake("import", sent, "--lake", lake, status=2).stderr
    assert Lake(lake).version_numbers("job") == [1]
