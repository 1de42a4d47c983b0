"""Where one subject ends and the next begins, and whether a stretch takes up an earlier one's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from ..odds import Features, Weights, weighed
from .exchanges import SessionExchange
from .moves import move_features, options_picked
from .topics import Topic, likeness, telling_turns, topic_of

if TYPE_CHECKING:
    from ...embedding.encoders import Vectors

GOING_ON_FROM = 0.6  # a chance. Most turns do go on, so an even bar would miss most new subjects.
CLEARLY_REFUSING = 0.7
# A refusal that is parted from its reply leaves that as the outcome. But a bug report sounds like one too.
REFUSAL_GOING_ON_FROM = 0.35
SHORT_CHARS = 160
RECENT = 3  # the exchanges of a stretch that the next is compared with, besides its first
_EARLIER = 20  # the stretches of a session that it may be returning to


@dataclass(frozen=True)
class ReadExchange:
    """An exchange, with what was read from it."""

    exchange: SessionExchange
    asked: Topic
    topic: Topic
    move: Features  # empty for a session's first

    @property
    def is_short(self) -> bool:
        """Tells whether its prompt is too short to refuse something and open a subject too."""
        return len(self.exchange.opener.text) <= SHORT_CHARS


@dataclass
class Subject:
    """The steps of one stretch."""

    steps: list[ReadExchange] = field(default_factory=list)

    @property
    def topic(self) -> Topic:
        return reduce(or_, (step.topic for step in (self.steps[0], *self.steps[1:][-RECENT:])))


def steps_of(exchanges: Sequence[SessionExchange], vectors: Mapping[str, "Vectors"]) -> list[ReadExchange]:
    return [
        read_exchange(each, exchanges[at - 1] if at else None, vectors) for at, each in enumerate(exchanges)
    ]


def read_exchange(
    exchange: SessionExchange, before: SessionExchange | None, vectors: Mapping[str, "Vectors"]
) -> ReadExchange:
    return ReadExchange(
        exchange,
        topic_of([exchange.opener], vectors),
        topic_of(telling_turns(exchange), vectors, exchange.edited),
        move_features(before, exchange) if before else {},
    )


def divide(steps: Sequence[ReadExchange], weights: Weights, refusing: Weights) -> list[Subject]:
    """Returns the stretches. A choice always stays with what it answers, and a short refusal mostly does."""
    subjects: list[Subject] = []
    for at, step in enumerate(steps):
        is_refusal = step.is_short and weighed(refusing, step.move) >= CLEARLY_REFUSING
        bar = REFUSAL_GOING_ON_FROM if is_refusal else GOING_ON_FROM
        if not subjects or not (
            options_picked(steps[at - 1].exchange, step.exchange) is not None
            or weighed(weights, going_on(subjects, step, steps[at + 1 : at + 2])) >= bar
        ):
            subjects.append(Subject())
        subjects[-1].steps.append(step)
    return subjects


def going_on(subjects: Sequence[Subject], step: ReadExchange, following: Sequence[ReadExchange]) -> Features:
    """Returns what tells whether a step goes on with the last of these subjects."""
    current = subjects[-1]
    topic, to_stretch = current.topic, likeness(step.topic, current.topic, "exchange to stretch")
    earlier = [likeness(step.topic, each.topic, "exchange to stretch") for each in subjects[-_EARLIER:-1]]
    return {
        **step.move,
        **to_stretch,
        **likeness(step.asked, current.steps[-1].topic, "prompt to last"),
        **likeness(step.topic, current.steps[-1].topic, "exchange to last"),
        **likeness(following[0].topic if following else step.topic, topic, "next to stretch"),
        **{
            f"(an earlier one is nearer {name})": max([0, *(each.get(name, 0) - value for each in earlier)])
            for name, value in to_stretch.items()
        },
        "(new words)": math.log1p(len(step.asked.words - topic.words)) / 2,
        "(new names)": math.log1p(len(step.asked.names - topic.names)),
        "(steps)": math.log(len(current.steps)) / 2,
    }
