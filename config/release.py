"""Which code is installed. Between two releases the version stays the same, so the files' age counts too."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

_PACKAGES = ("client", "config", "ops", "producers", "shared", "workers")


@dataclass(frozen=True, kw_only=True)
class Release:
    version: str
    folder: str
    changed_at: int  # nanoseconds

    def replaces(self, other: "Release | None") -> bool:
        """Of two installations that share a home, only the newer does, or they would take turns."""
        if not other or other.folder == self.folder:
            return other != self
        return self._order > other._order

    @property
    def _order(self) -> tuple[list[int], int]:
        return [int(number) for number in re.findall(r"\d+", self.version)], self.changed_at


def installed() -> Release:
    root = Path(__file__).parent.parent
    newest = max(moment for package in _PACKAGES for moment in _changes(str(root / package)))
    return Release(version=version("afterword"), folder=str(root), changed_at=newest)


def _changes(folder: str) -> Iterator[int]:
    for entry in list(os.scandir(folder)):
        if entry.name.endswith((".py", ".sql")):
            yield entry.stat().st_mtime_ns
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _changes(entry.path)
