"""What reports for the terminal are made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Section:
    """A heading over sentences, or over rows of cells."""

    heading: str
    lines: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    # Which cells are figures, and so aligned to the right.
    figures: Sequence[bool] = field(default=())


def shortened(name: str, width: int) -> str:
    """Both ends are kept, as long names often differ only in theirs."""
    return name if len(name) <= width else f"{name[: width // 2]}...{name[width // 2 + 3 - width :]}"
