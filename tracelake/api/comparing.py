"""Comparing two runs."""

import math
import os
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from tracelake.api.building import BuildOptions, versions_of
from tracelake.api.reading import Location, Run, lake_location
from tracelake.build.preview import up_to_date
from tracelake.build.runs import errors_of
from tracelake.errors import MissingRowsWarning, PartialInputWarning, TracelakeError, UsageError
from tracelake.exports.files import check_output, write_text
from tracelake.lake.lake import Lake
from tracelake.lake.pairs import PairSession, Side
from tracelake.lake.query import run_kind
from tracelake.reports.comparison import PARTS, Comparison
from tracelake.reports.dump_comparison import DumpComparison


@dataclass(frozen=True, repr=False)
class Changes:
    """What changed from one run to another."""

    lake: Lake
    compared: Comparison | DumpComparison

    def __repr__(self) -> str:
        verdict = f": {self.compared.verdict('en')}" if isinstance(self.compared, Comparison) else ""
        return f"<{self.compared.title('en')}{verdict}>"

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        """By the keys of the command's JSON. A model of the user's never hides one of those."""
        built_in = self.compared.tables | ({} if self.is_whole else {"gaps": self.compared.gaps})
        return built_in | {"user_" * (name in built_in) + name: rows for name, rows in self.compared.own.items()}

    @property
    def summary(self) -> dict[str, Any] | None:
        """`base_ns`, `new_ns`, `change` and `verdict` of a step; None for runs that are no profiles."""
        return self.compared.summary if isinstance(self.compared, Comparison) else None

    @property
    def is_whole(self) -> bool:
        """Whether all could be compared. If not, the table `gaps` says why."""
        return self.compared.gaps.is_empty()

    def is_slower_than(self, percent: float) -> bool | None:
        """The gate of `compare --fail-above`. None where it cannot tell, which is no pass."""
        if self.summary is None:
            raise UsageError("a gate judges step times, which msProbe and msMemScope do not record")
        if not math.isfinite(percent):
            raise UsageError(f"a gate takes a percentage, not {percent}")
        if self.summary["change"] is None or not self.summary["is_like_for_like"]:
            return None
        if 100 * self.summary["gated_change"] > percent:
            return True
        is_suspect = any(side.version.has_failed_audits for side in (self.compared.base, self.compared.new))
        return None if is_suspect or not self.is_whole else False

    def report(self, path: Location, *, language: str = "en") -> Path:
        """Write a .html page, a .xlsx workbook, or a workbook into a folder."""
        from tracelake.exports.xlsx import workbook_path, write_workbook
        from tracelake.reports.html.comparison_page import comparison_page

        file, compared = Path(path).expanduser(), self.compared
        check_output(file, self.lake, compared.base.version, compared.new.version)
        if file.suffix.lower() not in (".html", ".htm"):
            return write_workbook(self.tables, workbook_path(file, "performance_comparison_result"))
        return write_text(comparison_page(compared, self.lake.store.root, language), file)


def compare(
    base: Run | Location,
    new: Run | Location,
    *,
    lake: Location | None = None,
    base_ranks: Collection[int] | None = None,
    new_ranks: Collection[int] | None = None,
    base_step: int | None = None,
    new_step: int | None = None,
    settings: Mapping[str, Any] | None = None,
    parts: Collection[str] = PARTS,
) -> Changes:
    """What changed from `base` to `new`, each a run, the name of one in `lake`, or a path to dumps.

    >>> tracelake.compare(before, after).summary["change"]  # doctest: +SKIP
    """
    roots = {run.lake.store.root for run in (base, new) if isinstance(run, Run)}
    subjects = [os.fspath(one) for one in (base, new) if not isinstance(one, Run)]
    options = BuildOptions.of(settings=settings)
    opened, found, errors = versions_of(subjects, lake_location(lake or min(roots, default=None)), options)
    if roots - {opened.store.root}:
        raise UsageError("runs can be compared only within one lake")
    errors += [error for run in (base, new) if isinstance(run, Run) for error in errors_of(opened, run.manifest)]
    for error in dict.fromkeys(errors):
        warnings.warn(error, PartialInputWarning, stacklevel=2)
    first, second = (one.manifest if isinstance(one, Run) else found.pop(0) for one in (base, new))
    opened, (first, second) = up_to_date(opened, first, second)
    kinds = {run_kind(opened, first), run_kind(opened, second)}
    sides = Side(first, base_ranks, base_step), Side(second, new_ranks, new_step)
    with PairSession(opened, *sides, options.choices.applied_to(second.settings).values) as pair:
        are_profiles = kinds <= {"profile", "operator_profile"}
        compared = Comparison.of(pair, parts) if are_profiles else DumpComparison.of(pair, kinds)
        for name, model in pair.catalog.models.items():
            if model.is_users and model.scope == "pair" and not model.is_private:
                try:
                    compared.own[name] = pair.frame(f'FROM "{name}"')
                except TracelakeError as error:
                    cause = str(error).partition("\n")[0]
                    warnings.warn(f"your model {name} is left out: {cause}", MissingRowsWarning, stacklevel=2)
    return Changes(opened, compared)
