"""Sequences of commands that a project runs together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...events import ObservationType, Outcome
from ...records import Record
from .purposes import purpose
from .remedies import is_edit
from .runs import run_of
from .shell import Step

MIN_STEPS, MAX_STEPS = 2, 5

_CHORE = re.compile(r"\b(?:(?:make)?migrat\w+|generate|codegen|release|publish|deploy|seed|tidy|alembic)\b")


@dataclass(frozen=True)
class Routine:
    key: str
    steps: tuple[str, ...]
    sources: tuple[Record, ...]
    triggers: tuple[str, ...]


def routines_in(session: Sequence[Record]) -> list[Routine]:
    """The session's longest sequences, each once. One that is part of another is left out."""
    found: dict[tuple[str, ...], Routine] = {}
    for stretch in _stretches(session):
        steps = tuple(stretch)
        if MIN_STEPS <= len(steps) <= MAX_STEPS:
            sources = tuple({record.id: record for record in stretch.values()}.values())
            found.setdefault(steps, Routine(" && ".join(steps), steps, sources, (f"bash:{steps[0]}",)))
    return [
        routine for steps, routine in found.items() if not any(set(steps) < set(other) for other in found)
    ]


def _stretches(session: Sequence[Record]) -> Iterator[dict[str, Record]]:
    """Steps that passed one after another, with no prompt, edit or failure between them."""
    stretch: dict[str, Record] = {}
    for record in session:
        run = run_of(record)
        if record.type == ObservationType.PROMPT or is_edit(record) or (run and run.steps and run.failed):
            yield stretch
            stretch = {}
        elif run and record.outcome is Outcome.SUCCESS:
            for step in filter(_is_routine, run.steps):
                stretch.setdefault(step.stable, record)
    yield stretch


def _is_routine(step: Step) -> bool:
    if purpose(step) == "test" and any(
        word.startswith(("-run", "-k")) or "::" in word for word in step.words
    ):
        return False  # one test, picked for the task at hand
    return bool(purpose(step) or _CHORE.search(" ".join(step.name)))
