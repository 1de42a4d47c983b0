"""Statements that lift a rule: "you can X now", "X is fine now", "no need to X anymore"."""

import re
from dataclasses import dataclass

from . import lexicon
from .pair import LIGHT_VERBS, MAKING_VERBS, Relation
from .reading import read
from .statement import ParsedStatement, ParsedTerm, TermRole, having
from .sureness import remarks_of
from .wording import OPENER

_FOR_GOOD = re.compile(
    r"\b(?:from (?:now|here) on|going forward|any ?more|no longer|after all)\b", re.IGNORECASE
)
_NOW = re.compile(r"(?<!for )(?<!right )\b(?:now|these days)\b|\bagain\W*$", re.IGNORECASE)
_SECOND_THOUGHT = re.compile(rf"^{OPENER}actually\b|\bactually\W*$", re.IGNORECASE)
_FINE = r"(?:totally |perfectly )?(?P<word>fine|ok|okay|allowed|permitted|acceptable|welcome)"
_MAY = re.compile(
    rf"{OPENER}(?P<where>(?:(?:in|for|on) .+? )?)"
    r"(?:(?:you|we)(?: can| may|(?:'re| are) (?:allowed|free|welcome) to)(?! not)"
    rf"|feel free to|it(?:'?s| is) {_FINE} to) (?P<what>.+)",
    re.IGNORECASE,
)
_NEED_NOT = re.compile(
    rf"{OPENER}(?:(?:you|we) (?:(?:do ?n'?o?t|not) (?:need|have)|needn'?t)"
    r"|(?:there(?:'?s| is) )?(?:no|not) need)"
    r"(?: to| for)? (?P<what>.+)",
    re.IGNORECASE,
)
_IS_FINE = re.compile(
    rf"{OPENER}(?P<what>.+?) (?:is|are) {_FINE}(?P<where>(?: (?:in|for|on) .+)?)$", re.IGNORECASE
)
_BREAK = re.compile(r"[,;!] |\. | - | (?=but |because |since |except |as long as )|[.!]+$")
_CONDITION = re.compile(r"\W*(?:but|only|just|except|if|unless|as long as|provided)\b", re.IGNORECASE)
_THIS_ONE = re.compile(r"\b(?:it|this|that|these|those|them|go ahead)\b", re.IGNORECASE)
_REASON = re.compile(r"(?:because|since) ", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Permission:
    """What a statement newly allows."""

    terms: list[ParsedTerm]  # denied, where it is something that need not be done; none for a mere go-ahead
    for_good: bool  # it says more than "now"
    has_condition: bool
    says_no_more: bool = False  # the text has nothing else to keep
    implied: frozenset[str]  # the verbs of a rule that it need not repeat


def permission_in(text: str) -> Permission | None:
    # "Actually, no need to run the tests" is about the task in hand.
    reconsiders = _SECOND_THOUGHT.search(text) and not only_waives(text)
    if not ((for_good := bool(_FOR_GOOD.search(text))) or _NOW.search(text) or reconsiders):
        return None
    unmarked = _FOR_GOOD.sub(lambda match: "not" if match[0].lower() == "no longer" else "", text)
    unmarked = _NOW.sub("", _SECOND_THOUGHT.sub("", unmarked))
    clauses = [" ".join(each.split()) for each in _BREAK.split(unmarked)]
    for at, clause in enumerate(clauses):
        what, implied = "", LIGHT_VERBS | lexicon.PLAIN_VERBS
        if match := _NEED_NOT.match(clause):
            what = f"do not {match['what']}"
        elif match := _MAY.match(clause):
            what = f"always {match['what']} {match['where']}"  # which shows the reader where the verb is
        elif match := _IS_FINE.match(clause):
            if _reports_a_state(match):
                return Permission(terms=[], for_good=False, has_condition=False, implied=implied)
            what, implied = f"use {match['what']}{match['where']}", LIGHT_VERBS | MAKING_VERBS
        if terms := _telling(read(what).claim, LIGHT_VERBS):
            has_condition = any(map(_CONDITION.match, clauses[at + 1 :]))
            # "You can commit now" and "you can merge it now" are a go-ahead for once.
            once = not for_good and (
                _THIS_ONE.search(what) or all(each.role is TermRole.VERB for each in terms)
            )
            others = [each for each in clauses if each != clause and not _REASON.match(each)]
            return Permission(
                terms=[] if once else terms,
                for_good=for_good,
                has_condition=has_condition,
                says_no_more=all(re.fullmatch(OPENER, f"{each} ", re.IGNORECASE) for each in others),
                implied=implied,
            )
    return None


def only_waives(text: str) -> bool:
    """Tells whether it says that something need not be done, and not that this is so for good."""
    return any(map(_NEED_NOT.match, _BREAK.split(text))) and not _FOR_GOOD.search(text)


def effect_of(permission: Permission, old: ParsedStatement) -> Relation:
    """Tells whether it lifts the older rule, makes an exception to it, or may be about something else."""
    allowed = {term.stem: term.denied for term in permission.terms}
    remarks = remarks_of(old)
    rule = [term for term in _telling(old.claim, LIGHT_VERBS) if term.clause not in remarks]
    core = [term for term in _telling(rule, permission.implied) if term.role is not TermRole.SCOPE]
    core = core or having(rule, TermRole.VERB)
    if not (lifted := [term for term in core if allowed.get(term.stem) == (not term.denied)]):
        return Relation.UNRELATED
    clauses = {term.clause for term in lifted}
    standing = [term for term in core if term not in lifted]
    named = {term.stem for term in rule}
    more = [term for term in _telling(permission.terms, permission.implied) if term.stem not in named]
    unnamed = [
        term for term in having(rule, TermRole.SCOPE) if term.clause in clauses and term.stem not in allowed
    ]
    if any(term.clause in clauses for term in standing) or len(having(more, TermRole.SCOPE)) < len(more):
        return Relation.UNRELATED
    if unnamed and more:
        return Relation.UNRELATED  # each is about a place of its own
    if unnamed and not (permission.for_good and all(allowed.values())):
        return Relation.UNSURE
    return Relation.QUALIFIES if more or standing or permission.has_condition else Relation.SUPERSEDES


def _reports_a_state(match: re.Match[str]) -> bool:
    """Tells "the build is fine now" from "default exports are fine now"."""
    first, *rest = match["what"].lower().split()
    return match["word"].lower() in ("fine", "ok", "okay") and first in lexicon.DETERMINERS and bool(rest)


def _telling(terms: list[ParsedTerm], verbs: frozenset[str]) -> list[ParsedTerm]:
    return [term for term in terms if term.stem not in verbs]
