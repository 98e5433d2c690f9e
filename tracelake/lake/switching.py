"""Changing the user's models in all runs at once.

Each run's next version is first staged, where no reader looks. One write, of the record of the switch,
then commits them all. Whoever finds that record carries the switch out, so a writer may die at any point.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import msgspec

from tracelake.errors import LakeError, MissingRowsWarning
from tracelake.lake.definitions import definitions
from tracelake.lake.lake import Lake, now, staged_path
from tracelake.lake.manifest import Version
from tracelake.lake.ownership import own_files, remove_own
from tracelake.lake.user_models import FOLDER, SWITCH, Switch, UserModels, keep_user_models, pending_switch, user_models
from tracelake.lake.view import refresh_view, switch_view


@contextmanager
def publishing(lake: Lake) -> Iterator[None]:
    """While this is held, the lake's models stay as they are and no other version is published."""
    with lake.locked(f"{FOLDER}/publishing.lock"):
        _carry_out(lake)
        yield


def finish_switch(lake: Lake) -> None:
    """Carry out what a writer that died had committed."""
    if lake.store.stamp(SWITCH):
        with publishing(lake):
            pass


def stage(lake: Lake, draft: Version, previous: Version | None) -> None:
    """For whoever holds the run's lock."""
    lake.check_whole(draft)
    remove_own(lake.store, [path := staged_path(draft.run)])
    staged = msgspec.structs.replace(draft, number=previous.number + 1 if previous else 1, published=now())
    if not lake.store.create(path, msgspec.json.encode(staged)):
        raise LakeError(f"{lake.store.address(path)} is damaged or not tracelake's. Remove it")


def staged(lake: Lake, run: str) -> Version | None:
    """The version that waits to be the run's next, unless another has overtaken it."""
    with suppress(LakeError, PermissionError):
        draft = lake.record(staged_path(run), Version)
        if draft and (draft.run, draft.number - 1) == (run, max(lake.version_numbers(run), default=0)):
            return draft
    return None


def commit(lake: Lake, models: UserModels, runs: Sequence[str]) -> None:
    """For whoever is `publishing`. These runs have been staged with these models."""
    tables = {*definitions(user_models(lake).texts), *definitions(models.texts)}
    lake.put(SWITCH, Switch(models, tuple(runs), tuple(sorted(tables))), FOLDER)
    _carry_out(lake)


def current_versions(lake: Lake) -> list[Version]:
    """The newest version of every run, with those that are committed but not yet in their place."""
    switch = pending_switch(lake)
    waiting = {run: draft for run in switch.runs if (draft := staged(lake, run))} if switch else {}
    versions = {version.run: version for version in lake.newest_versions()} | waiting
    return sorted(versions.values(), key=lambda version: version.published)


def _carry_out(lake: Lake) -> None:
    if not (switch := pending_switch(lake)):
        return
    lake.store.remove(own_files(lake.store, FOLDER))
    versions, wanted = current_versions(lake), definitions(switch.models.texts)
    for table in (table for table in switch.tables if not table.startswith("_")):
        switch_view(lake, table, [one for one in versions if definitions(one.models).get(table) == wanted.get(table)])
    for run in switch.runs:
        try:
            if draft := staged(lake, run):
                previous = lake.latest(run)
                refresh_view(lake, lake.publish(draft), previous or draft)
            elif latest := lake.latest(run):
                refresh_view(lake, latest)
            remove_own(lake.store, [staged_path(run)])
        except (LakeError, PermissionError) as error:
            warn_left_behind(run, error)
    keep_user_models(lake, switch.models, is_changed=True)
    lake.store.remove([SWITCH])


def warn_left_behind(run: str, error: Exception) -> None:
    message = f"{run} does not get your changed models until `tracelake rebuild {run}` succeeds: {error}"
    warnings.warn(message, MissingRowsWarning, stacklevel=2)
