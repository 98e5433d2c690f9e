"""A Dagster code location: `dagster dev -m tracelake.pipelines.definitions`, set up by TRACELAKE_* variables."""

from tracelake.assets.resources import LakeResource

from .build import build_definitions

defs = build_definitions(LakeResource.from_environment())
