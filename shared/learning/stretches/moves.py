"""What a person's turn does to the reply before it: whether it goes on, refuses, or picks an option."""

import math
import re

from ..judge.cues import cues_of, strength_of
from ..odds import Features
from ..wordings import Span
from .exchanges import SessionExchange, first_sentences, sentence_spans

OPTION_CHARS = 400
_ASKING_CHARS = 300  # from the end of a reply

_OPTION = re.compile(
    r"(?:^[ \t#*-]*|(?<=[:,;.] )|(?<= or ))(?:option )?\(?([1-9a-e])\**[.):]\** ", re.I | re.M
)
_CLAUSE_END = re.compile(
    r"[.!?;:\n]| - | — |(?<=\bno),|,(?! *(?:and )?\d)|\b(?:(?<!anything )but|because|since|then)\b"
)
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "one": 1, "two": 2, "three": 3, "four": 4}
_PICKING = frozenset(
    """ahead and approach choose do fine for go good great i id is it lets like number ok okay option pick
    please prefer sounds sure take thanks the try use we with yeah yep yes""".split()  # noqa: SIM905
)
_DECLINING = frozenset({"no", "not", "dont", "anything", "except", "but"})
_OPTION_END = re.compile(r"\n\s*\n|(?<=[.!])\s+(?=[^.!?\n]*\?)")  # a blank line, or the question that follows
_ANSWERS_EACH = re.compile(r"\s*\w[.):]\s+\S")  # as in "1. yes 2. no"


def wording_of(sentence: str, label: str = "") -> Features:
    cues = cues_of(sentence)
    return dict.fromkeys((label + cue for cue in cues), strength_of(cues))


def move_features(before: SessionExchange, exchange: SessionExchange) -> Features:
    """Returns what tells a turn's move: its wording, the reply before it, and how the agent took it."""
    turn, report = exchange.opener, before.report
    first, *others = first_sentences(turn, 3) or [""]
    ending = sentence_spans(report)[-1:] if report else []
    return {
        **wording_of(" ".join(others), "then: "),
        **wording_of("".join(first_sentences(next(iter(exchange.turns), None))), "taken: "),
        **wording_of("".join(report.text[a:b] for a, b in ending) if report else "", "after: "),
        **wording_of(first),
        "(typed)": exchange.is_typed,
        "(no own words)": not first,
        "(length)": math.log1p(len(turn.text)) / 3,
        "(was asked)": bool(report and "?" in report.text[-_ASKING_CHARS:]),
        "(unanswered)": not report,
        "(pause)": math.log1p(max(0, turn.time.timestamp() - before.ended) / 600) / 2,
    }


def options_picked(before: SessionExchange, exchange: SessionExchange) -> list[Span] | None:
    """Returns where those options stand in the last reply that an answer such as "ok 3" picks.

    There are none if it only declines some, and None if it does not answer a list at all.
    """
    if not (before.report and exchange.is_typed and (numbers := _numbers_in(exchange.opener.text))):
        return None
    options = _options_in(before.report.text)
    if len(options) < 2 or max(numbers) > len(options):
        return None
    return [options[number - 1] for number in sorted(numbers) if numbers[number]]


def _options_in(text: str) -> list[Span]:
    """Returns the items of a text's last numbered or lettered list."""
    marks: list[re.Match[str]] = []
    for mark in _OPTION.finditer(text):
        if (number := _number(mark[1])) == 1:
            marks = [mark]
        elif marks and number == len(marks) + 1:
            marks.append(mark)
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    items = [text[mark.end() : end][:OPTION_CHARS] for mark, end in zip(marks, ends, strict=False)]
    if items and "\n" not in items[0].strip():  # then what follows the last one's line is not part of it
        items[-1] = items[-1].partition("\n")[0]
    lengths = (len(_OPTION_END.split(item)[0].rstrip()) for item in items)
    return [(mark.end(), mark.end() + length) for mark, length in zip(marks, lengths, strict=True)]


def _numbers_in(answer: str) -> dict[int, bool]:
    """Returns the numbers with which an answer begins to pick or decline, each with whether it is picked."""
    numbers: dict[int, bool] = {}
    if _ANSWERS_EACH.match(answer) or answer.rstrip().endswith("?"):
        return numbers
    for clause in _CLAUSE_END.split(answer[:200].lower().replace("'", "").replace("’", "")):
        words = re.findall(r"\w+", clause)
        if words[-1:] == ["one"] and len(words) > 1 and words[-2] in _ORDINALS:
            words.pop()  # as in "the second one"
        if any(numbers.values()) or not all(word in _PICKING | _DECLINING or _number(word) for word in words):
            break
        numbers |= {number: _DECLINING.isdisjoint(words) for word in words if (number := _number(word))}
    return numbers


def _number(word: str) -> int:
    if len(word) == 1:
        return max("123456789".find(word), "abcde".find(word.lower())) + 1
    return _ORDINALS.get(word, 0)
