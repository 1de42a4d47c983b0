"""Which faults there are to be, and in what order. It follows from the seed alone."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice, product
from typing import TypeVar

from afterword.shared.model.stages import Stage

VICTIMS = (*(stage.value for stage in Stage), "redis", "supervisor")
INDEXES = ("keywords", "vectors")
DAMAGES = ("flip", "truncate", "zero", "delete")

Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Kill:
    victims: tuple[str, ...]  # each after the first dies while the stack recovers from the one before


@dataclass(frozen=True)
class KillAtStart:
    victim: str  # of the new stack that replaces a killed supervisor's


@dataclass(frozen=True)
class Freeze:
    victim: str
    seconds: float


@dataclass(frozen=True)
class Damage:
    index: str
    how: str


@dataclass(frozen=True)
class Fill:
    seconds: float
    victim: str  # is killed while the disk is full


@dataclass(frozen=True)
class Lull:
    """The agents pause until every pool sleeps. The fault comes then, or while the pools wake."""

    fault: Kill | Freeze | Damage
    waking: bool


Fault = Kill | KillAtStart | Freeze | Damage | Fill | Lull


def plan(
    rng: random.Random,
    *,
    kills: int,
    bursts: Sequence[int],
    starts: int,
    freezes: int,
    damages: int,
    fills: int,
    lulls: int,
    hold: float,
) -> list[Fault]:
    """`bursts` are the numbers of kills that may come together, and `hold` the most seconds of a fault."""
    faults: list[Fault] = []
    victims = islice(_in_turn(rng, VICTIMS), kills)
    while burst := tuple(islice(victims, rng.choice(bursts))):
        faults.append(Kill(burst))
    faults += map(KillAtStart, islice(cycle(("supervisor", "redis", "intake")), starts))
    for victim in islice(_in_turn(rng, VICTIMS), freezes):
        faults.append(Freeze(victim, hold * rng.uniform(0.3, 1)))
    for how, index in islice(product(islice(_in_turn(rng, DAMAGES), damages), INDEXES), damages):
        faults.append(Damage(index, how))
    for victim in islice(_in_turn(rng, VICTIMS), fills):
        faults.append(Fill(hold * rng.uniform(0.7, 1), victim))
    in_lulls = [
        *(Lull(Kill((victim,)), waking) for victim, waking in product(VICTIMS, (False, True))),
        *(Lull(Freeze(victim, hold / 2), waking=False) for victim in ("scrub", "index", "redis")),
        *(Lull(Damage(index, rng.choice(DAMAGES)), waking=False) for index in INDEXES),
    ]
    faults += islice(_in_turn(rng, in_lulls), lulls)
    rng.shuffle(faults)
    return faults


def _in_turn(rng: random.Random, choices: Sequence[Choice]) -> Iterator[Choice]:
    """None comes again before all have come."""
    while True:
        yield from rng.sample(choices, len(choices))
