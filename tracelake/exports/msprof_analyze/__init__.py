"""`cluster_analysis_output/`, as msprof-analyze writes it and MindStudio Insight opens it."""

from pathlib import Path

from tracelake.exports.files import check_outside
from tracelake.exports.msprof_analyze.output import FOLDER, Request, write_output
from tracelake.exports.msprof_analyze.recipes import RECIPES
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.pairs import Side


def export(lake: Lake, version: Version, path: Path) -> list[Path]:
    """The four text files, and a database with the tables of every recipe that needs one run only."""
    check_outside(path / FOLDER, version.location)
    modes = [name for name, recipe in RECIPES.items() if recipe.tables and not recipe.needs_baseline]
    return write_output(lake, Request(Side(version), modes, starts_afresh=True), path).files
