import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg
from pydantic import Field, TypeAdapter

from tracelake.build.runs import Builder, check_apart
from tracelake.build.settings import Choices
from tracelake.build.workers import Workers
from tracelake.catalog.graph import Catalog
from tracelake.errors import TracelakeError
from tracelake.lake.lake import Lake
from tracelake.machine import memory_limited
from tracelake.upkeep.collect import Retention
from tracelake.upkeep.jobs import Root

ENVIRONMENT_PREFIX = "TRACELAKE_"


class LakeResource(dg.ConfigurableResource[None]):
    """The lake, the dumps that feed it, and how both are looked after."""

    lake: str = Field(default="lake", description="Folder or s3:// address of the lake.")
    dumps_root: str | None = Field(default=None, description="Where jobs drop their dumps.")
    models: str | None = Field(default=None, description="A folder of your own .sql models.")
    settings: str = Field(default="", description="Settings for every run, as NAME=VALUE,NAME=VALUE.")
    workers: int | None = Field(default=None, description="Processes for one run.")
    memory: str | None = Field(default=None, description="Memory for one run, such as 8GB.")
    dask: str | None = Field(default=None, description="Address of a Dask scheduler to work on.")
    webhook: str | None = Field(default=None, description="URL that a bad verdict or failed audit is posted to.")
    settle_seconds: float = Field(default=30, description="How long a job's files must stay unchanged.")
    keep: int = Field(default=3, description="Versions kept of each run.")
    keep_days: float = Field(default=0, description="Versions younger than this are kept too.")
    drop_after: float | None = Field(default=None, description="Days after which an unchanged run is removed.")

    @classmethod
    def from_environment(cls) -> "LakeResource":
        """Each field from the variable of its name, such as TRACELAKE_DUMPS_ROOT."""
        given = {name: os.environ.get(ENVIRONMENT_PREFIX + name.upper()) for name in cls.model_fields}
        kinds: dict[str, Any] = {name: field.annotation for name, field in cls.model_fields.items()}
        values = {name: TypeAdapter(kinds[name]).validate_python(text) for name, text in given.items() if text}
        if "webhook" in values:
            # Its URL is often its secret, and an EnvVar stays out of the UI.
            values["webhook"] = dg.EnvVar(f"{ENVIRONMENT_PREFIX}WEBHOOK")
        return cls(**values)

    def open(self) -> Lake:
        if root := self.root():
            check_apart(root.store.root, self.lake)
        return Lake(self.lake, create=True, dumps=root.addresses() if root else ())

    def root(self) -> Root | None:
        return Root(self.dumps_root) if self.dumps_root else None

    def choices(self) -> Choices:
        pairs = (pair.partition("=") for pair in self.settings.split(",") if pair)
        return Choices({name.strip(): value for name, _, value in pairs}, self.models, is_attended=False)

    def catalog(self) -> Catalog:
        """Definitions must load even where the lake is not there yet, or cannot be reached."""
        try:
            return self.choices().models(Lake(self.lake)).catalog
        except (TracelakeError, OSError):
            return self.choices().models(None).catalog

    def retention(self) -> Retention:
        return Retention(self.keep, self.keep_days, self.drop_after)

    @contextmanager
    def builder(self) -> Iterator[Builder]:
        with memory_limited(self.memory), Workers(self.workers, self.dask) as workers:
            yield Builder(self.open(), workers, self.choices())
