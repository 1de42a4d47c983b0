"""Questions that ask what has been going on, and name no topic: "where did we leave off?"."""

import re
from dataclasses import dataclass
from datetime import datetime

from .periods import WEEKDAYS, period_in
from .stop_words import SMALL_TALK, STOP_WORDS

_LONGEST_CHARS = 200

_WE = r"(?:we|i)"
_ABOUT_THE_PAST = re.compile(
    r"\b(?:(?:leave|left) (?:\w+ )?off|recap|catch (?:me|us) up|(?:up|back) to speed"
    rf"|stand ?up (?:notes|update)|where (?:were|was|are|am) {_WE}"
    rf"|where {_WE} (?:were|was|stopped|got|ended)"
    rf"|where (?:did|had|have) (?:{_WE}|you) (?:stop|get|got|end|leave|left)"
    rf"|what (?:\w+ )?(?:did|have|had|were|was) {_WE}|what {_WE} (?:did|have|had|were|was|worked|decided)"
    r"|(?:recent|latest|last|previous|past|open|unfinished) (?:work|sessions?|activity|progress)"
    r"|(?:is|was|s) (?:still open|left open))\b"
)
# These may as well be about the turn that has just ended, unless they say when.
_IF_IT_SAYS_WHEN = re.compile(
    r"\b(?:what (?:\w+ )?(?:did|have|were) you|what (?:has |have |s )?(?:happened|changed)"
    r"|what (?:was|got|has been|s been) (?:done|decided)|summary|summari[sz]e)\b"
    r"|^(?:s )?(?:work|progress|activity|sessions?)(?: done| from| of)?$"
)
_LATELY = re.compile(r"\b(?:recently|lately|last time|(?:last|previous) session)\b")
# Every other word names a topic. So do these pronouns, which point to one.
_POINTERS = frozenset({"it", "that", "them", "those", "these", "why", "how"})
_NO_TOPIC = (STOP_WORDS | SMALL_TALK) - _POINTERS | frozenset(
    """accomplish accomplished achieve achieved activity afterword afternoon away back bring catch change
    changed claude codebase decide decided end ended evening far finish finished happened last lately latest
    leave left morning notes open past pick previous progress project recap recent recently remind repo
    repository resume s session sessions ship shipped short show speed stand standup stop stopped
    summarise summarize summary things time unfinished update ve weve whats worked working""".split()  # noqa: SIM905
)
_BARE_DAY = re.compile(
    rf"\b(?:(?:on|last|past) )?(?:(?:over|at|during) )?(?:the )?({'|'.join(WEEKDAYS)}|weekend)\b"
)


@dataclass(frozen=True)
class RecapQuestion:
    """The period that is asked about. With no `since`, it is the latest work, whenever that was."""

    since: datetime | None = None
    until: datetime | None = None  # exclusive


def recap_question(text: str, now: datetime) -> RecapQuestion | None:
    """Returns what period a text asks a recap of, or None if it names a topic or asks something else."""
    if len(text) > _LONGEST_CHARS:
        return None
    text = _BARE_DAY.sub(r"on \1", " ".join(text.lower().split()))
    text, is_open_ended = re.subn(r"\bsince\b", "from", text)  # a word that a date may follow
    period = period_in(text, now)
    words = re.findall(r"\w+", text.replace(period.words, " ") if period else text)
    rest = " ".join(words)
    says_when = period or _LATELY.search(rest)
    is_asked = _ABOUT_THE_PAST.search(rest) or (says_when and _IF_IT_SAYS_WHEN.search(rest))
    if not (is_asked and _NO_TOPIC.issuperset(words)):
        return None
    return RecapQuestion(period.start, None if is_open_ended else period.end) if period else RecapQuestion()
