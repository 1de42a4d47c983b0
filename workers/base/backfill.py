"""Feeds the pipeline what no hook could send: the spool, and the new rows of live transcripts."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import redis

from ...config.home import Home
from ...config.logs import without_text
from ...producers.agents.registry import database_readers, transcript_readers
from ...producers.delivery.payloads import Item
from ...producers.delivery.spool import read_spool, remove_abandoned_drafts, spooled_files
from ...producers.reading.sqlite_files import in_short_queries, last_change
from ...producers.reading.unpacking import open_bytes
from ...shared.model.errors import Unavailable
from ...shared.model.events import Event
from ...shared.model.own_sessions import without_own_sessions
from ...shared.store.transcripts import Transcript, TranscriptLedger
from .process import log

POLL_SECONDS = 2
# The agent may write a turn's last rows after its hook, or be killed before any hook.
SWEEP_SECONDS = 30
SWEEP_REACH_SECONDS = 24 * 3600
SPOOL_FILES_AT_ONCE = 500
PATIENCE_SECONDS = 60


class Backfill:
    """The loop's step that sends the spool and transcripts. `publish` returns once its items are stored."""

    def __init__(
        self, home: Home, ledger: TranscriptLedger, publish: Callable[[Iterable[Item]], None]
    ) -> None:
        self._home, self._ledger, self._publish = home, ledger, publish
        self._since, self._next_sweep = 0.0, 0.0  # the first sweep covers every session, to undo a crash
        self._read_as_of: dict[str, object] = {}  # for a session in a database: how that stood

    def step(self) -> None:
        try:
            self._drain_spool()
            for transcript in self._ledger.due():
                self._catch_up(transcript)
            if time.monotonic() >= self._next_sweep:
                self._sweep()
        except Unavailable as error:
            log.warning("the backfill will try again", reason=str(error))

    def _sweep(self) -> None:
        remove_abandoned_drafts(self._home)
        for transcript in self._ledger.seen_since(self._since):
            self._catch_up(transcript)
        self._since = time.time() - SWEEP_REACH_SECONDS
        self._next_sweep = time.monotonic() + SWEEP_SECONDS

    def _drain_spool(self) -> None:
        """Sends only the files that are there now, so that busy hooks do not starve the transcripts."""
        waiting = spooled_files(self._home)
        for start in range(0, len(waiting), SPOOL_FILES_AT_ONCE):
            files = waiting[start : start + SPOOL_FILES_AT_ONCE]
            self._publish(item for file in files for item in read_spool(file))
            for file in files:
                file.unlink()

    def _catch_up(self, transcript: Transcript) -> None:
        """Sends a transcript's new rows, its subagents' first, so that it stays due until all is read."""
        companions = []
        with _passing_over(transcript):
            if reader := transcript_readers().get(transcript.agent):
                companions = reader.companions(Path(transcript.path))
        for companion in companions:
            self._read_news(self._ledger.companion(str(companion), transcript))
        self._read_news(transcript)

    def _read_news(self, transcript: Transcript) -> None:
        if transcript.agent in database_readers() and os.path.isfile(os.path.dirname(transcript.path)):
            self._read_database(transcript)
        else:
            self._read_new_rows(transcript)

    def _read_database(self, transcript: Transcript) -> None:
        """Sends what is new of the session that `FILE/SESSION` names."""
        path, resume_at = Path(transcript.path), transcript.resume_at
        with _passing_over(transcript):
            as_of = last_change(path.parent)
            if transcript.due or as_of != self._read_as_of.get(transcript.path):
                with in_short_queries(path.parent) as query:
                    reader = database_readers()[transcript.agent](
                        path.parent, query, partial(_note_damage, transcript)
                    )
                    self._publish_events(transcript, reader.events(path.name, resume_at))
                resume_at, self._read_as_of[transcript.path] = reader.resume_at, as_of
        if transcript.due or resume_at != transcript.resume_at:
            self._ledger.mark_read(transcript, resume_at=resume_at, size=0)

    def _read_new_rows(self, transcript: Transcript) -> None:
        path = Path(transcript.path)
        resume_at, size = transcript.resume_at, transcript.size_read
        with _passing_over(transcript):
            if path.is_file() and (size := path.stat().st_size) != transcript.size_read:
                rewritten = size < transcript.size_read or not _starts_a_line(path, resume_at)
                if transcript.agent in transcript_readers():
                    resume_at = self._publish_rows(transcript, 0 if rewritten else resume_at)
        if transcript.due or size != transcript.size_read:
            self._ledger.mark_read(transcript, resume_at=resume_at, size=size)

    def _publish_rows(self, transcript: Transcript, start: int) -> int:
        path = Path(transcript.path)
        reader = transcript_readers()[transcript.agent](path, partial(_note_damage, transcript))
        with open_bytes(path) as file:
            self._publish_events(transcript, reader.events(file, start))
        return reader.resume_at

    def _publish_events(self, transcript: Transcript, events: Iterable[Event]) -> None:
        kept = without_own_sessions(events)
        self._publish(replace(event, project=transcript.project).to_wire() for event in kept)


def _note_damage(transcript: Transcript, line: int, reason: str) -> None:
    log.info("a transcript row was passed over", path=transcript.path, line=line, reason=reason)


def _starts_a_line(path: Path, offset: int) -> bool:
    with open_bytes(path) as file:
        file.seek(max(0, offset - 1))
        return file.read(1) == b"\n"


@contextmanager
def _passing_over(transcript: Transcript) -> Iterator[None]:
    """Logs and ignores a fault in a transcript, which would otherwise end the intake at every start."""
    try:
        yield
    except (Unavailable, redis.RedisError):
        raise
    except Exception as error:
        log.warning("a transcript cannot be read", path=transcript.path, reason=without_text(error))
