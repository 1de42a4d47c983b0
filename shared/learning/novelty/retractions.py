"""Sentences that take something back and say nothing else: "forget that rule", "forget the thing about X"."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from ...text.sentences import sentences_in
from . import lexicon
from .pair import LIGHT_VERBS, missing
from .reading import read
from .statement import TermRole
from .wording import MAX_CHARS, OPENER


class Refers(Enum):
    """How a retraction shows that it is about something that was meant to last."""

    TO_A_RULE = auto()  # "forget the rule about X"
    TO_WORDS = auto()  # "forget what I said about X"
    LOOSELY = auto()  # "forget about X", "scratch that"
    TO_A_BAN = auto()  # "that's fine now"


@dataclass(frozen=True)
class TypedRetraction:
    refers: Refers
    about: str  # empty if it only points, as "that rule" does


_RULE = r"(?:rule|convention|policy|preference|memory|instruction|restriction|ban|guideline|requirement)"
_WORDS = r"(?:thing|bit|part|stuff|note|comment)"
_SAID = (
    r"(?:what|whatever|everything|that) i (?:just |\w+ly )?(?:said|told you|wrote|asked)(?: earlier| before)?"
)
_THE = r"(?:th(?:e|at|is)|my|our)(?: (?:last|earlier|previous|old|whole))?"
_ABOUT = r"(?: (?:about|on|regarding|re|against|for|that says|saying|that|to|where) (?P<about>.+))?"
_FORGET = r"(?:forget(?: about)?|never ?mind|nvm|scratch|scrap|disregard|ignore|unlearn|i take back)"
_CANCEL = rf"(?:{_FORGET}|drop|remove|delete|cancel|revoke|lift|retire|ditch|stop following|get rid of)"
_IS_OVER = (
    r"(?:no longer (?:applies|holds|stands)|does ?n'?o?t (?:apply|hold|matter)(?= any ?more)"
    r"|is (?:now )?(?:obsolete|outdated|out of date|gone|lifted|void|no longer \w+))(?: any ?more| now)?"
)
_A_RULE = (rf"{_THE} {_RULE}{_ABOUT}", rf"{_THE} (?P<about>.+) {_RULE}")
_FORMS = [
    (
        re.compile(
            rf"{OPENER}(?:(?:you|we) can |let'?s |can you )?(?:just )?(?:{pattern})(?: now)?", re.IGNORECASE
        ),
        refers,
    )
    for pattern, refers in (
        *((rf"{_CANCEL} {rule}", Refers.TO_A_RULE) for rule in _A_RULE),
        *((rf"{rule} {_IS_OVER}", Refers.TO_A_RULE) for rule in _A_RULE),
        (rf"{_FORGET} (?:{_THE} {_WORDS}(?: i said)?|{_SAID}){_ABOUT}", Refers.TO_WORDS),
        (rf"{_FORGET} {_THE} (?P<about>.+) {_WORDS}", Refers.TO_WORDS),
        (r"(?:forget|scratch|scrap|disregard) (?:that|it)|i take (?:that|it) back", Refers.LOOSELY),
        (r"(?:forget that|stop remembering(?: that)?) (?P<about>.+)", Refers.TO_WORDS),
        (r"forget (?:about )?(?P<about>\S+ .+)", Refers.LOOSELY),
        (r"that(?:'?s| is) (?:fine|ok|okay|allowed) now|you can do that now", Refers.TO_A_BAN),
        (r"that (?:no longer applies|does ?n'?o?t apply any ?more)", Refers.TO_A_RULE),
    )
]
_REASON_WORDS = 6
_BREAK = re.compile(r"[,;:] | - | ?[—(] ?| (?:because|since|and|but|so) ")
_POLITE = re.compile(r"(?: (?:please|then|entirely|completely|for good))?[.!? ]{0,9}$", re.IGNORECASE)
# These are rules of a program, or lines of a file.
_IN_THE_CODE = re.compile(
    r"\b(?:\w*lint\w*|ruff|css|firewall|from(?! now)|config\w*)\b|\.\w{2,4}\b", re.IGNORECASE
)
_EDITS = re.compile(r"\b(?:drop|remove|delete|ignore|get rid of)\b", re.IGNORECASE)
_INSTRUCTS = re.compile(
    r"\b(?:always|never(?! ?mind)|instead|from now on|going forward|remember|we use)\b"
    r"|^\W*(?:just )?(?:use|don'?t)\b",
    re.IGNORECASE,
)


def retraction_in(sentence: str) -> TypedRetraction | None:
    clauses = _clauses(sentence)
    if any(map(_IN_THE_CODE.search, clauses)):
        clauses = [clause for clause in clauses if not _EDITS.search(clause)]
    return next(filter(None, map(_retraction, clauses)), None)


def only_retracts(text: str) -> bool:
    """Tells whether the text takes something back and puts no instruction in its place."""
    clauses = _clauses(text)
    others = [clause for clause in clauses if not _retraction(clause)]
    if not (retraction := retraction_in(text)) or any(map(_INSTRUCTS.search, others)):
        return False
    # "Forget the old API, the new one is at /v2 and takes the same key" goes on to tell something.
    return retraction.refers is not Refers.LOOSELY or len(" ".join(others).split()) <= _REASON_WORDS


def coverage(words: str, text: str) -> float:
    """Returns the share of these words that the text has or implies, leaving aside those that say little."""
    said = read(words)
    vague = LIGHT_VERBS | lexicon.PLAIN_VERBS | {"before", "after"}
    telling = [term for term in said.terms if term.stem not in vague and term.role is not TermRole.ASIDE]
    absent = [term for term in missing(said, read(text)) if term in telling]
    return 1 - len(absent) / len(telling) if telling else 0.0


def _clauses(text: str) -> list[str]:
    sentences = sentences_in(" ".join(text[:MAX_CHARS].replace("’", "'").split()))
    return [clause for sentence in sentences for clause in _BREAK.split(sentence)]


def _retraction(clause: str) -> TypedRetraction | None:
    clause = _POLITE.sub("", clause)
    for pattern, refers in _FORMS:
        if match := pattern.fullmatch(clause):
            return TypedRetraction(refers, match.groupdict().get("about") or "")
    return None
