"""What each turn of a stretch did, and how likely each of its sentences is to belong in the outcome."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import pairwise

from ...model.events import ObservationType
from ...model.records import Record
from ...model.stretches import Part, StretchTurn, WeighedSpan
from ...text.analysis import query_words
from ..odds import Features, Weights, weighed
from ..wordings import Span
from .dividing import ReadExchange
from .exchanges import is_dialog, sentence_spans
from .moves import options_picked, wording_of
from .topics import telling_turns
from .weights import StretchWeights

REFUSING_FROM = ACCEPTING_FROM = 0.5  # chances. A lesser one still lowers the weight of the reply before.
DOUBTING_FROM = 0.2  # a short turn with this chance of being a refusal
CORRECTION_WEIGHT = 0.35  # the least, of what the person said in refusing something
REQUEST_SETTLES_FROM = 0.6  # the weight from which a request is itself a decision
_NUMBER = re.compile(r"(?<![\w#.:/-])\d")


@dataclass(frozen=True)
class Reaction:
    """The chances that a person's turn refuses the reply before it, and that it accepts it."""

    refuses: float = 0
    accepts: float = 0


@dataclass(frozen=True)
class ReadTurn:
    """A turn with its part, and the features of each of its sentences."""

    record: Record
    part: Part
    sentences: list[tuple[Span, Features]]

    def passages(self, weights: Weights) -> list[WeighedSpan]:
        if self.part is Part.CHOICE and not is_dialog(self.record):
            return [WeighedSpan(*span, 1) for span, _ in self.sentences]
        return [WeighedSpan(*span, round(weighed(weights, features), 3)) for span, features in self.sentences]


def weighed_turns(steps: Sequence[ReadExchange], weights: StretchWeights) -> list[StretchTurn]:
    """Returns a stretch's turns in order. What follows a doubted reply weighs as much as that."""
    reactions = reactions_in(steps, weights.refusing, weights.accepting)
    turns = {
        each.record.id: StretchTurn(
            id=each.record.id,
            part=each.part,
            text=each.record.text,
            passages=each.passages(weights.belonging),
        )
        for each in read_turns(steps, reactions)
    }
    for (before, step), reaction in zip(pairwise(steps), reactions[1:], strict=True):
        doubted, answer = before.exchange.report, turns[step.exchange.opener.id]
        if answer.part is Part.REFUSAL:
            least = CORRECTION_WEIGHT
        elif doubted and reaction.refuses >= DOUBTING_FROM and step.is_short:
            least = 0 if turns[doubted.id].part is Part.CHOICE else turns[doubted.id].weight
        else:
            continue
        for turn in telling_turns(step.exchange):
            turns[turn.id] = _lifted(turns[turn.id], least)
    return list(turns.values())


def how_settled(turns: Sequence[StretchTurn]) -> float:
    """Returns how surely a stretch settled something. A mere request, or one that had no answer, did not."""
    opener, *others = turns
    weights = [each.weight for each in others if each.part is not Part.REFUSED]
    counts = opener.part is Part.REPLY or (others and opener.weight >= REQUEST_SETTLES_FROM)
    return max([*weights, opener.weight if counts else 0])


def reactions_in(steps: Sequence[ReadExchange], refusing: Weights, accepting: Weights) -> list[Reaction]:
    """Returns one for each step of a stretch. Its first answers nothing that is in the stretch."""
    return [
        Reaction(weighed(refusing, step.move), weighed(accepting, step.move))
        if at and step.exchange.is_typed
        else Reaction()
        for at, step in enumerate(steps)
    ]


def read_turns(steps: Sequence[ReadExchange], reactions: Sequence[Reaction]) -> Iterator[ReadTurn]:
    """Yields every turn of a stretch, in order."""
    typed: set[str] = set()  # the words that the person has brought up so far
    for at, (step, reaction) in enumerate(zip(steps, reactions, strict=True)):
        exchange, answer = step.exchange, reactions[at + 1] if at + 1 < len(steps) else Reaction()
        later = frozenset().union(*(each.topic.words for each in steps[at + 1 :][-5:]))
        of_exchange = {
            "first": at == 0,
            "last": at == len(steps) - 1,
            "to come": math.log(len(steps) - at) / 2,
            "refuses": reaction.refuses,
            "accepts": reaction.accepts,
            "refusals before": max(each.refuses for each in reactions[: at + 1]),
            "refusals after": max((each.refuses for each in reactions[at + 1 :]), default=0),
            "edited": bool(exchange.edited),
            "replies": math.log1p(len(exchange.turns)) / 3,
        }
        for turn in (exchange.opener, *exchange.turns):
            is_report, spans = turn is exchange.report, sentence_spans(turn)
            part = _part_of(turn, reaction, answer if is_report else Reaction())
            if is_report and at + 1 < len(steps):
                chosen = options_picked(exchange, steps[at + 1].exchange)
                part, spans = (part, spans) if chosen is None else (Part.CHOICE, chosen)
            of_turn = of_exchange | {
                "": 1,
                "is refused": answer.refuses,
                "is accepted": answer.accepts,
                "sentences": math.log1p(len(spans)) / 2,
            }
            echoes = {"the request": steps[0].asked.words, "the person": typed, "later turns": later}
            speaker = "report" if is_report else turn.type
            yield ReadTurn(turn, part, list(_sentences(turn.text, spans, speaker, of_turn, echoes)))
            if turn is exchange.opener and at:
                typed |= step.asked.words


def files_of(steps: Sequence[ReadExchange]) -> dict[str, float]:
    """Returns the files that a stretch edited or spoke of, each with its share of the attention."""
    exchanges = [step.exchange for step in steps]
    opened = {file for exchange in exchanges for file in (*exchange.edited, *exchange.read)}
    named = [file for each in exchanges for turn in (each.opener, *each.turns) for file in turn.files]
    known = opened.union(named)
    counts = Counter(file for exchange in exchanges for file in set(exchange.edited))
    for name in named:
        whole = [file for file in known if file.endswith(f"/{name}") and not file.startswith(("/", "~"))]
        counts[whole[0] if len(whole) == 1 and name not in opened else name] += 1
    return {file: count / counts.total() for file, count in counts.items()}


def _lifted(turn: StretchTurn, least: float) -> StretchTurn:
    """Gives a turn's two weightiest sentences at least this weight."""
    best = sorted(turn.passages, key=lambda each: -each.weight)[:2]
    passages = [
        each._replace(weight=max(each.weight, least)) if each in best else each for each in turn.passages
    ]
    return replace(turn, passages=passages)


def _part_of(turn: Record, reaction: Reaction, answer: Reaction) -> Part:
    if turn.type == ObservationType.REPLY:
        return Part.REFUSED if answer.refuses >= REFUSING_FROM else Part.REPLY
    if turn.type != ObservationType.PROMPT:
        return Part.CHOICE if is_dialog(turn) else Part.BRIEF
    if reaction.refuses >= REFUSING_FROM:
        return Part.REFUSAL
    return Part.ACCEPTANCE if reaction.accepts >= ACCEPTING_FROM else Part.REMARK


def _sentences(
    text: str,
    spans: list[Span],
    speaker: str,
    of_turn: Features,
    echoes: Mapping[str, Set[str]],
) -> Iterator[tuple[Span, Features]]:
    for at, (start, end) in enumerate(spans):
        sentence = text[start:end].replace("**", "")
        words = query_words(sentence).keys()
        own = of_turn | {
            "opens": at == 0,
            "closes": at == len(spans) - 1,
            "place": math.log1p(at) / 2,
            "words": math.log1p(len(words)) / 2,
            "numbers": math.log1p(len(_NUMBER.findall(sentence))),
            "asks": sentence.endswith("?"),
            "leads in": sentence.endswith(":"),
            **{f"echoes {name}": len(words & heard) / (2 + len(words)) for name, heard in echoes.items()},
        }
        features = {f"({whose} {name})": value for name, value in own.items() for whose in (speaker, "any")}
        yield (start, end), features | wording_of(sentence)
