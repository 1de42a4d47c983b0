"""Claude Code's message texts as events, for its hooks and its transcripts alike.

The hook imports this when it spools, so it needs only the standard library.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....shared.model.events import Channel, Event, EventKind
from .translation import typed_prompt

AGENT = "claude-code"

# Blocks that the client adds to what a person typed. One left open runs to the end.
_ADDED_BLOCK = re.compile(
    r"^[ \t]*<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics|local-command-\w+)>"
    r".*?(?:</\1>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_CLIENT_NOTICES = ("[Request interrupted by user", "Operation stopped by hook:", "Stop hook feedback:")
_HOUSEKEEPING_COMMAND = re.compile(
    r"/(?:exit|quit|clear|compact|model|mcp|login|logout|resume|config|status|cost|context|usage|help|"
    r"permissions|plugin|hooks|doctor|ide|effort|rename|export|rewind)(?:\s|$)"
)
_SUMMARY_TRAILERS = ("\nIf you need specific details", "\nPlease continue the conv", "\nContinue the conv")
_MACHINE_WRITTEN = re.compile(
    r"<[a-z]+[-_][\w-]+[ >]|Implement the following plan:|This session is being continued|Caveat: The mess"
)


def config_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def transcripts_dir() -> Path:
    return config_dir() / "projects"


def typed_text(prompt: str) -> str:
    """Empty if no person wrote it."""
    blank = Event(kind=EventKind.PROMPT, channel=Channel.HOOK, agent=AGENT, session="", delivery="")
    said = typed_prompt(user_events(prompt, blank))
    return "" if _MACHINE_WRITTEN.match(said) else said


def user_events(text: str, base: Event) -> Iterator[Event]:
    """What a person wrote in a user turn, the same whether a hook or the transcript gives it."""
    text = _ADDED_BLOCK.sub("", text).strip()
    if text.startswith("<task-notification>"):
        yield from reply_events(tagged(text, "result"), replace(base, subagent=True))
        return
    if text.startswith(("<command-name>", "<command-message>")):
        text = f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip()
    if text and not text.startswith(_CLIENT_NOTICES) and not _HOUSEKEEPING_COMMAND.match(text):
        yield replace(base, kind=EventKind.PROMPT, text=text)


def reply_events(text: str, base: Event) -> Iterator[Event]:
    if text := text.strip():
        yield replace(base, kind=EventKind.REPLY, text=text)


def summary_events(text: str, base: Event) -> Iterator[Event]:
    """A compaction's summary, without the different wrappings that hook and transcript give it."""
    if "<summary>" in text:
        text = tagged(text, "summary")
    elif text.startswith("This session is being continued"):
        text = text.partition("\nSummary:")[2] or text.partition("\n")[2]
        for trailer in _SUMMARY_TRAILERS:
            text = text.partition(trailer)[0]
    if text := text.strip():
        yield replace(base, kind=EventKind.SUMMARY, text=text)


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rsplit(f"</{tag}>", 1)[0].strip()
