"""Picking, from a stretch's turns, the few sentences that tell how it ended."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, pairwise

from ...model.stretches import Part, Quotation, StretchTurn, Voice
from ...text.compress import title_of
from ...text.excerpt import one_line
from ...text.stop_words import STOP_WORDS
from ...text.turns import parts_of

ASKED_CHARS = 150
SENTENCE_CHARS = 560
GIST_CHARS, SKETCH_CHARS = 700, 600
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
_IDLE_WORDS = STOP_WORDS - {"no", "not", "now"}


@dataclass(frozen=True, eq=False)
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
    openings = (one_line(" ".join(sentences[at:]), ASKED_CHARS) for at in range(len(sentences)))
    return max(openings, key=partial(_share, _endings(about)), default="")


def gist_of(turns: Sequence[StretchTurn]) -> str:
    """Returns a stretch's request and outcome as one short text, by which it is compared."""
    quotations = quotations_from(turns, GIST_CHARS)
    return " ".join([asked_in(turns[0], quotations), *(each.text for each in quotations)])


def sketch_of(turns: Sequence[StretchTurn]) -> str:
    """Returns a stretch's first words and its weightiest sentences. It is quickly made, and never shown."""
    held = (turn for turn in turns if turn.part is not Part.REFUSED)
    sentences = sorted(
        (-weight, turn.text[start:end]) for turn in held for start, end, weight in turn.passages
    )
    return f"{turns[0].text[:ASKED_CHARS]} {' '.join(text for _, text in sentences)[:SKETCH_CHARS]}"


def announces_change(gist: str) -> bool:
    """Tells whether a stretch says that it changes something which was settled before."""
    return bool(_CHANGING.search(gist))


def quotations_from(
    turns: Sequence[StretchTurn], chars: int, about: Collection[str] = (), said: str = ""
) -> list[Quotation]:
    """Returns the sentences that held, in order. Those that have words of `about` are preferred.

    Nothing comes from a reply that was refused, and nothing that speaks of what is `said` already.
    """
    heard, known = _words(said), set[str]()
    left = {each: _words(each.text) for each in _sentences_in(turns, about)}
    left = {each: words for each, words in left.items() if len(words & heard) < _ECHOING * len(words)}
    chosen: list[_Sentence] = []
    while left := {each: words for each, words in left.items() if len(each.text) + _VOICE_CHARS <= chars}:
        news = {each: share for each, words in left.items() if (share := _news(words, known)) > _NEW}
        if not news:
            break
        # Of two that tell the same, the later one held.
        chosen.append(best := max(news, key=lambda each: (each.score * (1 + news[each]), each.place)))
        known |= left.pop(best)
        chars -= len(best.text) + _VOICE_CHARS
    chosen.sort(key=lambda each: each.place)
    return [
        Quotation(voice=voice, text=_joined(list(run)))
        for voice, run in groupby(chosen, lambda each: each.voice)
    ]


def _news(words: set[str], known: set[str]) -> float:
    """Returns the share of the words that are not known. Another number always tells something new."""
    new = words - known
    share = len(new) / len(words)
    return 0.5 if share < 0.5 and any(word[0].isdigit() for word in new) else share


def _sentences_in(turns: Sequence[StretchTurn], about: Collection[str]) -> list[_Sentence]:
    """Returns the sentences that score well enough to be quoted."""
    weights = [0 if each.part is Part.REFUSED else each.weight for each in turns]
    weighty = [at for at, each in enumerate(turns) if each.part is Part.REPLY and weights[at] >= _WEIGHTY]
    least, wanted, found = max(LEAST_SCORE, SHARE_OF_BEST * max(weights, default=0)), _endings(about), []
    for number, turn in enumerate(turns):
        factor, voice = LAST_WORD if number in weighty[-1:] else 1, _VOICES.get(turn.part, Voice.USER)
        for at, (start, end, weight) in enumerate(turn.passages if weights[number] else ()):
            # A match lifts a sentence that tells something, and not the narration around it.
            gain = MATCH_WEIGHT * min(1, 10 * weight)
            if (weight + gain) * factor >= least:
                text = _plain(turn, start, end)
                found.append(
                    _Sentence((number, at), voice, text, (weight + gain * _share(wanted, text)) * factor)
                )
    least = max([least, *(SHARE_OF_BEST * each.score for each in found)])
    return [each for each in found if each.score >= least]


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


def _endings(about: Collection[str]) -> list[str]:
    """Returns the words as they are looked for: in lower case, and of a path only its last part."""
    return [word.lower().rpartition("/")[2] for word in about]


def _share(wanted: list[str], text: str) -> float:
    return sum(map(text.lower().__contains__, wanted)) / max(len(wanted), 2)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower())) - _IDLE_WORDS
