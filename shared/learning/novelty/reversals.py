"""Whether a newer statement takes an older one back."""

from .pair import FRAME, LIGHT_VERBS, SAME_TOPIC, Pair, Relation
from .statement import TermRole, having, polarities


def reversal(pair: Pair) -> Relation | None:
    """One denies what the other affirms."""
    before = polarities(pair.old)
    flipped = [
        term
        for term in pair.new.claim
        if before.get(term.stem) == {not term.denied} and term.stem not in LIGHT_VERBS
    ]
    after = polarities(pair.new)
    flipped = [term for term in flipped if len(after[term.stem]) == 1]
    said = having(pair.old.claim, TermRole.OBJECT) or having(pair.old.claim, TermRole.VERB, TermRole.SUBJECT)
    hits_claim = {term.stem for term in flipped} & {term.stem for term in said}
    if not flipped or (not hits_claim and having(pair.only_old, TermRole.OBJECT)):
        return None
    clauses = {(term.clause, term.denied) for term in flipped}
    beyond = [term for term in pair.only_new if (term.clause, term.denied) in clauses]
    if pair.new.announces_change or pair.similarity >= SAME_TOPIC:
        beyond = [term for term in beyond if term.role is not TermRole.VERB]
    rest = [term for term in pair.only_old if term.role is not TermRole.VERB]
    if beyond and rest:
        return None
    # "We dropped X" holds for whatever used X.
    is_general = (
        pair.new.announces_change
        and not pair.new.is_personal
        and any(term.is_name or term.kinds for term in flipped)
    )
    if having(pair.only_new, TermRole.SUBJECT) or (pair.is_someone_else() and not is_general):
        return Relation.UNRELATED
    if beyond or pair.narrows():
        return Relation.UNSURE
    # A general "use mocks" does not lift "no mocks in integration tests".
    if having(rest, *FRAME) and not pair.new.announces_change and not any(term.denied for term in flipped):
        return Relation.UNSURE
    return Relation.SUPERSEDES
