"""At most one check an asset, since each costs Dagster about as much as building the table does."""

import warnings

import dagster as dg

from tracelake.catalog.graph import Catalog
from tracelake.lake.manifest import Version
from tracelake.messages import counted
from tracelake.upkeep.alerts import Alert

from .partitions import runs

_SPECIAL = {
    "run_health": ("verdict", "Fails on a slow rank, stage, network or data, a NaN, a leak or missing input."),
    "problems": ("no_errors", "Fails if some input could not be read, or a table could not be built."),
}


def check_spec(catalog: Catalog, key: dg.AssetKey) -> dg.AssetCheckSpec | None:
    name = key.path[-1]
    model = catalog.models.get(name)
    grain = (model or catalog.schemas[name]).grain
    audits = [*([f"one row per {', '.join(grain)}"] if grain else []), *(model.audits.values() if model else ())]
    if not audits and name not in _SPECIAL:
        return None
    check, description = _SPECIAL.get(name, ("audits", "; ".join(audits)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", dg.PreviewWarning)
        return dg.AssetCheckSpec(check, asset=key, description=description, partitions_def=runs)


def check_result(spec: dg.AssetCheckSpec, version: Version, alert: Alert) -> dg.AssetCheckResult:
    table = version.tables[spec.asset_key.path[-1]]
    faults = [f"{audit} fails in {counted(count, 'row')}" for audit, count in table.failed_audits.items()]
    faults += [table.error] if table.error else []
    severity = dg.AssetCheckSeverity.ERROR if faults else dg.AssetCheckSeverity.WARN
    if spec.name == "verdict" and set(alert.reasons) - {"failed_audit"}:
        faults.append(alert.text)
    if spec.name == "no_errors":
        faults += alert.errors
    return dg.AssetCheckResult(
        asset_key=spec.asset_key,
        check_name=spec.name,
        passed=not faults,
        severity=severity,
        description="; ".join(faults) or None,
        metadata={"verdict": alert.verdict or "unknown", "finding": alert.text} if spec.name == "verdict" else {},
    )
