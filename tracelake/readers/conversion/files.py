"""The files of one dump, named by their path from the job's folder."""

import posixpath
import re
from collections.abc import Callable
from pathlib import Path

from tracelake.dumps.dump import Dump


class Files:
    def __init__(self, dump: Dump, fetch: Callable[[str], Path]) -> None:
        self._job, self._fetch = dump.job, fetch
        self._adopted: dict[str, Path] = {}
        # A file that was renamed, or each sheet of a workbook, is seen as FILE/KIND.
        known_as = dump.options.get("known_as", {})
        self._real: dict[str, str] = {f"{name}/{kind}": name for name, kinds in known_as.items() for kind in kinds}
        self.names = [*(name for file in dump.files if (name := self.relative(file.path)) not in known_as), *self._real]

    def real(self, name: str) -> str:
        return self._real.get(name, name)

    def relative(self, path: str) -> str:
        return posixpath.relpath(path or ".", self._job or ".")

    def find(self, pattern: str) -> list[str]:
        """The files whose path ends in a regular expression, from a folder boundary on, in any letter case."""
        return [name for name in self.names if re.search(f"(?:^|/)(?:{pattern})$", name, re.IGNORECASE)]

    def path(self, name: str) -> Path:
        return self._adopted.get(name) or self._fetch(posixpath.normpath(posixpath.join(self._job, self.real(name))))

    def adopt(self, name: str, path: Path) -> None:
        """Treat a file under `scratch` as one of the dump's."""
        self._adopted[name] = path
        self.names.append(name)
