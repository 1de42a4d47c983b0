"""Asking a chat model of the user's choosing: at an `endpoint`, or by a `command`."""

from typing import Protocol

from ...model.errors import Unavailable

ANSWER_BYTES = 1 << 20


class Chat(Protocol):
    def answer(self, instructions: str, data: str, seconds: float) -> str:
        """Returns what the model says, or raises NoAnswer."""


class NoAnswer(Unavailable):
    """The message is a clause that gives the cause. It quotes no key, and nothing that was sent or said."""


class UnusableAnswer(NoAnswer):
    """The model can be reached, so a request about something else may yet succeed."""
