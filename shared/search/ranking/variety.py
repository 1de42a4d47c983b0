"""Choosing hits so that each adds something."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...model.records import Kind, Record
from ..vectors.segments import Ints
from .ranker import Scores

# In the ranker's units, where a good hit is about 5 ahead of a poor one.
FREE_PER_SESSION = 3
SESSION_PENALTY = 0.15  # times the square of how many further hits came from it
SAME_ACTION_PENALTY = 1.0  # for each earlier hit with the same title and outcome
REPEAT_PENALTY = 6.0  # for saying what a better hit has said

_COMPARED_CHARS = 2_000


def crowding(scores: Scores, sessions: Ints) -> Scores:
    """Estimates the penalty that each will take, so that enough other sessions are read to choose from."""
    order = np.lexsort((-scores, sessions))
    ahead = np.empty(len(order))
    ahead[order] = np.arange(len(order)) - np.searchsorted(sessions[order], sessions[order])
    return _session_penalties(ahead)


def varied(records: Sequence[Record], scores: Sequence[float], limit: int) -> list[tuple[int, float]]:
    """Returns the positions of the chosen records, best first, each with the penalty that it took."""
    wordings = [record.text[:_COMPARED_CHARS].lower().strip(" .!\n") for record in records]
    memories = [
        w for record, w in zip(records, wordings, strict=True) if record.kind is Kind.MEMORY and " " in w
    ]
    # A memory speaks for the turn that it came from, even one that scores higher.
    restated = [
        record.kind is Kind.OBSERVATION
        and any(each in wording and 3 * len(each) > len(wording) for each in memories)
        for record, wording in zip(records, wordings, strict=True)
    ]
    sessions, actions = Counter[str | None](), Counter[object]()
    said: set[object] = set()
    crowded: list[float] = _session_penalties(np.arange(len(records), dtype=float)).tolist()

    def penalty(at: int) -> float:
        record = records[at]
        repeats = restated[at] or (record.kind, wordings[at]) in said
        same_action = actions[record.title, record.outcome] if record.tool else 0
        return (
            crowded[sessions[record.session] if record.session else 0]
            + SAME_ACTION_PENALTY * same_action
            + REPEAT_PENALTY * repeats
        )

    chosen: list[tuple[int, float]] = []
    waiting = sorted(range(len(records)), key=lambda at: -scores[at])
    while waiting and len(chosen) < limit:
        best, best_penalty = waiting[0], penalty(waiting[0])
        for at in waiting[1:]:
            if scores[at] <= scores[best] - best_penalty:
                break
            if scores[at] - (taken := penalty(at)) > scores[best] - best_penalty:
                best, best_penalty = at, taken
        waiting.remove(best)
        chosen.append((best, best_penalty))
        sessions[records[best].session] += 1
        actions[records[best].title, records[best].outcome] += 1
        said.add((records[best].kind, wordings[best]))
    return chosen


def _session_penalties(ahead: Scores) -> Scores:
    """Returns the penalties of hits that each have this many better ones from their own session."""
    beyond = np.maximum(0, ahead + 1 - FREE_PER_SESSION)
    return np.asarray(np.minimum(SESSION_PENALTY * beyond**2, REPEAT_PENALTY))
