"""The wheel holds all that the checkout uses, and works outside it."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("tracelake", "schemas", "sql", "assets", "pipelines")


def test_a_wheel_runs_the_samples_outside_the_checkout(samples, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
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
