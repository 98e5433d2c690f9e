"""What a version records of its making."""

import getpass
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tracelake import __version__
from tracelake.lake.invocation import arguments
from tracelake.lake.manifest import Made
from tracelake.privacy import without_secrets
from tracelake.storage import storable


def made_now(models: Mapping[str, str], *, restored: int | None = None) -> Made:
    given, user = arguments.get(), None
    # A program's own arguments may hold anything, so only its name is kept.
    script = Path(sys.argv[0] if sys.argv else "")
    program = ["python", *(["-m", script.parent.name] if script.name == "__main__.py" else [script.name])]
    words = program if given is None else ["tracelake", *without_secrets(list(given))]
    # A container's user may have no name.
    with suppress(OSError, KeyError):
        user = storable(getpass.getuser())
    return Made(__version__, shlex.join(map(storable, words)), user, dict(models), restored)
