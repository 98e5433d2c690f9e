"""The statements that declare the tables under `tables/` to another engine."""

import glob
import warnings
from collections.abc import Iterator

from sqlglot import exp

from tracelake.duck import connect, file_pattern, literal
from tracelake.errors import MissingRowsWarning
from tracelake.lake.lake import Lake
from tracelake.lake.overview import lake_table_path
from tracelake.lake.switching import current_versions
from tracelake.lake.user_models import lake_catalog
from tracelake.messages import some_of

# Every file has `run` and `rank` as columns, so its folders are not declared as partitions, and none needs discovering.
_TABLE = "CREATE TABLE IF NOT EXISTS {name} (\n{columns}\n)"
_TEMPLATES = {
    "duckdb": "CREATE OR REPLACE VIEW {name} AS "
    "SELECT * FROM read_parquet({place}, hive_partitioning = false, union_by_name = true);",
    "trino": _TABLE + " WITH (external_location = {place}, format = 'PARQUET');",
    "spark": _TABLE + " USING parquet OPTIONS (path {place}, recursiveFileLookup 'true');",
}
_NOTES = {"trino": "-- For a Hive catalog with hive.recursive-directories=true."}


def statements(lake: Lake, dialect: str) -> Iterator[str]:
    """Only of tables that have files, since an engine refuses a place that has none."""
    yield from filter(None, [_NOTES.get(dialect)])
    root = lake.store.root
    root = {"duckdb": glob.escape(root), "spark": root.replace("s3://", "s3a://", 1)}.get(dialect, root)
    root = root if "://" in root or dialect == "duckdb" else f"file://{root}"
    for name, columns in _tables(lake).items():
        listed = (f"  {_name(column, dialect)} {_type(kind, dialect)}" for column, kind in columns.items())
        place = exp.Literal.string(f"{root}/tables/{name}{'/**/*.parquet' * (dialect == 'duckdb')}").sql(dialect)
        yield _TEMPLATES[dialect].format(name=_name(name, dialect), columns=",\n".join(listed), place=place)


def _tables(lake: Lake) -> dict[str, dict[str, str]]:
    """The columns of each, as its files have them."""
    catalog, tables = lake_catalog(lake), dict[str, dict[str, str]]()
    for version in current_versions(lake):
        for name in (name for name in version.tables if not name.startswith("_")):
            if not (table := version.tables[name]).error:
                tables[name] = tables.get(name, {}) | table.columns
    with connect(threads=1) as connection:
        lake.store.attach(connection)
        for name in (name for name, model in catalog.models.items() if model.is_published):
            if lake.store.stamp(path := lake_table_path(name)):
                file = literal(file_pattern(lake.store.address(path)))
                rows = connection.sql(f"FROM read_parquet({file}, hive_partitioning = false)")
                tables[name] = dict(zip(rows.columns, map(str, rows.types), strict=True))
    if lacking := sorted(set(catalog.published()) - tables.keys()):
        message = f"{some_of(lacking)} are left out, as they are not under tables/: `tracelake rebuild`"
        warnings.warn(message, MissingRowsWarning, stacklevel=2)
    return dict(sorted(tables.items()))


def _name(name: str, dialect: str) -> str:
    return exp.to_identifier(name, quoted=True).sql(dialect)


def _type(kind: str, dialect: str) -> str:
    # Spark's type without a time zone is younger than 3.3.
    return kind if kind == "TIMESTAMP" else exp.DataType.build(kind, dialect="duckdb").sql(dialect)
