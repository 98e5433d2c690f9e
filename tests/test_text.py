import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import prof, summary
from reading import read

from tracelake import text

NAMES = st.text("算子矩阵乘法通信训练模型数据节点机房昇腾性能分析", min_size=2, max_size=6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_large_table_with_one_chinese_name_near_its_end(tmp_path, encoding):
    names = ["mm"] * 30_000 + ["矩阵乘", "mm"]
    table = summary(*((0, name, 2 * number, 1) for number, name in enumerate(names)))
    assert (
        read(prof(tmp_path, exports={"op_summary.csv": table.encode(encoding)}))["kernels"]["name"].to_list() == names
    )


@given(NAMES, st.sampled_from(["", "/", "a/", "/a.csv", "_1/kernel_details.csv"]), st.sampled_from(["utf-8", "gbk"]))
def test_a_short_name_such_as_an_archive_holds(name, rest, encoding):
    assert text.decode(f"{name}{rest}".encode(encoding)) == name + rest


def test_accents_are_not_taken_for_chinese():
    assert text.decode("Metric,Read\nGeë Dâtâ-Beçmémü,1\n".encode()) == "Metric,Read\nGeë Dâtâ-Beçmémü,1\n"


def test_a_file_that_ends_within_a_character_is_still_utf8(tmp_path):
    (tmp_path / "live").write_bytes('{"name": "矩阵乘"}\n{"name": "算子'.encode()[:-1])
    assert text.file_encoding(tmp_path / "live") == "utf-8"
