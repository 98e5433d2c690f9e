import json
import struct
import warnings

import pytest
from reading import read, read_all
from support import records, rows, run, tracelake

import tracelake as api

BASICS = "Op Name,Op Type,Task Duration(us),Block Dim,Device Id,Current Freq,\n{name},vector,12.5,2,0,1800,\n"
PIPES = (
    "block_id,sub_block_id,aic_time(us),aiv_time(us),aiv_total_cycles,aiv_mte2_time(us),\n"
    "0,vector0,NA,6.0,10800,5.4,\n1,vector0,NA,10.0,18000,9.0,\n"
)
UB = "block_id,sub_block_id,aiv_time(us),aiv_ub_read_bw_vector(GB/s),\n1,vector0,10.0,95.367432,\n"


def launch(folder, name="add", suffix="", **files):
    folder.mkdir(parents=True)
    for file, text in ({"OpBasicInfo": BASICS.format(name=name), "PipeUtilization": PIPES} | files).items():
        (folder / f"{file}{suffix}.csv").write_text(text)


def block(kind, content):
    payload = json.dumps(content).encode()
    padding = -len(payload) % 4
    return struct.pack("<QBBBB", len(payload) + padding, kind, padding, 0x5A, 0x5A) + payload + b"\0" * padding


@pytest.fixture(scope="module")
def lake(corpus, tmp_path_factory):
    lake = tmp_path_factory.mktemp("operators") / "lake"
    run(corpus / "opprof-910b2-matmul", lake, "--name", "matmul", "--soc", "910B2")
    run(corpus / "opprof-910b2-vecadd", lake, "--name", "add")
    run(corpus / "opprof-910b4-bin" / "visualize_data.bin", lake, "--name", "bin")
    return lake


def test_the_real_matmul(lake):
    [row] = records(lake, "FROM operator_profiles WHERE run = 'matmul'")
    assert (row["duration_ns"], row["cube_flops"], round(row["tflops"], 3)) == (160_400, 6_442_450_944, 40.165)
    assert (row["read_bytes"] / 1024, row["written_bytes"] / 1024, row["slowest_block"]) == (98_678.25, 1545, 1)
    points = "SELECT level, bytes, round(roof_share, 4), bound FROM roofline WHERE run = 'matmul' ORDER BY bytes"
    assert rows(lake, points) == [("memory", 8_924_160, 0.1135, "latency"), ("l2", 102_656_000, 0.1135, "latency")]
    # The file's own figure for the fixpipe is 33.091351 in units of 2^30.
    query = "SELECT active_gb_per_s FROM operator_paths WHERE run = 'matmul' AND block = 0 AND path = 'l0c_to_gm'"
    assert rows(lake, query) == [(pytest.approx(33.091351 * 1.073741824, rel=1e-3),)]


def test_the_real_addition_gets_no_peak_without_its_chip(lake):
    paths = "SELECT DISTINCT path, bytes / 1024 FROM operator_paths WHERE run = 'add' AND path LIKE '%ub%' ORDER BY 1"
    assert rows(lake, paths) == [("gm_to_ub", 128), ("ub_to_gm", 64)]
    assert rows(lake, "SELECT duration_ns, vector_flops FROM operator_profiles WHERE run = 'add'") == [(7980, 33_280)]
    assert rows(lake, "SELECT DISTINCT peak_gb_per_s, roof_share FROM roofline WHERE run = 'add'") == [(None, None)]


def test_the_real_binary(lake):
    query = "SELECT soc, duration_ns, cube_flops FROM operator_profiles WHERE run = 'bin'"
    assert rows(lake, query) == [("910B4", 300_066, 2 * 8192 * 40_960)]
    cube = "WHERE run = 'bin' AND block = 0 AND core = 'cube0'"
    [core] = rows(lake, f"SELECT duration_ns, cycles, bytes, l2_hit_rate FROM operator_cores {cube}")
    assert core == (250_378, 413_123, 6_158_848, pytest.approx(0.93598282))
    assert rows(lake, f"SELECT round(share, 4) FROM operator_pipes {cube} AND pipe = 'cube'") == [(0.1115,)]
    assert rows(lake, "FROM problems") == []


def test_each_real_kernel_gets_advice_of_its_own(lake):
    advice = dict(rows(lake, "SELECT run, list(advice ORDER BY position) FROM operator_advice GROUP BY run"))
    assert advice == {"matmul": ["slow_copies", "overlap"], "add": ["short"], "bin": ["idle_cores", "scalar"]}
    # 4 MiB in 103 µs on each core, where the profile takes the path's peak for 264 GiB/s.
    assert "40.7 GB/s a core, 14% of" in api.open(lake).run("matmul").explain()
    assert "Bound by scalar work" in api.open(lake).run("bin").explain()


def test_two_real_kernels_compare(lake, tmp_path):
    changes = api.compare("bin", "matmul", lake=lake)
    assert [changes.summary[key] for key in ("base_ns", "new_ns", "verdict")] == [300_066, 160_400, "faster"]
    assert changes.tables["launches"].select("base_bound", "new_bound").rows() == [("scalar", "latency")]
    assert changes.tables["paths"].filter(name="main_read", detail="moved")["new"].item() == 98_678.25 * 1024
    assert changes.tables["cache"].filter(detail="hit_rate")["base"].item() == pytest.approx(0.93, abs=0.01)
    assert "标量计算" in changes.explain(language="zh")
    with warnings.catch_warnings(action="error"):
        assert "now bound by latency" in changes.report(tmp_path / "change.html").read_text()
        assert "SetBlockDim" in api.open(lake).run("bin").report(tmp_path).read_text()


def test_a_rewritten_kernel_compares_with_its_first_draft(tmp_path):
    even = PIPES.replace("6.0,10800,5.4", "4.0,7200,1.0").replace("10.0,18000,9.0", "4.0,7200,1.0")
    launch(tmp_path / "a" / "OPPROF_1", MemoryUB=UB)
    launch(
        tmp_path / "b" / "OPPROF_2",
        OpBasicInfo=BASICS.format(name="add_v2").replace("12.5", "10"),
        PipeUtilization=even,
    )
    paths, where = [tmp_path / "a", tmp_path / "b"], ["--lake", tmp_path / "lake", "--workers", 1]
    answer = json.loads(tracelake("compare", *paths, *where, "--format", "json", "--fail-above", 5).stdout)
    assert [answer["summary"][0][key] for key in ("base_ns", "new_ns", "change")] == [
        12_500,
        10_000,
        pytest.approx(-0.2),
    ]
    items = {
        (row["name"], row["detail"]): (row["base"], row["new"])
        for key in ("pipes", "paths", "cores")
        for row in answer[key]
    }
    assert items["vector mte2", "busy_time"] == (7200, 1000)
    assert items["vector", "imbalance"] == (0.25, 0)
    assert items["ub_to_vector", "moved"] == (4000 * 256, None)
    back = tracelake("compare", *paths[::-1], *where, "--fail-above", 5, "--format", "csv", status=1)
    assert "the kernel time is 25.0% slower" in back.stderr


def test_several_launches_make_one_run_with_its_own_summary(tmp_path):
    for number in (2, 10):
        folder = tmp_path / "job" / "OPPROF_1_A" / "device0" / "add" / str(number)
        launch(folder, f"add{number}", "_20260101", MemoryUB=UB)
    lake = tmp_path / "lake"
    text = tracelake("run", tmp_path / "job", "--lake", lake, "--workers", 1).stdout
    assert "2 operator launches" in text
    assert "Bound by memory" in text
    assert "Verdict" not in text
    query = "SELECT op_name, imbalance, slowest_block, pipe_share FROM operator_profiles ORDER BY launch"
    assert rows(lake, query) == [(name, 0.25, 1, pytest.approx(0.9)) for name in ("add2", "add10")]
    assert rows(lake, "SELECT block FROM operator_cores WHERE launch = 0 AND is_slow") == [(1,)]
    # Outside a mixed kernel, a bandwidth is over the core's own 10 µs.
    assert rows(lake, "SELECT requests FROM operator_paths WHERE launch = 0") == [(4000,)]


def test_two_profiles_are_two_runs(tmp_path):
    for name in ("OPPROF_1_A", "OPPROF_2_B"):
        launch(tmp_path / "job" / name)
    assert [tables["operator_launches"].height for tables in read_all(tmp_path / "job")] == [1, 1]


def test_a_file_saved_again_gives_the_same_counters(tmp_path):
    launch(tmp_path / "a" / "OPPROF_1")
    launch(tmp_path / "b" / "OPPROF_1", PipeUtilization="Title\n" + PIPES.replace(",", ";").replace(".", ",").upper())
    assert read(tmp_path / "a")["operator_counters"].equals(read(tmp_path / "b")["operator_counters"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PIPES[:-9], "cut short"),
        (PIPES.replace("5.4", "x"), "no number"),
        (PIPES + "Mean,,,,,,\n", "name no core"),
        ("block_id,sub_block_id,aiv_vec_fops\n0,vector0,5\n1,vector0,\n", "missing on some"),
    ],
)
def test_a_damaged_file_is_named_and_the_others_load(tmp_path, text, cause):
    launch(tmp_path / "OPPROF_1", PipeUtilization=text, MemoryUB=UB)
    tables = read(tmp_path)
    assert cause in tables.said("unreadable")
    assert set(tables["operator_counters"]["counter"]) == {"time_us", "ub_read_bw_vector_gb_s"}


@pytest.mark.parametrize("tail", [b"", b"\x01\x02", struct.pack("<QBBBB", 2**60, 9, 0, 0, 0), block(9, {})[:-2]])
def test_a_binary_is_read_up_to_its_damage(tmp_path, tail):
    source = struct.pack("<QBBBB", 4, 1, 0, 0, 0) + b"p" * 4096 + b"code"
    basics = block(5, {"name": "add", "op_type": "vector", "duration": "3.5", "soc": "Ascend910B3"})
    cores = [{"core_id": 1, "core_detail": [{"subcore_type": "vector", "subcore_id": "1", "cycles": "70"}]}]
    (tmp_path / "visualize_data.bin").write_bytes(
        source + block(99, []) + basics + block(12, {"op_detail": cores}) + tail
    )
    tables = read(tmp_path)
    assert tables["operator_launches"].select("op_name", "duration_ns").rows() == [("add", 3500)]
    assert tables["operator_counters"].select("block", "core", "value").rows() == [(3, "vector0", 70)]
    assert ("cut short" in tables.said("unreadable")) == bool(tail)


def test_a_launch_below_its_rated_clock_says_so(tmp_path):
    basics = "Op Name,Op Type,Task Duration(us),Current Freq,Rated Freq,\nadd,vector,12.5,800,1800,\n"
    launch(tmp_path / "OPPROF_1", OpBasicInfo=basics)
    screen = tracelake("run", tmp_path / "OPPROF_1", "--lake", tmp_path / "lake").stdout
    assert "800 of a rated 1,800 MHz" in screen
    assert "chip is not known" in screen.partition("Not captured")[2]
