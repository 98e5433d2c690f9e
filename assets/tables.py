"""Every public table as an asset, and the report. They are one step, since a job publishes one version."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import dagster as dg

from tracelake.build.runs import Outcome
from tracelake.catalog.graph import Catalog, load_catalog
from tracelake.reports.html.kept import keep_pages

from .attempt import build, fail
from .checks import check_result, check_spec
from .resources import LakeResource
from .specs import REPORT, asset_specs, public_tables, report_event, table_event
from .tags import DATA_VERSION_TAG

Event = dg.AssetMaterialization | dg.MaterializeResult[None] | dg.AssetCheckResult


def table_assets(catalog: Catalog, resource: LakeResource) -> dg.AssetsDefinition:
    names = public_tables(catalog)
    checks = [spec for name in names if (spec := check_spec(catalog, resource.key(name)))]

    @dg.multi_asset(name="tracelake_tables", specs=asset_specs(catalog, resource), check_specs=checks, can_subset=True)
    def tables(context: dg.AssetExecutionContext, lake: LakeResource) -> Iterator[Event]:
        """Converts the ranks that changed and builds the models that are stale. Dumps are read only if an ingested
        table is selected."""
        selected = {key.path[-1] for key in context.selected_asset_keys}
        if not (built := build(context, lake, reads_dumps=bool(selected & catalog.schemas.keys()))):
            return
        outcome, alert = built
        opened, version, held = lake.open(), outcome.version, outcome.version.tables
        # A model that is newer than the definitions is reported too.
        whole = [name for name in dict.fromkeys([*names, *held]) if name[0] != "_" and name in held]
        whole = [name for name in whole if not held[name].error]
        unbuilt = sorted(selected - {*whole, REPORT})
        cause = f"could not be built, or is no longer a model: {', '.join(unbuilt)}"
        # The page is written while Dagster stores its events, which takes as long.
        with ThreadPoolExecutor(1) as pool:
            page = pool.submit(keep_pages, opened, version.run, lake.lang) if REPORT in selected else None
            for name in whole:
                # A version is always whole, so it may hold more that is new than was asked for.
                if name in selected or _is_new(outcome, name):
                    yield _as_needed(context, table_event(resource, version, name, **_work(outcome, name)))
            for spec in checks:
                if spec.key in context.selected_asset_check_keys and spec.asset_key.path[-1] in held:
                    yield check_result(spec, version, alert)
        if page:
            page.result()
            yield _as_needed(context, report_event(resource, opened, version))
        if own := [name for name in unbuilt if name in load_catalog().models]:
            raise fail(context, lake, f"{own[0]} could not be built: {held[own[0]].error}", is_lasting=True)
        # A user's model costs only itself, unless nothing else was asked for.
        if unbuilt and len(unbuilt) == len(selected):
            raise dg.Failure(cause, {"errors": list(outcome.errors)})
        if unbuilt:
            context.log.warning(cause)

    return tables


def _is_new(outcome: Outcome, name: str) -> bool:
    return name in outcome.models_built or (outcome.version.tables[name].is_ingested and outcome.ranks_converted > 0)


def _work(outcome: Outcome, name: str) -> dict[str, int]:
    if outcome.version.tables[name].is_ingested:
        return {"ranks_converted": outcome.ranks_converted, "ranks_reused": outcome.ranks_reused}
    return {"was_built": name in outcome.models_built}


def _as_needed(context: dg.AssetExecutionContext, event: dg.AssetMaterialization) -> Event:
    """Other steps wait for an output. That costs Dagster four times what the event alone does."""
    if len(context.job_def.nodes) == 1 or event.asset_key not in context.selected_asset_keys:
        return event
    data_version = dg.DataVersion((event.tags or {})[DATA_VERSION_TAG])
    return dg.MaterializeResult(asset_key=event.asset_key, metadata=event.metadata, data_version=data_version)
