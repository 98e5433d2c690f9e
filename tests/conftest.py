import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import answers, run, small_job

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
os.environ.pop("TRACELAKE_LAKE", None)


def _shared(name):
    if not (SHARED / name).is_dir():
        pytest.skip(f"../shared/{name} is not beside the checkout")
    return SHARED / name


@pytest.fixture(scope="session")
def corpus():
    """Real dumps. They may not be redistributed, so they are not part of the project."""
    return _shared("corpus")


@pytest.fixture(scope="session")
def golden():
    """What msprof-analyze says about the corpus."""
    return _shared("golden")


@pytest.fixture(scope="session")
def samples():
    """The project's own simulated job: 8 ranks, of which rank 5 computes slowly."""
    return Path(__file__).resolve().parents[1] / "data_samples" / "slow-rank"


@pytest.fixture(scope="session")
def sample_lake(samples, tmp_path_factory):
    """The sample job as the run `slow-rank`. Shared: do not change it."""
    lake = tmp_path_factory.mktemp("sample") / "lake"
    run(samples, lake)
    return lake


@pytest.fixture(scope="session")
def torch_lake(corpus, tmp_path_factory):
    """Each `torch-*` folder of the corpus as a run of that name. Shared: do not change it."""
    lake = tmp_path_factory.mktemp("torch") / "lake"
    for folder in sorted(corpus.glob("torch-*")):
        run(folder, lake)
    return lake


@pytest.fixture(scope="session")
def study_lake(corpus, tmp_path_factory):
    """The two traces of the published study of stragglers. Shared: do not change it."""
    lake = tmp_path_factory.mktemp("study") / "lake"
    for name in ("stragglers-slow-worker", "stragglers-last-stage"):
        run(corpus / name, lake)
    return lake


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    run(small_job(folder / "job"), folder / "lake")
    return folder


@pytest.fixture(scope="session")
def two_runs(template, tmp_path_factory):
    """A lake that holds the template's job as `job` and as `other`. Shared: do not change it."""
    lake = shutil.copytree(template / "lake", tmp_path_factory.mktemp("two") / "lake", symlinks=True)
    run(template / "job", lake, "--name", "other")
    return lake


@pytest.fixture(scope="session")
def expected(template):
    return answers(template / "lake", "job")


@pytest.fixture
def job(template, tmp_path):
    return shutil.copytree(template / "job", tmp_path / "dumps" / "job")


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "lake"


@pytest.fixture
def built(job, lake):
    """A lake that holds `job`."""
    run(job, lake)
    return lake


@pytest.fixture
def no_models(monkeypatch):
    """For tests of which rows are ingested into which run. Building the models is most of a run's time."""
    monkeypatch.setattr("tracelake.build.runs.Derivation.run", lambda *_: None)
