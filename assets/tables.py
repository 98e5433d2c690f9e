"""Every table as an asset. They are one step, since a step costs seconds and a job publishes one version."""

from collections.abc import Iterator

import dagster as dg

from tracelake.build.runs import Outcome
from tracelake.catalog.graph import Catalog
from tracelake.errors import TracelakeError, is_transient
from tracelake.readers.formats import FORMATS
from tracelake.upkeep.alerts import Alert, post_once
from tracelake.upkeep.refresh import refresh

from .checks import check_result, check_spec
from .partitions import JOB_TAG, runs
from .resources import LakeResource

Result = dg.MaterializeResult[None] | dg.AssetCheckResult


def table_assets(catalog: Catalog) -> dg.AssetsDefinition:
    names = [*catalog.schemas, *catalog.stored()]
    own = {name for name, model in catalog.models.items() if model.is_users}
    checks = [spec for name in names if (spec := check_spec(catalog, name))]

    @dg.multi_asset(name="tables", specs=[_spec(catalog, name) for name in names], check_specs=checks, can_subset=True)
    def tables(context: dg.AssetExecutionContext, lake: LakeResource) -> Iterator[Result]:
        """Converts the ranks that changed and builds the models that are stale. Dumps are read only if an ingested
        table is selected."""
        selected = {key.path[-1] for key in context.selected_asset_keys}
        if not (built := _build(context, lake, reads_dumps=bool(selected & catalog.schemas.keys()))):
            return
        outcome, alert = built
        held = outcome.version.tables
        whole = [name for name in names if name in held and not held[name].error]
        for name in whole:
            result = _materialized(outcome, name)
            if name in selected:
                yield result
            elif name in outcome.models_built or (held[name].is_ingested and outcome.ranks_converted):
                # A version is always whole, so it may hold more that is new than was asked for.
                event = dg.AssetMaterialization(name, metadata=result.metadata, partition=context.partition_key)
                context.log_event(event)
        for spec in checks:
            if spec.key in context.selected_asset_check_keys and spec.asset_key.path[-1] in held:
                yield check_result(spec, outcome.version, alert)
        unbuilt = sorted(selected.difference(whole))
        cause = f"could not be built, or is no longer a model: {', '.join(unbuilt)}"
        # A user's model costs only itself: the step goes on to the report, unless it was asked for nothing else.
        if unbuilt and (len(unbuilt) == len(selected) or not own.issuperset(unbuilt)):
            raise dg.Failure(cause, {"errors": list(outcome.errors)})
        if unbuilt:
            context.log.warning(cause)

    return tables


def _build(context: dg.AssetExecutionContext, lake: LakeResource, *, reads_dumps: bool) -> tuple[Outcome, Alert] | None:
    run = context.partition_key
    try:
        with lake.builder() as builder:
            outcome = (
                refresh(builder, run, lake.root(), context.run.tags.get(JOB_TAG))
                if reads_dumps
                else builder.rebuild(run)
            )
    except (TracelakeError, OSError) as error:
        raise dg.Failure(str(error), allow_retries=is_transient(error)) from error
    if outcome is None:
        context.log.info(f"there is no run {run} to make: it was dropped, or its folder holds no dumps of its own")
        context.instance.delete_dynamic_partition(runs.name, run)
        return None
    built = len(outcome.models_built)
    context.log.info(
        f"version {outcome.version.number}: {outcome.ranks_converted} ranks converted, {built} models built"
    )
    alert = Alert.of(builder.lake, outcome)
    if lake.webhook and alert.is_bad and (failure := post_once(builder.lake, alert, lake.webhook)):
        context.log.warning(f"the webhook was not reached: {failure}")
    return outcome, alert


def _spec(catalog: Catalog, name: str) -> dg.AssetSpec:
    model = catalog.models.get(name)
    columns = [dg.TableColumn(c.name, c.type or "inferred", c.doc) for c in catalog.columns(name)]
    readers = "+".join(str(kind.version) for kind in FORMATS.values())
    code = f"\n\n```sql\n{model.query}\n```" if model and model.query else ""
    return dg.AssetSpec(
        name,
        deps=catalog.inputs(model) if model else (),
        description=catalog.doc(name) + code,
        group_name=model.subject if model else "ingested",
        code_version=model.fingerprint if model else f"{catalog.schemas[name].fingerprint}-{readers}",
        kinds={"python" if model.function else "duckdb"} if model else {"parquet"},
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
        partitions_def=runs,
        skippable=True,
    )


def _materialized(outcome: Outcome, name: str) -> dg.MaterializeResult[None]:
    table = outcome.version.tables[name]
    work = {"ranks_converted": outcome.ranks_converted, "ranks_reused": outcome.ranks_reused}
    return dg.MaterializeResult(
        asset_key=name,
        data_version=dg.DataVersion(table.fingerprint),
        metadata={
            "dagster/row_count": table.rows,
            "dagster/partition_row_count": table.rows,
            "version": outcome.version.number,
            "bytes": sum(file.size for file in table.files),
            **(work if table.is_ingested else {"was_built": name in outcome.models_built}),
        },
    )
