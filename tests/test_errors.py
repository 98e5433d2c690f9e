import errno

import duckdb
import polars as pl
import pytest

from tracelake.errors import InputError, LakeError, exit_status, is_transient


def raised_by(action):
    with pytest.raises(BaseException) as caught:
        action()
    return caught.value


def starved():
    duckdb.connect(config={"memory_limit": "1MB"}).sql("SELECT list(range) FROM range(10000000)").fetchall()


@pytest.mark.parametrize(
    "action",
    [
        starved,
        lambda: bytearray(1 << 60),
        lambda: pl.DataFrame({"a": [1]}).write_csv("/dev/full"),
    ],
)
def test_a_shortage_is_passing_trouble_whichever_library_meets_it(action):
    error = raised_by(action)
    wrapped = LakeError("cannot write")
    wrapped.__cause__ = error
    assert exit_status(error) == exit_status(wrapped) == 75


def test_damage_is_no_passing_trouble_whatever_words_it_quotes():
    assert not is_transient(raised_by(lambda: duckdb.connect().sql("SELECT 'out of memory'::INT").fetchall()))
    assert not is_transient(InputError("the column 'No space left on device' is unknown"))
    assert exit_status(OSError(errno.ENOENT, "No such file", "out of memory.csv")) == 2
