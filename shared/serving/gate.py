"""The evidence that a record needs before a prompt brings it."""

from dataclasses import dataclass

from ..records import Kind, Origin
from ..search.evidence import Evidence


@dataclass(frozen=True)
class Bar:
    """The fewer uncommon words a record shares with the prompt, the closer its meaning must be."""

    by_shared_words: tuple[float, float, float]  # the least similarity with none, one, and two or more
    prompt_words: tuple[int, int, int]  # "commit this" means the same as every other "commit this"


# Somebody chose to say it, and it is short, so what it shares with a prompt is rarely chance.
STATEMENT = Bar((0.5, 0.4, 0.25), (2, 2, 2))
# Sessions and fixes are many and long, and all of one project's sound alike.
HISTORY = Bar((0.75, 0.6, 0.5), (8, 5, 3))
MOSTLY_SHARED, ITS_ALLOWANCE = 0.3, 0.08  # this coverage lowers the bar by so much
WITHOUT_VECTOR = {STATEMENT: 0.2, HISTORY: 0.6}  # the least coverage, with two words


def shortfall(evidence: Evidence, prompt_words: int) -> str | None:
    """Why it does not pass."""
    row, shared = evidence.row, min(len(evidence.words), 2)
    bar = STATEMENT if row["kind"] == Kind.MEMORY and row["origin"] != Origin.OBSERVED else HISTORY
    if evidence.similarity is None:
        passes = shared == 2 and evidence.coverage >= WITHOUT_VECTOR[bar]
    else:
        allowance = ITS_ALLOWANCE * (shared == 2 and evidence.coverage >= MOSTLY_SHARED)
        passes = evidence.similarity >= bar.by_shared_words[shared] - allowance
    if passes:
        return "the prompt says too little" if prompt_words < bar.prompt_words[shared] else None
    if shared == 2:
        return "it shares words, but not the meaning"
    return "it shares fewer than two uncommon words, and is no strong match in meaning"
