"""The command that is running, for the versions that it makes. The command line imports this, so it stays light."""

from contextvars import ContextVar

# What follows `tracelake`. None in a Python program.
arguments: ContextVar[tuple[str, ...] | None] = ContextVar("arguments", default=None)
