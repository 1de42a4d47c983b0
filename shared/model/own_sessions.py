"""The sessions that Afterword itself starts, when the user's model is their agent run headless.

They are neither captured nor served. Each has three marks, since no one of them reaches every route.
The hook imports this when it spools, so it needs only the standard library.
"""

import re
import secrets
from collections.abc import Iterable, Iterator

from .events import Event, EventKind

OWN_SESSION_VARIABLE = "AFTERWORD_OWN_SESSION"  # producers/hook.py and OpenCode's plugin spell it out too
OPENING_LINE = "This request is from Afterword, which keeps no record of it."

_FOLDER = re.compile(r"/afterword-own-[0-9a-f]{16}/?\Z")


def new_folder_name() -> str:
    return f"afterword-own-{secrets.token_hex(8)}"


def is_own_folder(folder: str | None) -> bool:
    return bool(folder and _FOLDER.search(folder))


def without_own_sessions(events: Iterable[Event]) -> Iterator[Event]:
    """Leaves out the sessions that ran in such a folder, or whose first prompt has the opening line."""
    is_own: dict[str, bool] = {}
    for event in events:
        if event.kind is EventKind.PROMPT and event.session not in is_own:
            is_own[event.session] = f"\n{OPENING_LINE}\n" in f"\n{event.text}"
        if not (is_own.get(event.session) or is_own_folder(event.folder)):
            yield event
