"""The home's record of the agents that `setup` wired, and a cheap check that their files are unchanged."""

import hashlib
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .home import Home, write_private


@dataclass(kw_only=True)
class Wired:
    """One agent that `setup` has wired, in one set of folders."""

    agent: str
    places: dict[str, str]
    python: str = ""  # of the installation that wired it
    for_plugin: bool = False  # only what the agent's plugin needs is written
    added: list[str] = field(default_factory=list)  # what `uninstall` could not tell from the user's own
    # Each a file, the keys of the entry that matters in it (if not all of it does), and its digest.
    watched: list[tuple[str, list[str], str]] = field(default_factory=list)

    @property
    def repairer(self) -> str:
        """Returns the Python that may repair the agent's files: the one that wired it, if that still exists.

        An older installation's stack may still be running, and must not point the agent back at itself.
        """
        return self.python if Path(self.python).is_file() else sys.executable

    def has_changed(self) -> bool:
        return any(digest(Path(file), at) != seen for file, at, seen in self.watched)


def record_file(home: Home) -> Path:
    return home.root / "agents.json"


def read_wired(home: Home) -> list[Wired]:
    """Returns the wired agents. A damaged record counts as none: the next `setup` writes it again."""
    try:
        return [Wired(**fields) for fields in json.loads(record_file(home).read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def write_wired(home: Home, wired: list[Wired]) -> None:
    write_private(record_file(home), json.dumps([asdict(each) for each in wired], indent=2))


def digest(file: Path, at: Sequence[str]) -> str:
    """Returns a hash of a file, or of the JSON value at these keys in it. It is empty if neither is there."""
    try:
        content = file.read_bytes()
        if at:
            content = json.dumps(value_at(json.loads(content), at), sort_keys=True).encode()
    except (OSError, ValueError):
        return ""
    return hashlib.sha256(content).hexdigest()[:16]


def value_at(data: Any, at: Sequence[str]) -> Any:
    for key in at:
        data = data.get(key) if isinstance(data, dict) else None
    return data
