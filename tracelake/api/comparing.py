"""Comparing two runs, or two experiments."""

import math
import os
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from tracelake.api.arguments import Location, chosen_ranks, lake_location
from tracelake.api.building import BuildOptions
from tracelake.api.display import as_html, as_text
from tracelake.api.reading import Run
from tracelake.api.subjects import Subject, subjects_of, unlike_subjects
from tracelake.build.preview import up_to_date
from tracelake.build.shortfalls import errors_of
from tracelake.errors import MissingRowsWarning, PartialInputWarning, TracelakeError, UsageError
from tracelake.exports.files import check_output, write_text
from tracelake.lake.lake import Lake
from tracelake.lake.pairs import PairSession, Side
from tracelake.lake.query import run_kind
from tracelake.messages import checked_language
from tracelake.reports.comparison import PARTS, Compared, Comparison
from tracelake.reports.dump_comparison import DumpComparison
from tracelake.reports.launch_comparison import LaunchComparison
from tracelake.reports.phase_comparison import PhaseComparison
from tracelake.reports.section import Section
from tracelake.storage import open_store


@dataclass(frozen=True, repr=False)
class Changes:
    """What changed from one run or experiment to another."""

    lake: Lake
    compared: Compared

    def __repr__(self) -> str:
        return f"<{': '.join([self.compared.title('en'), *self.sections()[0].lines[:1]])}>"

    def _repr_html_(self) -> str:
        return as_html(self.compared.title("en"), self.sections())

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        """By the keys of the command's JSON. A model of the user's never hides one of those."""
        built_in = self.compared.tables | ({} if self.is_whole else {"gaps": self.compared.gaps})
        return built_in | {"user_" * (name in built_in) + name: rows for name, rows in self.compared.own.items()}

    @property
    def summary(self) -> dict[str, Any] | None:
        """`base_ns`, `new_ns`, `change` and `verdict` of a step or a kernel; None for other dumps and experiments."""
        return self.compared.summary

    @property
    def is_whole(self) -> bool:
        """Whether all could be compared. If not, the table `gaps` says why."""
        return self.compared.gaps.is_empty()

    def explain(self, *, language: str = "en") -> str:
        """What the command prints: a heading, a sentence or a row a line."""
        return as_text(self.compared.title(language), self.sections(language))

    def is_slower_than(self, percent: float) -> bool | None:
        """The gate of `compare --fail-above`. None where it cannot tell, which is no pass.

        >>> tracelake.compare(run, run).is_slower_than(5)
        False
        """
        if not math.isfinite(percent):
            raise UsageError(f"a gate takes a percentage, not {percent}")
        is_suspect = any(side.version.has_failed_audits for side in (self.compared.base, self.compared.new))
        is_slower = self.compared.is_slower_than(percent / 100)
        return is_slower if is_slower or (self.is_whole and not is_suspect) else None

    def report(self, path: Location, *, language: str = "en") -> Path:
        """Write a .html page, a .xlsx workbook, or a workbook into a folder."""
        from tracelake.exports.xlsx import workbook_path, write_workbook
        from tracelake.reports.html.comparison_page import comparison_page

        file, compared = Path(path).expanduser(), self.compared
        check_output(file, self.lake, compared.base.version, compared.new.version)
        if file.suffix.lower() not in (".html", ".htm"):
            return write_workbook(self.tables, workbook_path(file, "performance_comparison_result"))
        if isinstance(compared, PhaseComparison):
            raise compared.needs_runs("a page")
        return write_text(comparison_page(compared, self.lake.store.root, checked_language(language)), file)

    def sections(self, language: str = "en") -> list[Section]:
        return [*self.compared.sections(checked_language(language)), *self.compared.own_sections(language)]


def compare(
    base: Subject | Location,
    new: Subject | Location,
    *,
    lake: Location | None = None,
    base_ranks: Iterable[int] | None = None,
    new_ranks: Iterable[int] | None = None,
    base_step: int | None = None,
    new_step: int | None = None,
    settings: Mapping[str, Any] | None = None,
    parts: Collection[str] = PARTS,
) -> Changes:
    """What changed from `base` to `new`, each a run or an experiment, the name of one in `lake`, or a path to dumps.

    >>> changes = tracelake.compare(run, run, base_ranks=[4], new_ranks=[5])
    >>> changes.tables["kernels"]["change"][0] > 0
    True
    """
    options = BuildOptions.of(settings=settings)
    base_ranks, new_ranks = chosen_ranks(base_ranks, "base_ranks"), chosen_ranks(new_ranks, "new_ranks")
    is_narrowed = any(choice is not None for choice in (base_ranks, new_ranks, base_step, new_step))
    base, new = _opened(base, new, lake, options, are_runs=is_narrowed)
    if isinstance(base, Run) and isinstance(new, Run):
        opened, (first, second) = up_to_date(base.lake, base.manifest, new.manifest)
        sides = Side(first, base_ranks, base_step), Side(second, new_ranks, new_step)
        with PairSession(opened, *sides, options.choices.applied_to(second.settings).values) as pair:
            compared = _compared(pair, {run_kind(opened, first), run_kind(opened, second)}, parts)
            compared.own.update(_own_tables(pair))
        return Changes(opened, compared)
    if isinstance(base, Run) or isinstance(new, Run):
        raise unlike_subjects(new.name, base.name) if isinstance(base, Run) else unlike_subjects(base.name, new.name)
    phases = PhaseComparison.of(base.lake, {"base": base.name, "new": new.name}, {"base": base.runs, "new": new.runs})
    if is_narrowed:
        raise phases.needs_runs("a choice of ranks or steps")
    return Changes(base.lake, phases)


def _opened(
    base: Subject | Location, new: Subject | Location, lake: Location | None, options: BuildOptions, *, are_runs: bool
) -> list[Subject]:
    """With a warning for what could not be read."""
    objects = [one for one in (base, new) if isinstance(one, Subject)]
    texts = [os.fspath(one) for one in (base, new) if not isinstance(one, Subject)]
    runs = [one for one in objects if isinstance(one, Run)]
    roots = {one.lake.store.root for one in objects}
    location = lake_location(lake or min(roots, default=None))
    if roots - {open_store(location).root}:
        raise UsageError("runs can be compared only within one lake")
    found, errors = subjects_of(texts, location, options, are_runs=are_runs or bool(runs)) if texts else ([], [])
    for error in dict.fromkeys([*errors, *(error for run in runs for error in errors_of(run.lake, run.manifest))]):
        warnings.warn(error, PartialInputWarning, stacklevel=3)
    rest = iter(found)
    return [one if isinstance(one, Subject) else next(rest) for one in (base, new)]


def _compared(pair: PairSession, kinds: set[str], parts: Collection[str]) -> Compared:
    if kinds == {"operator_profile"}:
        return LaunchComparison.of(pair)
    return Comparison.of(pair, parts) if kinds == {"profile"} else DumpComparison.of(pair, kinds)


def _own_tables(pair: PairSession) -> Iterator[tuple[str, pl.DataFrame]]:
    for name, model in pair.catalog.models.items():
        if model.is_users and model.scope == "pair" and not model.is_private:
            try:
                yield name, pair.frame(f'FROM "{name}"')
            except TracelakeError as error:
                cause = str(error).partition("\n")[0]
                warnings.warn(f"your model {name} is left out: {cause}", MissingRowsWarning, stacklevel=3)
