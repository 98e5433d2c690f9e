import shutil

import pytest
from support import answers, run, small_job


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    run(small_job(folder / "job"), folder / "lake")
    return folder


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
