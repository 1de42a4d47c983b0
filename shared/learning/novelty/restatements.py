"""Whether a newer statement says what an older one said."""

from . import lexicon
from .pair import FRAME, LIGHT_VERBS, Pair, missing
from .statement import ParsedTerm, TermRole, having, is_denial, polarities, predicate_of


def says_the_same(pair: Pair, restatement: float) -> bool:
    """The more their words differ, the closer their vectors must be. Names and values never may."""
    before, after = polarities(pair.old), polarities(pair.new)
    if any(not before[each] & after[each] for each in before.keys() & after.keys() - LIGHT_VERBS):
        return False
    if _swaps_roles(pair) or is_denial(pair.new) != is_denial(pair.old):
        return False
    added = _weighty(missing(pair.new, pair.old, asides=True))
    dropped = [term for term in _weighty(pair.only_old) if not term.denied or is_denial(pair.old)]
    differing = added + dropped
    if predicate_of(pair.new) and predicate_of(pair.new) == predicate_of(pair.old):
        differing = [term for term in differing if term.stem not in lexicon.ONE_VALUED]
    if len(differing) <= 1 and all(
        term.stem in lexicon.PLAIN_VERBS and term.role is TermRole.VERB for term in differing
    ):
        return pair.new.is_event == pair.old.is_event or pair.similarity >= restatement
    if any(term.is_name or term.kinds for term in added) or having(differing, *FRAME):
        return False
    if not added:
        return pair.similarity >= restatement
    if dropped:
        # Two verbs that the lexicon knows as different words, or "encrypt" and "decrypt", do differ.
        stems = {term.stem for term in differing}
        opposed = stems <= lexicon.VERBS or len({each[-4:] for each in stems}) < len(stems)
        if opposed or len(having(differing, TermRole.VERB)) < len(differing):
            return False
    return len(added) == 1 and pair.similarity >= (1 + restatement) / 2


def _swaps_roles(pair: Pair) -> bool:
    """As in "A calls B" and "B calls A"."""
    new, old = ([term.stem for term in each.claim] for each in (pair.new, pair.old))
    shape_new, shape_old = (
        [(term.role, term.preposition) for term in each.claim] for each in (pair.new, pair.old)
    )
    sources = [
        {term.stem for term in each.claim if term.preposition == "from" and not term.denied}
        for each in (pair.new, pair.old)
    ]
    if (sources[0] ^ sources[1]) & set(new) & set(old):
        return True
    return new != old and sorted(new) == sorted(old) and shape_new == shape_old


def _weighty(terms: list[ParsedTerm]) -> list[ParsedTerm]:
    return [term for term in terms if term.stem not in LIGHT_VERBS]
