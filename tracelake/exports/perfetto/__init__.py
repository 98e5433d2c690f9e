"""One Chrome trace of some ranks, for ui.perfetto.dev: clocks aligned, with flows to kernels and between members."""

import gzip
from collections.abc import Collection, Sequence
from pathlib import Path

from tracelake.errors import UsageError
from tracelake.exports.files import replacing
from tracelake.exports.perfetto.lanes import further_lanes
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.pairs import Side, SidesSession
from tracelake.privacy import without_homes

# Perfetto's page runs out of memory well before this.
EVENT_LIMIT = 20_000_000
_QUERIES = {path.stem: path.read_text("utf-8") for path in Path(__file__).parent.glob("*.sql")}
_LINES_AT_ONCE = 20_000


def export(
    lake: Lake, version: Version, output: Path, *, ranks: Collection[int] | None = None, step: int | None = None
) -> Sequence[Path]:
    """A name ending in .gz is compressed."""
    output = output / f"{version.run}.json" if output.is_dir() else output
    tables = (version.tables[name] for name in ("kernels", "framework_calls", "api_calls"))
    rows = sum(
        f.rows for t in tables for piece in t.pieces if ranks is None or piece.rank in ranks for f in piece.files
    )
    if step is None and rows > EVENT_LIMIT:
        raise UsageError(f"that is {rows:,} events, and a trace may hold {EVENT_LIMIT:,}. Choose --ranks or a --step")
    with SidesSession(lake, {"main": Side(version, ranks, step)}, queries=_QUERIES) as session:
        [about] = session.records("SELECT origin_ns, slices FROM origin")
        if not about["slices"]:
            raise UsageError(f"{version.run} has no kernels or calls on those ranks, so there is no timeline")
        spans = session.frame("SELECT slice_id, track_number, start_ns, start_ns + duration_ns AS end_ns FROM slices")
        session.connection.register("further_lanes", further_lanes(spans))
        session.frame("FROM events LIMIT 0")
        lines = session.connection.execute("FROM events")
        opener = gzip.open if output.suffix == ".gz" else open
        with replacing(output) as aside, opener(aside, "wt", encoding="utf-8") as file:
            # Times count from the origin: a viewer reads them as floats, which would round an epoch time to 250 ns.
            file.write(f'{{"displayTimeUnit":"ns","otherData":{{"origin_ns":"{about["origin_ns"]}"}},"traceEvents":[')
            separator = "\n"
            while batch := lines.fetchmany(_LINES_AT_ONCE):
                file.write(separator + without_homes(",\n".join(line for (line,) in batch)))
                separator = ",\n"
            file.write("\n]}\n")
    return [output]
