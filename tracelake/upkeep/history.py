"""A run's versions: what made each, and what changed from the one before."""

from collections.abc import Iterator
from typing import Any

from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Made, Version
from tracelake.lake.pins import pinned
from tracelake.messages import named_ranks

_UNRECORDED = Made("0.1.0", "")
_MODELS_NAMED = 3


def history(lake: Lake, run: str) -> list[dict[str, Any]]:
    lake.version(run)
    records, before, pins = [], None, pinned(lake, run)
    for version in (lake.version(run, number) for number in lake.version_numbers(run)):
        made = version.made or _UNRECORDED
        start = "first" if version.number == 1 else "oldest kept"
        records.append(
            {
                "run": run,
                "version": version.number,
                "published": version.published,
                "ranks": version.tables["ranks"].rows,
                "bytes": sum(file.size for file in version.files),
                "change": "; ".join(_changes(before, version)) or "source changed" if before else start,
                "is_pinned": version.number in pins,
                "tracelake": made.tracelake,
                "user": made.user,
                "command": made.command or None,
                "settings": version.settings.values,
                "models": dict(version.models or made.sent_models),
            }
        )
        before = version
    return records


def _changes(before: Version, after: Version) -> Iterator[str]:
    was, made = before.made or _UNRECORDED, after.made or _UNRECORDED
    if made.restored:
        yield f"restored version {made.restored}"
    if before.capture != after.capture:
        yield "capture replaced"
    old, new = ({part.rank: part.key for part in version.parts} for version in (before, after))
    yield from (f"{named_ranks(ranks)} {how}" for how, ranks in _differences(old, new))
    if was.tracelake != made.tracelake:
        yield f"tracelake {was.tracelake} -> {made.tracelake}"
    earlier, later = before.settings.values, after.settings.values
    if names := sorted(name for _, names in _differences(earlier, later) for name in names):
        each = (f"{name} {earlier.get(name, 'default')} -> {later.get(name, 'default')}" for name in names)
        yield f"settings changed: {', '.join(each)}"
    models = list(_differences(dict(before.models), dict(after.models)))
    yield from (f"model {', '.join(names)} {how}" for how, names in models)
    built = [name for name, table in after.tables.items() if not table.is_ingested and table != before.tables.get(name)]
    if built and not made.restored:
        yield f"built {', '.join(built) if len(built) <= _MODELS_NAMED else f'{len(built)} models'}"
    if dropped := sorted(before.tables.keys() - after.tables.keys()):
        yield f"dropped {', '.join(dropped)}"


def _differences(old: dict[Any, Any], new: dict[Any, Any]) -> Iterator[tuple[str, list[Any]]]:
    keys = {
        "added": new.keys() - old.keys(),
        "changed": {key for key in new.keys() & old.keys() if new[key] != old[key]},
        "removed": old.keys() - new.keys(),
    }
    return ((how, sorted(which)) for how, which in keys.items() if which)
