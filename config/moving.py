"""Letting a long-lived process notice that its home was moved or deleted."""

import os
from pathlib import Path

from .home import Home


class HomeAnchor:
    """An anchor holds a run folder open, so that no later folder of the same name can pass for it."""

    def __init__(self, home: Home, folder: Path) -> None:
        self._home, self._held = home, os.open(folder, os.O_RDONLY)

    def has_moved(self) -> bool:
        try:
            return not os.path.samestat(os.fstat(self._held), self._home.run.stat())
        except (FileNotFoundError, NotADirectoryError):
            return True
