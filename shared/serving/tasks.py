"""What each live session is working on, by its recent prompts. It is kept in memory and never served."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..model.bounded_cache import BoundedCache
from ..model.hook_calls import HookCall
from ..search.evidence import Findings

if TYPE_CHECKING:
    from ..embedding.encoders import Vectors

SESSIONS_KEPT = 200
FADING = 0.6  # what is left of a prompt's weight after the next
_TELLING_WORDS = 8  # a prompt with fewer words counts for less
_TERMS_KEPT = 60


@dataclass(frozen=True)
class Task:
    terms: dict[str, float] = field(default_factory=dict)  # the rarest, with their weights
    direction: "Vectors | None" = None  # as seen from `centre`
    centre: "Vectors | None" = None
    model: str | None = None

    def after(self, findings: Findings) -> "Task":
        """Returns the task once this prompt has been typed too."""
        telling = min(1, len(findings.terms) / _TELLING_WORDS)
        left = FADING**telling
        terms = {term: weight * left for term, weight in self.terms.items()} | findings.terms
        kept = dict(sorted(terms.items(), key=lambda each: -each[1])[:_TERMS_KEPT])
        if findings.vector is None or findings.centre is None:
            return Task(kept, self.direction, self.centre, self.model)
        direction = _unit(findings.vector - findings.centre) * max(telling, 1 / _TELLING_WORDS)
        if self.direction is not None and self.model == findings.model:
            direction = direction + left * self.direction
        return Task(kept, direction, findings.centre, findings.model)

    def similarities(self, vectors: "Mapping[str, Vectors]") -> dict[str, float]:
        """Returns the cosine of each of these vectors, which must be from the task's model."""
        if self.direction is None or self.centre is None or not vectors:
            return {}
        import numpy as np  # the dedup pool imports this module, and must not load it

        seen = np.array(list(vectors.values())) - self.centre
        cosines = seen @ _unit(self.direction) / (np.linalg.norm(seen, axis=1) + 1e-9)
        return dict(zip(vectors, cosines.tolist(), strict=True))


_NO_TASK = Task()
_tasks: BoundedCache[tuple[str | None, str, str], Task] = BoundedCache(SESSIONS_KEPT)


def task_of(hook_call: HookCall) -> Task:
    return _tasks.get((hook_call.author, hook_call.agent, hook_call.session)) or _NO_TASK


def note_prompt(hook_call: HookCall, findings: Findings) -> None:
    _tasks.set((hook_call.author, hook_call.agent, hook_call.session), task_of(hook_call).after(findings))


def _unit(vector: "Vectors") -> "Vectors":
    unit: Vectors = vector / (float(vector @ vector) ** 0.5 + 1e-9)
    return unit
