"""Which run a capture is. A name is recorded with its source, and never renumbered."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import msgspec

from tracelake.build.identity import Recogniser, pair, source_of
from tracelake.dumps.archive_store import is_archive
from tracelake.dumps.captures import Capture, ancestors
from tracelake.dumps.dump import Dump
from tracelake.dumps.roles import ROLE, experiment_folder, role_of, save_path
from tracelake.errors import UsageError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import RUN_NAME, Lake, source_path
from tracelake.lake.manifest import Source
from tracelake.storage import as_utf8, storable

_LONGEST = 100
_LONGEST_EXPERIMENT = 80
# In a path such as run=null, other tools read these as something else than text.
_RESERVED = ("null", "true", "false", "nan", "inf", "infinity", "epoch")


def default_name(location: str, top: str) -> str:
    """Roles have the same folders in every experiment, so their names begin with the experiment's."""
    experiment = experiment_folder(location)
    if not experiment or experiment.startswith(f"{top}/"):
        return path_name(location, top)
    return "-".join(filter(None, [path_name(experiment, top)[:_LONGEST_EXPERIMENT], role_of(location)]))


def path_name(location: str, top: str) -> str:
    """From the address of a job's folder: its path below the address `top`, or its own name if it is not below."""
    text = location.removeprefix(f"{top}/") if location.startswith(f"{top}/") else posixpath.basename(location)
    text = as_utf8(text)
    if is_archive(text):
        text = re.sub(r"(?i)(\.tar)?\.\w+$", "", text)
    name = re.sub(r"[^A-Za-z0-9._-]+", "-", text).strip("-.")
    if not text.isascii() or len(name) > _LONGEST:
        # Folders named in Chinese would else all reduce to the same name.
        name = f"{name[:_LONGEST]}-{fingerprint(ascii(text))[:6]}".lstrip("-")
    return name if RUN_NAME.fullmatch(name) and name.lower() not in _RESERVED else f"run-{name}".rstrip("-")


def distinct_name(lake: Lake, name: str, location: str, top: str) -> str:
    """Jobs under one folder may reduce to one name, as `a/b`, `a-b` and `a-b.zip` do. All but the first get a mark."""

    def is_a_neighbours(folder: str | None) -> bool:
        return f"{folder}/".startswith(f"{storable(top)}/") and not f"{folder}/".startswith(f"{storable(location)}/")

    if experiment_folder(location) and name == default_name(location, top) != path_name(location, top):
        return _role_name(lake, name, location, top)
    marked = f"{name}-{fingerprint(ascii(as_utf8(location.removeprefix(top))))[:6]}"
    # The claim is asked first, since it is far smaller than a manifest.
    claim = lake.claim(name)
    is_taken = (claim is None or is_a_neighbours(claim.location)) and is_a_neighbours(lake.location(name))
    return marked if is_taken or lake.claim(marked) or lake.dropped(marked) else name


def _role_name(lake: Lake, name: str, location: str, top: str) -> str:
    """Experiments in folders of one name must not mix their roles, so all but the first get a mark."""
    if lake.location(own := path_name(location, top)) == storable(location):
        return own
    suffix = f"-{role}" if (role := role_of(location)) else ""
    experiment, folder = name.removesuffix(suffix), save_path(storable(location))
    marked = f"{experiment}-{fingerprint(ascii(folder))[:6]}"

    def folders_of(prefix: str) -> set[str | None]:
        runs = (run for run in lake.names() if re.fullmatch(rf"{re.escape(prefix)}(-({ROLE})(-\d+)?)?", run))
        return {save_path(lake.location(run) or "") for run in runs}

    return (marked if folders_of(marked) or folders_of(experiment) - {folder} else experiment) + suffix


def check_name(name: str) -> str:
    if not RUN_NAME.fullmatch(name) or name.lower() in _RESERVED:
        raise UsageError(
            f"{name!r} cannot name a run: use up to 128 letters, digits, '.', '_' and '-', starting with a letter, "
            f"and none of {', '.join(_RESERVED)}"
        )
    return name


def numbered(base: str, names: Iterable[str]) -> list[str]:
    """Those of `base`, `base-2` and so on that are among the names, in that order."""
    found = (
        name for name in names if name == base or (name.startswith(f"{base}-") and name[len(base) + 1 :].isdecimal())
    )
    return sorted(found, key=lambda name: (len(name), name))


@dataclass(frozen=True)
class _Known:
    """A run that a job's dumps may belong to."""

    name: str
    # Its folder in the dumps' store: the job's, or one above if the job is what is left of several hosts.
    job: str
    source: Source


@dataclass(frozen=True)
class Namer:
    lake: Lake
    # The address below which default names are made.
    top: str
    # The user asked for these dumps, so what was dropped comes back. Not so for `backfill` and the sensor.
    is_by_hand: bool = False
    # The user also gave the name.
    is_name_given: bool = False

    def claim(self, base: str, captures: Sequence[Capture]) -> list[tuple[str, Capture]]:
        """One job's captures, sorted into the runs that hold them. Others become `base`, `base-2` and so on."""
        known = self._known(base, captures[0])
        named, left = _recognised(captures, known)
        claimed: list[tuple[int, str, Capture]] = []
        for run in known:
            if run.name in named:
                order, capture = named[run.name]
                if self._is_part_of(run, capture):
                    claimed += [(order, *each) for each in self.claim(_part_name(run, capture), [capture])]
                    continue
                if self.is_by_hand and self.lake.dropped(run.name):
                    self._take(run.name, capture)
                claimed.append((order, run.name, capture))
        for order, capture in left:
            name = self._new_name(base, capture, [name for _, name, _ in claimed], is_alone=len(captures) == 1)
            claimed.append((order, name, capture))
        return [(name, capture) for _, name, capture in sorted(claimed, key=lambda each: each[0])]

    def _known(self, base: str, capture: Capture) -> list[_Known]:
        address, names = capture.store.address, self.lake.names()
        above = [job for job in ancestors(capture.job) if f"{address(job)}/".startswith(f"{self.top}/")]
        jobs = {storable(address(job)): job for job in (capture.job, *above)}
        if self.is_name_given and self.lake.location(base) not in jobs:
            return []
        bases = [base, *(default_name(address(job), self.top) for job in above if not self.is_name_given)]
        return [
            _Known(name, jobs[location], source)
            for name in dict.fromkeys(name for each in bases for name in numbered(each, names))
            if (location := self.lake.location(name)) in jobs
            and self.lake.is_run(name)
            and (source := self.lake.source(name))
        ]

    def _is_part_of(self, run: _Known, capture: Capture) -> bool:
        """Whether the user pointed at one rank of a job that the lake holds more of."""
        is_one_dump = not f"{capture.location}/".startswith(f"{self.top}/")
        has_more = len(pair(capture, run.source.origins)) < len(run.source.origins)
        return is_one_dump and has_more and not self.is_name_given and not self.lake.dropped(run.name)

    def _new_name(self, base: str, capture: Capture, used: Collection[str], *, is_alone: bool) -> str:
        location, owner = storable(capture.location), self.lake.location(base)
        is_foreign = owner not in (None, location) and not self.lake.dropped(base) and base not in used
        if self.is_name_given and base not in used and (is_alone or is_foreign):
            self._take(base, capture)
            return base
        if is_foreign:
            raise UsageError(
                f"the run {base} was made from {owner}, not {location}. "
                f"Choose another name with --name, or give --name {base} to make this its next version"
            )
        for name in (base if number == 1 else f"{base}-{number}" for number in count(1)):
            # The record of a dropped run has to stay for as long as its dumps may be found again.
            is_remembered = (
                (dropped := self.lake.dropped(name)) and dropped.location == location and not self.is_by_hand
            )
            if name in used or is_remembered or self.lake.version_numbers(name):
                continue
            if self._take(name, capture):
                return name
            # Another writer may have claimed it just now, for this capture or for another job.
            claim = self.lake.claim(name)
            if claim is None or (claim.location == location and not set(claim.dumps).isdisjoint(capture.paths)):
                return name
            if name == base and claim.location != location:
                raise UsageError(f"the run {base} was made from {claim.location}. Choose another name with --name")
        raise AssertionError

    def _take(self, name: str, capture: Capture) -> bool:
        if self.lake.store.is_linked(f"runs/{name}") and not self.lake.store.is_linked("runs"):
            folder = self.lake.store.address(f"runs/{name}")
            raise UsageError(f"{folder} is a link that tracelake did not make. Choose another name with --name")
        return self.lake.store.create(source_path(name), msgspec.json.encode(source_of(capture)))


def _part_name(run: _Known, capture: Capture) -> str:
    return f"{run.name[:_LONGEST]}-rank{capture.dumps[0].rank}"


def _recognised(
    captures: Sequence[Capture], known: Sequence[_Known]
) -> tuple[dict[str, tuple[int, Capture]], list[tuple[int, Capture]]]:
    """The dumps of each known run, and those of none; each with the place of its capture."""
    recogniser, named = Recogniser(captures[0].store), dict[str, tuple[int, Capture]]()
    at_path = defaultdict(list)
    for run in known:
        for path in {*run.source.dumps, *(origin.path for origin in run.source.origins)}:
            at_path[posixpath.normpath(posixpath.join(storable(run.job), path))].append(run)

    def take_best(order: int, capture: Capture, runs: Iterable[_Known]) -> tuple[Dump, ...]:
        fitting = []
        for run in runs:
            match = recogniser.match(replace(capture, job=run.job), run.source)
            held = {dump.rank for dump in named[run.name][1].dumps} if run.name in named else set()
            if match.dumps and held.isdisjoint(dump.rank for dump in match.dumps):
                fitting.append((match, run))
        if not fitting:
            return ()
        # A run that knows only some dumps for its own goes before one that would take the others for late ranks.
        match, run = max(reversed(fitting), key=lambda fit: (fit[0].is_certain, -len(fit[0].dumps)))
        earlier = named[run.name][1].dumps if run.name in named else ()
        named[run.name] = order, replace(capture, job=run.job, dumps=(*earlier, *match.dumps))
        return match.dumps

    left = dict(enumerate(captures))
    # By path first, so that a copy of a dump does not take the place of the dump itself.
    for is_by_path in (True, False):
        for order in list(left):
            while capture := left.get(order):
                near = {run.name for dump in capture.dumps for run in at_path.get(storable(dump.path or "."), ())}
                runs = (run for run in known if (run.name in near if is_by_path else run.job == capture.job))
                if not (taken := {id(dump) for dump in take_best(order, capture, runs)}):
                    break
                left[order] = replace(capture, dumps=tuple(dump for dump in capture.dumps if id(dump) not in taken))
                if not left[order].dumps:
                    del left[order]
    return named, list(left.items())
