"""Options that several commands share."""

import click

lake_option = click.option(
    "--lake",
    "location",
    envvar="TRACELAKE_LAKE",
    default="lake",
    metavar="DIR",
    help="Where the tables are kept. [default: $TRACELAKE_LAKE, else ./lake]",
)

format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "csv"]),
    default="table",
    show_default=True,
    help="How results are printed.",
)

language_option = click.option(
    "--lang",
    "language",
    type=click.Choice(["en", "zh"]),
    envvar="TRACELAKE_LANG",
    default="en",
    show_default=True,
    help="Language of the sentences.",
)
