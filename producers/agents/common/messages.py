"""Message texts as events, without what clients write in a person's name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ....shared.model.events import Event, EventKind, Route
from ....shared.text.frame import without_injected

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
_MACHINE_WRITTEN = re.compile(
    r"<[a-z]+[-_][\w-]+[ >]|Implement the following plan:|This session is being continued|Caveat: The mess"
)


def typed_text(prompt: str) -> str:
    """Returns what a person typed in a prompt, which may be nothing."""
    blank = Event(kind=EventKind.PROMPT, channel=Route.HOOK, agent="", session="", delivery="")
    said = typed_prompt(user_events(prompt, blank))
    return "" if _MACHINE_WRITTEN.match(said) else said


def typed_prompt(events: Iterable[Event]) -> str:
    """Returns the text of the first prompt among the events, without what was injected."""
    prompts = (without_injected(event) for event in events if event.kind is EventKind.PROMPT)
    return next((prompt.text for prompt in prompts if prompt), "")


def user_events(text: str, base: Event) -> Iterator[Event]:
    """Yields what a person wrote in a user turn, the same whether a hook or the transcript gives it."""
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


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rsplit(f"</{tag}>", 1)[0].strip()
