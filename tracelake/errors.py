"""The one family of errors that tracelake raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class TracelakeError(Exception):
    """Something a user can put right. The message says what, and how."""


class UsageError(TracelakeError):
    """A wrong call, or a folder that holds nothing usable."""


class NothingUsableError(UsageError):
    """No rank of a capture could be read."""


class InputError(TracelakeError):
    """A file of a dump cannot be read. The message gives the cause; whoever catches it names the file."""


class LakeError(TracelakeError):
    """The lake cannot be read or written."""


class ModelError(TracelakeError):
    """A model is declared wrongly, or failed to build."""


class QueryError(TracelakeError):
    """A query was refused, or failed."""


class MissingRowsWarning(UserWarning):
    """A result lacks the rows of some run, whose table could not be built or whose manifest is damaged."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, naming the choices nearest to a mistyped word; empty if none is near.

    Private names, which start with `_`, are offered only for a word that does too.
    """
    offered = sorted(choice for choice in choices if word.startswith("_") or not choice.startswith("_"))
    near = get_close_matches(word.lower(), offered, n=3)
    return f" Did you mean {' or '.join(near)}?" if near else ""
