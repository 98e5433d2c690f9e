from dataclasses import asdict

import click

import tracelake
from tracelake.cli.options import format_option, lake_option, language_option, memory_option, rank_list
from tracelake.cli.output import print_records, wrapped
from tracelake.cli.partial import exit_if_partial
from tracelake.errors import UsageError


@click.command("whatif")
@click.argument("run")
@click.option(
    "--kernels",
    metavar="[TYPE=]FACTOR",
    multiple=True,
    help="Multiply the time of all kernels, or of one operator type. May be repeated.",
)
@click.option("--host", type=float, default=1, metavar="FACTOR", help="Multiply all work on the host, but no waiting.")
@click.option(
    "--transfers",
    type=float,
    default=1,
    metavar="FACTOR",
    help="Multiply each collective's time after its last rank arrives.",
)
@click.option("--ranks", metavar="LIST", help="Change only these ranks, such as 0,4-7.")
@memory_option
@lake_option
@format_option
@language_option
def command(
    run: str,
    kernels: tuple[str, ...],
    host: float,
    transfers: float,
    ranks: str | None,
    location: str,
    form: str,
    language: str,
) -> None:
    """Predict how long RUN, or RUN@VERSION, would have taken with some times multiplied. 0.5 is twice as fast."""
    from tracelake.reports.prediction import prediction_sentences

    asked = tracelake.open(location).run(run)
    by_type = _factors(kernels)
    prediction = asked.whatif(
        kernels=by_type.pop("", 1),
        op_types=by_type,
        host=host,
        transfers=transfers,
        ranks=None if ranks is None else rank_list(ranks),
    )
    if form != "table":
        print_records([{"run": asked.name, **asdict(prediction)}], form)
    else:
        with asked.summary(language) as summary:
            for sentence in prediction_sentences(summary, prediction):
                click.echo(wrapped(sentence))
    exit_if_partial(asked.current.lake, asked.current.manifest)


def _factors(texts: tuple[str, ...]) -> dict[str, float]:
    """By operator type; the empty one stands for all."""
    factors = {}
    for text in texts:
        op_type, _, factor = text.rpartition("=")
        if op_type in factors:
            raise UsageError(f"--kernels gives {op_type or 'all kernels'} two factors")
        try:
            factors[op_type] = float(factor)
        except ValueError:
            raise UsageError(f"--kernels takes FACTOR or TYPE=FACTOR, not {text}") from None
    return factors
