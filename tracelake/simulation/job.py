"""What to simulate: a job, and the faults planted in it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from tracelake.errors import UsageError, suggest

FaultKind = Literal[
    "compute",
    "throttle",
    "data_loading",
    "gc",
    "launch",
    "sync",
    "compile",
    "link",
    "network",
    "stage",
    "uneven_data",
    "uneven_experts",
    "older_chip",
    "slow_host",
    "packed_data",
    "random_gc",
]
DumpFormat = Literal["text", "db", "mixed"]
P2PStyle = Literal["batch", "send_receive"]
Sharding = Literal["optimizer", "ddp", "fsdp"]
Workload = Literal["training", "decoding"]

HOST_STALLS = ("data_loading", "gc", "launch", "sync", "compile")
DEVICE_FAULTS = ("compute", "throttle", "older_chip")
RANK_FAULTS = (*DEVICE_FAULTS, *HOST_STALLS, "slow_host", "link")
MAX_RANKS = 16_384
MAX_LAYER_PASSES = 500_000  # Layers x microbatches x ranks: one step of the whole job is held in memory.
MAX_RANK_PASSES = 100_000  # Layers x microbatches x steps: so is the whole capture of one rank.

_SETTINGS = {
    "compute": ("rank", "host", "op_type"),
    **dict.fromkeys(("throttle", "older_chip", "slow_host"), ("rank", "host")),
    **dict.fromkeys(HOST_STALLS, ("rank", "host", "delay_ms")),
    "link": ("rank", "host", "peer"),
    "network": (),
    "stage": ("stage",),
    **dict.fromkeys(("uneven_data", "packed_data"), ()),
    "random_gc": ("delay_ms",),
    "uneven_experts": ("rank",),
}
_PARSERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("rank", "host", "peer", "stage"), int),
    **dict.fromkeys(("factor", "delay_ms"), float),
    "op_type": str,
    "steps": lambda text: tuple(map(int, text.split("+"))),
}


@dataclass(frozen=True)
class Fault:
    """One thing wrong with a job. docs/simulator.md says what each kind does."""

    kind: FaultKind
    rank: int | None = None
    factor: float = 1.3
    host: int | None = None  # In place of `rank`: every rank of this host.
    peer: int | None = None  # Slows only the link from `rank` to this rank.
    stage: int | None = None
    op_type: str | None = None
    delay_ms: float | None = None  # A stall's length in each step; by default it follows from `factor`.
    steps: tuple[int, ...] = ()  # Numbered as in the dump; empty means all.

    def __post_init__(self) -> None:
        _require(self.kind in _SETTINGS, f"no fault is called {self.kind!r}. Choose from: {', '.join(_SETTINGS)}.")
        allowed = _SETTINGS[self.kind]
        for name in ("rank", "host", "peer", "stage", "op_type", "delay_ms"):
            _require(name in allowed or getattr(self, name) is None, f"the {self.kind} fault takes no {name}")
        if targets := [name for name in ("rank", "host", "stage") if name in allowed]:
            given = sum(getattr(self, name) is not None for name in targets)
            _require(given == 1, f"the {self.kind} fault needs one {' or one '.join(targets)}")
        _require(self.peer is None or self.rank is not None, "a link to a peer needs a rank")
        _require(1 < self.factor <= 100, f"factor must be above 1 and at most 100, not {self.factor}")
        _require(self.delay_ms is None or 0 < self.delay_ms <= 60_000, "delay_ms must be above 0 and at most 60000")

    @classmethod
    def parse(cls, text: str) -> "Fault":
        """Read the command line's spelling, such as `compute:rank=3,factor=1.5,steps=2+3`."""
        kind, _, rest = text.partition(":")
        settings: dict[str, Any] = {"kind": kind.strip().replace("-", "_")}
        for item in filter(None, rest.split(",")):
            name, _, value = (part.strip() for part in item.partition("="))
            _require(name in _PARSERS, f"fault {text!r}: no setting is called {name!r}.{suggest(name, _PARSERS)}")
            try:
                settings[name] = _PARSERS[name](value)
            except ValueError:
                raise UsageError(f"fault {text!r}: {value!r} is no value for {name}") from None
        return cls(**settings)

    def __str__(self) -> str:
        values = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        values["steps"] = "+".join(map(str, self.steps)) or None
        return f"{self.kind}:" + ",".join(f"{name}={value}" for name, value in values.items() if value is not None)

    def strikes(self, step: int) -> bool:
        return not self.steps or step in self.steps


@dataclass(frozen=True, kw_only=True)
class Change:
    """Factors on a job's times, as `tracelake whatif` takes them."""

    kernels: float = 1
    op_type: str | None = None  # `kernels` applies to this type alone.
    host: float = 1
    transfers: float = 1
    ranks: tuple[int, ...] = ()  # Empty means all.


@dataclass(frozen=True, kw_only=True)
class Job:
    """A tensor x pipeline x data parallel job, and how it is captured."""

    tp: int = 2
    pp: int = 2
    dp: int = 2
    ep: int = 1  # Above 1, each layer has experts, spread over this many data-parallel ranks.
    steps: int = 3
    first_step: int = 1
    layers: int = 2  # In each stage.
    microbatches: int = 4
    devices_per_host: int = 4
    p2p: P2PStyle = "batch"
    workload: Workload = "training"
    sharding: Sharding = "optimizer"
    virtual_stages: int = 1  # Above 1, the pipeline is interleaved.
    fused_communication: bool = False  # Tensor-parallel and expert ranks meet inside kernels.
    host_pace: float = 1  # A factor on all host work. Training is host-bound from about 25.
    host_spread: float = 0  # Standard deviation of a host's pace, from rank to rank and again from step to step.
    seed: int = 0
    noise: float = 0.01  # Standard deviation of a kernel's time, as a share of it.
    faults: tuple[Fault, ...] = ()

    dump_format: DumpFormat = "text"
    level: int = 1
    trace: bool = True
    counters: bool = True
    memory: bool = True
    modules: bool = True
    marks: bool = True

    clock_skew_s: float = 0.05  # The most by which a host's clock differs from host 0's.
    shifted_numbers: bool = False
    cut_edges: bool = False
    step_marks: bool = True
    metadata: bool = True
    missing_ranks: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        for name in ("tp", "pp", "dp", "ep", "steps", "layers", "microbatches", "devices_per_host", "virtual_stages"):
            _require(getattr(self, name) >= 1, f"{name} must be at least 1")
        literals = {"dump_format": DumpFormat, "p2p": P2PStyle, "sharding": Sharding, "workload": Workload}
        for name, choices in [*((name, get_args(literal)) for name, literal in literals.items()), ("level", (0, 1, 2))]:
            _require(getattr(self, name) in choices, f"{name} must be one of {', '.join(map(str, choices))}")
        passes = self.layers * self.microbatches
        _require(self.world_size <= MAX_RANKS, f"a job has at most {MAX_RANKS:,} ranks")
        _require(
            passes * self.world_size <= MAX_LAYER_PASSES, f"layers x microbatches x ranks is over {MAX_LAYER_PASSES:,}"
        )
        _require(passes * self.steps <= MAX_RANK_PASSES, f"layers x microbatches x steps is over {MAX_RANK_PASSES:,}")
        _require(self.devices_per_host <= 16, "a host has at most 16 devices")
        _require(self.dp % self.ep == 0, "ep must divide dp")
        _require(
            self.virtual_stages == 1
            or (self.pp > 1 and self.layers % self.virtual_stages == 0 and self.microbatches % self.pp == 0),
            "virtual_stages needs pp above 1, layers that it divides, and microbatches that pp divides",
        )
        _require(self.workload == "training" or self.pp == 1, "decoding needs pp of 1")
        _require(0.1 <= self.host_pace <= 1000, "host_pace must be from 0.1 to 1000")
        _require(0 <= self.host_spread <= 0.2, "host_spread must be from 0 to 0.2")
        _require(self.seed >= 0, "seed must not be negative")
        _require(0 <= self.first_step <= 10**9, "first_step must be from 0 to 1,000,000,000")
        _require(0 <= self.noise <= 0.2, "noise must be from 0 to 0.2")
        _require(0 <= self.clock_skew_s <= 86_400, "clock_skew_s must be from 0 to 86400")
        for rank in self.missing_ranks:
            _require_within("rank", rank, range(self.world_size))
        _require(len(set(self.missing_ranks)) < self.world_size, "at least one rank must be captured")
        for fault in self.faults:
            self._check(fault)

    @property
    def world_size(self) -> int:
        return self.tp * self.pp * self.dp

    @property
    def hosts(self) -> int:
        return -(-self.world_size // self.devices_per_host)

    @property
    def step_numbers(self) -> range:
        return range(self.first_step, self.first_step + self.steps)

    def stage_ranks(self, stage: int) -> range:
        return range(stage * self.tp * self.dp, (stage + 1) * self.tp * self.dp)

    def ranks_of(self, fault: Fault) -> tuple[int, ...]:
        """The ranks that a fault is planted in; none for a fault of the whole job."""
        if fault.host is not None:
            first = fault.host * self.devices_per_host
            return tuple(range(first, min(first + self.devices_per_host, self.world_size)))
        if fault.stage is not None:
            return tuple(self.stage_ranks(fault.stage))
        return () if fault.rank is None else (fault.rank,)

    def format_of(self, rank: int) -> str:
        if self.dump_format != "mixed":
            return self.dump_format
        # Every third rank, so that groups of 2, 4 and 8 come to hold both forms.
        return "db" if rank % 3 else "text"

    def _check(self, fault: Fault) -> None:
        limits = {"rank": self.world_size, "peer": self.world_size, "host": self.hosts, "stage": self.pp}
        for name, limit in limits.items():
            if (value := getattr(fault, name)) is not None:
                _require_within(name, value, range(limit))
        for step in fault.steps:
            _require_within("step", step, self.step_numbers)
        needs = {"stage": "pp", "uneven_data": "dp", "packed_data": "dp", "uneven_experts": "ep"}
        needs["network"] = "world_size"
        if size := needs.get(fault.kind):
            _require(getattr(self, size) > 1, f"the {fault.kind} fault needs {size} above 1")
        if fault.kind == "uneven_experts":
            _require(fault.factor < self.ep, "the uneven_experts fault needs a factor below ep")


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise UsageError(message)


def _require_within(name: str, value: int, valid: range) -> None:
    _require(value in valid, f"the job has no {name} {value}: they run from {valid[0]} to {valid[-1]}")
