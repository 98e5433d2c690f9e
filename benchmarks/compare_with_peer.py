"""Run `msprof-analyze cluster` and `tracelake cluster` on a simulated 16-rank pipeline job, and compare every cell.

    python benchmarks/compare_with_peer.py PATH/TO/msprof-analyze

Exits with 1 if a difference is not one of the vendor's known errors, or if tracelake misses a planted fault.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from peer_output import Row, differences, explanation, read_csv, read_database, read_output

from tracelake.exports.msprof_analyze.recipes import RECIPES
from tracelake.simulation import Fault, Job, simulate

OUTPUT = "cluster_analysis_output"
THROTTLED, OVERLOADED = 5, 9
# These need marks that the simulator does not write or an Nsight export, or are missing from the vendor's release.
_BEYOND_THE_PEER = ("module_statistic", "operator_mfu", "calibrate_npu_gpu", "cluster_compare_baseline")
# `all` covers the other two built-in modes.
MODES = [mode for mode in RECIPES if mode not in (*_BEYOND_THE_PEER, "communication_time", "communication_matrix")]


def run_modes(program: list[str], dumps: Path, flags: list[str]) -> float:
    began = time.perf_counter()
    for mode in MODES:
        baseline = ["--bp", str(dumps)] * (mode == "cluster_time_compare_summary")
        subprocess.run(
            [*program, "cluster", "-m", mode, "-d", dumps, *baseline, *flags], check=True, capture_output=True
        )
    return time.perf_counter() - began


def rank_files(passes: Path, summaries: Path) -> dict[str, list[Row]]:
    """What the recipes that edit dumps have written, over all ranks."""
    tables: dict[str, list[Row]] = {}
    for path in sorted(passes.glob("*/*/ascend_pytorch_profiler_*.db")):
        for name, rows in read_database(path, ("StepTaskInfo", "COMMUNICATION_OP")).items():
            tables.setdefault(name, []).extend({"path": path.name, **row} for row in rows)
    for path in sorted(summaries.glob("*/ASCEND_PROFILER_OUTPUT/*.csv")):
        tables.setdefault(path.name, []).extend({"path": path.parts[-3], **row} for row in read_csv(path))
    return tables


def missed_faults(ours: dict[str, list[Row]]) -> list[str]:
    found = {
        "slow rank": THROTTLED in [row["rankId"] for row in ours.get("SlowRank", [])],
        "throttling": [row["rankId"] for row in ours.get("AbnormalFrequencyRanks", [])] == [THROTTLED],
        "uneven experts": max(ours["EPTokensSummary"], key=lambda row: row["inputShapesSummary"])["rank"] == OVERLOADED,
        "slow link": bool(ours.get("SlowLinkSum")),
    }
    return [fault for fault, is_found in found.items() if not is_found]


def compare(peer_program: str, work: Path) -> int:
    faults = (
        Fault("throttle", rank=THROTTLED),
        Fault("uneven_experts", rank=OVERLOADED),
        Fault("link", rank=14, factor=4),
    )
    dumps, copy, output = work / "dumps", work / "copy", work / OUTPUT
    simulate(Job(tp=2, pp=4, dp=2, ep=2, steps=2, p2p="send_receive", dump_format="db", faults=faults), dumps)
    # The vendor's tool writes into the dumps.
    shutil.copytree(dumps, copy)
    peer_s = run_modes([peer_program], copy, ["--force"])
    ours_s = run_modes([sys.executable, "-m", "tracelake"], dumps, ["-o", str(work), "--lake", str(work / "lake")])
    print(f"{len(MODES)} modes: msprof-analyze {peer_s:.0f} s, tracelake {ours_s:.0f} s")

    peer = read_output(copy / OUTPUT) | rank_files(copy, copy)
    ours = read_output(output) | rank_files(output / "PPChart", output / "ExportSummary")
    unexplained = 0
    # For databases the vendor's tool writes no text files.
    for table in sorted({*peer, *(name for name in ours if "." not in name)}):
        found = list(differences(table, peer.get(table, []), ours.get(table, [])))
        print(f"{table}: {len(peer.get(table, []))} rows against our {len(ours.get(table, []))}")
        for error, count in Counter(map(explanation, found)).items():
            print(f"  {count} differences: " + (f"msprof-analyze {error}" if error else "UNEXPLAINED"))
        for difference in list({d.column: d for d in found if not explanation(d)}.values())[:5]:
            print(f"    {difference.column}: {difference.peer} against {difference.ours}")
        unexplained += sum(not explanation(difference) for difference in found)
    missed = missed_faults(ours)
    print(f"{unexplained} unexplained differences; planted faults missed: {', '.join(missed) or 'none'}")
    return int(bool(unexplained or missed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer", help="the msprof-analyze program")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder, and leave it there")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(compare(arguments.peer, (arguments.keep or Path(scratch)).resolve()))
