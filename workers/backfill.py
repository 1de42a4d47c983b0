"""Feeds the pipeline what no hook could send: the spool, and the new rows of live transcripts."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import redis

from ..config.logs import without_text
from ..producers.jsonl import open_bytes
from ..producers.publisher import Publisher
from ..producers.readers import READER_OF_AGENT
from ..producers.spool import read_spool, remove_abandoned_drafts, spooled_files
from ..shared import keys
from ..shared.errors import Unavailable
from ..shared.store import transcripts
from ..shared.store.database import Database, open_database
from ..shared.store.transcripts import Transcript
from .runtime import Runtime, log

POLL_SECONDS = 2
# The agent may write a turn's last rows after its hook, or be killed before any hook.
SWEEP_SECONDS = 30
SWEEP_REACH_SECONDS = 24 * 3600
SPOOL_FILES_AT_ONCE = 500
_PATIENCE_SECONDS = 60


class Backfill:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def run(self) -> None:
        db = open_database(self._runtime.home.database)
        since, next_sweep = 0.0, 0.0  # the first sweep covers every session, to undo a crash
        while True:
            try:
                self._drain_spool()
                for transcript in transcripts.due_transcripts(db):
                    self._catch_up(db, transcript)
                if time.monotonic() >= next_sweep:
                    remove_abandoned_drafts(self._runtime.home)
                    for transcript in transcripts.transcripts_seen_since(db, since):
                        self._catch_up(db, transcript)
                    since, next_sweep = time.time() - SWEEP_REACH_SECONDS, time.monotonic() + SWEEP_SECONDS
            except Unavailable as error:
                log.warning("the backfill will try again", reason=str(error))
            self._runtime.redis.blpop([keys.CATCH_UP], POLL_SECONDS)

    def _publisher(self) -> Publisher:
        return Publisher(self._runtime.redis, urgent=True, patience=_PATIENCE_SECONDS)

    def _drain_spool(self) -> None:
        while files := spooled_files(self._runtime.home)[:SPOOL_FILES_AT_ONCE]:
            publisher = self._publisher()
            for file in files:
                for item in read_spool(file):
                    publisher.add(item)
            publisher.finish()
            for file in files:
                file.unlink()

    def _catch_up(self, db: Database, transcript: Transcript) -> None:
        """Subagents first, so that a transcript stays due until all of its session is read."""
        companions = []
        with _passing_over(transcript):
            if reader := READER_OF_AGENT.get(transcript.agent):
                companions = reader.companions(Path(transcript.path))
        for companion in companions:
            self._read_new_rows(db, transcripts.note_companion(db, str(companion), transcript.session))
        self._read_new_rows(db, transcript)

    def _read_new_rows(self, db: Database, transcript: Transcript) -> None:
        path = Path(transcript.path)
        resume_at, size = transcript.resume_at, transcript.size_read
        with _passing_over(transcript):
            if path.is_file() and (size := path.stat().st_size) != transcript.size_read:
                rewritten = size < transcript.size_read or not _starts_a_line(path, resume_at)
                if transcript.agent in READER_OF_AGENT:
                    resume_at = self._publish(transcript, 0 if rewritten else resume_at)
        if transcript.due or size != transcript.size_read:
            transcripts.mark_read(db, transcript, resume_at=resume_at, size=size)

    def _publish(self, transcript: Transcript, start: int) -> int:
        path = Path(transcript.path)

        def on_damage(line: int, reason: str) -> None:
            log.info(
                "a transcript row was passed over", path=str(path), after_byte=start, line=line, reason=reason
            )

        reader, publisher = READER_OF_AGENT[transcript.agent](path, on_damage), self._publisher()
        with open_bytes(path) as file:
            for event in reader.events(file, start):
                publisher.add(replace(event, project=transcript.project).to_wire())
        publisher.finish()
        return reader.resume_at


def _starts_a_line(path: Path, offset: int) -> bool:
    with open_bytes(path) as file:
        file.seek(max(0, offset - 1))
        return file.read(1) == b"\n"


@contextmanager
def _passing_over(transcript: Transcript) -> Iterator[None]:
    """A transcript stays due across restarts, so one that ended the intake would do so for ever."""
    try:
        yield
    except (Unavailable, redis.RedisError):
        raise
    except Exception as error:
        log.warning("a transcript cannot be read", path=transcript.path, reason=without_text(error))
