"""What a version lacks, as the errors that commands print."""

from tracelake.catalog.graph import load_catalog
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.lake.query import Session
from tracelake.messages import render


def errors_of(lake: Lake, version: Version) -> tuple[str, ...]:
    """What could not be read or built, or was read and proves to be damaged. Any of it gives exit status 3."""
    shown = []
    if version.filled("input_gaps"):
        with Session(lake, {version.run: version.number}) as session:
            shown = session.records("FROM input_gaps WHERE severity = 'error' AND path IS NULL ORDER BY rank, message")
    return (
        *(error for part in version.parts for error in part.errors),
        *(f"rank {gap['rank']}: {gap['message']}" for gap in shown),
        *(f"{note.path}: {render(note.key, note.arguments)}" for note in version.notes if note.severity == "error"),
        *_unbuilt(version, of_users=False),
    )


def users_errors(version: Version) -> list[str]:
    """Of the user's own models. They count for a build, but cost a comparison, an export or a plan nothing."""
    return _unbuilt(version, of_users=True)


def _unbuilt(version: Version, *, of_users: bool) -> list[str]:
    failed = ((name, table.error) for name, table in version.tables.items() if table.error)
    own = ((name, error) for name, error in failed if (name not in load_catalog().models) == of_users)
    return [f"{name} could not be built: {error}" for name, error in own]
