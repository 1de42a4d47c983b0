"""What some turns are about, and how alike two such topics are."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import add, or_
from typing import TYPE_CHECKING

from ...model.records import Record
from ...text.analysis import is_code_name, query_words
from ..odds import Features
from .exchanges import SessionExchange

if TYPE_CHECKING:  # the dedup pool divides sessions too, and must not load numpy
    from ...embedding.encoders import Vectors

_READ_CHARS = 1_500  # of a turn


@dataclass(frozen=True)
class Topic:
    words: frozenset[str] = frozenset()  # as terms
    names: frozenset[str] = frozenset()  # those of them that name a file or a symbol
    edited: frozenset[str] = frozenset()
    vector: "Vectors | None" = None  # the sum of its turns'

    def __or__(self, other: "Topic") -> "Topic":
        vectors = [each for each in (self.vector, other.vector) if each is not None]
        return Topic(
            self.words | other.words,
            self.names | other.names,
            self.edited | other.edited,
            reduce(add, vectors) if vectors else None,
        )


def telling_turns(exchange: SessionExchange) -> list[Record]:
    """Returns the turns that tell an exchange's topic: what was asked, and what was reported."""
    return [each for each in (exchange.opener, exchange.report) if each]


def topic_in(text: str, vector: "Vectors | None") -> Topic:
    words = query_words(text[:_READ_CHARS])
    names = frozenset(term for term, word in words.items() if is_code_name(word))
    return Topic(frozenset(words), names, vector=vector)


def topic_of(turns: Iterable[Record], vectors: Mapping[str, "Vectors"], edited: Iterable[str] = ()) -> Topic:
    """Takes the vectors of turns by their ids. A turn need not have one."""
    topics = (topic_in(turn.text, vectors.get(turn.id)) for turn in turns)
    return reduce(or_, topics, Topic(edited=frozenset(edited)))


def likeness(one: Topic, other: Topic, label: str) -> Features:
    """Returns measures of how alike two topics are, each named with the label."""
    found = {
        f"(words, {label})": _overlap(one.words, other.words),
        f"(names, {label})": _overlap(one.names, other.names),
        f"(edits, {label})": _overlap(one.edited, other.edited),
    }
    if one.vector is not None and other.vector is not None:
        lengths = math.sqrt(float(one.vector @ one.vector) * float(other.vector @ other.vector))
        found[f"(meaning, {label})"] = float(one.vector @ other.vector / max(lengths, 1e-9))
    return found


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / math.sqrt((1 + len(one)) * (1 + len(other)))
