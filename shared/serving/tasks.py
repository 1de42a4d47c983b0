"""What each live session is working on, by its recent prompts. It is kept in memory and never served."""

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..model.hook_calls import HookCall
from ..search.evidence import Findings
from ..store.database import Database

if TYPE_CHECKING:
    from ..embedding.encoders import Vectors

SESSIONS_KEPT = 200
FADING = 0.6  # what is left of a prompt's weight after the next
_TELLING_WORDS = 8  # a prompt with fewer uncommon words counts for less
_WORDS_KEPT = 60


@dataclass(frozen=True)
class Task:
    prompts: int = 0
    words: dict[str, float] = field(default_factory=dict)  # the uncommon ones, with their weights
    direction: "Vectors | None" = None  # as seen from `centre`
    centre: "Vectors | None" = None
    model: str | None = None

    def after(self, findings: Findings) -> "Task":
        """Returns the task once this prompt has been typed too."""
        telling = min(1, len(findings.rarities) / _TELLING_WORDS)
        left = FADING**telling
        words = {word: weight * left for word, weight in self.words.items()} | findings.rarities
        kept = dict(sorted(words.items(), key=lambda each: -each[1])[:_WORDS_KEPT])
        if findings.vector is None or findings.centre is None:
            return Task(self.prompts + 1, kept, self.direction, self.centre, self.model)
        direction = _unit(findings.vector - findings.centre) * max(telling, 1 / _TELLING_WORDS)
        if self.direction is not None and self.model == findings.model:
            direction = direction + left * self.direction
        return Task(self.prompts + 1, kept, direction, findings.centre, findings.model)

    def similarities(self, db: Database, ids: list[str]) -> dict[str, float]:
        """Returns the cosine of each of these records that has a vector."""
        from ..store.vectors import current_model, vectors_by_id  # the dedup pool must not load numpy

        if self.direction is None or self.centre is None or self.model != current_model(db):
            return {}
        direction, vectors = _unit(self.direction), vectors_by_id(db, ids)
        return {each: float(_unit(vector - self.centre) @ direction) for each, vector in vectors.items()}


_tasks: dict[tuple[str | None, str, str], Task] = {}  # the longest idle first
_changing = threading.Lock()  # prompts and calls are answered in different lanes


def task_of(hook_call: HookCall) -> Task:
    return _tasks.get((hook_call.author, hook_call.agent, hook_call.session), Task())


def note_prompt(hook_call: HookCall, findings: Findings) -> None:
    key, task = (hook_call.author, hook_call.agent, hook_call.session), task_of(hook_call).after(findings)
    with _changing:
        _tasks.pop(key, None)
        _tasks[key] = task
        if len(_tasks) > SESSIONS_KEPT:
            del _tasks[next(iter(_tasks))]


def _unit(vector: "Vectors") -> "Vectors":
    unit: Vectors = vector / (float(vector @ vector) ** 0.5 + 1e-9)
    return unit
