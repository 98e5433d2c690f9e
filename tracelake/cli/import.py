import click

from tracelake.api.building import BuildOptions
from tracelake.api.sending import import_runs
from tracelake.cli.building import build_options, finish
from tracelake.cli.options import format_option, lake_option


@click.command("import")
@click.argument("folder", metavar="DIR")
@click.option("--name", metavar="RUN", help="What to call the run here. [default: its own name]")
@click.option("--with-models", is_flag=True, help="Run the sender's SQL too: their models become this lake's.")
@build_options
@lake_option
@format_option
def command(folder: str, name: str | None, with_models: bool, options: BuildOptions, location: str, form: str) -> None:
    """Add the runs of the lake in DIR, such as `export --to lake` writes. Their tables are built anew here."""
    _, outcomes, refusals = import_runs(folder, location, options, name, with_models=with_models)
    errors = (f"{outcome.version.run}: {error}" for outcome in outcomes for error in outcome.errors[:1])
    finish(outcomes, [*refusals, *errors], form)
