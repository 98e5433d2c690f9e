"""What many tests share: calling the command line, querying a lake, and running a model on literal rows."""

import json
import shutil
import socket
import subprocess
import sys
import time
from importlib import import_module

import polars as pl
from click.testing import CliRunner

from tracelake.catalog.graph import load_catalog
from tracelake.cli import cli
from tracelake.duck import connect, no_rows, teach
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


_database = None


def build(name, settings=None, **given):
    """A model's rows as dicts, from lists of dicts for any tables upstream of it.

    Columns left out are NULL and ingested tables left out are empty. Models between are built on the way.
    """
    global _database
    _database = _database or connect(threads=1)
    catalog = load_catalog()
    values = {key: setting.default for key, setting in catalog.settings.items()} | (settings or {})
    made = set()

    def make(table):
        if table in made:
            return
        made.add(table)
        if table in catalog.unions and table not in given:
            for member in catalog.unions[table]:
                make(member)
            query = " UNION ALL BY NAME ".join(f"SELECT *, '{m}' AS model FROM {m}" for m in catalog.unions[table])
            cursor.execute(f"CREATE TEMP TABLE {table} AS {query}")
            return
        types = {column.name: column.type for column in catalog.columns(table)}
        cursor.execute(f"CREATE TEMP TABLE {table} AS {no_rows(types)}")
        model = catalog.models.get(table)
        if given.get(table):
            cursor.register("given", pl.DataFrame(given[table], infer_schema_length=None, strict=False))
            cursor.execute(f"INSERT INTO {table} BY NAME FROM given")
        elif table not in given and model and (model.query or model.function):
            for read in model.reads:
                make(read)
            if all(any(cursor.execute(f"FROM {t} LIMIT 1").fetchall() for t in need) for need in model.needs):
                teach(_database, model.macros, renders=True)
                teach(cursor, settings={key: values[key] for key in model.settings})
                names, query = ", ".join(f'"{column.name}"' for column in model.columns), model.query
                if model.function:
                    module, function = model.function.split(":")
                    cursor.register("result", getattr(import_module(module), function)(cursor))
                    query = f"SELECT {names} FROM result"
                cursor.execute(f"INSERT INTO {table} ({names}) FROM ({query}\n)")

    with _database.cursor() as cursor:
        make(name)
        return cursor.sql(f"SELECT * EXCLUDE (run) FROM {name}").pl().to_dicts()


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
