"""Whether a new statement repeats an older one, replaces it, or is about something else."""

import re
from datetime import datetime

from ...text.periods import period_in
from .claims import claim_in
from .pair import LIGHT_VERBS, MAKING_VERBS, SAME_TOPIC, Pair, Relation
from .permissions import effect_of, permission_in
from .reading import read
from .restatements import says_the_same
from .retractions import only_retracts
from .reversals import reversal
from .statement import TermRole, having, is_denial, polarities
from .sureness import is_sure
from .values import new_value
from .wording import MAX_CHARS

RESTATEMENT = 0.85  # a cosine of the default model's vectors
ALIKE = 0.7
EXCEPTION = ". Exception: "  # between a rule and what qualifies it

_REPORTS = re.compile(
    r"^(?:(?:on|in) )?(?:\d{4}|\w+ \d)|\b(?:was|were|took|ran|had|got|hit|\w+[^e]ed) (?:at |about )?\W?\d",
    re.IGNORECASE,
)


def takes_back(new: str, old: str) -> bool:
    """Tells a statement that denies what an older one affirms from one that only gives it a new value."""
    return reversal(Pair(read(new), read(old), 0.0)) is not None


def relate(new: str, old: str, similarity: float | None, *, restatement: float = RESTATEMENT) -> Relation:
    """`similarity` is the cosine of their vectors; without it, wording alone decides."""
    if new.casefold().strip(" .!\n").split() == old.casefold().strip(" .!\n").split():
        return Relation.RESTATES
    if max(len(new), len(old)) > MAX_CHARS or only_retracts(new) or _are_two_reports(new, old):
        return Relation.UNRELATED
    if EXCEPTION in old:  # saying either part again leaves the whole as it is
        rule, *exceptions = old.split(EXCEPTION)
        said_before = any(relate(new, each, None) is Relation.RESTATES for each in exceptions)
        return Relation.RESTATES if said_before else relate(new, rule, None)
    claims = claim_in(new), claim_in(old)
    permission = permission_in(claims[0])
    if permission and not permission_in(claims[1]):
        return effect_of(permission, read(claims[1]))
    whole = Pair(read(new), read(old), similarity or 0.0)
    pair = Pair(read(claims[0]), read(claims[1]), similarity or 0.0)
    if _are_comparable(pair) and (conflict := reversal(pair) or new_value(pair)):
        if conflict is not Relation.SUPERSEDES or is_sure(pair):
            return conflict
        return Relation.UNSURE
    if _are_comparable(whole) and says_the_same(whole, restatement):
        return Relation.RESTATES
    doubtful = _are_comparable(pair) and pair.new.announces_change and pair.similarity >= SAME_TOPIC
    doubtful = doubtful and not (pair.narrows() or pair.new.adds or is_denial(pair.old))
    return Relation.UNSURE if doubtful else Relation.UNRELATED


def may_mean_others(new: str, olds: list[str]) -> list[str]:
    """Returns those that a new value fits alike, as "the db moved" does the staging and the test db."""
    pairs = {old: Pair(read(new), read(old), 0.0) for old in olds}
    vague = [
        old for old, pair in pairs.items() if having(pair.only_old, TermRole.SUBJECT) and not reversal(pair)
    ]
    return vague if len(pairs) > 1 else []


def says_alike(one: str, other: str, similarity: float) -> bool:
    """Tells whether two short requests ask for the same, more loosely than a restatement must."""
    pair = Pair(read(claim_in(one)), read(claim_in(other)), similarity)
    new, old = polarities(pair.new), polarities(pair.old)
    shared = new.keys() & old.keys() - LIGHT_VERBS
    if similarity < ALIKE or not shared or any(new[stem] != old[stem] for stem in shared):
        return False
    # One word tells "never commit without asking" from "never push without asking".
    return all(term.stem in LIGHT_VERBS | MAKING_VERBS for term in pair.only_new + pair.only_old)


def _are_comparable(pair: Pair) -> bool:
    return bool(pair.new.claim and pair.old.claim) and not pair.differ_in_frame()


def _are_two_reports(new: str, old: str) -> bool:
    """Tells whether each says how things were on a date of its own, so that both stay true."""
    now = datetime.now().astimezone()
    ours, theirs = (period_in(text, now) if _REPORTS.search(text) else None for text in (new, old))
    return bool(ours and theirs and ours.start != theirs.start)
