"""Gemini CLI's message texts as events, the same from a hook and from a transcript."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ....shared.model.events import Event, EventKind
from ..common.messages import reply_events, tagged
from .tools import without_hook_context

_REFERENCED_FILES = "--- Content from referenced files ---"
_ADDED = re.compile(
    r"<session_context>|This is the Gemini CLI\. We are setting up|System: |Please continue\.$"
    r"|Here is (?:the user's|a summary of changes in the user's) editor context"
    r"|I ran the following shell command:|/[\w:-]+(?: \S+){0,2}$|\?$"
)
# The client writes these in the model's name.
AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_CANNED = ("Got it. Thanks for the context!", AFTER_SUMMARY)


def user_events(text: str, base: Event) -> Iterator[Event]:
    text = without_hook_context(text).partition(_REFERENCED_FILES)[0].strip()
    if text.startswith(("<state_snapshot>", "<scratchpad>")) and "<state_snapshot>" in text:
        yield from summary_events(text, base)
    elif text and not _ADDED.match(text):
        yield replace(base, kind=EventKind.PROMPT, text=text)


def summary_events(text: str, base: Event) -> Iterator[Event]:
    if text := tagged(text, "state_snapshot") or text.strip():
        yield replace(base, kind=EventKind.SUMMARY, text=text)


def assistant_events(text: str, base: Event) -> Iterator[Event]:
    if text.strip() not in _CANNED:
        yield from reply_events(text, base)
