import pytest
from browser import browse, chromium  # noqa: F401
from support import tracelake


@pytest.fixture(scope="session")
def sample_report(sample_lake, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "slow-rank.html"
    result = tracelake("report", "slow-rank", "-o", path, "--lake", sample_lake)
    assert (result.stdout, result.stderr) == (f"{path}\n", "")
    return path
