"""How often, and how nearly, a project's other sessions have said what a sentence says."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...text.analysis import query_words
from ..vector_table import VectorTable
from .claims import claims_in
from .softmax import Matrix

UNLIKE, ALIKE = 0.3, 0.85  # similarities outside this range tell no more than its ends
NEAREST = 12  # sentences that are found by their words, and then compared by meaning


@dataclass(frozen=True)
class Telling:
    """A sentence of another session, beside the one in question."""

    session: int
    text: str
    similarity: float
    shared_words: int


class Hearsay:
    """The sentences that a person has typed in a project, and the statements that were kept of them."""

    def __init__(self) -> None:
        self._sessions: defaultdict[str, set[int]] = defaultdict(set)  # by sentence
        self._sentences: defaultdict[str, set[str]] = defaultdict(set)  # by word
        self.kept: dict[str, str] = {}  # each one's id, by its text
        self.vectors = VectorTable()  # of those, by text

    def hear(self, session: int, turn: str) -> None:
        for claim in claims_in(turn):
            self._note(claim.text, [session])

    def keep(self, record_id: str, text: str, vector: Matrix | None, sessions: Iterable[int]) -> None:
        self._note(text, sessions)
        self.kept[text] = record_id
        if vector is not None:
            self.vectors[text] = vector

    def sharing_words(self, text: str, session: int) -> list[str]:
        """Returns the sentences from outside the session that have the most of its rarer words."""
        rarity: defaultdict[str, float] = defaultdict(float)
        for word in sorted(query_words(text).keys() & self._sentences.keys()):
            weight = 1 / math.log(2 + len(self._sentences[word]))
            for other in self._sentences[word]:
                rarity[other] += weight
        best: list[str] = []
        for _, tied in groupby(sorted(rarity, key=rarity.__getitem__, reverse=True), rarity.__getitem__):
            elsewhere = (each for each in tied if self._sessions[each] != {session})
            best += heapq.nlargest(NEAREST - len(best), elsewhere, key=lambda each: (-len(each), each))
            if len(best) == NEAREST:
                break
        return best

    def tellings(self, text: str, session: int, similarities: Mapping[str, float]) -> list[Telling]:
        """Returns those of the compared sentences that are like it, once for each other session."""
        words = query_words(text).keys()
        return [
            Telling(told_in, other, similarity, len(words & query_words(other).keys()))
            for other, similarity in similarities.items()
            if similarity > UNLIKE
            for told_in in self._sessions[other] - {session}
        ]

    def _note(self, text: str, sessions: Iterable[int]) -> None:
        if text not in self._sessions:
            for word in query_words(text):
                self._sentences[word].add(text)
        self._sessions[text].update(sessions)


def sessions_telling(tellings: Iterable[Telling], similarity: float) -> int:
    return len({each.session for each in tellings if each.similarity >= similarity})


def recurrence(tellings: list[Telling], wording: Callable[[str], float]) -> dict[str, float]:
    """Returns the detector's features. `wording` gives the log-odds of a sentence by its cues."""
    weights = {each.text: min(each.similarity, ALIKE) - UNLIKE for each in tellings}
    return {
        "said before": max(weights.values(), default=0),
        "sessions with its words": math.log1p(
            len({each.session for each in tellings if each.shared_words > 1})
        ),
        # One telling may be worded as a task and the next as a rule.
        "wording of its tellings": sum(weights[each] * (wording(each) + 2) for each in weights)
        / (0.5 + sum(weights.values())),
    }


def cosines(vector: Matrix, others: Matrix, centre: Matrix) -> list[float]:
    """Returns them as seen from the centre, since all that developers type sounds alike."""
    rows = np.vstack([vector, others]) - centre
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9
    return list(map(float, rows[1:] @ rows[0]))


def word_overlaps(text: str, others: list[str]) -> list[float]:
    """Stands in for the cosines while there is no model."""
    words = query_words(text).keys()
    return [len(words & each) / max(1, len(words | each)) for each in map(set, map(query_words, others))]
