"""Whether `tracelake fleet` finds what was planted: `python benchmarks/fleet.py [SEED [LEVEL [NOISE]]]`.

Thirty simulated jobs of five workloads run on 8 hosts of 4 devices, placed at random, a day apart. One device is 2%
slow throughout, another 20% from job 15 on, and one workload's attention 60% slower from job 21 on.
"""

import json
import random
import sys

from measuring import TRACELAKE, WORK, emptied, measure

import tracelake
from tracelake.simulation import Fault, Job, simulate

HOSTS, DEVICES, JOBS = 8, 4, 30
DAY_NS = 86_400 * 10**9
WORKLOADS = [
    {"tp": 2, "pp": 2, "dp": 2},
    {"tp": 1, "pp": 1, "dp": 8, "layers": 2},
    {"tp": 1, "pp": 1, "dp": 8, "layers": 2, "sharding": "ddp"},
    {"tp": 2, "pp": 1, "dp": 6},
    {"tp": 2, "pp": 2, "dp": 2, "layers": 2},
]
LEAN = {"layers": 1, "microbatches": 2} | dict.fromkeys(["trace", "counters", "memory", "modules", "marks"], False)


def main(seed: int = 0, level: int = 1, noise: float = 0.01) -> None:
    draw, folder = random.Random(seed), emptied(WORK / f"fleet-{seed}")
    slight, turned = draw.sample([(host, device) for host in range(HOSTS) for device in range(DEVICES)], 2)
    began = None
    for day in draw.sample(range(JOBS), JOBS):
        shape = LEAN | WORKLOADS[day % len(WORKLOADS)]
        ranks = range(Job(**shape).world_size)
        hosts = draw.sample(range(HOSTS), len(ranks) // DEVICES)
        factors = {slight: 1.02} | ({turned: 1.2} if day >= JOBS // 2 else {})
        places = {rank: (hosts[rank // DEVICES], rank % DEVICES) for rank in ranks}
        faults = [Fault("compute", rank, factors[place]) for rank, place in places.items() if place in factors]
        if day >= JOBS // 2 and turned in places.values():
            began = min(day, began or day)
        if day % len(WORKLOADS) == 1 and day > 20:
            faults += [Fault("compute", rank, 1.6, op_type="FlashAttentionScoreGrad") for rank in ranks]
        dumps = folder / f"job-{day}"
        simulate(Job(**shape, seed=seed * JOBS + day, level=level, noise=noise, faults=tuple(faults)), dumps)
        for dump in list(dumps.iterdir()):
            [info] = dump.glob("profiler_info_*.json")
            facts = json.loads(info.read_text())
            facts["end_info"]["collectionTimeEnd"] += day * DAY_NS
            info.write_text(json.dumps(facts))
            dump.rename(dumps / f"npu-{places[int(facts['rank_id'])][0]}_{dump.name.partition('_')[2]}")
        tracelake.run(dumps, lake=folder / "lake", workers=1, labels={"commit": f"c{day}"})
    print(
        f"planted: npu-{slight[0]} device {slight[1]} throughout; npu-{turned[0]} device {turned[1]} from job-{began};"
    )
    print("FlashAttentionScoreGrad in job-21 and job-26\n")
    print(measure([*TRACELAKE, "fleet", "--lake", folder / "lake"]).output)


if __name__ == "__main__":
    main(*(kind(word) for kind, word in zip((int, int, float), sys.argv[1:], strict=False)))
