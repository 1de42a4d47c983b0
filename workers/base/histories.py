"""Reads the commits of the checkouts in which sessions start and turns end."""

from collections.abc import Callable
from pathlib import Path

import redis

from ...config.home import Home
from ...config.logs import without_text
from ...config.settings import Settings
from ...producers.history.due import DueHistory, take_due
from ...producers.history.reading import BATCHES_IN_FLIGHT, HistoryReading, Sender
from ...producers.history.repository import Repository
from ...shared.model.errors import AfterwordError, Unavailable
from ...shared.model.location import Location
from .process import log

# Gives the way to a location's project, or None if nothing of that project may be sent.
SenderFor = Callable[[Location], Sender | None]


class HistoryReader:
    """The loop's step that reads each checkout that is due."""

    def __init__(
        self, home: Home, settings: Settings, sender_for: SenderFor, in_flight: int = BATCHES_IN_FLIGHT
    ) -> None:
        self._home, self._settings, self._sender_for, self._in_flight = home, settings, sender_for, in_flight

    def step(self) -> None:
        try:
            for due in take_due(self._home):
                self._read_or_pass_over(due)
        except (Unavailable, redis.RedisError) as error:
            log.warning("commits will be read again", reason=str(error))

    def _read_or_pass_over(self, due: DueHistory) -> None:
        """Logs and ignores a fault in a repository, which would otherwise end the process at every start."""
        try:
            self._read(due)
        except (Unavailable, redis.RedisError):
            raise
        except Exception as error:
            reason = str(error) if isinstance(error, AfterwordError) else without_text(error)
            log.warning("a repository cannot be read", folder=due.folder, reason=reason)

    def _read(self, due: DueHistory) -> None:
        repository = Repository.at(Path(due.folder))
        if not (self._settings.capture_commits and repository and (send := self._sender_for(due.location))):
            return
        reading = HistoryReading(repository, send, self._settings.commit_limit)
        if not reading.is_paused:
            reading.run(lambda _read, _total: None, self._in_flight)
            if +reading.results:
                log.info("read commits", folder=due.folder, **+reading.results)
