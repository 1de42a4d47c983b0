"""How far a secret is followed from the text that gave it away.

The rules raise a false alarm now and then. Following one everywhere would spoil hundreds of records for
good, so a value is followed only as far as it is unlikely to mean anything else.
"""

import re
from typing import NamedTuple

from ..scrub import HEX, SECRET_FILE, UUID, is_random
from ..scrub.recurrences import is_distinctive

_SHORTEST_HEX_KEY, _COMMIT_ID_CHARS = 32, 40
_RANDOM_CHARS = 16
_UNBROKEN = re.compile(r"[A-Za-z0-9!#$%&*@^~]{8,}={0,2}")  # names, versions and dates have separators
_TOKEN = re.compile(r"[\w+/.!#$%&*@^~-]+={0,2}")


class FoundIn(NamedTuple):
    """Where a secret was found."""

    record: str = ""
    session: str | None = None  # only for a prompt or a tool call, since a reply quotes one of these
    is_tool_call: bool = False


def session_place(session: object) -> str:
    """Names a session so that it cannot be taken for a record's id."""
    return f"session {session}"


def reach_of(value: str, kind: str, source: FoundIn, *, is_alone: bool) -> str | None:
    """Returns the record or the session within which the value is followed, or None for everywhere.

    `is_alone` says that nothing else was found in the same text.
    """
    if re.fullmatch(f"{HEX}|{UUID}", value):
        # A hash that a person pasted, or that a script printed, must stay where a command explains it.
        is_key = source.is_tool_call and len(value) >= _SHORTEST_HEX_KEY and len(value) != _COMMIT_ID_CHARS
        return (source.session if "-" in value else None) if is_key else source.record
    if not _TOKEN.fullmatch(value):
        return source.record
    if is_random(value, _RANDOM_CHARS):
        return None
    # A file of secrets also holds the names of users, models and databases.
    if not (source.session and is_distinctive(value)) or (kind == SECRET_FILE and not is_alone):
        return source.record
    if _UNBROKEN.fullmatch(value):
        return None
    return source.record if "/" in value else source.session
