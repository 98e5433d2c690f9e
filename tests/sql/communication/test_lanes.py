"""The lane macros rely on DuckDB keeping a subquery's order, so they are held against ordinary windows."""

from tracelake.declarations import package_folder
from tracelake.duck import connect, teach


def test_streamed_windows_equal_partitioned_ones_on_shuffled_rows_and_many_threads():
    macros = package_folder("sql") / "macros"
    with connect(threads=4) as connection:
        teach(
            connection, [(macros / f"{name}.sql").read_text() for name in ("running_max_in", "previous_in", "next_in")]
        )
        connection.execute("""
            CREATE TABLE rows AS
            SELECT (hash(id % 37) >> 2)::BIGINT AS lane, id, (hash(id) >> 1)::BIGINT - (1::BIGINT << 62) AS value
            FROM range(500_000) AS numbers(id) ORDER BY hash(id, 1)""")
        [(agreeing,)] = connection.execute("""
            SELECT count(*) FROM (
              SELECT id, running_max_in(lane, value), previous_in(lane, value), next_in(lane, value)
              FROM (FROM rows ORDER BY lane, id)
              INTERSECT
              SELECT id, max(value) OVER in_lane, lag(value) OVER in_lane, lead(value) OVER in_lane
              FROM rows WINDOW in_lane AS (PARTITION BY lane ORDER BY id)
            )""").fetchall()
    assert agreeing == 500_000
