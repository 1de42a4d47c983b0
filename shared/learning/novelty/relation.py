"""Whether a new statement repeats an older one, replaces it, or is about something else."""

from enum import StrEnum

from . import lexicon
from .reading import read
from .statement import Role, Statement, Term
from .wording import MAX_CHARS

# Cosines of the default model's vectors.
RESTATEMENT = 0.85
SAME_TOPIC = 0.6

MAX_LOST_TERMS = 6  # a note that says more than this besides is not replaced unasked

_FRAME = (Role.SUBJECT, Role.SCOPE)
_MEANS = frozenset(("with", "via", "through", "by", "as", "under"))
_LIGHT_VERBS = lexicon.USES | lexicon.CHANGES | lexicon.AFFIRMATIONS


class Relation(StrEnum):
    RESTATES = "restates"
    SUPERSEDES = "supersedes"
    UNSURE = "unsure"
    UNRELATED = "unrelated"


def relate(new: str, old: str, similarity: float | None, *, restatement: float = RESTATEMENT) -> Relation:
    """`similarity` is the cosine of their vectors; without it, wording alone decides."""
    if new.casefold().strip(" .!\n").split() == old.casefold().strip(" .!\n").split():
        return Relation.RESTATES
    pair = _Pair(read(new), read(old), similarity or 0.0)
    too_long = max(len(new), len(old)) > MAX_CHARS
    if too_long or not pair.new.claim or not pair.old.claim or pair.differ_in_frame():
        return Relation.UNRELATED
    if conflict := pair.reversal() or pair.new_value():
        loses_much = len([term for term in pair.only_old if not term.kinds]) > MAX_LOST_TERMS
        return Relation.UNSURE if conflict is Relation.SUPERSEDES and loses_much else conflict
    if pair.says_the_same(restatement):
        return Relation.RESTATES
    doubtful = pair.new.announces_change and pair.similarity >= SAME_TOPIC
    doubtful = doubtful and not (pair.narrows() or pair.new.adds or _is_denial(pair.old))
    return Relation.UNSURE if doubtful else Relation.UNRELATED


class _Pair:
    def __init__(self, new: Statement, old: Statement, similarity: float) -> None:
        self.new, self.old, self.similarity = new, old, similarity
        remarks = _remarks(new, old)
        self.only_new = [term for term in _missing(new, old) if term.clause not in remarks]
        self.only_old = _missing(old, new)

    def differ_in_frame(self) -> bool:
        """Each has a subject or a scope that the other never mentions."""
        return any(_having(self.only_new, role) and _having(self.only_old, role) for role in _FRAME) or (
            self.narrows() and bool(_having(self.only_old, *_FRAME))
        )

    def narrows(self) -> bool:
        return bool(_having(self.only_new, *_FRAME))

    def reversal(self) -> Relation | None:
        """One denies what the other affirms."""
        before = _polarities(self.old)
        flipped = [
            term
            for term in self.new.claim
            if before.get(term.stem) == {not term.denied} and term.stem not in _LIGHT_VERBS
        ]
        after = _polarities(self.new)
        flipped = [term for term in flipped if len(after[term.stem]) == 1]
        said = _having(self.old.claim, Role.OBJECT) or _having(self.old.claim, Role.VERB, Role.SUBJECT)
        hits_claim = {term.stem for term in flipped} & {term.stem for term in said}
        if not flipped or (not hits_claim and _having(self.only_old, Role.OBJECT)):
            return None
        clauses = {(term.clause, term.denied) for term in flipped}
        beyond = [term for term in self.only_new if (term.clause, term.denied) in clauses]
        if self.new.announces_change or self.similarity >= SAME_TOPIC:
            beyond = [term for term in beyond if term.role is not Role.VERB]
        rest = [term for term in self.only_old if term.role is not Role.VERB]
        if beyond and rest:
            return None
        # "We dropped X" holds for whatever used X.
        is_general = (
            self.new.announces_change
            and not self.new.is_personal
            and any(term.is_name or term.kinds for term in flipped)
        )
        if _having(self.only_new, Role.SUBJECT) or (self._is_someone_else() and not is_general):
            return Relation.UNRELATED
        if beyond or self.narrows():
            return Relation.UNSURE
        # A general "use mocks" does not lift "no mocks in integration tests".
        if (
            _having(rest, *_FRAME)
            and not self.new.announces_change
            and not any(term.denied for term in flipped)
        ):
            return Relation.UNSURE
        return Relation.SUPERSEDES

    def new_value(self) -> Relation | None:
        """Both affirm something of one subject, which has room for only one of the two."""
        fresh = [term for term in _having(self.only_new, Role.OBJECT) if not term.denied]
        stale = [term for term in _having(self.only_old, Role.OBJECT) if not term.denied]
        if not (fresh and stale) or self.new.adds or self.new.is_event or self.old.is_event:
            return None
        if _having(self.only_new, Role.SUBJECT) or self._is_someone_else():
            return None
        changed = self.new.announces_change
        kinds = _kinds(fresh) & _kinds(stale)
        rest_new, rest_old = (
            [term for term in terms if not term.kinds & kinds and term.stem not in lexicon.UNITS]
            for terms in (fresh, stale)
        )
        if _having(self.only_old, Role.SUBJECT) and any(not term.preposition for term in rest_new) and kinds:
            return None  # the new one has its subject as an object: "we rewrote the search service in Go"
        switches = bool(kinds and self.new.stems(Role.VERB) & lexicon.CHANGES)
        switches = switches or (changed and all(term.preposition in ("in", "at") for term in fresh + stale))
        if (
            "number" not in kinds
            and not switches
            and (_one_of_many(self.new, fresh) or _one_of_many(self.old, stale))
        ):
            return Relation.UNSURE if changed and kinds else None
        verdict = self._rival_values(kinds, rest_new, rest_old) if kinds else self._open_values(fresh, stale)
        loses_frame = _having(self.only_old, *_FRAME) and not changed
        if verdict and (self.narrows() or loses_frame):
            return Relation.UNSURE
        return verdict

    def says_the_same(self, restatement: float) -> bool:
        """The more their words differ, the closer their vectors must be. Names and values never may."""
        before, after = _polarities(self.old), _polarities(self.new)
        if any(not before[each] & after[each] for each in before.keys() & after.keys() - _LIGHT_VERBS):
            return False
        if self._swaps_roles() or _is_denial(self.new) != _is_denial(self.old):
            return False
        added = _weighty(_missing(self.new, self.old, asides=True))
        dropped = [term for term in _weighty(self.only_old) if not term.denied or _is_denial(self.old)]
        differing = added + dropped
        if _predicate(self.new) and _predicate(self.new) == _predicate(self.old):
            differing = [term for term in differing if term.stem not in lexicon.ONE_VALUED]
        if len(differing) <= 1 and all(
            term.stem in lexicon.PLAIN_VERBS and term.role is Role.VERB for term in differing
        ):
            return self.new.is_event == self.old.is_event or self.similarity >= restatement
        if any(term.is_name or term.kinds for term in added) or _having(differing, *_FRAME):
            return False
        if not added:
            return self.similarity >= restatement
        if dropped:
            # Two verbs that the lexicon knows as different words, or "encrypt" and "decrypt", do differ.
            stems = {term.stem for term in differing}
            opposed = stems <= lexicon.VERBS or len({each[-4:] for each in stems}) < len(stems)
            if opposed or len(_having(differing, Role.VERB)) < len(differing):
                return False
        return len(added) == 1 and self.similarity >= (1 + restatement) / 2

    def _rival_values(self, kinds: set[str], rest_new: list[Term], rest_old: list[Term]) -> Relation | None:
        if rest_new and rest_old:
            return None
        # A number or a day means nothing by itself, so the two must share what it measures.
        shared = (self.new.stems() & self.old.stems()) - _LIGHT_VERBS - lexicon.UNITS
        if kinds <= {"number", "day", "month", "time of day", "frequency", "colour"} and not shared:
            return Relation.SUPERSEDES if self._nothing_else_differs() and self.new.is_copular else None
        verbs_differ = all(
            {term.stem for term in _having(terms, Role.VERB)} - _LIGHT_VERBS
            for terms in (self.only_new, self.only_old)
        )
        if verbs_differ and not shared:
            return None
        if self.new.announces_change:
            return Relation.SUPERSEDES
        if not shared and kinds <= lexicon.SETTINGS:
            return Relation.UNSURE  # people use several languages and systems
        if verbs_differ and kinds == {"number"} and (rest_new or rest_old):
            return None
        unexplained = (rest_new or rest_old) and not (self._share_a_purpose() and "number" not in kinds)
        return Relation.UNSURE if verbs_differ or unexplained else Relation.SUPERSEDES

    def _open_values(self, fresh: list[Term], stale: list[Term]) -> Relation | None:
        """For values of no known kind, the sentence must show that there is room for only one."""
        changed = self.new.announces_change
        shared = (self.new.stems() & self.old.stems()) - _LIGHT_VERBS
        frame = shared & (self.new.stems(*_FRAME) | self.old.stems(*_FRAME))
        names = _has_name(fresh) and _has_name(stale)
        prepositions = {term.preposition for term in fresh + stale}
        if (predicate := _predicate(self.old)) and predicate == _predicate(self.new):
            if not prepositions <= lexicon.VALUE_PREPOSITIONS[predicate] and len(prepositions) > 1:
                return None
            if prepositions <= lexicon.VALUE_PREPOSITIONS[predicate] and (names or changed):
                return Relation.SUPERSEDES
        if _kinds(fresh) and _kinds(stale) and not (changed and self._share_a_purpose()):
            return None
        if changed and (frame or (shared and (names or self._same_verb()))):
            if self._same_verb() or self._share_a_purpose() or frame & lexicon.ATTRIBUTES:
                return Relation.SUPERSEDES
            return Relation.SUPERSEDES if names and len(shared) > 1 else Relation.UNSURE if names else None
        if self.new.is_copular and self.old.is_copular and frame:
            subject = _having(self.old.claim, Role.SUBJECT)
            has_one = subject and subject[-1].stem in lexicon.ATTRIBUTES
            if (names and (has_one or len(fresh) == len(stale))) or lexicon.stem("favourite") in frame:
                return Relation.SUPERSEDES
            return Relation.UNSURE if has_one and self.similarity >= SAME_TOPIC else None
        single = len(fresh) == len(stale) == 1
        if self._share_a_purpose() and self._same_verb() and self.old.stems(Role.VERB) & lexicon.USES:
            tools = all(term.is_name or not term.word.endswith("s") for term in fresh + stale)
            return Relation.SUPERSEDES if tools and (single or names) else Relation.UNSURE
        if len(shared) > 1 and self._same_verb() and len(prepositions) == 1 and _has_name(fresh + stale):
            # "Tokens are signed with X": the thing done and what it is done to are the same.
            is_done_to = self.old.is_passive or not self.old.stems(Role.SUBJECT)
            is_put = self.old.is_passive and names and prepositions <= {"in", "on", "at"}
            if (is_done_to and prepositions <= _MEANS) or (is_put and not self.old.stems() & lexicon.USES):
                return Relation.SUPERSEDES
            return Relation.UNSURE if names and "" not in prepositions else None
        return None

    def _share_a_purpose(self) -> bool:
        both = self.new.stems() & self.old.stems()
        return any(
            term.role is Role.SCOPE and term.preposition in ("for", "as", "to") and term.stem in both
            for term in self.new.claim + self.old.claim
        )

    def _same_verb(self) -> bool:
        new, old = self.new.stems(Role.VERB), self.old.stems(Role.VERB)
        return bool(new & old or (new <= _LIGHT_VERBS and old <= _LIGHT_VERBS))

    def _nothing_else_differs(self) -> bool:
        return all(term.kinds for term in self.only_new + self.only_old)

    def _is_someone_else(self) -> bool:
        """The old one has a subject, and the new one names no part of it."""
        opening = next((term.clause for term in self.old.claim if term.role is not Role.SCOPE), 0)
        subject = {term.stem for term in _having(self.old.claim, Role.SUBJECT) if term.clause == opening}
        return (
            bool(subject)
            and not subject & self.new.stems()
            and not (self.new.announces_change and subject & lexicon.ATTRIBUTES)
        )

    def _swaps_roles(self) -> bool:
        """As in "A calls B" and "B calls A"."""
        new, old = ([term.stem for term in each.claim] for each in (self.new, self.old))
        shape_new, shape_old = (
            [(term.role, term.preposition) for term in each.claim] for each in (self.new, self.old)
        )
        sources = [
            {term.stem for term in each.claim if term.preposition == "from" and not term.denied}
            for each in (self.new, self.old)
        ]
        if (sources[0] ^ sources[1]) & set(new) & set(old):
            return True
        return new != old and sorted(new) == sorted(old) and shape_new == shape_old


def _missing(one: Statement, other: Statement, *, asides: bool = False) -> list[Term]:
    """The terms of one that the other neither has nor implies, as "pnpm" implies "package manager"."""
    known = other.stems()
    known |= {lexicon.stem(word) for kind in _kinds(other.claim) - {"number"} for word in kind.split()}
    # The 13 of "service 13" is not that of "13 replicas".
    numbers = [term for term in other.terms if term.stem.isdigit()]
    return [
        term
        for term in (one.terms if asides else one.claim)
        if term.stem not in known or _is_another_number(term, numbers)
    ]


def _remarks(new: Statement, old: Statement) -> set[int]:
    """The clauses that go on to another subject, as in "use pnpm; installs were slow"."""
    stems, kinds = old.stems() - _LIGHT_VERBS, _kinds(old.claim)
    related = {term.clause for term in new.claim if term.stem in stems or term.kinds & kinds}
    with_subject = {term.clause for term in _having(new.claim, Role.SUBJECT)}
    return {clause for clause in with_subject - related if related and clause > min(related)}


def _is_another_number(term: Term, numbers: list[Term]) -> bool:
    peers = {number.stem for number in numbers if number.kinds == term.kinds}
    return term.stem.isdigit() and bool(peers) and term.stem not in peers


def _weighty(terms: list[Term]) -> list[Term]:
    return [term for term in terms if term.stem not in _LIGHT_VERBS]


def _has_name(terms: list[Term]) -> bool:
    return any(term.is_name and not term.stem.isdigit() and "number" not in term.kinds for term in terms)


def _one_of_many(statement: Statement, values: list[Term]) -> bool:
    """Whether its verb takes many such values at once, as "likes" does."""
    verbs = statement.stems(Role.VERB) & lexicon.MANY_VALUED - lexicon.ROLES
    is_means = statement.stems(Role.OBJECT) > {term.stem for term in values} or statement.is_passive
    return bool(verbs) and not (
        is_means and all(term.kinds and term.preposition in _MEANS for term in values)
    )


def _having(terms: list[Term], *roles: Role) -> list[Term]:
    return [term for term in terms if term.role in roles]


def _kinds(terms: list[Term]) -> set[str]:
    return {kind for term in terms for kind in term.kinds}


def _polarities(statement: Statement) -> dict[str, set[bool]]:
    found: dict[str, set[bool]] = {}
    for term in statement.claim:
        found.setdefault(term.stem, set()).add(term.denied)
    return found


def _is_denial(statement: Statement) -> bool:
    return all(term.denied for term in statement.claim if term.role is not Role.SCOPE)


def _predicate(statement: Statement) -> str | None:
    """The name of its verb, if that takes one value at a time."""
    for term in statement.claim:
        if term.stem == "mov" and not _kinds(statement.claim):
            return "live"
        if term.stem in lexicon.ONE_VALUED and (term.role is Role.VERB or term.word in ("job", "name")):
            return lexicon.ONE_VALUED[term.stem]
    return None
