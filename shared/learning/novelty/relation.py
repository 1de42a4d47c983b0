"""Whether a new statement repeats an older one, replaces it, or is about something else."""

from .pair import SAME_TOPIC, Pair, Relation
from .reading import read
from .restatements import says_the_same
from .reversals import reversal
from .statement import is_denial
from .values import new_value
from .wording import MAX_CHARS

RESTATEMENT = 0.85  # a cosine of the default model's vectors
MAX_LOST_TERMS = 6  # a note that says more than this besides is not replaced unasked


def takes_back(new: str, old: str) -> bool:
    """Tells a statement that denies what an older one affirms from one that only gives it a new value."""
    return reversal(Pair(read(new), read(old), 0.0)) is not None


def relate(new: str, old: str, similarity: float | None, *, restatement: float = RESTATEMENT) -> Relation:
    """`similarity` is the cosine of their vectors; without it, wording alone decides."""
    if new.casefold().strip(" .!\n").split() == old.casefold().strip(" .!\n").split():
        return Relation.RESTATES
    pair = Pair(read(new), read(old), similarity or 0.0)
    too_long = max(len(new), len(old)) > MAX_CHARS
    if too_long or not pair.new.claim or not pair.old.claim or pair.differ_in_frame():
        return Relation.UNRELATED
    if conflict := reversal(pair) or new_value(pair):
        loses_much = len([term for term in pair.only_old if not term.kinds]) > MAX_LOST_TERMS
        return Relation.UNSURE if conflict is Relation.SUPERSEDES and loses_much else conflict
    if says_the_same(pair, restatement):
        return Relation.RESTATES
    doubtful = pair.new.announces_change and pair.similarity >= SAME_TOPIC
    doubtful = doubtful and not (pair.narrows() or pair.new.adds or is_denial(pair.old))
    return Relation.UNSURE if doubtful else Relation.UNRELATED
