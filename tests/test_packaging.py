"""The wheel holds all that the checkout uses, and works outside it."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("tracelake", "schemas", "sql", "assets", "pipelines")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The wheel, unpacked."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    expected = {
        str(Path("tracelake", folder.removeprefix("tracelake"), path.relative_to(source / folder)))
        for folder in FOLDERS
        for path in (source / folder).rglob("*.*")
    }
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
        wheel.extractall(site)
    return site


def test_a_users_script_passes_strict_mypy(site, tmp_path):
    """The manual's examples. The last lines are wrong, and strict mypy reports an `ignore` that silences nothing."""
    script = "\n".join(re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text()))
    script += """
tracelake.opne("lake")  # type: ignore[attr-defined]
tracelake.run("dumps", worker=2)  # type: ignore[call-arg]
run.table("ranks").hieght  # type: ignore[attr-defined]
run.whatif().predicted_ns + 1  # type: ignore[operator]
"""
    (tmp_path / "script.py").write_text(script)
    # Libraries that no public type comes from would only cost time.
    unseen = ",".join(
        f"{name}.*" for name in ("numpy", "sqlglot", "scipy", "rich", "pydantic", "jinja2", "distributed")
    )
    (tmp_path / "mypy.ini").write_text(
        f"[mypy]\ncache_dir = /dev/null\n[mypy-{unseen}]\nfollow_imports = skip\nfollow_imports_for_stubs = true"
    )
    command, environment = (
        [sys.executable, "-m", "mypy", "--strict", "script.py"],
        os.environ | {"PYTHONPATH": str(site)},
    )
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_a_wheel_runs_the_samples_outside_the_checkout(site, samples, tmp_path):
    code = "import sys, tracelake.sql, tracelake.cli as cli; assert tracelake.sql.__file__.startswith(sys.path[0]); cli.main()"
    command = [
        sys.executable,
        "-c",
        f"import sys; sys.path[0] = {str(site)!r}; {code}",
        "run",
        samples,
        "--format",
        "json",
    ]
    done = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert json.loads(done.stdout)["ranks_converted"] == 8
