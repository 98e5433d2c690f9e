"""Small msProbe and msMemScope dumps, written by hand."""

import csv
import json
import zlib

import numpy as np
from support import tracelake

HEADER = (
    "ID,Event,Event Type,Name,Timestamp(ns),Process Id,Thread Id,Device Id,Ptr,Attr,Call Stack(Python),Call Stack(C)"
)


def compare(lake, *arguments):
    return json.loads(tracelake("compare", *arguments, "--lake", lake, "--workers", 1, "--format", "json").stdout)


def tensor(values, dtype="float32", checksum=False, **more):
    values = np.asarray(values, np.float32)
    with np.errstate(all="ignore"):
        figures = {"Max": values.max(), "Min": values.min(), "Mean": values.mean(), "Norm": np.linalg.norm(values)}
    more |= {"md5": f"{zlib.crc32(values.tobytes()):08x}"} if checksum else {}
    facts = {"type": "torch.Tensor", "dtype": f"torch.{dtype}", "shape": list(values.shape)}
    return facts | {key: float(value) for key, value in figures.items()} | more


def call(inputs, output, **keywords):
    scalars = {key: {"type": type(value).__name__, "value": value} for key, value in keywords.items()}
    return {"input_args": inputs, "input_kwargs": scalars, "output": [] if output is None else [output]}


def write_probe(job, calls, rank=0, step=0, **beside):
    folder = job / f"step{step}" / f"rank{rank}"
    (folder / "dump_tensor_data").mkdir(parents=True)
    for stem, document in {"dump": {"task": "statistics", "data": calls}, **beside}.items():
        (folder / f"{stem}.json").write_text(json.dumps(document))
    return folder


class Trace:
    """One process's events. They are written in reverse, as the tool's order is not that of time."""

    def __init__(self):
        self.rows, self.sizes, self.used = [], {}, 0

    def add(self, event, kind, name="N/A", block=None, attributes="", stack=""):
        number, address = len(self.rows), "N/A" if block is None else "0x10"
        attributes = attributes if block is None else f"{{allocation_id:{block},size:{self.sizes[block]}{attributes}}}"
        self.rows.append([number, event, kind, name, 17 * 10**17 + number, 9, 9, 0, address, attributes, stack, ""])

    def malloc(self, size, owner="PTA@ops", stack=""):
        block, self.used = len(self.sizes), self.used + size
        self.sizes[block] = size
        self.add("MALLOC", "PTA", "N/A", block, f",total:10000,used:{self.used},owner:{owner}", stack)
        return block

    def free(self, block):
        self.used -= self.sizes[block]
        self.add("FREE", "PTA", "N/A", block, f",total:10000,used:{self.used}")

    def operator(self, name, work):
        self.add("OP_LAUNCH", "ATEN_START", name)
        result = work()
        self.add("OP_LAUNCH", "ATEN_END", name)
        return result

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([HEADER.split(","), *reversed(self.rows)])
