"""What this server has done, so that a form acts once and an act can be undone. It is never written down."""

import secrets
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass

from ...shared.model.errors import InvalidInput
from ...shared.protocol.curating import Curated

Answer = dict[str, str | list[str]]

KEPT = 200  # answers, and as many steps


@dataclass(frozen=True)
class UndoStep:
    done: Curated
    notice: str


class Journal:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._answers: dict[str, Answer] = {}
        self._steps: dict[str, UndoStep] = {}

    def once(self, name: str, act: Callable[[], Answer]) -> Answer:
        """Acts, unless that was done under this name, and returns the answer. Acts take turns."""
        with self._lock:
            if name not in self._answers:
                self._answers = dict([*self._answers.items(), (name, act())][-KEPT:])
            return self._answers[name]

    def add(self, step: UndoStep) -> str:
        name = secrets.token_hex(8)
        self._steps = dict([*self._steps.items(), (name, step)][-KEPT:])
        return name

    def step(self, name: str) -> UndoStep:
        if name not in self._steps:
            raise InvalidInput("That can no longer be undone.")
        return self._steps[name]

    def drop(self, name: str) -> None:
        del self._steps[name]

    def drop_all_about(self, ids: Collection[str]) -> None:
        """Drops the steps that hold these records' words."""
        for name, step in list(self._steps.items()):
            if any(each.id in ids for each in step.done.changes):
                self.drop(name)
