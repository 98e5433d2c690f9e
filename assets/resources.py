import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg
from pydantic import Field, TypeAdapter

from tracelake.build.cluster import installed_code
from tracelake.build.finding import check_apart
from tracelake.build.runs import Builder
from tracelake.build.settings import Choices
from tracelake.build.workers import Workers
from tracelake.errors import TracelakeError
from tracelake.fingerprints import fingerprint
from tracelake.lake.lake import Lake
from tracelake.machine import memory_limited
from tracelake.messages import LANGUAGES
from tracelake.upkeep.attempts import TIME_LIMIT_SECONDS
from tracelake.upkeep.collect import Retention
from tracelake.upkeep.jobs import Root
from tracelake.upkeep.webhooks import Webhook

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
    webhook: str | None = Field(default=None, description="URL that alerts are posted to.")
    webhook_format: str | None = Field(default=None, description="json, slack, feishu, wecom or dingtalk.")
    webhook_secret: str | None = Field(default=None, description="For a Feishu or DingTalk robot with signatures.")
    lang: str = Field(default="en", description="Of reports and alerts: en or zh.")
    pages_url: str | None = Field(default=None, description="Where `tracelake serve` shows this lake.")
    key_prefix: str = Field(default="", description="Of the assets' keys, such as npu/profiles.")
    marker: str | None = Field(default=None, description="A file whose presence says that a job is whole.")
    time_limit: int = Field(default=TIME_LIMIT_SECONDS, description="Seconds after which a run is stopped.")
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
        # A webhook's URL is often its secret, and an EnvVar stays out of the UI.
        for name in values.keys() & {"webhook", "webhook_secret"}:
            values[name] = dg.EnvVar(ENVIRONMENT_PREFIX + name.upper())
        if values.get("lang") not in LANGUAGES:
            values.pop("lang", None)
        return cls(**values)

    def open(self) -> Lake:
        if root := self.root():
            check_apart(root.store.root, self.lake)
        return Lake(self.lake, create=True, dumps=root.addresses() if root else ())

    def root(self) -> Root | None:
        return Root(self.dumps_root, self.marker) if self.dumps_root else None

    def key(self, table: str) -> dg.AssetKey:
        return dg.AssetKey([*filter(None, self.key_prefix.split("/")), table])

    def page_of(self, run: str) -> str | None:
        return f"{self.pages_url.rstrip('/')}/runs/{run}" if self.pages_url else None

    def receiver(self) -> Webhook | None:
        return Webhook(self.webhook, self.webhook_format, self.webhook_secret) if self.webhook else None

    def circumstances(self) -> str:
        """What a failure may be due to, beside the dumps."""
        return fingerprint(installed_code(), self.settings, self.workers, self.memory, self.dask, self.time_limit)

    def choices(self) -> Choices:
        # A value may hold commas of its own.
        pairs = (pair.partition("=") for pair in re.split(r",(?=\s*\w+=)|,$", self.settings) if pair)
        return Choices({name.strip(): value for name, _, value in pairs}, self.models, is_attended=False)

    def model_texts(self) -> dict[str, str]:
        """Definitions must load even where the lake is not there yet, or cannot be reached."""
        try:
            return self.choices().models(Lake(self.lake)).wanted.texts
        except (TracelakeError, OSError):
            return self.choices().models(None).wanted.texts

    def retention(self) -> Retention:
        return Retention(self.keep, self.keep_days, self.drop_after)

    @contextmanager
    def builder(self) -> Iterator[Builder]:
        with memory_limited(self.memory), Workers(self.workers, self.dask) as workers:
            yield Builder(self.open(), workers, self.choices())
