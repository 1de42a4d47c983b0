"""Writes whose reply never came. When the same write is made again, it is sent with the same key."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ..config.home import Home, write_private
from ..config.settings_file import scrub_patterns
from ..shared.model import identity
from ..shared.model.errors import Unavailable
from ..shared.protocol.envelope import Envelope
from ..shared.protocol.messages import Result
from ..shared.scrub import Scrubber

REPEAT_SECONDS = 3_600  # after which the same write counts as a new one


@contextmanager
def safe_to_repeat(home: Home, envelope: Envelope[Result]) -> Iterator[Envelope[Result]]:
    """Yields the envelope to send. Keys are kept in files, since a new process repeats a command."""
    if _has_recent_notes(home):
        with suppress(FileNotFoundError):
            note = _note_of(home, envelope)
            key = note.read_text()
            note.unlink()  # of two who repeat it at once, only one gets the key
            envelope = replace(envelope, key=key)
    try:
        yield envelope
    except (Unavailable, KeyboardInterrupt):
        with suppress(OSError):
            _folder(home).mkdir(mode=0o700, exist_ok=True)
            write_private(_note_of(home, envelope), envelope.key)
        raise


def _has_recent_notes(home: Home) -> bool:
    for note in list(_folder(home).glob("*")):
        with suppress(FileNotFoundError):
            if time.time() - note.stat().st_mtime > REPEAT_SECONDS:
                note.unlink()
    return any(_folder(home).glob("*"))


def _note_of(home: Home, envelope: Envelope[object]) -> Path:
    """Names the file after the scrubbed write, so that the name cannot confirm a guessed secret."""
    wire = replace(envelope, key="").scrubbed(Scrubber(scrub_patterns(home))).to_wire()
    return _folder(home) / identity.digest(json.dumps(wire, sort_keys=True)).hex()


def _folder(home: Home) -> Path:
    return home.run / "unconfirmed"
