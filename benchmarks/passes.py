"""What it costs to cut a million kernels into passes, against the whole run of that rank."""

import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from servers import Pass, server

import tracelake
from tracelake.readers.common import unmarked

LAYERS = 48
KERNELS = 1_000_000


def main() -> None:
    cutting, infer_steps = [], unmarked.infer_steps

    def timed(conversion):
        began = time.process_time()
        infer_steps(conversion)
        cutting.append(time.process_time() - began)

    with tempfile.TemporaryDirectory() as folder, patch.object(unmarked, "infer_steps", timed):
        job = server(Path(folder) / "job", [Pass(layers=LAYERS)] * (KERNELS // (7 * LAYERS)))
        began = time.process_time()
        run = tracelake.run(job, lake=Path(folder) / "lake", workers=1)
        whole = time.process_time() - began
        passes = run.table("passes").height
    print(f"{passes:,} passes: cutting {sum(cutting):.1f} s of {whole:.1f} s of CPU, {sum(cutting) / whole:.0%}")


if __name__ == "__main__":
    main()
