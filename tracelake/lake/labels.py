"""A run's labels. They belong to the run and not to a version, so changing one builds nothing."""

import re
import warnings
from collections.abc import Mapping

import msgspec

from tracelake.errors import LakeError, MissingRowsWarning, UsageError
from tracelake.lake.lake import Lake, scratch_folder
from tracelake.lake.ownership import is_free
from tracelake.storage import storable

LABEL_KEY = re.compile(r"\w[\w./-]{0,127}")
_LONGEST_VALUE = 4096
_MOST_LABELS = 1000


class _Labels(msgspec.Struct, frozen=True):
    run: str
    # Those that the user gave go before those of the job's folder. An empty value hides one.
    labels: dict[str, str] = {}
    of_folder: dict[str, str] = {}


def labels_of(lake: Lake, run: str) -> dict[str, str]:
    held = _held(lake, run)
    return {key: value for key, value in sorted((held.of_folder | held.labels).items()) if value}


def checked_labels(labels: Mapping[str, object]) -> dict[str, str]:
    """As text. None, like an empty value, removes a label."""
    texts = {key: "" if value is None else storable(str(value)) for key, value in labels.items()}
    for key, value in texts.items():
        if not LABEL_KEY.fullmatch(str(key)):
            raise UsageError(f"{key!r} cannot name a label: use up to 128 letters, digits, '_', '.', '/' and '-'")
        if len(value) > _LONGEST_VALUE:
            raise UsageError(f"the label {key} has more than {_LONGEST_VALUE:,} characters")
    if len(texts) > _MOST_LABELS:
        raise UsageError(f"at most {_MOST_LABELS:,} labels can be given")
    return texts


def set_labels(lake: Lake, run: str, given: Mapping[str, str], of_folder: Mapping[str, str] | None = None) -> None:
    """For whoever holds the run's lock. Labels that are not given stay, and so do the folder's if it has no file."""
    if not given and of_folder is None:
        return
    held = _held(lake, run)
    found = held.of_folder if of_folder is None else dict(of_folder)
    wanted = _Labels(
        run, {key: value for key, value in {**held.labels, **given}.items() if value or key in found}, found
    )
    if wanted == held:
        return
    if not is_free(lake.store, _path(run)):
        raise LakeError(f"{lake.store.address(_path(run))} is damaged or not tracelake's. Remove it to label {run}")
    with lake.changing(run):
        lake.put(_path(run), wanted, scratch_folder(run))


def _held(lake: Lake, run: str) -> _Labels:
    try:
        return lake.record(_path(run), _Labels) or _Labels(run)
    except (LakeError, PermissionError) as error:
        warnings.warn(f"the labels of {run} are left out: {error}", MissingRowsWarning, stacklevel=2)
        return _Labels(run)


def _path(run: str) -> str:
    return f"runs/{run}/labels.json"
