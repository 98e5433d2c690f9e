"""A rank's kernels in order of time, as the arrays in which steps are looked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import numpy.typing as npt
import polars as pl

from tracelake.catalog.graph import load_catalog
from tracelake.duck import connect, teach
from tracelake.readers.conversion.spool import Spool

Places = npt.NDArray[np.int64]
Flags = npt.NDArray[np.bool_]

_NAMING = ("name", "op_type", "input_shapes", "is_communication")
_ROLES = """
SELECT key, if(is_communication, 'communication', kernel_role(name, op_type, input_shapes, category, nature)) AS role,
  is_backward_kernel(op_type) AS is_backward
FROM names JOIN kinds_of('names', 'rules') USING (op_type)
"""


@dataclass(frozen=True)
class KernelSequence:
    # type (a hash), role, is_backward, may_embed (a gather of unknown size), start_ns, end_ns and launch_ns.
    rows: pl.DataFrame

    @classmethod
    def of(cls, kernels: Spool) -> "KernelSequence":
        slices, names = [], []
        for rows in kernels.chunks():
            op_type = pl.coalesce("op_type", "name", pl.lit(""))
            rows = rows.with_columns(
                op_type=op_type,
                name=pl.when("is_communication").then(op_type).otherwise(pl.col("name").fill_null("")),
                input_shapes=pl.when(op_type.str.starts_with("Gather")).then("input_shapes"),
            ).with_columns(key=pl.struct(_NAMING).hash())
            names.append(rows.select("key", *_NAMING).unique("key"))
            times = {"end_ns": pl.col("start_ns") + pl.col("duration_ns")}
            times["launch_ns"] = pl.coalesce("launch_ns", "issued_ns")
            may_embed = pl.col("op_type").str.contains(r"^GatherV\d$") & pl.col("input_shapes").is_null()
            slices.append(rows.select("key", "start_ns", type=pl.col("op_type").hash(), may_embed=may_embed, **times))
        return cls(pl.concat(slices).join(_roles(pl.concat(names).unique("key")), on="key", maintain_order="left"))

    def __len__(self) -> int:
        return self.rows.height

    def has(self, *roles: str) -> Flags:
        return self.rows["role"].is_in(roles).to_numpy()

    @cached_property
    def is_heavy(self) -> Flags:
        """The kernels of a model's body. No step begins between two of them without a sign of it."""
        return self.has("product", "attention", "experts", "exchange")

    @cached_property
    def is_training(self) -> bool:
        return bool(self.rows["is_backward"].any() or self.has("optimizer").any())

    @cached_property
    def types(self) -> npt.NDArray[np.uint64]:
        return self.rows["type"].to_numpy()

    @cached_property
    def gaps(self) -> Places:
        """The idle time before each kernel."""
        return self.rows.select((pl.col("start_ns") - pl.col("end_ns").cum_max().shift()).fill_null(0).clip(0))[
            "start_ns"
        ].to_numpy()

    @cached_property
    def sums(self) -> npt.NDArray[np.uint64]:
        """Two stretches compute the same if these differ alike at their ends, however their streams interleave."""
        return np.concatenate([np.zeros(1, np.uint64), np.cumsum(self.types * ~self.has("communication"))])


def count_between(flags: Flags, bounds: Places) -> Places:
    """How many kernels are flagged from each bound to the next."""
    return np.diff(np.searchsorted(np.flatnonzero(flags), bounds))


def _roles(names: pl.DataFrame) -> pl.DataFrame:
    catalog = load_catalog()
    with connect(threads=1) as connection:
        teach(connection, catalog.macros(["kinds_of", "kernel_role"]))
        connection.register("names", names)
        connection.execute(
            f"CREATE VIEW rules AS SELECT *, '' AS model FROM ({catalog.models['_known_kernels'].query})"
        )
        return pl.DataFrame(connection.sql(_ROLES).pl()).with_columns(pl.col("role").cast(pl.Categorical))
