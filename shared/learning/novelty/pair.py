"""A newer statement beside an older one: what each says that the other does not."""

from enum import StrEnum

from . import lexicon
from .statement import ParsedStatement, ParsedTerm, TermRole, having, kinds_of

SAME_TOPIC = 0.6  # a cosine of the default model's vectors

FRAME = (TermRole.SUBJECT, TermRole.SCOPE)
LIGHT_VERBS = lexicon.USES | lexicon.CHANGES | lexicon.AFFIRMATIONS
MAKING_VERBS = frozenset(map(lexicon.stem, ("add", "write", "put")))


class Relation(StrEnum):
    RESTATES = "restates"
    SUPERSEDES = "supersedes"
    QUALIFIES = "qualifies"  # it makes an exception, and the rest stands
    UNSURE = "unsure"
    UNRELATED = "unrelated"


class Pair:
    def __init__(self, new: ParsedStatement, old: ParsedStatement, similarity: float) -> None:
        self.new, self.old, self.similarity = new, old, similarity
        remarks = _remarks(new, old)
        self.only_new = [term for term in missing(new, old) if term.clause not in remarks]
        self.only_old = missing(old, new)

    def differ_in_frame(self) -> bool:
        """Each has a subject or a scope that the other never mentions."""
        return any(having(self.only_new, role) and having(self.only_old, role) for role in FRAME) or (
            self.narrows() and bool(having(self.only_old, *FRAME))
        )

    def narrows(self) -> bool:
        return bool(having(self.only_new, *FRAME))

    def is_someone_else(self) -> bool:
        """The old one has a subject, and the new one names no part of it."""
        opening = next((term.clause for term in self.old.claim if term.role is not TermRole.SCOPE), 0)
        subject = {term.stem for term in having(self.old.claim, TermRole.SUBJECT) if term.clause == opening}
        return (
            bool(subject)
            and not subject & self.new.stems()
            and not (self.new.announces_change and subject & lexicon.ATTRIBUTES)
        )


def missing(one: ParsedStatement, other: ParsedStatement, *, asides: bool = False) -> list[ParsedTerm]:
    """The terms of one that the other neither has nor implies, as "pnpm" implies "package manager"."""
    known = other.stems()
    known |= {lexicon.stem(word) for kind in kinds_of(other.claim) - {"number"} for word in kind.split()}
    # The 13 of "service 13" is not that of "13 replicas".
    numbers = [term for term in other.terms if term.stem.isdigit()]
    return [
        term
        for term in (one.terms if asides else one.claim)
        if term.stem not in known or _is_another_number(term, numbers)
    ]


def _remarks(new: ParsedStatement, old: ParsedStatement) -> set[int]:
    """The clauses that go on to another subject, as in "use pnpm; installs were slow"."""
    stems, kinds = old.stems() - LIGHT_VERBS, kinds_of(old.claim)
    related = {term.clause for term in new.claim if term.stem in stems or term.kinds & kinds}
    with_subject = {term.clause for term in having(new.claim, TermRole.SUBJECT)}
    return {clause for clause in with_subject - related if related and clause > min(related)}


def _is_another_number(term: ParsedTerm, numbers: list[ParsedTerm]) -> bool:
    peers = {number.stem for number in numbers if number.kinds == term.kinds}
    return term.stem.isdigit() and bool(peers) and term.stem not in peers
