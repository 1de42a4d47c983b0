"""Whether a newer statement gives another value where there is room for one."""

from . import lexicon
from .pair import FRAME, LIGHT_VERBS, SAME_TOPIC, Pair, Relation
from .statement import ParsedStatement, ParsedTerm, TermRole, having, kinds_of, predicate_of

_MEANS = frozenset(("with", "via", "through", "by", "as", "under"))


def new_value(pair: Pair) -> Relation | None:
    """Both affirm something of one subject, which has room for only one of the two."""
    fresh = [term for term in having(pair.only_new, TermRole.OBJECT) if not term.denied]
    stale = [term for term in having(pair.only_old, TermRole.OBJECT) if not term.denied]
    if not (fresh and stale) or pair.new.adds or pair.new.is_event or pair.old.is_event:
        return None
    if having(pair.only_new, TermRole.SUBJECT) or pair.is_someone_else():
        return None
    changed = pair.new.announces_change
    kinds = kinds_of(fresh) & kinds_of(stale)
    rest_new, rest_old = (
        [term for term in terms if not term.kinds & kinds and term.stem not in lexicon.UNITS]
        for terms in (fresh, stale)
    )
    if having(pair.only_old, TermRole.SUBJECT) and any(not term.preposition for term in rest_new) and kinds:
        return None  # the new one has its subject as an object: "we rewrote the search service in Go"
    switches = bool(kinds and pair.new.stems(TermRole.VERB) & lexicon.CHANGES)
    switches = switches or (changed and all(term.preposition in ("in", "at") for term in fresh + stale))
    if (
        "number" not in kinds
        and not switches
        and (_one_of_many(pair.new, fresh) or _one_of_many(pair.old, stale))
    ):
        return Relation.UNSURE if changed and kinds else None
    verdict = _rival_values(pair, kinds, rest_new, rest_old) if kinds else _open_values(pair, fresh, stale)
    loses_frame = having(pair.only_old, *FRAME) and not changed
    if verdict and (pair.narrows() or loses_frame):
        return Relation.UNSURE
    return verdict


def _rival_values(
    pair: Pair, kinds: set[str], rest_new: list[ParsedTerm], rest_old: list[ParsedTerm]
) -> Relation | None:
    if rest_new and rest_old:
        return None
    # A number or a day means nothing by itself, so the two must share what it measures.
    shared = (pair.new.stems() & pair.old.stems()) - LIGHT_VERBS - lexicon.UNITS
    if kinds <= {"number", "day", "month", "time of day", "frequency", "colour"} and not shared:
        return Relation.SUPERSEDES if _nothing_else_differs(pair) and pair.new.is_copular else None
    verbs_differ = all(
        {term.stem for term in having(terms, TermRole.VERB)} - LIGHT_VERBS
        for terms in (pair.only_new, pair.only_old)
    )
    if verbs_differ and not shared:
        return None
    if pair.new.announces_change:
        return Relation.SUPERSEDES
    if not shared and kinds <= lexicon.SETTINGS:
        return Relation.UNSURE  # people use several languages and systems
    if verbs_differ and kinds == {"number"} and (rest_new or rest_old):
        return None
    unexplained = (rest_new or rest_old) and not (_share_a_purpose(pair) and "number" not in kinds)
    return Relation.UNSURE if verbs_differ or unexplained else Relation.SUPERSEDES


def _open_values(pair: Pair, fresh: list[ParsedTerm], stale: list[ParsedTerm]) -> Relation | None:
    """For values of no known kind, the sentence must show that there is room for only one."""
    changed = pair.new.announces_change
    shared = (pair.new.stems() & pair.old.stems()) - LIGHT_VERBS
    frame = shared & (pair.new.stems(*FRAME) | pair.old.stems(*FRAME))
    names = _has_name(fresh) and _has_name(stale)
    prepositions = {term.preposition for term in fresh + stale}
    if (predicate := predicate_of(pair.old)) and predicate == predicate_of(pair.new):
        if not prepositions <= lexicon.VALUE_PREPOSITIONS[predicate] and len(prepositions) > 1:
            return None
        if prepositions <= lexicon.VALUE_PREPOSITIONS[predicate] and (names or changed):
            return Relation.SUPERSEDES
    if kinds_of(fresh) and kinds_of(stale) and not (changed and _share_a_purpose(pair)):
        return None
    if changed and not _may_add_a_duty(pair) and (frame or (shared and (names or _same_verb(pair)))):
        if _same_verb(pair) or _share_a_purpose(pair) or frame & lexicon.ATTRIBUTES:
            return Relation.SUPERSEDES
        return Relation.SUPERSEDES if names and len(shared) > 1 else Relation.UNSURE if names else None
    if pair.new.is_copular and pair.old.is_copular and frame:
        subject = having(pair.old.claim, TermRole.SUBJECT)
        has_one = subject and subject[-1].stem in lexicon.ATTRIBUTES
        if (names and (has_one or len(fresh) == len(stale))) or lexicon.stem("favourite") in frame:
            return Relation.SUPERSEDES
        return Relation.UNSURE if has_one and pair.similarity >= SAME_TOPIC else None
    single = len(fresh) == len(stale) == 1
    if _share_a_purpose(pair) and _same_verb(pair) and pair.old.stems(TermRole.VERB) & lexicon.USES:
        tools = all(term.is_name or not term.word.endswith("s") for term in fresh + stale)
        return Relation.SUPERSEDES if tools and (single or names) else Relation.UNSURE
    if len(shared) > 1 and _same_verb(pair) and len(prepositions) == 1 and _has_name(fresh + stale):
        # "Tokens are signed with X": the thing done and what it is done to are the same.
        is_done_to = pair.old.is_passive or not pair.old.stems(TermRole.SUBJECT)
        is_put = pair.old.is_passive and names and prepositions <= {"in", "on", "at"}
        if (is_done_to and prepositions <= _MEANS) or (is_put and not pair.old.stems() & lexicon.USES):
            return Relation.SUPERSEDES
        return Relation.UNSURE if names and "" not in prepositions else None
    return None


def _may_add_a_duty(pair: Pair) -> bool:
    """As "from now on lint before pushing" does: that is how any new rule begins, and duties add up."""
    verbs = pair.old.stems(TermRole.VERB)
    is_order = verbs and not (pair.old.stems(TermRole.SUBJECT) or pair.old.is_personal)
    switches = pair.new.stems(TermRole.VERB) & lexicon.CHANGES - verbs or any(
        term.denied for term in pair.new.claim
    )
    return bool(is_order and not switches)


def _share_a_purpose(pair: Pair) -> bool:
    both = pair.new.stems() & pair.old.stems()
    return any(
        term.role is TermRole.SCOPE and term.preposition in ("for", "as", "to") and term.stem in both
        for term in pair.new.claim + pair.old.claim
    )


def _same_verb(pair: Pair) -> bool:
    new, old = pair.new.stems(TermRole.VERB), pair.old.stems(TermRole.VERB)
    return bool(new & old or (new <= LIGHT_VERBS and old <= LIGHT_VERBS))


def _nothing_else_differs(pair: Pair) -> bool:
    return all(term.kinds for term in pair.only_new + pair.only_old)


def _has_name(terms: list[ParsedTerm]) -> bool:
    return any(term.is_name and not term.stem.isdigit() and "number" not in term.kinds for term in terms)


def _one_of_many(statement: ParsedStatement, values: list[ParsedTerm]) -> bool:
    """Whether its verb takes many such values at once, as "likes" does."""
    verbs = statement.stems(TermRole.VERB) & lexicon.MANY_VALUED - lexicon.ROLES
    is_means = statement.stems(TermRole.OBJECT) > {term.stem for term in values} or statement.is_passive
    return bool(verbs) and not (
        is_means and all(term.kinds and term.preposition in _MEANS for term in values)
    )
