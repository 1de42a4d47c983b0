"""Contexts that have begun and are still owed their opening, because no reply has reached them yet.

The hook imports this when it spools, so it needs only the standard library.
"""

import time
from pathlib import Path

from ...config.home import Home
from ..model.identity import record_id
from ..model.occasion import OPENINGS, Cue, Occasion

_KEPT_SECONDS = 7 * 86_400


def opening_owed(home: Home, occasion: Occasion) -> Path:
    """The file that exists while it is."""
    return home.unanswered / record_id(occasion.agent, occasion.session, occasion.subagent)


def owe_opening(home: Home, occasion: Occasion) -> None:
    """After a compaction the file holds its time, until the query worker has noted that."""
    if occasion.cue in OPENINGS:
        note_owed(home, occasion, repr(occasion.time) if occasion.cue is Cue.COMPACTED else "")


def note_owed(home: Home, occasion: Occasion, compacted_at: str) -> None:
    marker = opening_owed(home, occasion)
    marker.write_text(compacted_at) if compacted_at else marker.touch()


def remove_old_unanswered(home: Home) -> None:
    for marker in home.unanswered.iterdir():
        if time.time() - marker.stat().st_mtime > _KEPT_SECONDS:
            marker.unlink()
