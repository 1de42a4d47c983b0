"""Contexts that have begun and are still owed their opening, because no reply has reached them yet.

The hook imports this when it spools, so it needs only the standard library.
"""

import time
from pathlib import Path

from ...config.home import Home
from ..identity import record_id

_KEPT_SECONDS = 7 * 86_400


def opening_owed(home: Home, agent: str, session: str, subagent: str = "") -> Path:
    """The file that exists while it is."""
    return home.unanswered / record_id(agent, session, subagent)


def remove_old_unanswered(home: Home) -> None:
    for marker in home.unanswered.iterdir():
        if time.time() - marker.stat().st_mtime > _KEPT_SECONDS:
            marker.unlink()
