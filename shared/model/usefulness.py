"""What ratings say of a record, and how that moves it among the relevant ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

Z = 1.96
WELL_RATED = 3  # ratings
UNRATED_WEIGHT = 0.5  # a proven record counts up to three times an unrated one
SINKING = 0.25  # what each time that it misled multiplies its weight by
WITHHELD_FROM = 2  # times that it misled


class Rating(StrEnum):
    CITED = "cited"
    SHAPED = "shaped"
    IGNORED = "ignored"
    MISLED = "misled"
    OVERLOOKED = "overlooked"  # it applied, and the agent should have used it


USEFUL = (Rating.CITED, Rating.SHAPED, Rating.OVERLOOKED)


def wilson_lower_bound(useful: int, total: int) -> float:
    """Returns the least share of successes that the counts make plausible, after Wilson (1927)."""
    if not useful:
        return 0
    share = useful / total
    spread = Z * math.sqrt((share * (1 - share) + Z**2 / (4 * total)) / total)
    return (share + Z**2 / (2 * total) - spread) / (1 + Z**2 / total)


@dataclass(frozen=True)
class Tally:
    total: int = 0
    useful: int = 0
    misled: int = 0  # since it last helped, or the user edited or confirmed it

    @property
    def usefulness(self) -> float:
        return wilson_lower_bound(self.useful, self.total)

    @property
    def weight(self) -> float:
        """Returns what the record's relevance is multiplied by, which is 1 if it has no ratings."""
        return (1 + self.usefulness / UNRATED_WEIGHT) * SINKING ** min(self.misled, 4)

    @property
    def withheld(self) -> bool:
        return self.misled >= WITHHELD_FROM


def fill_slots(contenders: Sequence[tuple[float, Tally]], slots: int) -> list[tuple[int, bool]]:
    """Returns the positions of the best contenders, each with whether it has the slot kept for a new one.

    Without that slot a new memory could never earn the ratings that it needs to compete.
    """
    order = sorted(range(len(contenders)), key=lambda at: -contenders[at][0] * contenders[at][1].weight)
    new = [at for at in order if contenders[at][1].total < WELL_RATED and not contenders[at][1].misled]
    chosen = [(at, False) for at in order[:slots]]
    if new and slots > 1 and new[0] not in order[:slots]:
        chosen[-1] = (new[0], True)
    return chosen
