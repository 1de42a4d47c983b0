"""What a person's turn does to the reply before it: whether it goes on, refuses, or picks an option."""

import math
import re

from ..judge.cues import cues_of, strength_of
from ..odds import Features
from .exchanges import SessionExchange, Span, first_sentences, sentence_spans

OPTION_CHARS = 400
_ASKING_CHARS = 300  # from the end of a reply

_OPTION = re.compile(
    r"(?:^[ \t#*-]*|(?<=[:,;.] )|(?<= or ))(?:option )?\(?([1-9a-e])\**[.):]\** ", re.I | re.M
)
_CLAUSE_END = re.compile(r"[.!?;:\n]| - | — |,(?! *(?:and )?\d)|\b(?:but|because|since|then)\b")
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "one": 1, "two": 2, "three": 3, "four": 4}
_PICKING = frozenset(
    """ahead and approach choose do fine for go good great i id is it lets like number ok okay option pick
    please prefer sounds sure take thanks the try use we with yeah yep yes""".split()  # noqa: SIM905
)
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


def options_picked(before: SessionExchange, exchange: SessionExchange) -> list[Span]:
    """Returns where those options stand in the last reply that an answer such as "ok 3" picks."""
    if not (before.report and exchange.is_typed and (picked := _numbers_picked(exchange.opener.text))):
        return []
    options = _options_in(before.report.text)
    return [options[number - 1] for number in picked if number <= len(options)] if len(options) > 1 else []


def _options_in(text: str) -> list[Span]:
    """Returns the items of a text's last numbered or lettered list."""
    marks: list[re.Match[str]] = []
    for mark in _OPTION.finditer(text):
        if (number := _number(mark[1])) == 1:
            marks = [mark]
        elif marks and number == len(marks) + 1:
            marks.append(mark)
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    items = (text[mark.end() : end][:OPTION_CHARS] for mark, end in zip(marks, ends, strict=False))
    lengths = (len(_OPTION_END.split(item)[0].rstrip()) for item in items)
    return [(mark.end(), mark.end() + length) for mark, length in zip(marks, lengths, strict=True)]


def _numbers_picked(answer: str) -> list[int]:
    """Returns the numbers in the first clause that has any, if the answer only picks up to there."""
    if _ANSWERS_EACH.match(answer) or answer.rstrip().endswith("?"):
        return []
    for clause in _CLAUSE_END.split(answer[:200].lower().replace("'", "").replace("’", "")):
        words = re.findall(r"\w+", clause)
        if words[-1:] == ["one"] and len(words) > 1 and words[-2] in _ORDINALS:
            words.pop()  # as in "the second one"
        if not all(word in _PICKING or _number(word) for word in words):
            return []
        if numbers := sorted({_number(word) for word in words} - {0}):
            return numbers
    return []


def _number(word: str) -> int:
    if len(word) == 1:
        return max("123456789".find(word), "abcde".find(word.lower())) + 1
    return _ORDINALS.get(word, 0)
