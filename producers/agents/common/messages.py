"""Message texts as events, each marked with whether a person or a machine wrote it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ....shared.model.events import AUTOMATED, Event, EventKind, Route
from ....shared.text.frame import without_injected
from ....shared.text.turns import is_automated, parts_of, without_additions

_CLIENT_NOTICES = (
    *("[Request interrupted by user", "Operation stopped by hook:", "Stop hook feedback:"),
    *("Tool loaded.", "Caveat: The messages"),
)
_HOUSEKEEPING_COMMAND = re.compile(
    r"/(?:exit|quit|clear|compact|model|mcp|login|logout|resume|config|status|cost|context|usage|help|"
    r"permissions|plugin|hooks|doctor|ide|effort|rename|export|rewind)(?:\s|$)"
)
_IMAGE_NOTE = re.compile(r"\[Image: [^\]]*\]")  # the client's, on where an image is kept
_PLAN = "Implement the following plan:"
_AFTER_PLAN = "read the full transcript at:"
_PLAN_FEEDBACK = "\nUser feedback on this plan: "


def typed_text(prompt: str) -> str:
    """Returns what a prompt is answered for, which is nothing unless a person sent it."""
    blank = Event(kind=EventKind.PROMPT, channel=Route.HOOK, agent="", session="", delivery="")
    return typed_prompt(user_events(prompt, blank))


def typed_prompt(events: Iterable[Event]) -> str:
    """Returns the first prompt that a person sent. Its pastes stay, since a pasted error brings its fix."""
    prompts = (without_injected(event) for event in events if event.kind is EventKind.PROMPT)
    return next((parts_of(each.text).typed_first for each in prompts if each and not is_automated(each)), "")


def sent_by(base: Event, *, person: bool) -> Event:
    """Returns the base of a user's turn. What a person says to a subagent is a turn of the session."""
    return replace(base, speaker=None, subagent=False) if person else replace(base, speaker=AUTOMATED)


def user_events(text: str, base: Event) -> Iterator[Event]:
    """Yields what is worth keeping of a user's turn, the same whether a hook or the transcript gives it."""
    text = without_additions(text)
    if text.startswith("<task-notification>"):
        yield from reply_events(tagged(text, "result"), replace(base, subagent=True, speaker=None))
        return
    if text.startswith(("<command-name>", "<command-message>")):
        text = f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip()
    feedback = _feedback_on_plan(text)
    is_notice = text.startswith(_CLIENT_NOTICES) or _IMAGE_NOTE.fullmatch(text)
    if text and not is_notice and not _HOUSEKEEPING_COMMAND.match(text):
        yield replace(base, kind=EventKind.PROMPT, text=text)
    yield from remark_events([feedback], "feedback", sent_by(base, person=True))


def remark_events(remarks: Iterable[str], dialog: str, base: Event) -> Iterator[Event]:
    """Yields as prompts what was typed into a dialog, such as answers or the reason for a refusal."""
    for position, remark in enumerate(filter(None, map(str.strip, remarks))):
        delivery = f"{base.delivery}:{dialog}" + (f":{position}" if position else "")
        yield replace(base, kind=EventKind.PROMPT, delivery=delivery, text=remark)


def reply_events(text: str, base: Event) -> Iterator[Event]:
    if text := text.strip():
        yield replace(base, kind=EventKind.REPLY, text=text)


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rsplit(f"</{tag}>", 1)[0].strip()


def _feedback_on_plan(text: str) -> str:
    """Returns what was typed in approving a plan. It comes last, so the plan's own text cannot pose as it."""
    return text.rpartition(_AFTER_PLAN)[2].partition(_PLAN_FEEDBACK)[2] if text.startswith(_PLAN) else ""
