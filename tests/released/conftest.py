import tarfile
from pathlib import Path

import pytest
from support import tracelake

HERE = Path(__file__).parent


def _unpacked(folder):
    with tarfile.open(HERE / "format-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def released(tmp_path):
    """Holds `lake` as 0.1.0 wrote it, and `dumps`."""
    return _unpacked(tmp_path)


@pytest.fixture(scope="session")
def rebuilt(tmp_path_factory):
    """That lake after today's `rebuild`, with its dumps and its folder of models gone. Shared: do not change it."""
    lake = _unpacked(tmp_path_factory.mktemp("rebuilt")) / "lake"
    tracelake("rebuild", "--lake", lake, "--workers", 1)
    return lake
