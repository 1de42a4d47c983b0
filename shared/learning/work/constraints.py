"""The conditions that a person set for a task, which need not be meant to outlast it."""

import re

from ..judge.claims import claims_in

READ_CHARS = 3_000

_CONSTRAINS = re.compile(
    r"\b(?:must(?:n['’]?t)?|ha(?:s|ve) to|needs? to (?:be|stay|keep|remain)|should(?:n['’]?t)?|never|always"
    r"|(?<!\bi )(?:do not|don['’]?t)|avoid|make sure|ensure|required?|at (?:most|least)|no (?:more|new|other)"
    r"|only (?:use|touch|change|edit)|use only|instead of|rather than|stick (?:to|with)|from now on"
    r"|without (?:changing|touching|breaking|adding|using)|(?:can['’]?t|cannot) (?:use|change|touch|break)"
    r"|leave \S+(?: \S+)? (?:alone|as))\b|(?:^|[.,;:!] |\n|\b(?:and|but|please) )(?:keep(?! going)|use) ",
    re.IGNORECASE,
)
_WONDERS = re.compile(
    r"\b(?:I think|I guess|maybe|perhaps|not sure|should (?:work|be (?:fine|ok|done)))\b", re.I
)


def constraints_in(turn: str) -> list[str]:
    """Returns the sentences of a turn, in the person's own words, that say how the work must be done."""
    if not _CONSTRAINS.search(turn := turn[:READ_CHARS]):
        return []
    claims = (each for each in claims_in(turn) if not (each.asks or _WONDERS.search(each.sentence)))
    return [each.text for each in claims if each.is_declared or _CONSTRAINS.search(each.sentence)]
