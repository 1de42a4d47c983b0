"""Whether a new statement repeats an older one, replaces it, or is about something else."""

from enum import StrEnum

from . import lexicon
from .statement import Role, Statement, Term, read
from .wording import MAX_CHARS

# Cosines of the default model's vectors.
RESTATEMENT = 0.85
SAME_TOPIC = 0.6

MAX_TERMS = 40  # a longer note says many things, and one sentence cannot replace it

_FRAME = (Role.SUBJECT, Role.SCOPE)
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
    too_long = max(len(new), len(old)) > MAX_CHARS or len(pair.old.terms) > MAX_TERMS
    if too_long or not pair.new.claim or not pair.old.claim or pair.differ_in_frame():
        return Relation.UNRELATED
    if conflict := pair.reversal() or pair.new_value():
        return conflict
    if pair.says_the_same(close=pair.similarity >= restatement):
        return Relation.RESTATES
    doubtful = pair.new.announces_change and pair.similarity >= SAME_TOPIC and not pair.narrows()
    return Relation.UNSURE if doubtful else Relation.UNRELATED


class _Pair:
    def __init__(self, new: Statement, old: Statement, similarity: float) -> None:
        self.new, self.old, self.similarity = new, old, similarity
        self.only_new, self.only_old = _missing(new, old), _missing(old, new)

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
        if not {term.stem for term in flipped} & {term.stem for term in said}:
            if not flipped or _having(self.only_old, Role.OBJECT):
                return None
        clauses = {(term.clause, term.denied) for term in flipped}
        beyond = [term for term in self.only_new if (term.clause, term.denied) in clauses]
        if self.new.announces_change or self.similarity >= SAME_TOPIC:
            beyond = [term for term in beyond if term.role is not Role.VERB]
        rest = [term for term in self.only_old if term.role is not Role.VERB]
        if beyond and rest:
            return None
        if _having(self.only_new, Role.SUBJECT) or self._is_someone_else():
            return Relation.UNRELATED
        if beyond or self.narrows():
            return Relation.UNSURE
        # "Use mocks" does not lift "no mocks in integration tests", as "never use mocks" would end their use.
        if rest and not self.new.announces_change and not any(term.denied for term in flipped):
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
        verbs = self.new.stems(Role.VERB) | self.old.stems(Role.VERB)
        if verbs & lexicon.MANY_VALUED - lexicon.ROLES and "number" not in kinds and not (changed and kinds):
            return None
        if kinds:
            verdict = self._rival_values(kinds, rest_new, rest_old)
        else:
            verdict = self._open_values(fresh, stale)
        loses_frame = _having(self.only_old, *_FRAME) and not changed
        if verdict and (self.narrows() or loses_frame):
            return Relation.UNSURE
        return verdict

    def says_the_same(self, *, close: bool) -> bool:
        before, after = _polarities(self.old), _polarities(self.new)
        if any(not before[each] & after[each] for each in before.keys() & after.keys() - _LIGHT_VERBS):
            return False
        if self._swaps_roles() or _is_denial(self.new) != _is_denial(self.old):
            return False
        added = [term for term in _missing(self.new, self.old, asides=True) if term.stem not in _LIGHT_VERBS]
        dropped = [term for term in self.only_old if term.stem not in _LIGHT_VERBS and not term.denied]
        dropped += [term for term in self.only_old if term.denied and _is_denial(self.old)]
        if not added and not dropped:
            return True
        if not close or any(term.is_name or term.kinds or term.role is not Role.VERB for term in added):
            return False
        if _having(added, Role.VERB) and _having(dropped, Role.VERB):
            return not {term.stem for term in added + dropped} & lexicon.MANY_VALUED
        return not _having(dropped, *_FRAME)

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
        if self.new.announces_change:
            return Relation.SUPERSEDES
        return Relation.UNSURE if verbs_differ or rest_new or rest_old else Relation.SUPERSEDES

    def _open_values(self, fresh: list[Term], stale: list[Term]) -> Relation | None:
        if _kinds(fresh) and _kinds(stale) and not self.new.announces_change:
            return None
        shared = (self.new.stems() & self.old.stems()) - _LIGHT_VERBS
        frame = shared & (self.new.stems(*_FRAME) | self.old.stems(*_FRAME))
        names = any(term.is_name for term in fresh) and any(term.is_name for term in stale)
        if (predicate := _predicate(self.old)) and predicate == _predicate(self.new):
            if {term.preposition == "as" for term in fresh} != {term.preposition == "as" for term in stale}:
                return None
            placed = all(term.preposition or term.is_name for term in fresh + stale)
            if (names and placed) or self.new.announces_change:
                return Relation.SUPERSEDES
        if self.new.announces_change and frame:
            comparable = (
                names or self._same_verb() or frame & (lexicon.ATTRIBUTES | self.new.stems(Role.SCOPE))
            )
            return Relation.SUPERSEDES if comparable else Relation.UNSURE
        if self.new.is_copular and self.old.is_copular and frame:
            subject = _having(self.old.claim, Role.SUBJECT)
            has_one = subject and (subject[-1].stem in lexicon.ATTRIBUTES or "favourit" in frame)
            if (names and (has_one or len(fresh) == len(stale))) or "favourit" in frame:
                return Relation.SUPERSEDES
            return Relation.UNSURE if has_one and self.similarity >= SAME_TOPIC else None
        chooses = self.new.stems(Role.VERB) & lexicon.USES and self.old.stems(Role.VERB) & lexicon.USES
        purposes = {term.stem for term in self.old.claim if term.preposition in ("for", "as")}
        if chooses and purposes & shared:
            tools = all(term.is_name or not term.word.endswith("s") for term in fresh + stale)
            single = len(fresh) == len(stale) == 1
            return Relation.SUPERSEDES if tools and single else Relation.UNSURE
        if names and frame and self._same_verb():
            placed = {term.preposition for term in fresh} == {term.preposition for term in stale} != {""}
            return Relation.UNSURE if placed else None
        return None

    def _same_verb(self) -> bool:
        new, old = self.new.stems(Role.VERB), self.old.stems(Role.VERB)
        return bool(new & old or (new <= _LIGHT_VERBS and old <= _LIGHT_VERBS))

    def _nothing_else_differs(self) -> bool:
        return all(term.kinds for term in self.only_new + self.only_old)

    def _is_someone_else(self) -> bool:
        """The old one has a subject, and the new one names no part of it."""
        subject = self.old.stems(Role.SUBJECT)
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
        return new != old and sorted(new) == sorted(old) and shape_new == shape_old


def _missing(one: Statement, other: Statement, *, asides: bool = False) -> list[Term]:
    """The terms of one that the other neither has nor implies, as "pnpm" implies "package manager"."""
    known = other.stems()
    known |= {lexicon.stem(word) for kind in _kinds(other.claim) - {"number"} for word in kind.split()}
    return [term for term in (one.terms if asides else one.claim) if term.stem not in known]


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
