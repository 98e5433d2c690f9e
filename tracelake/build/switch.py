"""Building changed models of the user's for every run, before any reader sees them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from tracelake.build.convert import Progress
from tracelake.build.settings import Models
from tracelake.errors import LakeError, is_transient
from tracelake.lake.definitions import definitions
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.overview import refresh_overview
from tracelake.lake.switching import commit, finish_switch, publishing, staged, warn_left_behind
from tracelake.lake.user_models import FOLDER, UserModels, keep_user_models, recorded_models


@contextmanager
def choosing(lake: Lake, choose: Callable[[], Models]) -> Iterator[Models]:
    """The models for a write. One writer at a time changes them, and takes that lock before any run's."""
    finish_switch(lake)
    with ExitStack() as changing:
        if (models := choose()).is_new:
            changing.enter_context(lake.locked(f"{FOLDER}/changing.lock"))
            finish_switch(lake)
            if not (models := choose()).is_new:
                changing.close()
        yield models
    refresh_overview(lake)


def publish_under(lake: Lake, version: Version, previous: Version | None, models: Models) -> Version | None:
    """Publish a version that was built with these models. None if the lake has others by now."""
    if previous and previous.fingerprint == version.fingerprint and models.is_recorded and not models.is_new:
        return previous
    with publishing(lake):
        if definitions((recorded_models(lake) or models.held).texts) != definitions(models.wanted.texts):
            return None
        keep_user_models(lake, models.wanted, is_changed=models.is_new)
        return lake.publish(version)


def switch_models(
    lake: Lake, models: UserModels, stage_run: Callable[[str], None], progress: Progress, own: str | None = None
) -> None:
    """`stage_run` stages a run's next version with the models. The caller has done so for `own`, and holds its lock.

    A run that cannot be written is left behind. Runs may be published meanwhile, so it looks again before it commits.
    """
    left, done = set[str](), set[str]()
    while True:
        with publishing(lake):
            runs = [version.run for version in runs_behind(lake, models) if version.run not in {own, *left}]
            if not (waiting := [run for run in runs if run not in done or not staged(lake, run)]):
                return commit(lake, models, [*runs, *filter(None, [own])])
        for index, run in enumerate(waiting):
            try:
                stage_run(run)
                done.add(run)
            except (LakeError, OSError) as error:
                if is_transient(error):
                    raise
                left.add(run)
                warn_left_behind(run, error)
            progress("runs", index + 1, len(waiting))


def runs_behind(lake: Lake, models: UserModels) -> list[Version]:
    """The runs whose tables come from other definitions."""
    wanted = definitions(models.texts)
    return [version for version in lake.newest_versions() if definitions(version.models) != wanted]
