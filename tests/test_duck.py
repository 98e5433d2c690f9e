from tracelake.duck import connect


def test_what_a_query_spills_is_private_and_goes_with_its_connection(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with connect(threads=1) as connection:
        connection.execute("SET memory_limit = '20MB'; CREATE TABLE t AS SELECT hash(range) FROM range(4000000)")
        [folder] = tmp_path.iterdir()
        assert list(folder.iterdir())
        assert folder.stat().st_mode & 0o077 == 0
    del connection
    assert list(tmp_path.iterdir()) == []


def test_a_query_needs_no_folder_to_spill_into(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "gone"))
    assert connect().execute("SELECT 1").fetchall() == [(1,)]
