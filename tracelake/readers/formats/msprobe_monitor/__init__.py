"""The CSV files of msProbe's training monitor: `TrainerMon` (v1) and `TrainerMonitorV2`."""

import re
from collections.abc import Iterator

from tracelake.dumps.dump import Dump, Format
from tracelake.dumps.folder import Folder, InputFile

FILE = (
    r"(?P<kind>actv|actv_grad|grad_unreduced|grad_reduced|param_origin|param_updated|exp_avg|exp_avg_sq"
    r"|module|weight_grad|optimizer|param|cc)_(step)?(?P<first>\d{1,18})-\d+\.csv"
)


def _files(folder: Folder) -> list[InputFile]:
    return folder.files_like(FILE)


def _find(folder: Folder) -> Iterator[Dump]:
    named = re.search(r"rank_?(\d{1,9})(?!\d)", folder.name, re.IGNORECASE)
    job = folder.path.rpartition("/")[0]
    yield Dump(MSPROBE_MONITOR.name, folder.path, job, tuple(_files(folder)), int(named[1]) if named else None)


MSPROBE_MONITOR = Format(
    "msprobe-monitor",
    2,
    lambda folder: bool(_files(folder)),
    _find,
    f"{__name__}.read:read",
    family="training",
    units=("step", "kind"),
)
