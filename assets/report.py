"""Each run's report, kept in the lake."""

import os
from pathlib import Path

import dagster as dg

from tracelake.messages import LANGUAGES
from tracelake.reports.html.kept import keep_pages, report_path
from tracelake.reports.html.sections import sections

from .partitions import runs
from .resources import ENVIRONMENT_PREFIX, LakeResource

_TABLES = {"run_health", *(table for part in sections("run") for figure in part.figures for table in figure.needs)}


@dg.asset(deps=sorted(_TABLES), partitions_def=runs, group_name="reports", kinds={"html"})
def report(context: dg.AssetExecutionContext, lake: LakeResource) -> dg.MaterializeResult[None]:
    """The run as one page that opens offline, in the language of TRACELAKE_LANG."""
    opened, run, language = lake.open(), context.partition_key, os.environ.get(f"{ENVIRONMENT_PREFIX}LANG")
    keep_pages(opened, run, language if language in LANGUAGES else "en")
    address = opened.store.address(report_path(run))
    url = address if "://" in address else Path(address).absolute().as_uri()
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(address), "url": dg.MetadataValue.url(url)})
