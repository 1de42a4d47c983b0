"""Contexts that have begun and not had their opening yet, because no reply has reached them.

The hook imports this when it spools, so it needs only the standard library.
"""

import time
from pathlib import Path

from ...config.home import Home
from ..model.hook_calls import OPENINGS, HookCall, HookPoint
from ..model.identity import record_id

_KEPT_SECONDS = 7 * 86_400


def opening_marker(home: Home, hook_call: HookCall) -> Path:
    """Returns the file that exists for as long as this context's opening is due."""
    return home.unanswered / record_id(hook_call.agent, hook_call.session, hook_call.subagent)


def note_if_opening(home: Home, hook_call: HookCall) -> None:
    """Marks the context's opening as due, if this call begins a context."""
    if hook_call.point in OPENINGS:
        compacted_at = repr(hook_call.time) if hook_call.point is HookPoint.COMPACTED else ""
        mark_opening_due(home, hook_call, compacted_at)


def mark_opening_due(home: Home, hook_call: HookCall, compacted_at: str) -> None:
    """Leaves the marker. After a compaction it holds that time, until the query worker has noted it."""
    marker = opening_marker(home, hook_call)
    if compacted_at:
        marker.write_text(compacted_at)
    else:
        marker.touch()


def remove_old_markers(home: Home) -> None:
    for marker in home.unanswered.iterdir():
        if time.time() - marker.stat().st_mtime > _KEPT_SECONDS:
            marker.unlink()
