"""Gemini CLI's message texts as events, the same from a hook and from a transcript."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ....shared.model.events import Event, EventKind
from ..common.answers import questions_in, typed_answer
from ..common.inputs import object_at
from ..common.messages import reply_events, tagged
from .tools import without_hook_context

_REFERENCED_FILES = "--- Content from referenced files ---"
_ADDED = re.compile(
    r"<session_context>|This is the Gemini CLI\. We are setting up|System: |Please continue\.$"
    r"|Here is (?:the user's|a summary of changes in the user's) editor context"
    r"|I ran the following shell command:|/[\w:-]+(?: \S+){0,2}$|\?$"
)
_STEERING = re.compile(r"User steering update:\s*<user_input>(.*)</user_input>", re.DOTALL)
_ESCAPE = re.compile(r"\\(?=\])|(?<=<)\\(?=/)")  # which the client adds to steering
_PLAN_REJECTED = re.compile(
    r"Plan rejected\. User feedback: (.*?)(?:\n\nThe plan is stored at: |\Z)", re.DOTALL
)
# The client writes these in the model's name.
AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_CANNED = ("Got it. Thanks for the context!", AFTER_SUMMARY)


def user_events(text: str, base: Event) -> Iterator[Event]:
    text = without_hook_context(text).partition(_REFERENCED_FILES)[0].strip()
    if text.startswith(("<state_snapshot>", "<scratchpad>")) and "<state_snapshot>" in text:
        yield from summary_events(text, base)
    elif steering := _STEERING.match(text):
        yield replace(base, kind=EventKind.PROMPT, text=_ESCAPE.sub("", steering[1]).strip())
    elif text and not _ADDED.match(text):
        yield replace(base, kind=EventKind.PROMPT, text=text)


def typed_in_dialog(name: str, arguments: Any, output: str) -> list[str]:
    """Returns what a person typed in answer to a call's questions, or in rejecting its plan."""
    output = without_hook_context(output)
    if name == "ask_user":
        answers, questions = object_at(output, "answers"), enumerate(questions_in(arguments))
        return [typed_answer(question, [answers.get(str(number))]) for number, question in questions]
    rejection = _PLAN_REJECTED.match(output) if name == "exit_plan_mode" else None
    return [rejection[1]] if rejection else []


def summary_events(text: str, base: Event) -> Iterator[Event]:
    if text := tagged(text, "state_snapshot") or text.strip():
        yield replace(base, kind=EventKind.SUMMARY, text=text)


def assistant_events(text: str, base: Event) -> Iterator[Event]:
    if text.strip() not in _CANNED:
        yield from reply_events(text, base)
