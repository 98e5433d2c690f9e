"""The one family of errors that tracelake raises on purpose."""

import errno
import os
from collections.abc import Iterable
from difflib import get_close_matches

# Exit statuses: the call or its input is wrong; and EX_TEMPFAIL of sysexits.h, on which schedulers try again.
REFUSED = 2
TRY_AGAIN = 75

_SHORTAGES = (errno.ENOMEM, errno.EAGAIN, errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE)
_PASSING_CODES = (*_SHORTAGES, errno.EIO, errno.ESTALE, errno.ETIMEDOUT)
# DuckDB, polars, Arrow and SQLite pass the system's errors on as text.
_PASSING_WORDS = (
    *(os.strerror(code).lower() for code in _PASSING_CODES),
    *("out of memory", "bad_alloc", "spawn thread", "start new thread", "disk is full", "disk i/o error"),
)
# Their other classes quote the data, which may hold any words.
_SYSTEM_ERRORS = {
    *("OSError", "RuntimeError", "Error", "InternalError", "OperationalError"),
    *("IOException", "OutOfMemoryException", "FatalException", "InternalException", "PanicException"),
}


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


class TransientError(TracelakeError):
    """Passing trouble with memory, threads, the disk or the network. Nothing is damaged, and a retry can help."""


class MissingRowsWarning(UserWarning):
    """A result lacks the rows of some run, whose table could not be built or whose manifest is damaged."""


class PartialInputWarning(MissingRowsWarning):
    """Some of a run's input could not be read."""


class MixedDefinitionsWarning(UserWarning):
    """A table's rows come from several definitions of a user's model."""


class AuditWarning(UserWarning):
    """Rows of a table that was computed for a query fail one of its audits."""


def is_transient(error: BaseException) -> bool:
    """Whether any exception, or the one that it was raised from, is passing trouble and says nothing of the input."""
    if isinstance(error, TransientError | MemoryError | ConnectionError | TimeoutError):
        return True
    if isinstance(error, OSError) and error.errno is not None:
        return error.errno in _PASSING_CODES
    if type(error).__name__ in _SYSTEM_ERRORS and any(words in str(error).lower() for words in _PASSING_WORDS):
        return True
    return error.__cause__ is not None and is_transient(error.__cause__)


def exit_status(error: BaseException) -> int:
    return TRY_AGAIN if is_transient(error) else REFUSED


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, naming the choices nearest to a mistyped word; empty if none is near.

    Private names, which start with `_`, are offered only for a word that does too.
    """
    offered = {choice.lower(): choice for choice in sorted(choices) if word.startswith("_") or choice[:1] != "_"}
    near = [offered[match] for match in get_close_matches(word.lower(), offered, n=3)]
    return f" Did you mean {' or '.join(near)}?" if near else ""
