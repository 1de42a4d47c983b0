"""What a person typed into Claude Code's dialogs, which reaches the model as a call's result."""

import re
from typing import Any

from ..common.answers import questions_in, typed_answer
from ..common.inputs import as_object, object_at

QUESTION_TOOL = "AskUserQuestion"

# The second wording is that for a subagent's call.
_REFUSAL = re.compile(
    r"(?:The user doesn't want to|Permission for this tool use was denied)[^\n]*[Tt]he user said:\n"
)
_APPENDED_NOTE = re.compile(r"\s*Note: The user's next message may contain")
# The client gives these as the user's reason.
_CLIENTS_REASONS = ("Denied via channel ", "Plan being refined via ")
_WISH_TO_CLARIFY = "The user wants to clarify these questions."
_ANSWER_SO_FAR = re.compile(r"^ +(?:Answer|User notes): (.*)", re.MULTILINE)


def typed_answers(name: str, arguments: Any, response: Any) -> list[str]:
    """Returns the typed answers to a call's questions with their notes, and a response to all of them."""
    if name != QUESTION_TOOL:
        return []
    result, typed = as_object(response), []
    for question in questions_in(arguments):
        asked = str(question.get("question"))
        notes = object_at(result, "annotations", asked).get("notes")
        typed.append(typed_answer(question, [object_at(result, "answers").get(asked), notes]))
    if result.get("response") not in object_at(result, "answers").values():
        typed.append(typed_answer(_as_one_question(arguments), [result.get("response")]))
    return typed


def typed_in_refusing(arguments: Any, error: str) -> str:
    """Returns the reason that was given for turning a call down."""
    if not (refusal := _REFUSAL.match(error)):
        return ""
    reason = _APPENDED_NOTE.split(error[refusal.end() :])[0]
    if reason.startswith(_WISH_TO_CLARIFY):
        return typed_answer(_as_one_question(arguments), _ANSWER_SO_FAR.findall(reason))
    return "" if reason.startswith(_CLIENTS_REASONS) else reason


def _as_one_question(arguments: Any) -> dict[str, Any]:
    questions = questions_in(arguments)
    return {"question": " ".join(str(each.get("question")) for each in questions), "options": questions}
