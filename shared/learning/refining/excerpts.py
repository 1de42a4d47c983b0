"""Cutting a turn and a session down to what a model is shown of them."""

from collections.abc import Sequence

from ...text.excerpt import one_line
from ..closeness import shared_words
from ..judge.typed import typed_paragraphs

TURN_CHARS = 1_200
LEAD_UP_CHARS = 400
RULE_CHARS = 400
RULES_CHARS = 2_000  # of all the rules in one request
DIGEST_CHARS = 3_000
TURNS_CONSIDERED = 60  # for one digest
ASKED_CHARS, ANSWERED_CHARS = 300, 400  # of one turn in a digest


def own_sentences(turn: str) -> list[str]:
    return [sentence for paragraph in typed_paragraphs(turn) for sentence in paragraph]


def around_statements(sentences: Sequence[str], statements: Sequence[str]) -> str:
    """Returns the sentences or, if they are too long, those nearest to the statements picked from them."""
    places = range(len(sentences))
    picked = [max(places, key=lambda at: shared_words(sentences[at], each), default=0) for each in statements]
    nearest_first = sorted(places, key=lambda at: min((abs(at - each) for each in picked), default=at))
    lines = [one_line(each, TURN_CHARS - 1) for each in sentences]
    return "\n".join(lines[at] for at in fitting(lines, nearest_first, TURN_CHARS))


def end_of(reply: str) -> str:
    line = " ".join(reply[-8 * LEAD_UP_CHARS :].split())
    return line if len(line) <= LEAD_UP_CHARS else f"…{line[1 - LEAD_UP_CHARS :]}"


def spread(count: int) -> list[int]:
    """Returns the places in a list with its ends first, and then ever finer steps between them."""
    ends = {0: 2 * count, count - 1: 2 * count, 1: count, count - 2: count}
    return sorted(range(count), key=lambda at: -ends.get(at, at & -at))


def fitting(lines: Sequence[str], preferred: Sequence[int], chars: int) -> list[int]:
    """Returns in order the places of the lines that fit, when they are taken as they are preferred."""
    kept = []
    for at in preferred:
        if len(lines[at]) < chars:
            kept.append(at)
            chars -= len(lines[at]) + 1
    return sorted(kept)
