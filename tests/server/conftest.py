import shutil
import signal

import pytest
from browser import browse, chromium  # noqa: F401
from support import start


@pytest.fixture(scope="session")
def served_lake(sample_lake, tmp_path_factory):
    """Holds `slow-rank`. Tests may add runs of their own."""
    return shutil.copytree(sample_lake, tmp_path_factory.mktemp("served") / "lake", symlinks=True)


@pytest.fixture(scope="session")
def server(served_lake):
    """The address of `tracelake serve` on that lake, without its last slash."""
    with start("serve", "--port", 0, "--lake", served_lake, stderr=None) as process:
        yield process.stdout.readline().strip().removesuffix("/")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
