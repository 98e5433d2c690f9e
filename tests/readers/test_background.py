"""Work on a second core gives what it would have given on the first, errors too."""

import polars as pl
import pytest

from tracelake.errors import InputError, LakeError
from tracelake.readers.conversion.background import ahead
from tracelake.readers.conversion.spool import Spool


@pytest.fixture(params=[1, 2], autouse=True)
def cores(request, monkeypatch):
    monkeypatch.setattr("tracelake.machine.core_count", lambda: request.param)


def test_items_come_in_order_up_to_an_error():
    def damaged():
        yield from range(5)
        raise InputError("cut off")

    seen = []
    with pytest.raises(InputError, match="cut off"):
        seen.extend(ahead(damaged()))
    assert seen == [0, 1, 2, 3, 4]


def test_a_source_that_is_left_early_is_closed_and_not_read_to_its_end():
    source = (number for number in range(10**9))
    items = ahead(source)
    assert next(items) == 0
    items.close()
    assert list(source) == []


def test_a_spool_gives_its_rows_back_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr("tracelake.readers.conversion.spool.MEMORY_BYTES", 0)
    spool = Spool(tmp_path)
    for first in range(0, 50, 10):
        spool.add(pl.DataFrame({"run": "job", "number": range(first, first + 10)}))
    assert spool.gather(lambda rows: rows)["number"].to_list() == list(range(50))


def test_a_failed_write_is_raised_before_its_file_is_used(tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError("No space left on device")

    def write():
        spool.flush()
        return spool.files

    monkeypatch.setattr("pyarrow.parquet.write_table", full)
    spool = Spool(tmp_path)
    spool.add(pl.DataFrame({"run": ["job"]}))
    with pytest.raises(LakeError, match="No space left"):
        write()
