"""Codex's message texts as events, the same from a hook and from a transcript."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ....shared.model.events import Event, EventKind
from ..common.answers import questions_in, typed_answer
from ..common.inputs import as_object, object_at
from ..common.messages import reply_events, tagged
from ..contract import Payload

# The tag of the answers to questions that did not hold up the turn. Only the transcript has their options.
LATE_ANSWERS = "send_user_message_question_reply"

_ADDED = re.compile(
    r"# AGENTS\.md instructions|<(?:environment_context|user_instructions|turn_aborted|skill|user_action"
    r"|subagent_notification|user_shell_command|hook_prompt|goal_context|codex_internal_context"
    rf"|{LATE_ANSWERS})\b"
)
# An editor puts its open files and selection before this heading.
_EDITOR_CONTEXT = re.compile(r"\A# (?:Context from my IDE|Files mentioned).*?^## My request.*?:", re.S | re.M)
_SUMMARY_PREFACE = "Another language model started to solve this problem"
_NOTE = "user_note: "


def user_events(text: str, base: Event) -> Iterator[Event]:
    text = _EDITOR_CONTEXT.sub("", text.strip()).strip()
    if text and not _ADDED.match(text):
        yield replace(base, kind=EventKind.PROMPT, text=text)


def typed_answers(arguments: Any, output: str) -> Iterator[str]:
    """Yields what a person typed in answer to each question, unless it was asked for as a secret."""
    for question in questions_in(as_object(arguments)):
        answers = object_at(output, "answers", str(question.get("id"))).get("answers") or []
        if not (question.get("isSecret") or question.get("is_secret")):
            yield typed_answer(question, (str(each).removeprefix(_NOTE) for each in answers))


def typed_late_answers(text: str, asked: list[Payload]) -> Iterator[str]:
    """Yields what was typed in a message of answers. `asked` is the questions of the session so far."""
    replies = json.loads(tagged(text, LATE_ANSWERS))
    for reply in replies if isinstance(replies, list) else [replies]:
        yield typed_answer({"question": reply.get("question"), "options": asked}, [reply.get("answer")])


def assistant_events(text: str, base: Event) -> Iterator[Event]:
    """Yields the model's reply. A review answers in JSON, which is put into words."""
    review = as_object(text)
    if "overall_explanation" in review:
        findings = map(_finding, review.get("findings") or [])
        text = "\n\n".join((str(review["overall_explanation"]), *findings))
    yield from reply_events(text, base)


def report_events(status: Any, base: Event) -> Iterator[Event]:
    """Yields the last words of finished subagents, from the status of one or of several by id."""
    for each in (status, *as_object(status).values()):
        if isinstance(report := as_object(each).get("completed"), str):
            yield from reply_events(report, replace(base, subagent=True))


def summary_events(text: str, base: Event) -> Iterator[Event]:
    if text := (text.partition("\n")[2] if text.startswith(_SUMMARY_PREFACE) else text).strip():
        yield replace(base, kind=EventKind.SUMMARY, text=text)


def _finding(finding: dict[str, Any]) -> str:
    file = (finding.get("code_location") or {}).get("absolute_file_path")
    return "\n".join(filter(None, (finding.get("title"), file, finding.get("body"))))
