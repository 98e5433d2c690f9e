"""What a request may ask, as the types that its query is checked against."""

from typing import Annotated, Literal, NamedTuple, TypeVar

import msgspec
from starlette.requests import Request

from tracelake.errors import UsageError
from tracelake.text import numbers_in

# More would not fit on any screen.
MOST_RANKS = 32
_MOST_LISTED = 1_000_000

# Whole numbers that JavaScript holds exactly.
Number = Annotated[int, msgspec.Meta(ge=-(2**53), le=2**53)]
_Asked = TypeVar("_Asked")


class Span(NamedTuple):
    """In the order in which a search meets them."""

    start_ns: int
    rank: int
    duration_ns: int
    kind: str

    def __str__(self) -> str:
        """As an address has it."""
        return f"{self.rank},{self.kind},{self.start_ns},{self.duration_ns}"


class Page(msgspec.Struct, kw_only=True):
    lang: Literal["en", "zh"]


class Pair(Page):
    base: str
    new: str
    base_rank: str = ""
    new_rank: str = ""
    base_step: Number | None = None
    new_step: Number | None = None


class Choice(Page):
    rank: Number | None = None
    step: Number | None = None
    peer: Number | None = None
    peer_step: Number | None = None


class Stretch(Page):
    from_ns: Number
    until_ns: Number

    def __post_init__(self) -> None:
        if self.until_ns <= self.from_ns:
            raise UsageError("until_ns must be later than from_ns")


class View(Stretch):
    ranks: str
    cells: Annotated[int, msgspec.Meta(ge=1, le=4096)]
    find: str = ""
    is_device_only: bool = False
    # The keys of tracks, a line each.
    unfolded: str = ""


class RankStretch(Stretch):
    rank: Number


class Longest(RankStretch):
    kind: str
    name: str


class Picked(Page):
    span: str


class Search(Picked):
    ranks: str
    find: str
    is_before: bool = False
    is_device_only: bool = False


class Change(Page):
    op_type: str = ""
    kernels: float = 1
    host: float = 1
    transfers: float = 1
    ranks: str = ""


def asked(request: Request, kind: type[_Asked], language: str) -> _Asked:
    """An empty field of a form counts as not given."""
    given = {name: value for name, value in request.query_params.items() if value}
    try:
        return msgspec.convert({"lang": language} | given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"the address is wrong: {error}") from None


def listed_ranks(text: str) -> list[int] | None:
    if not text:
        return None
    if not (ranks := numbers_in(text, _MOST_LISTED)):
        raise UsageError(f"{text!r}: give ranks such as 0,4-7")
    return sorted(ranks)


def ranks_in_view(text: str) -> list[int]:
    """In the order given."""
    ranks = list(dict.fromkeys(rank for part in text.split(",") for rank in listed_ranks(part.strip()) or ()))
    if not 0 < len(ranks) <= MOST_RANKS:
        raise UsageError(f"a timeline shows from 1 to {MOST_RANKS} ranks, not {len(ranks):,}")
    return ranks


def span_in(text: str) -> Span:
    try:
        rank, kind, start_ns, duration_ns = msgspec.convert(
            text.split(","), tuple[Number, str, Number, Number], strict=False
        )
    except msgspec.ValidationError:
        raise UsageError(f"{text!r}: a span is RANK,KIND,START,DURATION") from None
    return Span(start_ns, rank, max(duration_ns, 1), kind)
