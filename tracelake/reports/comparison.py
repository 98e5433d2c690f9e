"""What changed between two runs: as tables, and as sections for the terminal."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from tracelake.errors import UsageError
from tracelake.lake.pairs import PairSession, Side
from tracelake.messages import catalogue, duration, named_ranks, percent, render, size
from tracelake.reports.section import Section, shortened

# The parts of a comparison, each with its sections of `compare_items`. The terminal shows the first of each.
PARTS = {
    "profiling": ("categories",),
    "operator": ("operators", "top_operators"),
    "kernel": ("kernels", "shapes"),
    "module": ("module_self", "modules"),
    "communication": ("communication", "communication_tasks"),
    "api": ("api_self", "apis"),
    "memory": ("memory_peaks", "memory"),
}
_CAUSES_SHOWN = 6
_ITEMS_SHOWN = 4
_OWN_SHOWN = 10
_GAPS_SHOWN = 4
_NAME_WIDTH = 56
# A rank stands out if it has this many times the mean rank's change.
_LONE_CHANGE = 1.5


@dataclass(frozen=True)
class Compared:
    """Two sides, and the tables of what differs between them."""

    base: Side
    new: Side
    tables: dict[str, pl.DataFrame]
    # The rows of `comparison_gaps`.
    gaps: pl.DataFrame
    # The user's own pair models.
    own: dict[str, pl.DataFrame] = field(default_factory=dict)

    @property
    def summary(self) -> dict[str, Any] | None:
        return None

    def sections(self, language: str) -> Iterator[Section]:
        raise NotImplementedError

    def is_slower_than(self, share: float) -> bool | None:
        """By what was compared, whether or not that is all. None where it cannot tell."""
        raise UsageError("a gate judges step times, which msProbe and msMemScope do not record")

    def doubt(self) -> str:
        """Why a gate that cannot tell does not pass."""
        return "not all could be compared"

    def gap_sentences(self, language: str) -> list[str]:
        sentences = []
        for gap in self.gaps.head(_GAPS_SHOWN).iter_rows(named=True):
            rank = "" if gap["rank"] is None else render("summary_on_ranks", {"ranks": [gap["rank"]]}, language)
            where = ", ".join(filter(None, [render(f"compare_side_{gap['side']}", {}, language), rank, gap["path"]]))
            sentences.append(f"{where}: {render(gap['message_key'], gap['message_args'], language)}")
        more = self.gaps.height - _GAPS_SHOWN
        return sentences + [render("summary_more", {"count": more}, language)] * (more > 0)

    def gap_sections(self, language: str) -> Iterator[Section]:
        if sentences := self.gap_sentences(language):
            yield Section(render("compare_gaps", {}, language), sentences)

    def own_sections(self, language: str) -> Iterator[Section]:
        for name, rows in self.own.items():
            cells = [[shortened(str(value), _NAME_WIDTH) for value in row] for row in rows.head(_OWN_SHOWN).rows()]
            more = [render("summary_more", {"count": rows.height - _OWN_SHOWN}, language)] * (rows.height > _OWN_SHOWN)
            figures = [kind.is_numeric() for kind in rows.dtypes]
            yield Section(" ".join([name, *more]), rows=[rows.columns, *cells], figures=figures)

    def title(self, language: str) -> str:
        return render("compare_title", {"base": label(self.base), "new": label(self.new)}, language)


class Timed(Compared):
    """Of two sides that each took a time."""

    @property
    def summary(self) -> dict[str, Any]:
        return self.tables["summary"].row(0, named=True)

    def is_slower_than(self, share: float) -> bool | None:
        summary = self.summary
        if summary["change"] is None or not summary["is_like_for_like"]:
            return None
        if summary["gated_change"] > share:
            return True
        return None if summary.get("highest_change", share) > share else False


@dataclass(frozen=True)
class Comparison(Timed):
    """Of two profiles. Its tables are summary, causes, then each section."""

    # The rows of `_rank_changes`.
    by_rank: pl.DataFrame = field(default_factory=pl.DataFrame)

    @classmethod
    def of(cls, pair: PairSession, parts: Collection[str] = PARTS) -> "Comparison":
        base, new = pair.sides["base"], pair.sides["new"]
        tables = {"summary": pair.frame("FROM compare_summary")}
        if tables["summary"].is_empty():
            raise UsageError(
                f"{label(base)} and {label(new)} do not both have step times, so there is nothing to compare"
            )
        tables["causes"] = pair.frame("FROM compare_causes")
        if base.version.filled("passes") and new.version.filled("passes"):
            tables["passes"] = pair.frame("FROM compare_passes")
        items = pair.frame("FROM compare_items")
        sections = (section for part, of_part in PARTS.items() if part in parts for section in of_part)
        tables |= {section: items.filter(section=section).drop("section") for section in sections}
        return cls(base, new, tables, pair.frame("FROM comparison_gaps"), by_rank=pair.frame("FROM _rank_changes"))

    def verdict(self, language: str) -> str:
        facts = self.summary | {"change": abs(self.summary["change"] or 0)}
        key = f"compare_{facts['verdict']}"
        if facts["verdict"] == "cannot_tell":
            return render(key if self.gaps.is_empty() else "compare_not_whole", facts, language)
        if facts["decided_by"] == "computing":
            return render(f"{key}_device", facts | {"moved_ns": abs(facts["computing_change_ns"])}, language)
        is_hidden = not facts["decided_by"] and abs(facts["computing_change_ns"] or 0) > (
            facts["computing_noise_ns"] or 0
        )
        return " ".join(render(one, facts, language) for one in [key, *["compare_hidden_computing"] * is_hidden])

    def hidden_change(self, language: str) -> list[str]:
        """Ranks end together, so two of one job take equally long however much more work one has."""
        causes, own = self.tables["causes"], pl.col("new_ns") - pl.col("base_ns")
        if self.summary["verdict"] != "noise":
            return []
        changed = causes.filter("is_real", pl.col("kind") != "communication", own.abs() > self.summary["noise_ns"])
        sentences = []
        for cause in changed.top_k(1, by=own.abs()).iter_rows(named=True):
            other = causes.bottom_k(1, by=own if cause["new_ns"] > cause["base_ns"] else -own).row(0, named=True)
            for key, row in {"compare_own_work": cause, "compare_made_up": other}.items():
                sentences.append(render(key, row | {"cause": translated(row["cause"], language)}, language))
        return sentences

    def main_cause(self) -> dict[str, Any] | None:
        """Where only computing is beyond its noise, the largest may be chance. With gaps, it may be what is missing."""
        summary = self.summary
        if summary["verdict"] in ("slower", "faster") and summary["decided_by"] == "step" and self.gaps.is_empty():
            return self.tables["causes"].sort("position").row(0, named=True)
        return None

    def lone_rank(self, language: str) -> list[str]:
        """The rank on which the main cause changed far more than on the others, if there is one."""
        if not (cause := self.main_cause()):
            return []
        share = pl.col("change_ns") / (cause["new_ns"] - cause["base_ns"])
        ranks = self.by_rank.filter(pl.col("name") == cause["cause"], share > _LONE_CHANGE)
        rows = ranks.top_k(1, by=pl.col("change_ns").abs()).iter_rows(named=True)
        return [
            render("compare_lone_rank", row | {"name": translated(row["name"], language)}, language) for row in rows
        ]

    def call_times(self, language: str) -> list[str]:
        """Captures without steps that ran different numbers of kernels compare only call by call."""
        if "kernels" not in self.tables or "compare_unlike_work" not in self.gaps["message_key"]:
            return []
        sentences = []
        for side in ("base", "new"):
            for row in self.tables["kernels"].drop_nulls(side).top_k(1, by=side).iter_rows(named=True):
                calls = row[f"{side}_calls"]
                facts = {"name": shortened(row["name"], _NAME_WIDTH), "calls": calls, "call_ns": row[side] / calls}
                sentences.append(render(f"compare_call_{side}", facts, language))
        return sentences

    def sections(self, language: str) -> Iterator[Section]:
        scope = render("compare_scope", self.summary, language)
        lines = [self.verdict(language), *self.hidden_change(language), *self.call_times(language), scope]
        yield Section(render("compare_step", {}, language), [*lines, *self.lone_rank(language)])
        yield from self.gap_sections(language)
        yield from self._passes(language)
        yield self._causes(language)
        for first, *_ in PARTS.values():
            if first in self.tables and not self.tables[first].is_empty():
                yield _items(first, self.tables[first], language)

    def _passes(self, language: str) -> Iterator[Section]:
        rows = [
            [
                render("compare_pass", row | {"kind": render(f"value_{row['phase']}", {}, language)}, language)
                if row["tokens"]
                else render(f"value_{row['phase']}", {}, language),
                f"{row['base_passes']:,} -> {row['new_passes']:,}",
                " -> ".join("-" if row[side] is None else duration(row[side]) for side in ("base_ns", "new_ns")),
                signed_percent(row["change"]),
            ]
            for row in self.tables.get("passes", pl.DataFrame()).head(_CAUSES_SHOWN).iter_rows(named=True)
        ]
        if rows:
            yield Section(render("compare_passes_heading", {}, language), rows=rows, figures=[False, True, True, True])

    def _causes(self, language: str) -> Section:
        causes = self.tables["causes"]
        is_shown = pl.col("change_ns").abs().rank("ordinal", descending=True) <= _CAUSES_SHOWN
        rows = []
        for cause in causes.filter(is_shown).iter_rows(named=True):
            is_induced = cause["induced_ns"] * cause["change_ns"] > 0 and cause["cause"] != "waiting"
            own = f"{duration(cause['base_ns'])} -> {duration(cause['new_ns'])}"
            remarks = {
                "compare_real" if cause["is_real"] else "compare_chance": cause["noise_ns"] is not None,
                "compare_induced": is_induced,
            }
            remark = "; ".join(render(key, cause, language) for key, holds in remarks.items() if holds)
            name = shortened(translated(cause["cause"], language), _NAME_WIDTH)
            rows.append([name, signed(cause["change_ns"], "ns"), own, remark])
        if not (rest := causes.filter(~is_shown)).is_empty():
            rows.append([render("compare_others", {}, language), signed(int(rest["change_ns"].sum()), "ns"), "", ""])
        return Section(render("compare_causes", {}, language), rows=rows, figures=[False, True, False, False])


def label(side: Side) -> str:
    ranks = "" if side.ranks is None else f" {named_ranks(side.ranks)}"
    return f"{side.version.run}@{side.version.number}{ranks}" + ("" if side.step is None else f" step {side.step}")


def _items(section: str, items: pl.DataFrame, language: str) -> Section:
    heading = render(f"compare_section_{section}", {}, language)
    comparable = items.filter(pl.col("presence") != "not recorded")
    if comparable.is_empty():
        return Section(heading, [render("compare_not_recorded", {}, language)])
    counts = {presence: comparable.filter(presence=presence).height for presence in ("appeared", "vanished")}
    if any(counts.values()):
        heading += f" ({render('compare_presence', counts, language)})"
    rows = []
    for item in comparable.head(_ITEMS_SHOWN).iter_rows(named=True):
        spell = duration if item["unit"] == "ns" else size
        name = " ".join(filter(None, [translated(item["name"], language), item["detail"] and f"({item['detail']})"]))
        if item["presence"] == "both":
            # Sums of floats differ in their last digits from one time to the next.
            share = None if item["ratio"] is None else round(item["ratio"], 9) - 1
            remark = [f"{spell(item['base'])} -> {spell(item['new'])}", signed_percent(share)]
        else:
            remark = [render(f"compare_{item['presence']}", {}, language), ""]
        if section == "kernels" and item["base_calls"] != item["new_calls"]:
            times = [duration(item[side] / item[f"{side}_calls"]) for side in ("base", "new") if item[f"{side}_calls"]]
            remark[0] += f" ({render('compare_a_call', {'times': ' -> '.join(times)}, language)})"
        rows.append(
            [
                shortened(name, _NAME_WIDTH),
                signed(item["change"], item["unit"]),
                *remark,
            ]
        )
    return Section(heading, rows=rows, figures=[False, True, False, True])


def translated(name: str | None, language: str) -> str:
    """Causes and categories are tracelake's own words."""
    key = f"value_{name}"
    return render(key, {}, language) if language != "en" and key in catalogue() else name or "?"


def signed_percent(share: float | None) -> str:
    return "" if share is None else "+" * (share > 0) + percent(share)


def signed(amount: int, unit: str) -> str:
    return "+" * (amount > 0) + (duration if unit == "ns" else size)(amount)
