import dagster as dg
from tracelake.assets.report import report
from tracelake.assets.resources import LakeResource
from tracelake.assets.tables import table_assets

from .jobs import materialize_run, reconcile
from .schedules import nightly
from .sensors import new_dumps


def build_definitions(lake: LakeResource) -> dg.Definitions:
    return dg.Definitions(
        assets=[table_assets(lake.catalog()), report],
        jobs=[materialize_run, reconcile],
        sensors=[new_dumps],
        schedules=[nightly],
        resources={"lake": lake},
    )
