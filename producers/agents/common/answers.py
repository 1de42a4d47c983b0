"""What a person typed in answer to an agent's questions. An option that they chose is the agent's wording."""

from collections.abc import Iterable
from typing import Any

from ..contract import Payload

_CLIENTS_OPTIONS = ("Yes", "No", "Other", "None of the above", "Unanswered", "(notes only)")
_SEPARATOR = ", "  # between the choices, where several may be made


def questions_in(arguments: Any) -> list[Payload]:
    questions = arguments.get("questions") if isinstance(arguments, dict) else None
    return [each for each in questions if isinstance(each, dict)] if isinstance(questions, list) else []


def typed_answer(question: Payload, answers: Iterable[object]) -> str:
    """Returns the typed ones of a question's answers and notes under the quoted question, or nothing.

    The question tells a reader what is meant, and the scrubber whether the answer is a secret.
    """
    offered = sorted({*_CLIENTS_OPTIONS, *_texts_in(question)} - {""}, key=len, reverse=True)
    typed = [_without_choices(each.strip(), offered) for each in answers if isinstance(each, str)]
    asked = " ".join(str(question.get("question") or question.get("message") or "").split())
    said = "\n".join(dict.fromkeys(filter(None, typed)))
    return f"> {asked}\n{said}" if asked and said else said


def _without_choices(answer: str, offered: list[str]) -> str:
    """Returns what follows the options that were chosen. "No, use uv" begins with none of them."""
    if answer in offered:
        return ""
    for option in offered:
        if option not in _CLIENTS_OPTIONS and answer.startswith(option + _SEPARATOR):
            return _without_choices(answer.removeprefix(option + _SEPARATOR), offered)
    return answer


def _texts_in(value: Any) -> list[str]:
    """Returns every text in a question, since each agent keeps its options under other names."""
    if isinstance(value, dict | list):
        return [
            text
            for each in (value.values() if isinstance(value, dict) else value)
            for text in _texts_in(each)
        ]
    return [value.strip()] if isinstance(value, str) else []
