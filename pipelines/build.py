import json
import warnings

import dagster as dg
from dagster._core.definitions.definitions_load_context import DefinitionsLoadContext, DefinitionsLoadType
from tracelake.assets.resources import LakeResource
from tracelake.assets.tables import table_assets

from tracelake.catalog.graph import load_catalog

from .jobs import materialize_run, reconcile
from .schedules import nightly
from .sensors import new_dumps

_MODELS = "tracelake/models"


def build_definitions(lake: LakeResource) -> dg.Definitions:
    # Each run loads the definitions anew, and needs the assets that it was planned with, whatever was edited since.
    loading = DefinitionsLoadContext.get()
    planned = loading.reconstruction_metadata if loading.load_type == DefinitionsLoadType.RECONSTRUCTION else {}
    models = json.loads(planned[_MODELS]) if _MODELS in planned else lake.model_texts()
    tables = table_assets(load_catalog(models), lake)
    definitions = dg.Definitions(
        assets=[tables],
        jobs=[materialize_run(tables, lake), reconcile],
        sensors=[new_dumps],
        schedules=[nightly],
        resources={"lake": lake},
    )
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return definitions.with_reconstruction_metadata({_MODELS: json.dumps(models)})
