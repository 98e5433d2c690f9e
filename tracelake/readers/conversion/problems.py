"""What was skipped, repaired or assumed while one dump was read."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tracelake.dumps.dump import Problem, Severity
from tracelake.messages import render
from tracelake.storage import storable


class Problems:
    def __init__(self, found: list[Problem], current: str, real: Callable[[str], str] = str) -> None:
        # The file being read, which a problem is of unless it names another.
        self.current = current
        self._problems, self._real = found, real
        self._counts: Counter[tuple[Severity, str, str, str]] = Counter()

    def add(self, severity: Severity, key: str, path: str | None = None, **arguments: Any) -> None:
        if (problem := Problem(severity, path or self.current, key, arguments)) not in self._problems:
            self._problems.append(problem)

    def count(self, severity: Severity, key: str, count: int, what: str) -> None:
        """A problem that block after block adds to. Its message takes `count` and `what`."""
        if count:
            self._counts[severity, key, self.current, what] += count

    def start_over(self) -> None:
        """Forget what was counted in the file being read."""
        self._counts = Counter({key: count for key, count in self._counts.items() if key[2] != self.current})

    def has_counted(self, key: str) -> bool:
        return any(counted == key for _, counted, *_ in self._counts)

    def has_error(self, name: str) -> bool:
        return any(problem.severity == "error" and problem.path == name for problem in self._problems)

    def errors(self) -> list[str]:
        return [f"{row['path']}: {row['message']}" for row in self.rows() if row["severity"] == "error"]

    def rows(self) -> list[dict[str, str]]:
        counted = [
            Problem(level, path, key, {"count": count, "what": what})
            for (level, key, path, what), count in self._counts.items()
        ]
        return [_row(replace(problem, path=self._real(problem.path))) for problem in self._problems + counted]


def _row(problem: Problem) -> dict[str, str]:
    arguments = json.dumps(problem.arguments, ensure_ascii=False).encode(errors="replace").decode()
    return {
        "path": storable(problem.path),
        "severity": problem.severity,
        "message_key": problem.key,
        "message_args": arguments,
        "message": render(problem.key, arguments),
    }
