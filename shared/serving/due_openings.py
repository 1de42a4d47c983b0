"""Contexts that have begun and not had their opening yet, because no reply has reached them.

The hook imports this when it spools, so it needs only the standard library.
"""

import time
from pathlib import Path

from ...config.home import Home
from ..model.identity import record_id
from ..model.occasion import OPENINGS, Cue, Occasion

_KEPT_SECONDS = 7 * 86_400


def opening_marker(home: Home, occasion: Occasion) -> Path:
    """Returns the file that exists for as long as this context's opening is due."""
    return home.unanswered / record_id(occasion.agent, occasion.session, occasion.subagent)


def note_if_opening(home: Home, occasion: Occasion) -> None:
    """Marks the context's opening as due, if this call begins a context."""
    if occasion.cue in OPENINGS:
        mark_opening_due(home, occasion, repr(occasion.time) if occasion.cue is Cue.COMPACTED else "")


def mark_opening_due(home: Home, occasion: Occasion, compacted_at: str) -> None:
    """Leaves the marker. After a compaction it holds that time, until the query worker has noted it."""
    marker = opening_marker(home, occasion)
    if compacted_at:
        marker.write_text(compacted_at)
    else:
        marker.touch()


def remove_old_markers(home: Home) -> None:
    for marker in home.unanswered.iterdir():
        if time.time() - marker.stat().st_mtime > _KEPT_SECONDS:
            marker.unlink()
