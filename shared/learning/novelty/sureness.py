"""Whether a newer statement that conflicts with an older one leaves nothing of it standing."""

from . import lexicon
from .pair import LIGHT_VERBS, Pair
from .statement import ParsedStatement, ParsedTerm, TermRole, having, kinds_of, polarities

MAX_LOST_TERMS = 3  # a statement that says more than this besides is not replaced unasked
MAX_REMARK_TERMS = 5  # not counting a reason of this length
MAX_NEW_TERMS = 5  # and one that brings more is too long to be read reliably

_OCCASIONS = frozenset(("before", "after", "when", "whenever", "until", "unless", "if"))


def is_sure(pair: Pair) -> bool:
    """Tells whether all that the older one asks for is overruled, so that nothing is lost with it."""
    remarks = remarks_of(pair.old)
    lost = [term for term in pair.only_old if term.clause not in remarks]
    if len([term for term in lost if not term.kinds]) > MAX_LOST_TERMS or len(pair.only_new) > MAX_NEW_TERMS:
        return False
    if (
        len(pair.only_old) - len(lost) > MAX_REMARK_TERMS
        or _has_another_order(pair, lost)
        or _only_uses_it(pair, lost)
    ):
        return False
    return not (_agree_on_a_denial(pair) or _bans_less(pair, lost) or _is_another_deed(pair, lost))


def remarks_of(statement: ParsedStatement) -> set[int]:
    """Returns the later clauses that give no order, such as a reason without its "because"."""
    clauses = sorted({term.clause for term in statement.claim if term.role is not TermRole.SCOPE})
    return {
        clause
        for clause in clauses[1:]
        if not _is_order([term for term in statement.claim if term.clause == clause])
    }


def _is_order(clause: list[ParsedTerm]) -> bool:
    verbs = [term for term in having(clause, TermRole.VERB) if not term.word.endswith(("ed", "en", "s"))]
    return any(term.denied for term in clause) or bool(verbs and not having(clause, TermRole.SUBJECT))


def _has_another_order(pair: Pair, lost: list[ParsedTerm]) -> bool:
    """As "use npm, and lint before you commit" has, beside "use pnpm"."""
    kinds = kinds_of(pair.new.claim)
    answered = {
        term.clause
        for term in pair.old.claim
        if term.kinds & kinds or (term not in lost and term.stem not in LIGHT_VERBS)
    }
    clauses = {term.clause for term in lost if term.role is not TermRole.SCOPE}
    return bool(answered and clauses - answered)


def _agree_on_a_denial(pair: Pair) -> bool:
    new, old = ({term.stem for term in each.claim if term.denied} for each in (pair.new, pair.old))
    return bool(new & old - LIGHT_VERBS)


def _bans_less(pair: Pair, lost: list[ParsedTerm]) -> bool:
    """As "never open draft PRs" does, beside "open a PR"."""
    affirmed = {term.stem for term in pair.new.claim if not term.denied}
    lifted = {term.clause for term in pair.old.claim if term.denied and term.stem in affirmed - LIGHT_VERBS}
    return any(term.denied and term.clause in lifted and term.role is not TermRole.VERB for term in lost)


def _only_uses_it(pair: Pair, lost: list[ParsedTerm]) -> bool:
    """As "run npm test before pushing" does npm: with another tool, the tests are still to be run."""
    denied = {term.stem for term in pair.new.claim if term.denied}
    fresh = [term for term in having(pair.only_new, TermRole.OBJECT) if not term.denied]
    objects = [term for term in having(lost, TermRole.OBJECT) if not term.kinds and not term.denied]
    if denied & pair.old.stems(TermRole.OBJECT) and any(
        not term.preposition and term.stem not in lexicon.UNITS for term in objects
    ):
        return True
    occasions = [term for term in having(lost, TermRole.SCOPE) if _OCCASIONS & {term.preposition, term.stem}]
    return bool(fresh and occasions)


def _is_another_deed(pair: Pair, lost: list[ParsedTerm]) -> bool:
    """As "don't introduce breaking changes" is, beside "look for breaking changes"."""
    before, after = polarities(pair.old), polarities(pair.new)
    flipped = {stem for stem in before.keys() & after.keys() if before[stem] != after[stem]}
    if flipped & pair.new.stems(TermRole.VERB):  # "don't create a PR, just a commit"
        return any(
            after.get(term.stem) == {term.denied}
            for term in having(pair.old.claim, TermRole.OBJECT)
            if term.clause == 0
        )
    verbs = [
        {term.stem for term in having(each, TermRole.VERB)} - LIGHT_VERBS - lexicon.PLAIN_VERBS
        for each in (lost, pair.only_new)
    ]
    is_open = not flipped and not kinds_of(pair.new.claim) & kinds_of(pair.old.claim)
    orders = {term.clause for term in having(pair.new.claim, TermRole.VERB)} - remarks_of(pair.new)
    return bool(flipped and all(verbs) and not pair.new.announces_change) or (is_open and len(orders) > 1)
