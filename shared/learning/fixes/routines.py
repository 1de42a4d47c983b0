"""Sequences of commands that a project runs together."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...model.events import ObservationType, Outcome
from ...model.records import Record
from ...text.excerpt import one_line
from ...text.shell import WHOLE_PROJECT, Step
from .diffs import is_edit
from .purposes import purpose
from .runs import run_of

MIN_STEPS, MAX_STEPS = 2, 5

_Stretch = dict[str, tuple[Step, Record]]

_JOINT = " && "
_ORDER = ("format", "lint", "build", "test")
_PICKS = re.compile(r"^-(?:run|k)\b|::|/\w[^/]*/|\w\.\w{2,3}$")
_CHORE = re.compile(r"\b(?:(?:make)?migrat\w+|generate|codegen|release|publish|deploy|seed|tidy|alembic)\b")


@dataclass(frozen=True)
class Routine:
    key: str
    steps: tuple[str, ...]
    sources: tuple[Record, ...]
    triggers: tuple[str, ...]


def routines_in(session: Sequence[Record]) -> list[Routine]:
    """Returns the session's longest routines, each once. One that is part of another is left out."""
    found: dict[frozenset[str], Routine] = {}
    for stretch in _stretches(session):
        if MIN_STEPS <= len(stretch) <= MAX_STEPS:
            found.setdefault(frozenset(stretch), _routine(stretch))
    return [routine for steps, routine in found.items() if not any(steps < other for other in found)]


def prevailing(sessions_by_key: Mapping[str, int]) -> list[str]:
    """Returns the keys of a project's routines, keeping of several variants the one that is run most."""
    steps = {key: set(key.split(_JOINT)) for key in sessions_by_key}
    kept: list[str] = []
    for key in sorted(steps, key=lambda key: (-sessions_by_key[key] * len(steps[key]), key)):
        if all(
            len(steps[key] & steps[other]) * 2 < min(len(steps[key]), len(steps[other])) for other in kept
        ):
            kept.append(key)
    return kept


def routine_wording(steps: Sequence[str]) -> dict[str, str]:
    """Returns the title and the text in which a routine is remembered."""
    listed = ", then ".join(f"`{step}`" for step in steps)
    return {
        "title": one_line(f"Usual sequence: {', '.join(steps)}", 100),
        "text": f"These commands are usually run together, in this order: {listed}.",
    }


def _routine(stretch: _Stretch) -> Routine:
    steps = [step for step, _ in stretch.values()]
    if all(map(purpose, steps)):  # checks are run in any order, and are one routine for all that
        steps.sort(key=lambda step: (_ORDER.index(purpose(step)), step.usual))
    usual = tuple(step.usual for step in steps)
    sources = tuple({record.id: record for _, record in stretch.values()}.values())
    return Routine(_JOINT.join(usual), usual, sources, (f"bash:{steps[0].stable}",))


def _stretches(session: Sequence[Record]) -> Iterator[_Stretch]:
    """Yields the steps that passed one after another, with no prompt, edit or failure between them."""
    stretch: _Stretch = {}
    for record in session:
        run = run_of(record)
        if record.type == ObservationType.PROMPT or is_edit(record) or (run and run.steps and run.failed):
            yield stretch
            stretch = {}
        elif run and record.outcome is Outcome.SUCCESS:
            for step in filter(_is_routine, run.steps):
                stretch.setdefault(step.usual, (step, record))
    yield stretch


def _is_routine(step: Step) -> bool:
    if purpose(step) is None:
        return bool(_CHORE.search(" ".join(step.name)))
    # A check of one package or one test was picked for the task at hand.
    return not any(_PICKS.search(word) for word in step.arguments if word not in WHOLE_PROJECT)
