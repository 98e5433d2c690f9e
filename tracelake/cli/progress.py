"""How far a build has come, and how long its present stage will still take."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import click

from tracelake.build.convert import Progress

_LOGGED_SHARES = 10
# A stage that is over sooner needs no estimate, and in a log no line unless it counts ranks or runs.
_PATIENCE_SECONDS = 3


@dataclass
class Pace:
    """Of the stage under way. What was done when it began, such as reused ranks, says nothing of its pace."""

    clock: Callable[[], float] = time.monotonic
    stage: str = ""
    began: float = 0
    first: int = 0
    done: int = 0

    def time_left(self, stage: str, done: int, total: int) -> str:
        """Empty while it is too early to tell."""
        if stage != self.stage or done < self.done:
            self.stage, self.began, self.first = stage, self.clock(), done
        self.done, spent = done, self.clock() - self.began
        if spent < _PATIENCE_SECONDS or not self.first < done < total:
            return ""
        seconds = max(1, round(spent * (total - done) / (done - self.first)))
        return f"about {f'{seconds} s' if seconds < 100 else f'{seconds / 60:.0f} min'} left"


def logged(pace: Pace) -> Progress:
    """A line for each tenth of a stage."""
    last = ("", 0)

    def log(stage: str, done: int, total: int) -> None:
        nonlocal last
        left, share = pace.time_left(stage, done, total), done * _LOGGED_SHARES // max(total, 1)
        if share and (stage, share) != last and (left or stage.endswith(("ranks", "runs"))):
            click.echo(f"{stage}: {done}/{total}{left and ', '}{left}", err=True)
        last = (stage, share)

    return log


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """A bar on a terminal, and lines in a log."""
    pace = Pace()
    if not sys.stderr.isatty():
        yield logged(pace)
        return
    from rich import console, progress

    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[left]}"),
    )
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("looking for changes", total=None, left="")
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total, left=pace.time_left(stage, done, total)
        )
