"""At most one check an asset, since each costs Dagster about as much as building the table does."""

import warnings

import dagster as dg

from tracelake.catalog.graph import Catalog
from tracelake.lake.manifest import Version
from tracelake.upkeep.alerts import Alert

from .partitions import runs

_SPECIAL = {
    "run_health": ("verdict", "The verdict names no slow rank, stage, network or data, and rests on whole input."),
    "problems": ("no_errors", "All input could be read, and every table built."),
}


def check_spec(catalog: Catalog, name: str) -> dg.AssetCheckSpec | None:
    model = catalog.models.get(name)
    grain = (model or catalog.schemas[name]).grain
    audits = [*([f"one row per {', '.join(grain)}"] if grain else []), *(model.audits.values() if model else ())]
    if not audits and name not in _SPECIAL:
        return None
    check, description = _SPECIAL.get(name, ("audits", "; ".join(audits)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", dg.PreviewWarning)
        return dg.AssetCheckSpec(check, asset=name, description=description, partitions_def=runs)


def check_result(spec: dg.AssetCheckSpec, version: Version, alert: Alert) -> dg.AssetCheckResult:
    table = version.tables[spec.asset_key.path[-1]]
    faults = [f"{count} row(s) fail {audit}" for audit, count in table.failed_audits.items()]
    faults += [table.error] if table.error else []
    severity = dg.AssetCheckSeverity.ERROR if faults else dg.AssetCheckSeverity.WARN
    if spec.name == "verdict" and (alert.is_slow or not alert.is_whole):
        faults.append(alert.text)
    if spec.name == "no_errors":
        faults += alert.errors
    return dg.AssetCheckResult(
        asset_key=spec.asset_key,
        check_name=spec.name,
        passed=not faults,
        severity=severity,
        description="; ".join(faults) or None,
        metadata={"verdict": alert.verdict or "unknown"} if spec.name == "verdict" else {},
    )
