"""What changed between two profiles of `msprof op`: as tables, and as sections for the terminal."""

from collections.abc import Callable, Iterator

import polars as pl

from tracelake.lake.pairs import PairSession
from tracelake.messages import duration, figure, percent, render, size
from tracelake.reports.comparison import Timed, signed_percent
from tracelake.reports.section import Section, shortened
from tracelake.reports.summary import Row

_SECTIONS = ("pipes", "paths", "cache", "cores")
_IN_FULL = 2
_KERNELS_SHOWN = 10
_NAMES_SHOWN = 6
_SPELLINGS: dict[str, Callable[[float], str]] = {
    "ns": duration,
    "bytes": size,
    "gb_per_s": lambda value: f"{figure(value)} GB/s",
    "share": percent,
    "count": figure,
}


class LaunchComparison(Timed):
    """Its tables are summary, launches, each section, and the advice for the new side."""

    @classmethod
    def of(cls, pair: PairSession) -> "LaunchComparison":
        tables = {"summary": pair.frame("FROM compare_launch_summary"), "launches": pair.frame("FROM compare_launches")}
        items = pair.frame("FROM compare_launch_items")
        tables |= {section: items.filter(section=section).drop("section") for section in _SECTIONS}
        tables["advice"] = pair.frame("SELECT * EXCLUDE (run) FROM new.operator_advice ORDER BY launch, position")
        return cls(pair.sides["base"], pair.sides["new"], tables, pair.frame("FROM comparison_gaps"))

    def doubt(self) -> str:
        return "the clocks differ" if self.summary["is_clock_changed"] and self.gaps.is_empty() else super().doubt()

    def sections(self, language: str) -> Iterator[Section]:
        kernels = self.tables["launches"].to_dicts()
        rows = [
            [shortened(row["kernel"], 56), _both(row["base_ns"], row["new_ns"], "ns"), signed_percent(row["change"])]
            for row in (kernels[:_KERNELS_SHOWN] if len(kernels) > 1 else ())
        ]
        if len(kernels) > _KERNELS_SHOWN:
            rows.append([render("summary_more", {"count": len(kernels) - _KERNELS_SHOWN}, language), "", ""])
        yield Section(render("launches_heading", {}, language), list(self.lead(language)), rows, [False, False, True])
        yield from self.gap_sections(language)
        for kernel in self.shared_kernels()[:_IN_FULL]:
            yield Section(kernel["kernel"], list(self.kernel_sentences(kernel, language)))
            for section in _SECTIONS:
                if rows := _item_rows(self.tables[section].filter(kernel=kernel["kernel"]), language):
                    heading = render(f"launches_{section}", {}, language)
                    yield Section(heading, rows=rows, figures=[False, False, False, True])

    def shared_kernels(self) -> list[Row]:
        """Those that changed most come first."""
        return self.tables["launches"].drop_nulls("change_ns").to_dicts()

    def lead(self, language: str) -> Iterator[str]:
        summary, first = self.summary, self.tables["launches"].row(0, named=True)
        facts = first | summary | {"change": abs(summary["change"] or 0)}
        is_open = summary["verdict"] == "cannot_tell" and self.gaps.is_empty()
        applies = {
            f"launches_{summary['verdict']}": True,
            "launches_scatter": is_open and not summary["is_clock_changed"],
            "launches_clocks": summary["is_clock_changed"],
            "launches_clock": summary["is_clock_changed"] is False,
            "launches_no_clock": summary["is_clock_changed"] is None,
            "launches_chips": len({first["base_soc"], first["new_soc"]} - {None}) > 1,
        }
        facts |= {f"{side}_us": summary[f"{side}_ns"] / 1000 for side in ("base", "new")}
        facts["cycles"] = signed_percent(summary["cycle_change"])
        return (render(key, facts, language) for key, holds in applies.items() if holds)

    def kernel_sentences(self, kernel: Row, language: str) -> Iterator[str]:
        if kernel["base_name"] not in (kernel["kernel"], None):
            yield render("launches_renamed", kernel, language)
        if not (kernel["new_pipe"] and kernel["new_bound"]):
            yield render("launches_bound_unknown", {}, language)
        for side, key in (("new", "launches_bound_now"), ("base", "launches_bound_before")):
            if kernel[f"{side}_pipe"] and (bound := kernel[f"{side}_bound"]):
                yield render(key, kernel | {"bound": render(f"bound_{bound}", {}, language)}, language)
        for row in self.tables["advice"].filter(launch=kernel["new_launch"]).iter_rows(named=True):
            yield render("launch_try", {"advice": render(row["message_key"], row["message_args"], language)}, language)


def _item_rows(items: pl.DataFrame, language: str) -> list[list[str]]:
    """Of the pipes or paths with the most time or bytes. Paths that leave the core come first, as they cost most."""
    amount = pl.max_horizontal("base", "new")
    is_amount = pl.col("unit").is_in(["ns", "bytes", "count"])
    items = items.with_columns(weight=amount.filter(is_amount).max().over("name")).filter(
        pl.col("weight").fill_null(1) > 0
    )
    is_outer = pl.col("name").str.contains("gm|main")
    names = items.sort(is_outer, "weight", "name", descending=[True, True, False])["name"].unique(maintain_order=True)
    return [
        [
            "" if place else name,
            render(f"value_{item['detail']}", {}, language),
            _both(item["base"], item["new"], item["unit"]),
            # A change of a share in percent would be read as points.
            "" if item["unit"] == "share" or item["ratio"] is None else signed_percent(round(item["ratio"], 9) - 1),
        ]
        for name in names.head(_NAMES_SHOWN)
        for place, item in enumerate(items.filter(name=name).sort(~is_amount, "unit", "detail").iter_rows(named=True))
    ]


def _both(base: float | None, new: float | None, unit: str) -> str:
    return " -> ".join("?" if value is None else _SPELLINGS[unit](value) for value in (base, new))
