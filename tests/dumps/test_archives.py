import errno
import gzip
import io
import pickle
import shutil
import tarfile
import tempfile
import zipfile

import pytest
from invented import prof, put, summary
from reading import read, read_all
from support import rows, run, tracelake

from tracelake.dumps.discovery import discover
from tracelake.readers.formats import FORMATS


def job(folder, *ranks):
    for rank in ranks:
        prof(folder, f"PROF_{rank}", rank=rank, exports={"op_summary.csv": summary((0, "mm", 1, rank + 1))})
    return folder


def found_in(path):
    return discover(path, list(FORMATS.values()))


@pytest.mark.parametrize("form", ["gztar", "tar", "xztar", "zip"])
def test_an_archive_gives_what_its_folder_gives(tmp_path, form):
    folder = job(tmp_path / "训练", 0, 1)
    archive = shutil.make_archive(tmp_path / "handed" / "over", form, tmp_path, folder.name)
    assert read(archive)["kernels"].equals(read(folder)["kernels"])


def test_a_worker_reads_entries_without_the_coordinators_index(tmp_path):
    found = found_in(shutil.make_archive(tmp_path / "a", "gztar", job(tmp_path / "job", 0)))
    store, file = pickle.loads(pickle.dumps(found.store)), found.dumps[0].files[-1]
    assert store.fetch(file.path, tmp_path).read_text() == summary((0, "mm", 1, 1))
    assert store.stamp(file.path) == file.stamp


def test_an_unchanged_archive_is_reused_and_nothing_is_left_beside_it(tmp_path):
    archive = shutil.make_archive(tmp_path / "in" / "night", "gztar", job(tmp_path / "job", 0, 1))
    first, second = (run(archive, tmp_path / "lake")[0] for _ in range(2))
    assert (first["run"], first["ranks_converted"]) == ("night", 2)
    assert (second["run"], second["version"], second["ranks_converted"]) == ("night", 1, 0)
    assert [path.name for path in (tmp_path / "in").iterdir()] == ["night.tar.gz"]


def test_an_archive_for_each_host_is_one_job(tmp_path):
    for rank in (0, 1):
        shutil.make_archive(tmp_path / "in" / f"host{rank}", "zip", job(tmp_path / str(rank), rank))
    assert [tables["ranks"]["rank"].to_list() for tables in read_all(tmp_path / "in")] == [[0, 1]]


def test_entries_that_escape_are_refused_and_the_rest_is_read(tmp_path):
    archive, link = tmp_path / "in" / "a.tar.gz", tarfile.TarInfo("job/link")
    link.type, link.linkname = tarfile.SYMTYPE, "../../outside"
    archive.parent.mkdir()
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(job(tmp_path / "job", 0), "job")
        for entry in (tarfile.TarInfo("../escaped"), tarfile.TarInfo(str(tmp_path / "escaped")), link):
            tar.addfile(entry, io.BytesIO())
    run(archive, tmp_path / "lake", status=3)
    [(message,)] = rows(tmp_path / "lake", "SELECT message FROM problems WHERE severity = 'error'")
    assert "3 entries" in message and "../escaped" in message
    assert rows(tmp_path / "lake", "SELECT count(*) FROM kernels") == [(1,)]
    assert not list(tmp_path.rglob("escaped"))


def test_a_zip_entry_that_escapes_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("..\\escaped", "")
    assert [problem.key for problem in found_in(tmp_path).problems] == ["archive_entries_refused"]


def test_a_bomb_is_refused_by_its_header(tmp_path):
    huge = tarfile.TarInfo("zeros")
    huge.size = 2**40
    archive = put(tmp_path / "in" / "a.tgz", gzip.compress(huge.tobuf()))
    assert "unpacks to more than" in tracelake("run", archive, "--lake", tmp_path / "lake", status=2).output


@pytest.mark.parametrize("form", ["gztar", "tar", "zip"])
def test_a_cut_off_archive_is_not_taken_for_a_smaller_job(tmp_path, form):
    with open(shutil.make_archive(tmp_path / "in" / "a", form, job(tmp_path / "job", 0, 1)), "r+b") as file:  # noqa: PTH123
        file.truncate(file.seek(0, 2) // 2 // 512 * 512 or 300)
    found = found_in(tmp_path / "in")
    assert not found.dumps
    assert "cut off" in found.problems[0].arguments["cause"]


def test_what_a_killed_process_unpacked_is_removed_by_the_next(tmp_path, monkeypatch):
    archive = shutil.make_archive(tmp_path / "a", "gztar", job(tmp_path / "job", 0))
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    alive, mine = found_in(archive), put(temporary / "tracelake-archives-mine/plain.tar", "")
    alive.store.fetch(alive.dumps[0].files[-1].path, tmp_path)
    [unpacked] = temporary.glob("*/*/plain.tar")
    # A copy has a lock that nobody holds.
    dead = shutil.copytree(unpacked.parents[1], temporary / "tracelake-archives-dead")
    found_in(archive)
    assert (dead.exists(), unpacked.exists(), mine.exists()) == (False, True, True)


def test_a_full_tmpdir_is_named(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    archive = shutil.make_archive(tmp_path / "in" / "a", "gztar", job(tmp_path / "job", 0))
    monkeypatch.setattr(shutil, "copyfileobj", full)
    assert "set TMPDIR" in tracelake("run", archive, "--lake", tmp_path / "lake", status=75).stderr


@pytest.mark.parametrize(("count", "is_refused"), [(40, False), (41, True)])
def test_too_many_entries_are_refused_without_parsing_them_all(tmp_path, monkeypatch, count, is_refused):
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as tar:
        for number in range(count):
            entry = tarfile.TarInfo(f"{'long' * 30}/{number}")
            entry.size = number * 100
            tar.addfile(entry, io.BytesIO(bytes(entry.size)))
    parsed = []
    monkeypatch.setattr("tracelake.dumps.archive.ENTRY_LIMIT", 40)
    monkeypatch.setattr("tracelake.dumps.archive._MANY_ENTRIES", 5)
    monkeypatch.setattr("tracelake.dumps.archive._inside", lambda name: parsed.append(name) or name)
    assert (bool(found_in(tmp_path).problems), len(parsed)) == (is_refused, 5 if is_refused else 40)
