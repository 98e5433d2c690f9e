"""What many tests share: calling the command line, querying a lake, and running a model on literal rows."""

import json
import shutil
import socket
import subprocess
import sys
import time
import warnings

import polars as pl
from click.testing import CliRunner

from tracelake.catalog.execute import Executor
from tracelake.catalog.graph import RUN_PROBLEMS, load_catalog
from tracelake.cli import cli
from tracelake.duck import connect, no_rows
from tracelake.errors import AuditWarning
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session


def tracelake(*arguments, status=0):
    """Run a command in this process. `status` is the exit status expected, or a tuple of them."""
    result = CliRunner().invoke(cli, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code in (status if isinstance(status, tuple) else (status,)), result.output
    return result


def run(dumps, lake, *arguments, status=0):
    """`tracelake run` without worker processes; gives what it reports of each run."""
    result = tracelake("run", dumps, "--lake", lake, "--format", "json", "--workers", 1, *arguments, status=status)
    return [json.loads(line) for line in result.stdout.splitlines()]


def rows(lake, query, **parameters):
    with Session(Lake(lake)) as session:
        return [tuple(row) for row in session.rows(query, parameters)[1]]


def records(lake, query, **parameters):
    with Session(Lake(lake)) as session:
        return session.records(query, parameters)


def copy(source, target):
    """A copy that a test may damage."""
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    for folder in [target, *target.rglob("*/")]:
        folder.chmod(0o755)
    return target


class _LiteralRows(Executor):
    def __init__(self, connection, settings, given):
        super().__init__(connection)
        self.catalog, self.given = load_catalog(), given
        self.settings = self.catalog.values(settings or {})

    def stored(self, name):
        side, _, own_name = name.rpartition(".")
        if not side and name not in self.given and name not in self.catalog.schemas and name != RUN_PROBLEMS:
            return None
        members = self.catalog.unions.get(own_name)
        types = {column: kind for table in members or [own_name] for column, kind in self.catalog.types(table).items()}
        empty = no_rows(types | ({"model": "VARCHAR"} if members else {}))
        if not self.given.get(name):
            return empty
        self.connection.register("given", pl.DataFrame(self.given[name], infer_schema_length=None, strict=False))
        self.connection.execute(
            f'CREATE TABLE "given {name}" AS {empty}; INSERT INTO "given {name}" BY NAME FROM given'
        )
        return f'FROM "given {name}"'

    def has_rows(self, name, cursor):
        if name in self.given or name in self.catalog.schemas:
            return bool(self.given.get(name))
        return super().has_rows(name, cursor)


def build(name, settings=None, **given):
    """A model's rows as dicts, from lists of dicts for any tables or unions upstream of it.

    Columns left out are NULL and ingested tables left out are empty. Models between are built on the way, and a
    failed audit fails the test. A pair model's tables are given as `base.NAME` and `new.NAME`.
    """
    with connect(threads=1) as connection, warnings.catch_warnings():
        warnings.simplefilter("error", AuditWarning)
        connection.execute("CREATE SCHEMA base; CREATE SCHEMA new")
        executor = _LiteralRows(connection, settings, given)
        executor.provide(name, connection)
        columns = "*" if executor.catalog.scope(name) in ("pair", "lake") else "* EXCLUDE (run)"
        return connection.sql(f"SELECT {columns} FROM {name}").pl().to_dicts()


def small_job(folder, **changes):
    """Four data-parallel ranks with little in them, as text."""
    from tracelake.simulation import Job, simulate

    lean = {"tp": 1, "pp": 1, "dp": 4, "steps": 2, "layers": 1, "microbatches": 1, "dump_format": "text"}
    lean |= dict.fromkeys(["trace", "counters", "memory", "modules", "marks"], False)
    simulate(Job(**lean | changes), folder)
    return folder


def start(*arguments, **options):
    """A command as a real process."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-m", "tracelake", *map(str, arguments)], **pipes | options)


def wait_until(condition, seconds=180):
    """The limit only ends a test that hangs."""
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "gave up waiting"
        time.sleep(0.02)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def answers(lake, run):
    """Enough of a run's tables to tell two builds apart."""
    queries = [
        "SELECT rank, count(*), sum(duration_ns), sum(start_ns) FROM kernels WHERE run = $run GROUP BY 1 ORDER BY 1",
        "SELECT * EXCLUDE (run) FROM step_times WHERE run = $run ORDER BY ALL",
        "SELECT rank, op_id, wait_ns FROM collective_members WHERE run = $run ORDER BY ALL",
        "SELECT op_type, total_ns FROM operator_ranking WHERE run = $run ORDER BY ALL",
        "SELECT rank, cause, lost_ns FROM slow_ranks WHERE run = $run ORDER BY ALL",
        "SELECT rank, message FROM problems WHERE run = $run ORDER BY ALL",
    ]
    with Session(Lake(lake)) as session:
        return [list(session.rows(query, {"run": run})[1]) for query in queries]


def listing(folder):
    """Name, size and time of everything in a folder."""
    return {str(path): (path.lstat().st_size, path.lstat().st_mtime_ns) for path in folder.rglob("*")}
