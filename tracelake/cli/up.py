import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click
from platformdirs import user_state_path

from tracelake.api.building import BuildOptions
from tracelake.build.finding import check_apart
from tracelake.build.settings import Choices
from tracelake.cli.building import build_options
from tracelake.cli.options import lake_option, language_option, retention_options
from tracelake.errors import ModelError, UsageError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Settings
from tracelake.machine import asked_bytes
from tracelake.storage import LocalStore
from tracelake.upkeep.attempts import TIME_LIMIT_SECONDS
from tracelake.upkeep.jobs import Root
from tracelake.upkeep.webhooks import FORMATS, Webhook

_HOST = "127.0.0.1"
_PORT = click.IntRange(1, 65535)
_STOP_SECONDS = 20
_RESTART_SECONDS = 60
_PR_SET_PDEATHSIG = 1
_INSTANCE = """\
# Written once by `tracelake up`; yours to edit.
telemetry: {enabled: false}
nux: {enabled: false}
# One run already uses every core.
concurrency: {runs: {max_concurrent_runs: 2}}
retention: {sensor: {purge_after_days: {skipped: 1, failure: 30, success: 30}}}
"""
_MONITORING = """\
# It enforces --time-limit.
run_monitoring: {enabled: true, poll_interval_seconds: 15}
"""


@click.command("up")
@click.argument("dumps_root")
@click.option("--port", type=_PORT, default=3000, show_default=True, help="Of the UI, on loopback.")
@click.option("--pages-port", type=_PORT, help="Of the lake's pages. [default: the next one, or any that is free]")
@click.option(
    "--settle",
    type=click.FloatRange(min=0),
    envvar="TRACELAKE_SETTLE_SECONDS",
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long a job's files must stay unchanged before it is run.",
)
@click.option(
    "--marker",
    metavar="NAME",
    envvar="TRACELAKE_MARKER",
    help="Run a job once it has this file, and no sooner.",
)
@click.option(
    "--time-limit",
    type=click.IntRange(min=1),
    envvar="TRACELAKE_TIME_LIMIT",
    default=TIME_LIMIT_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="Stop a run that takes longer.",
)
@click.option("--webhook", metavar="URL", envvar="TRACELAKE_WEBHOOK", help="Post alerts here.")
@click.option(
    "--webhook-format",
    type=click.Choice(FORMATS),
    envvar="TRACELAKE_WEBHOOK_FORMAT",
    help="What the webhook takes. [default: by its address]",
)
@language_option
@retention_options
@build_options
@lake_option
def command(
    dumps_root: str,
    port: int,
    pages_port: int | None,
    settle: float,
    language: str,
    options: BuildOptions,
    location: str,
    **others: object,
) -> None:
    """Start Dagster and the lake's pages, and run each job that appears under DUMPS_ROOT. Stop it with Ctrl-C."""
    root = Root(dumps_root).store.root
    check_apart(root, location)
    _free(port, "--port")
    pages_port = _pages_port(pages_port, port)
    if others["webhook"]:
        Webhook(str(others["webhook"])).check()
    options.choices.applied_to(Settings())
    folder = _models_folder(options.choices)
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
        "lang": language,
        "pages_url": os.environ.get("TRACELAKE_PAGES_URL") or f"http://{_HOST}:{pages_port}",
        **others,
    }
    environment = {
        f"TRACELAKE_{name.upper()}": str(value) for name, value in configuration.items() if value is not None
    }
    environment |= {"DAGSTER_HOME": str(home), "DAGSTER_DISABLE_TELEMETRY": "1", "PYTHONSAFEPATH": "1"}
    click.echo(f"Watching {root}. Dagster will be at http://{_HOST}:{port}", err=True)
    dagster = ["tracelake.pipelines.serve", "--host", _HOST, "--port", str(port), "--log-level", "warning"]
    pages = ["tracelake", "serve", "--port", str(pages_port)]
    try:
        with LocalStore(str(home)).lock("up.lock", wait=False):
            _supervise(dagster, pages, os.environ | environment, home)
    except BlockingIOError as error:
        raise UsageError(f"another `tracelake up` is serving {lake.store.root}") from error


def _models_folder(choices: Choices) -> str | None:
    """A slip in one model must not keep the service from starting again."""
    try:
        choices.models(None)
    except ModelError as error:
        warnings.warn(f"{error}\nThat costs only this model", stacklevel=2)
    return replace(choices, is_attended=False).models(None).wanted.folder


def _home(lake: Lake) -> Path:
    """Dagster's own records: in the lake if that is a folder."""
    state = user_state_path("tracelake")
    home = lake.store.path / "dagster" if isinstance(lake.store, LocalStore) else state / fingerprint(lake.store.root)
    home.mkdir(parents=True, exist_ok=True)
    if not (home / "dagster.yaml").exists():
        (home / "dagster.yaml").write_text(_INSTANCE)
    if "run_monitoring" not in (text := (home / "dagster.yaml").read_text()):
        (home / "dagster.yaml").write_text(f"{text.rstrip()}\n{_MONITORING}")
    return home


def _free(port: int, option: str) -> int:
    try:
        with socket.create_server((_HOST, port)) as server:
            return int(server.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise UsageError(f"port {port} cannot be used: {error}. Choose another with {option}") from error


def _pages_port(asked: int | None, port: int) -> int:
    if asked == port:
        raise UsageError("--pages-port and --port must differ")
    if asked is None:
        with suppress(UsageError):
            return _free(port + 1, "--pages-port")
    return _free(asked or 0, "--pages-port")


def _supervise(of_dagster: list[str], of_pages: list[str], environment: dict[str, str], folder: Path) -> None:
    """Runs these modules until Dagster or this process is told to stop, and leaves none of their processes behind."""
    is_stopping = False

    def stop(*_: object) -> None:
        nonlocal is_stopping
        is_stopping = True

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, stop)

    def start(arguments: list[str]) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", *arguments]
        return subprocess.Popen(
            command, env=environment, cwd=folder, start_new_session=True, preexec_fn=_end_with_parent
        )

    dagster, pages, started = start(of_dagster), start(of_pages), time.monotonic()
    while not is_stopping and dagster.poll() is None:
        time.sleep(0.2)
        # Jobs are run whether or not the pages can be seen.
        if pages.poll() is not None and time.monotonic() - started > _RESTART_SECONDS:
            pages, started = start(of_pages), time.monotonic()
    for process in (pages, dagster):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGINT)
            process.wait(_STOP_SECONDS)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    if not is_stopping:
        raise UsageError(f"Dagster stopped by itself with status {dagster.returncode}; its messages are above")


def _end_with_parent() -> None:
    """So that Dagster stops even if this process is killed outright."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
