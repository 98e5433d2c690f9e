"""The file of `run --hosts`."""

import pytest

from tracelake.build.hosts import read_hosts
from tracelake.errors import UsageError


def read(folder, text):
    (folder / "hosts.csv").write_text(text)
    return read_hosts(str(folder / "hosts.csv"))


@pytest.mark.parametrize("text", ["0,a\n1,b\n", "Rank ID,device,host_name\n0,4,a\n1,5,b\n"])
def test_columns_are_found_by_place_or_by_name(tmp_path, text):
    assert read(tmp_path, text) == {0: "a", 1: "b"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("rank,device,machine\n0,4,a\n", "line 2 has more than two columns"), ("0-3,a\n4,b\n", "'0-3' is no rank")],
)
def test_a_line_that_could_be_misread_is_refused(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, text)
