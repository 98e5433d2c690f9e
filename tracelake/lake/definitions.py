"""Which definition of a user's model a table's rows come from."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cache

from tracelake.errors import MixedDefinitionsWarning
from tracelake.fingerprints import fingerprint
from tracelake.lake.manifest import Version
from tracelake.messages import some_of


def definitions(texts: Mapping[str, str]) -> Mapping[str, str]:
    """For each stored table that these models define or feed, a fingerprint of the models behind it."""
    return _definitions(tuple(sorted(texts.items()))) if texts else {}


@cache
def _definitions(texts: tuple[tuple[str, str], ...]) -> dict[str, str]:
    from tracelake.catalog.graph import load_catalog

    catalog, behind = load_catalog(dict(texts)), dict[str, dict[str, str]]()
    for name, model in catalog.stored().items():
        behind[name] = {name: model.code} if model.is_users else {}
        for table in catalog.inputs(model):
            behind[name] |= behind.get(table, {})
    return {name: fingerprint(codes) for name, codes in behind.items() if codes}


def warn_if_mixed(table: str, versions: Sequence[Version]) -> None:
    """As in a lake of 0.1.0, where each run had its own models, or in versions from before and after a change."""
    if all(version.models == versions[0].models for version in versions):
        return
    runs: dict[str | None, list[str]] = {}
    for version in versions:
        runs.setdefault(definitions(version.models).get(table), []).append(f"{version.run}@{version.number}")
    if len(runs) > 1:
        warnings.warn(
            f"{table} holds rows from {len(runs)} definitions of your models: one in "
            f"{'; another in '.join(map(some_of, runs.values()))}. `tracelake rebuild` settles on the lake's, and "
            "`tracelake rebuild --models DIR` on yours; earlier versions keep their rows",
            MixedDefinitionsWarning,
            stacklevel=2,
        )


def warn_of_mixed_tables(versions: Sequence[Version]) -> None:
    for table in sorted({name for version in versions for name in version.models}):
        warn_if_mixed(table, [version for version in versions if table in version.tables])
