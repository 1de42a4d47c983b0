"""The scrubber of a long-lived process."""

from contextlib import suppress

from ...config.home import Home
from ...config.settings_file import scrub_patterns
from ..model.errors import InvalidInput
from . import Scrubber


class CurrentScrubber:
    """Follows the settings file, so that a new pattern protects the very next event."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._stamp: tuple[int, int] | None = None
        self._load()

    def __call__(self) -> Scrubber:
        with suppress(OSError, InvalidInput):  # while the file is broken, the last good patterns hold
            found = self._home.settings_file.stat()
            if (stamp := (found.st_mtime_ns, found.st_size)) != self._stamp:
                self._load()
                self._stamp = stamp
        return self._scrubber

    @property
    def patterns(self) -> list[str]:
        self()
        return self._patterns

    @property
    def has_own_patterns(self) -> bool:
        return bool(self.patterns)

    def _load(self) -> None:
        patterns = scrub_patterns(self._home)
        self._scrubber, self._patterns = Scrubber(patterns), patterns
