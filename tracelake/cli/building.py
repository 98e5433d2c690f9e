"""What the commands that build runs share: their options and their result."""

import functools
import shlex
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any
from warnings import catch_warnings

import click

from tracelake.allocators import tune_process
from tracelake.api.arguments import lake_location
from tracelake.api.building import BuildOptions
from tracelake.api.experiments import Experiment, experiments_of
from tracelake.api.reading import Run
from tracelake.build.runs import Outcome
from tracelake.build.settings import Choices
from tracelake.cli.options import PARTLY_READ, memory_option, named_values
from tracelake.cli.output import aligned, print_records, printable, wrapped
from tracelake.cli.progress import shown_progress
from tracelake.errors import REFUSED, TRY_AGAIN, MissingRowsWarning

if TYPE_CHECKING:
    from tracelake.reports.section import Section


def build_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options of a build, which the command takes as one argument, `options`."""

    @click.option("--workers", type=click.IntRange(1, 1024), help="Processes to use. [default: one a core, up to 16]")
    @memory_option
    @click.option("--dask", metavar="ADDRESS", help="Work on this Dask scheduler; its workers must see lake and dumps.")
    @click.option("--models", metavar="DIR", help="A folder of your own .sql models. It stays with the lake.")
    @click.option(
        "--set", "values", metavar="NAME=VALUE", multiple=True, help="Change a setting. It stays with the run."
    )
    @click.option("--soc", metavar="CHIP", help="The chip, such as 910B3, for its peaks. Short for --set soc=CHIP.")
    @functools.wraps(command)
    def with_options(
        workers: int | None, dask: str | None, models: str | None, values: Sequence[str], soc: str | None, **others: Any
    ) -> None:
        chosen = named_values(values, "--set takes NAME=VALUE")
        if soc is not None:
            chosen["soc"] = soc
        tune_process()
        command(options=BuildOptions(workers, dask, Choices(chosen, models), progress=shown_progress), **others)

    return with_options


def finish(outcomes: Sequence[Outcome], failures: Sequence[str], form: str, *, can_retry: bool = False) -> None:
    """End a command that built several runs. `can_retry` says that one of the failures was passing trouble."""
    if outcomes or form == "json":
        print_records([outcome_record(outcome) for outcome in outcomes], form)
    for failure in failures:
        click.echo(f"error: {printable(failure, keep_lines=True)}", err=True)
    if failures:
        raise SystemExit(TRY_AGAIN if can_retry else PARTLY_READ if outcomes else REFUSED)


def outcome_record(outcome: Outcome) -> dict[str, Any]:
    return {
        "run": outcome.version.run,
        "version": outcome.version.number,
        "ranks_converted": outcome.ranks_converted,
        "ranks_reused": outcome.ranks_reused,
        "models_built": len(outcome.models_built),
    }


def print_summaries(runs: Sequence[Run], location: str, language: str) -> None:
    """The roles of an experiment are told together, and last."""
    experiments = experiments_of(runs[0].lake, (run.manifest for run in runs))
    roles = {run for experiment in experiments if len(experiment.runs) > 1 for run in experiment.runs}
    screens: list[Run | Experiment] = [*(run for run in runs if run.name not in roles), *experiments]
    for index, told in enumerate(screens):
        click.echo("\n" * bool(index), nl=False)
        print_summary(told, location, language)


def print_summary(told: Run | Experiment, location: str, language: str) -> None:
    from tracelake.reports.screen import screen

    lake_flag = "" if location == lake_location(None) else f" --lake {shlex.quote(location)}"
    with catch_warnings(action="ignore", category=MissingRowsWarning):
        if isinstance(told, Experiment):
            with told.story(language) as story:
                print_sections(story.title(), story.sections(lake_flag))
        else:
            with told.summary(language, lake_flag) as summary:
                print_sections(summary.title(), screen(summary))


def print_sections(title: str, sections: Iterable["Section"]) -> None:
    click.secho(printable(title), bold=True)
    for section in sections:
        click.secho(f"\n{printable(section.heading)}", bold=True)
        for line in section.lines:
            click.echo(wrapped(line, indent="  "))
        for line in aligned([list(map(printable, row)) for row in section.rows], section.figures):
            click.echo(f"  {line}")
