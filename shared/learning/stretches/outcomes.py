"""Picking, from a stretch's turns, the few sentences that tell how it ended."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from ...model.stretches import Part, Quotation, StretchTurn, Voice
from ...text.compress import title_of
from ...text.excerpt import one_line
from ...text.stop_words import STOP_WORDS
from ...text.turns import parts_of

ASKED_CHARS = 150
SENTENCE_CHARS = 560
GIST_CHARS = 700
SHARE_OF_BEST = 0.25  # a sentence that scores less, beside the best, is padding
LEAST_SCORE = 0.05
MATCH_WEIGHT = 0.5  # what a sentence gains from holding all the words that were asked about
LAST_WORD = 1.5  # times the score, in the last reply that settles something; it often sums up the rest
_WEIGHTY = 0.5
_NEW = 0.2  # the least share of a sentence's words that must not be quoted already
_ECHOING = 0.6  # with this share of its words in what is said already, it repeats that or is outdated by it
_VOICE_CHARS = 16

_VOICES = {Part.BRIEF: Voice.PLAN, Part.CHOICE: Voice.CHOSEN, Part.REPLY: Voice.AGENT}
_MARKUP = re.compile(r"\*\*|(?<=\])\([^()\s]{1,300}\)")
_CHANGING = re.compile(
    r"""\b(?:(?<!-)amend|supersed|revis(?:e|ing)|revers(?:e|ing|al)\b|overrul|after\ all|change\ of\ plan
    |changed\ (?:my|our)\ mind|no\ longer\ (?:appl|hold)|we\ (?:had\ )?(?:settled|decided|agreed|said))""",
    re.IGNORECASE | re.VERBOSE,
)
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class _Sentence:
    place: tuple[int, int]  # of its turn, and within that
    voice: Voice
    text: str
    score: float


def asked_in(opener: StretchTurn, quotations: Sequence[Quotation], about: Collection[str] = ()) -> str:
    """Returns what a stretch began with, unless that is quoted: its first words, or those with `about`."""
    if not opener.passages:
        return title_of(parts_of(opener.text).typed_first or opener.text)
    quoted = " ".join(each.text for each in quotations)
    sentences = [
        text for start, end, _ in opener.passages if (text := _plain(opener, start, end)) not in quoted
    ]
    endings = (one_line(" ".join(sentences[at:]), ASKED_CHARS) for at in range(len(sentences)))
    return max(endings, key=lambda ending: _share(about, ending), default="")


def gist_of(turns: Sequence[StretchTurn]) -> str:
    """Returns a stretch's request and outcome as one short text, by which it is compared."""
    quotations = quotations_from(turns, GIST_CHARS)
    return " ".join([asked_in(turns[0], quotations), *(each.text for each in quotations)])


def announces_change(gist: str) -> bool:
    """Tells whether a stretch says that it changes something which was settled before."""
    return bool(_CHANGING.search(gist))


def quotations_from(
    turns: Sequence[StretchTurn], chars: int, about: Collection[str] = (), said: str = ""
) -> list[Quotation]:
    """Returns the sentences that held, in order. Those that have words of `about` are preferred.

    Nothing comes from a reply that was refused, and nothing that speaks of what is `said` already.
    """
    sentences = _sentences_in(turns, about)
    least = SHARE_OF_BEST * max((each.score for each in sentences), default=0)
    heard, known = _words(said), set[str]()
    left = {each: _words(each.text) for each in sentences if each.score >= max(least, LEAST_SCORE)}
    left = {each: words for each, words in left.items() if len(words & heard) < _ECHOING * len(words)}
    chosen: list[_Sentence] = []

    def news(sentence: _Sentence) -> float:
        new = left[sentence] - known
        return max(len(new) / len(left[sentence]), 0.5 * any(word[0].isdigit() for word in new))

    while fitting := [each for each in left if len(each.text) + _VOICE_CHARS <= chars and news(each) > _NEW]:
        # Of two that tell the same, the later one held.
        chosen.append(best := max(fitting, key=lambda each: (each.score * (1 + news(each)), each.place)))
        known |= left.pop(best)
        chars -= len(best.text) + _VOICE_CHARS
    chosen.sort(key=lambda each: each.place)
    return [
        Quotation(voice=voice, text=_joined(list(run)))
        for voice, run in groupby(chosen, lambda each: each.voice)
    ]


def _sentences_in(turns: Sequence[StretchTurn], about: Collection[str]) -> list[_Sentence]:
    weighty = [each for each in turns if each.part is Part.REPLY and each.weight >= _WEIGHTY]
    found = []
    for number, turn in enumerate(turns):
        for at, (start, end, weight) in enumerate(turn.passages if turn.part is not Part.REFUSED else ()):
            text = _plain(turn, start, end)
            # A match lifts a sentence that tells something, and not the narration around it.
            score = weight + MATCH_WEIGHT * _share(about, text) * min(1, 10 * weight)
            score *= LAST_WORD if turn in weighty[-1:] else 1
            found.append(_Sentence((number, at), _VOICES.get(turn.part, Voice.USER), text, score))
    return found


def _plain(turn: StretchTurn, start: int, end: int) -> str:
    return one_line(_MARKUP.sub("", turn.text[start:end]), SENTENCE_CHARS)


def _joined(sentences: list[_Sentence]) -> str:
    """Joins sentences, and marks where something between them is left out."""
    text = sentences[0].text
    for before, sentence in pairwise(sentences):
        follows = sentence.place == (before.place[0], before.place[1] + 1)
        gap = " … " if not follows else " " if text[-1] in ".!?:;" else "; "
        text += gap + sentence.text
    return text


def _share(about: Collection[str], text: str) -> float:
    lowered = text.lower()
    return sum(word.lower().rpartition("/")[2] in lowered for word in about) / max(len(about), 2)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower())) - (STOP_WORDS - {"no", "not", "now"})
