"""What differs between two runs of msProbe or of msMemScope: as tables, and as sections for the terminal."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from tracelake.declarations import named_queries
from tracelake.errors import UsageError
from tracelake.lake.pairs import PairSession
from tracelake.messages import render, size
from tracelake.reports.comparison import Compared, label
from tracelake.reports.section import Section
from tracelake.reports.summary import QUERIES

ACCURACY_TABLES = ("accuracy_summary", "first_divergence", "tensor_differences", "unmatched_calls")
MEMORY_TABLES = ("memory_changes", "leaked_blocks", "memory_operator_changes")
_SHOWN = 5
_GAPS = "FROM comparison_gaps"


class DumpComparison(Compared):
    @classmethod
    def of(cls, pair: PairSession, kinds: set[str]) -> "DumpComparison":
        base, new = pair.sides["base"], pair.sides["new"]
        both = f"{label(base)} and {label(new)}"
        if base.version.filled("memory_levels") and new.version.filled("memory_levels"):
            return cls(base, new, {name: pair.frame(f"FROM {name}") for name in MEMORY_TABLES}, pair.frame(_GAPS))
        if kinds != {"accuracy"}:
            raise UsageError(
                f"{both} are not two profiles, msProbe dumps or memory dumps, nor two of `msprof op`, "
                "so they cannot be compared"
            )
        for column, is_asked in (
            ("step", base.step is not None or new.step is not None),
            ("rank", base.ranks or new.ranks),
        ):
            if not is_asked and not pair.records(named_queries(QUERIES)["shared_probes"].text)[0][column]:
                raise UsageError(f"{both} share no {column}. Pair two with --base-{column} and --new-{column}")
        tables = {name: pair.frame(f"FROM {name}") for name in ACCURACY_TABLES}
        if not tables["accuracy_summary"]["tensors"][0]:
            raise UsageError(f"{both} have no call with statistics or checksums in common, so nothing was compared")
        return cls(base, new, tables, pair.frame(_GAPS))

    def sections(self, language: str) -> Iterator[Section]:
        if "accuracy_summary" in self.tables:
            yield Section(render("accuracy_heading", {}, language), list(self.accuracy_sentences(language)))
        else:
            yield from self._memory_sections(language)
        yield from self.gap_sections(language)

    def accuracy_sentences(self, language: str) -> Iterator[str]:
        origins, summary = self.tables["first_divergence"], self.tables["accuracy_summary"].row(0, named=True)
        # A kernel that is wrong everywhere is told once.
        for origin in origins.unique("name", maintain_order=True).head(_SHOWN).iter_rows(named=True):
            details = {"arguments": "changed_arguments", "module": "module", "source": "source"}
            keys = ["divergence", f"cause_{origin['cause']}", *(key for key in details if origin[details[key]])]
            ranks = origins.filter(name=origin["name"])["rank"].to_list()
            yield from (render(f"accuracy_{key}", origin | {"ranks": ranks}, language) for key in keys)
        yield render(f"accuracy_{summary['verdict']}", summary, language)
        if summary["by_statistics"]:
            yield render("accuracy_by_statistics", summary, language)
        if summary["calls_only_in_base"] or summary["calls_only_in_new"]:
            yield render("accuracy_unmatched", summary, language)

    def leak_sentence(self, language: str) -> str:
        leaked = self.tables["leaked_blocks"]
        if leaked.is_empty() and not self.gaps.is_empty():
            return render("memory_cannot_tell", {}, language)
        return render("memory_leaked_heading", {"blocks": leaked.height, "bytes": leaked["bytes"].sum()}, language)

    def _memory_sections(self, language: str) -> Iterator[Section]:
        rows = [
            [f"rank {pool['rank']}", pool["pool"], render(f"memory_{what}_row", {}, language), *_change(*sizes)]
            for pool in self._first("memory_changes")
            for what in ("peak", "reserved", "end")
            if any(sizes := (pool[f"base_{what}_bytes"], pool[f"new_{what}_bytes"]))
        ]
        yield Section(render("memory_heading", {}, language), rows=rows, figures=[False, False, False, True, False])
        rows = [
            [f"rank {block['rank']}", block["pool"], f"{block['bytes']:,}", _origin(block)]
            for block in self._first("leaked_blocks")
        ]
        yield Section(self.leak_sentence(language), rows=rows, figures=[False, False, True, False])
        changes = self.tables["memory_operator_changes"].filter(pl.col("change_bytes") != 0)
        rows = [
            [f"rank {row['rank']}", row["pool"], row["operator"] or "-", *_change(row["base_bytes"], row["new_bytes"])]
            for row in changes.head(_SHOWN).to_dicts()
        ]
        if rows:
            heading = render("memory_operators_heading", {}, language)
            yield Section(heading, rows=rows, figures=[False, False, False, True, False])

    def _first(self, table: str) -> list[dict[str, Any]]:
        return self.tables[table].head(_SHOWN).to_dicts()


def _change(base: int | None, new: int | None) -> list[str]:
    change = "" if base is None or new is None else "+" * (new > base) + size(new - base)
    return [change, " -> ".join("?" if amount is None else size(amount) for amount in (base, new))]


def _origin(block: dict[str, Any]) -> str:
    event = None if block["event_id"] is None else f"ID {block['event_id']}"
    return ", ".join(
        filter(None, [event, block["operator"], block["owner"], (block["stack"] or "").partition("\n")[0]])
    )
