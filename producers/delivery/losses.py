"""Counting the hook events that died with Redis, from the marks that they left."""

import math
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...config.home import Home
from ...shared.store.transcripts import TranscriptLedger
from ..agents.registry import database_readers, transcript_readers

COUNTED_DAYS = 30


class Mark(NamedTuple):
    """The file that a hook left for an event which was only in memory."""

    path: Path
    left_at: float
    transcript: bytes  # a checksum of its name


def count_lost(home: Home, ledger: TranscriptLedger | None, *, stack_runs: bool) -> int:
    """Counts the events that went into a Redis which is gone, were not stored, and are in no transcript."""
    marks = _marks_before(home, _redis_began(home) if stack_runs else math.inf)
    readable = _readable_transcripts(ledger) if ledger and marks else set()
    return sum(mark.transcript not in readable for mark in marks)


def tidy_marks(home: Home, ledger: TranscriptLedger) -> None:
    """Removes the marks of events that a transcript brings back, and of those that were lost long ago."""
    if marks := _marks_before(home, _redis_began(home)):
        readable, long_ago = _readable_transcripts(ledger), time.time() - COUNTED_DAYS * 86_400
        for mark in marks:
            if mark.transcript in readable or mark.left_at < long_ago:
                mark.path.unlink(missing_ok=True)


def _redis_began(home: Home) -> float:
    """Returns when Redis made its socket. An older mark is of an event that this Redis never held."""
    with suppress(FileNotFoundError):
        return home.socket.stat().st_mtime
    return math.inf


def _marks_before(home: Home, moment: float) -> list[Mark]:
    marks = []
    for path in home.unstored.glob("*"):
        with suppress(FileNotFoundError):  # its event has just been stored
            if (left_at := path.stat().st_mtime) < moment:
                marks.append(Mark(path, left_at, path.read_bytes()))
    return marks


def _readable_transcripts(ledger: TranscriptLedger) -> set[bytes]:
    """Returns the checksums of their paths, and of the sessions' ids, for payloads that name no path."""
    names: set[str] = set()
    for each in ledger.seen_since(0):
        path, reader = Path(each.path), transcript_readers().get(each.agent)
        is_file = reader and os.path.isfile(path) and reader.holds_results(path)
        if is_file or (each.agent in database_readers() and os.path.isfile(path.parent)):
            names |= {each.path, path.stem, path.parent.name}
    return set(map(transcript_checksum, names - {""}))


def transcript_checksum(path: str) -> bytes:
    """Gives what producers/hook.py writes into a mark, which has no hash function to import."""
    return b"%d" % (int.from_bytes(os.fsencode(path)[-40:]) % (2**61 - 1))
