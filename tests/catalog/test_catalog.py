import pytest

from tracelake.catalog.dialects import translate
from tracelake.catalog.graph import load_catalog
from tracelake.catalog.lineage import Lineage
from tracelake.declarations import load_yaml, package_folder
from tracelake.errors import QueryError
from tracelake.messages import LANGUAGES, catalogue

CONTRACT = {
    "ranks": "rank host device format",
    "kernels": "rank step name op_type core is_communication start_ns duration_ns",
    "problems": "rank path severity message",
    "step_times": "rank step step_ns preparing_ns computing_ns communication_ns overlapped_ns exposed_communication_ns free_ns",
    "communication_matrix": "step src_rank dst_rank transport bytes transit_ns gb_per_s",
    "operator_ranking": "position op_type calls total_ns share",
    "slow_ranks": "rank cause lost_ns evidence",
    "run_health": "verdict slowdown",
    "system_samples": "rank module metric time_ns value unit",
}


@pytest.mark.parametrize("table", CONTRACT)
def test_promised_columns_are_there(table):
    assert {"run", *CONTRACT[table].split()} <= {column.name for column in load_catalog().columns(table)}


def test_every_column_is_typed_and_every_public_one_described():
    catalog = load_catalog()
    for name in [*catalog.schemas, *catalog.models]:
        columns = catalog.columns(name)
        assert catalog.doc(name) and len(columns) > 1, name
        assert [c.name for c in columns if not c.type or not (c.doc or name.startswith("_"))] == [], name


def test_no_two_models_or_messages_share_a_name():
    models = [
        path.stem
        for path in package_folder("sql").rglob("*.*")
        if path.suffix in (".sql", ".yaml") and path.stem != "settings"
    ]
    assert sorted(name for name in models if models.count(name) > 1 or name in load_catalog().schemas) == []
    keys = [key for path in package_folder("messages").glob("*.yaml") for key in load_yaml(path)]
    assert sorted(key for key in keys if keys.count(key) > 1) == []
    assert [key for key, texts in catalogue().items() if tuple(texts) != LANGUAGES] == []


def test_a_cte_is_no_dependency_unless_it_shadows_what_it_reads():
    query = "WITH ranks AS (FROM kernels), steps AS (FROM steps) SELECT 1 AS one FROM ranks, steps, range(3)"
    assert load_catalog({"mine": query}).models["mine"].reads == ("kernels", "steps")


def test_lineage_follows_unions_by_name_to_the_ingested_columns():
    lineage = Lineage(load_catalog({"mine": "SELECT rank, free_ns + 1 AS more, 2 AS two FROM step_times"}))
    assert lineage.direct("mine") == {
        "rank": {("step_times", "rank")},
        "more": {("step_times", "free_ns")},
        "two": set(),
    }
    origins = lineage.origins("mine", "more")
    assert origins >= {("kernels", "start_ns"), ("kernels", "duration_ns"), ("reported_steps", "free_ns")}
    assert ("reported_steps", "computing_ns") not in origins


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("SELECT * FROM kernels k ASOF JOIN steps s ON k.start_ns >= s.start_ns", "ASOF JOIN"),
        ("SELECT rank, count(*) FROM kernels GROUP BY ALL", "GROUP BY ALL"),
        ("WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) SELECT n FROM t", "RECURSIVE"),
        ("SELECT mad(duration_ns) FROM kernels", "MAD"),
        ("SELECT list(name ORDER BY start_ns) FROM kernels", "ARRAY_AGG"),
        ("SELECT start_ns // 1000 FROM kernels", "//"),
        ("SELECT free_ns / step_ns FROM step_times", "nullif"),
        ("SELECT CAST(share AS INT) FROM operator_ranking", "cast"),
        ("SELECT sum(start_ns) FROM kernels", "overflows"),
        ("SELECT name FROM kernels WHERE rank = '1'", "implicit conversion"),
        ("SELECT * FROM host_stacks", "host_stacks"),
        ("SELECT rank FROM ranks ORDER BY ALL", "ALL"),
    ],
)
@pytest.mark.parametrize("dialect", ["spark", "trino"])
def test_what_may_translate_wrongly_is_named_and_refused(query, named, dialect):
    with pytest.raises(QueryError, match=named):
        translate(query, dialect, load_catalog())


def test_division_and_the_order_of_nulls_keep_their_meaning():
    query = "SELECT free_ns / nullif(step_ns, 0) AS idle FROM step_times WHERE idle > 0 ORDER BY idle"
    spark, trino = (" ".join(translate(query, dialect, load_catalog()).split()) for dialect in ("spark", "trino"))
    assert spark.endswith("ORDER BY `idle` NULLS LAST")
    assert trino.count('CAST("step_times"."free_ns" AS DOUBLE) / NULLIF("step_times"."step_ns", 0)') == 2
