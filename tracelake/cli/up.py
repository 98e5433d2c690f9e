import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import click
from platformdirs import user_state_path

from tracelake.api.building import BuildOptions
from tracelake.build.runs import check_apart
from tracelake.cli.building import build_options
from tracelake.cli.options import lake_option, retention_options
from tracelake.errors import UsageError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Settings
from tracelake.machine import asked_bytes
from tracelake.storage import LocalStore
from tracelake.upkeep.jobs import Root

_HOST = "127.0.0.1"
_STOP_SECONDS = 20
_PR_SET_PDEATHSIG = 1
_INSTANCE = """\
# Written once by `tracelake up`; yours to edit.
telemetry: {enabled: false}
nux: {enabled: false}
# One run already uses every core.
concurrency: {runs: {max_concurrent_runs: 2}}
retention: {sensor: {purge_after_days: {skipped: 1, failure: 30, success: 30}}}
"""


@click.command("up")
@click.argument("dumps_root")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True, help="Of the UI, on loopback.")
@click.option(
    "--settle",
    type=click.FloatRange(min=0),
    envvar="TRACELAKE_SETTLE_SECONDS",
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long a job's files must stay unchanged before it is run.",
)
@click.option("--webhook", metavar="URL", envvar="TRACELAKE_WEBHOOK", help="Post bad verdicts and failed audits here.")
@retention_options
@build_options
@lake_option
def command(dumps_root: str, port: int, settle: float, options: BuildOptions, location: str, **others: object) -> None:
    """Start Dagster's UI and daemon, and run each job that appears under DUMPS_ROOT. Stop it with Ctrl-C."""
    root = Root(dumps_root).store.root
    check_apart(root, location)
    _check_free(port)
    options.choices.applied_to(Settings())
    folder = options.choices.models(None).wanted.folder
    lake = Lake(location, create=True, dumps=Root(root).addresses())
    home = _home(lake)
    configuration = {
        "lake": lake.store.root,
        "dumps_root": root,
        "models": folder,
        "settings": ",".join(f"{name}={value}" for name, value in options.choices.values.items()),
        "workers": options.workers,
        "dask": options.dask,
        "memory": asked_bytes(),
        "settle_seconds": settle,
        **others,
    }
    environment = {
        f"TRACELAKE_{name.upper()}": str(value) for name, value in configuration.items() if value is not None
    }
    environment |= {"DAGSTER_HOME": str(home), "DAGSTER_DISABLE_TELEMETRY": "1", "PYTHONSAFEPATH": "1"}
    click.echo(f"Watching {root}. The UI will be at http://{_HOST}:{port}", err=True)
    arguments = ["--host", _HOST, "--port", str(port), "--log-level", "warning"]
    try:
        with LocalStore(str(home)).lock("up.lock", wait=False):
            _supervise([sys.executable, "-m", "tracelake.pipelines.serve", *arguments], os.environ | environment, home)
    except BlockingIOError as error:
        raise UsageError(f"another `tracelake up` is serving {lake.store.root}") from error


def _home(lake: Lake) -> Path:
    """Dagster's own records: in the lake if that is a folder."""
    state = user_state_path("tracelake")
    home = lake.store.path / "dagster" if isinstance(lake.store, LocalStore) else state / fingerprint(lake.store.root)
    home.mkdir(parents=True, exist_ok=True)
    if not (home / "dagster.yaml").exists():
        (home / "dagster.yaml").write_text(_INSTANCE)
    return home


def _check_free(port: int) -> None:
    try:
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        raise UsageError(f"port {port} cannot be used: {error.strerror}. Choose another with --port") from error


def _supervise(command: list[str], environment: dict[str, str], folder: Path) -> None:
    """Runs Dagster until it or this process is told to stop, and leaves none of its processes behind."""
    is_stopping = False

    def stop(*_: object) -> None:
        nonlocal is_stopping
        is_stopping = True

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, stop)
    dagster = subprocess.Popen(
        command, env=environment, cwd=folder, start_new_session=True, preexec_fn=_end_with_parent
    )
    while not is_stopping and dagster.poll() is None:
        time.sleep(0.2)
    with suppress(ProcessLookupError, subprocess.TimeoutExpired):
        os.killpg(dagster.pid, signal.SIGINT)
        dagster.wait(_STOP_SECONDS)
    with suppress(ProcessLookupError):
        os.killpg(dagster.pid, signal.SIGKILL)
    if not is_stopping:
        raise UsageError(f"Dagster stopped by itself with status {dagster.returncode}; its messages are above")


def _end_with_parent() -> None:
    """So that Dagster stops even if this process is killed outright."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
