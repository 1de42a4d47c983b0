"""Sentences that announce a change so plainly that they need no other evidence of being meant to last."""

import re

from ..limits import expiry_of
from .claims import claim_in
from .pair import Relation
from .permissions import only_waives, permission_in
from .reading import read
from .relation import relate, takes_back
from .statement import TermRole, having

_CHANGED = (
    r"switched|moved|migrated|changed|renamed|upgraded|downgraded|bumped|raised|lowered|increased|reduced"
)
# The person's own decision, which may also end something.
_DECIDED = re.compile(
    rf"""\bwe(?:'ve|\ have)?\ (?:just\ |now\ )?
        (?:{_CHANGED}|dropped|replaced|stopped|went\ back|no\ longer|now\ \w+)\b
    |\b(?:we|i)(?:'re|\ are|'m|\ am)\s
        (?:back\ (?:on|to)|(?:switch|mov|go)ing\ (?:back\ )?to\ (?!\w+\ (?:the|a|it)\b))
    |\b(?:we(?:'re|\ are)?\ us(?:e|ing)|i\ prefer|we\ \w+\ (?:with|on))\b.*\ (?:now|again)\b
    |\bno\ longer\ (?:needed|required)\b|(?:\bnot|n't)\ (?:needed|required)\ any\ ?more\b
    |(?:^|\bwe\ )(?:don'?t|do\ not)\ .*\ any\ ?more\b|(?:^|actually,?\ )(?:scrap|ditch|forget)\b
    |\b(?:from\ now\ on|going\ forward|changed\ my\ mind|change\ of\ plans?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
# A report, which can give a new value. "The logs are gone now" ends no rule about logs.
_REPORTED = re.compile(
    rf"\b(?:{_CHANGED}) (?:\S+ ){{0,4}}to\b|\b(?:is|are) now\b|\w now (?:runs?|lives?|uses?|listens?|goes)\b"
    r"|\b(?:is|are|runs|lives|uses|listens)\b[^,]*(?<! right)(?<! for) now\W*(?:$|,)",
    re.IGNORECASE,
)
_SECOND_THOUGHT = re.compile(r"^actually\b|\bgo back to\b", re.IGNORECASE)  # which must name what is to be
MAX_TERMS = 10  # in a longer sentence, the words that announce a change may be about something else


def announces_change(sentence: str) -> bool:
    claim = claim_in(sentence)
    is_marked = any(each.search(claim) for each in (_DECIDED, _REPORTED, _SECOND_THOUGHT))
    if not (is_marked or permission_in(claim)):
        return False
    return len(read(claim).claim) <= MAX_TERMS and expiry_of(sentence, 0.0) is None


def change_to(sentence: str, old: str) -> Relation | None:
    """Returns SUPERSEDES or QUALIFIES if a sentence that announces a change surely changes the older one."""
    relation, claim = relate(sentence, old, None), claim_in(sentence)
    if relation not in (Relation.SUPERSEDES, Relation.QUALIFIES):
        return None
    if permission_in(claim) or _DECIDED.search(claim):
        return relation
    is_meant = _SECOND_THOUGHT.search(claim) or not takes_back(claim, old)
    return relation if is_meant and not only_waives(claim) and names_a_value(sentence) else None


def names_a_value(sentence: str) -> bool:
    """Tells whether it affirms a number, a name or one of several known alternatives."""
    objects = having(read(claim_in(sentence)).claim, TermRole.OBJECT)
    return any((term.kinds or term.is_name) and not term.denied for term in objects)
