"""A session's turns by subject."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

from ...model.bounded_cache import BoundedCache
from ..stretches.dividing import ReadExchange, divide, read_exchange
from ..stretches.exchanges import SessionExchange, exchanges_in
from ..stretches.weights import shipped_weights
from .turns import WorkTurn

STEPS_KEPT = 300
OWN_SUBJECT_WORDS = 5  # with fewer, a prompt may lean on the one before it

_ADDS = re.compile(r"\W*(?:also|and|but)\b", re.IGNORECASE)
_TEST_OR_SUFFIX = re.compile(r"^test_|[._](?:test|spec)\b|\.\w+$")

_steps = BoundedCache[object, ReadExchange](STEPS_KEPT)


def subjects_of(turns: Sequence[WorkTurn], openers: Collection[str] = ()) -> list[list[WorkTurn]]:
    """Returns the session's stretches, parted and joined further by the files that each changed.

    Without the `openers` of stored stretches it is divided now, and by words alone, which needs no model.
    """
    stretches: list[list[WorkTurn]] = []
    openers = openers or _openers(turns)
    for turn in turns:
        is_opener = turn.is_plan or (turn.prompt is not None and turn.prompt.id in openers)
        if not stretches or is_opener or _changes_something_else(stretches[-1], turn):
            stretches.append([])
        stretches[-1].append(turn)
    subjects = stretches[:1]
    for stretch in stretches[1:]:
        if opener_of(stretch).is_telling and not _goes_on(subjects[-1], stretch):
            subjects.append(stretch)
        else:
            subjects[-1] += stretch
    return subjects


def opener_of(subject: Sequence[WorkTurn]) -> WorkTurn:
    """Returns the first turn that names a subject before the work began, or else the one that says most."""
    began = next((at for at, each in enumerate(subject) if each.has_changes), len(subject))
    asking = subject[: began + 1]
    telling = next((each for each in asking if each.is_telling), None)
    return telling or max(reversed(asking), key=lambda each: (len(each.topics), len(each.asked)))


def _openers(turns: Sequence[WorkTurn]) -> set[str]:
    """Returns the ids of the turns that begin a stretch."""
    if len(turns) == 1:
        return set()
    exchanges = exchanges_in([record for each in turns for record in each.observations])
    weights = shipped_weights()
    steps = [_step_of(each, before) for before, each in zip([None, *exchanges], exchanges, strict=False)]
    stretches = divide(steps, weights.going_on_by_words, weights.refusing)
    return {each.steps[0].exchange.opener.id for each in stretches}


def _step_of(exchange: SessionExchange, before: SessionExchange | None) -> ReadExchange:
    """Reads an exchange only once, though a live session is divided again whenever it has grown."""
    turns = (turn for each in (before, exchange) if each for turn in (each.opener, *each.turns))
    key = (tuple((turn.id, turn.time, turn.text) for turn in turns), tuple(exchange.edited))
    step = _steps.get(key) or read_exchange(exchange, before, {})
    _steps.set(key, step)
    return step


def _changes_something_else(before: Sequence[WorkTurn], turn: WorkTurn) -> bool:
    """Tells whether a request shares neither a word nor a file with the changes before it."""
    if not (turn.files and len(turn.topics) >= OWN_SUBJECT_WORDS and (changed := _stems(before))):
        return False
    return changed.isdisjoint(_stems([turn])) and not any(turn.topics & each.topics for each in before)


def _goes_on(before: Sequence[WorkTurn], stretch: Sequence[WorkTurn]) -> bool:
    """Tells whether a stretch adds to the changes before it, which are not committed."""
    changed = _stems(list(takewhile(lambda each: not each.has_commit, reversed(before))))
    if not changed or stretch[0].is_plan:
        return False
    return bool(_ADDS.match(stretch[0].asked) or changed & _stems(stretch))


def _stems(turns: Sequence[WorkTurn]) -> set[str]:
    """Returns names that the edited files share with their tests. Every subject may touch the documents."""
    files = {file for each in turns for file in each.files}
    names = (file.rpartition("/")[2].lower() for file in files if not file.endswith(".md"))
    return {_TEST_OR_SUFFIX.sub("", name) for name in names} or files
