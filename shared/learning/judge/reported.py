"""Reported speech: an order that a sentence only passes on, or asks to have written down somewhere."""

import re

from .prose import LONGEST_SENTENCE

_ORDER = r"(?:always|never|don['’]?t|do\ not|must|should|shouldn['’]?t|ha(?:ve|s)\ to|only|avoid|prefer)\b"
# The writer's own "I said" is none, and neither is "let's say".
_REPORT = re.compile(
    rf"""(?<!\bi\ )(?<!\bwe\ )(?<!\bi['’]ve\ )(?<!\bi\ just\ )(?<!\bi\ already\ )(?<!\bi\ have\ )
        (?<!\bi['’]m\ )(?<!\bi\ am\ )(?<!\bi\ keep\ )(?<!\bthat\ (?=said))(?<!\bbeing\ )(?<!\bwithout\ )
        \b(?:says|said|saying|(?<=to\ )say|(?<=should\ )say|states|stating|reads|wrote|argue[sd]|thinks
          |(?:claim|insist|recommend|suggest)(?:s|ed)|according\ to\ [^,]{{1,40}}
          |(?:tells|told|telling)\ (?!you\b)(?:the\ )?\w+)\b
        [:,]?\ (?:that\ )?(?:(?:[\w'’-]+\ ){{0,3}}["“'‘]?{_ORDER}|["“'‘][^"”]{{0,80}}\b{_ORDER}
          |["“'‘]?(?:to\ |we\ )?use\b|not\ to\b)
      |(?<!\w)["“'‘]{_ORDER}\ \w+\ """,
    re.IGNORECASE | re.VERBOSE,
)
_OWN_ORDER = re.compile(rf"\b(?:{_ORDER}|remember|from\ now\ on|stop\b|rule\b)", re.IGNORECASE | re.VERBOSE)
_CLAUSE_END = re.compile(r"[,;] | [-—–] ")
_RETORT = re.compile(
    r"[,;]? (?:but|however,?|so|and (?=from now on)) ?(?=(?:we|i|here|from now on)\b)", re.IGNORECASE
)


def without_reported_speech(sentence: str) -> list[str]:
    """Returns the sentence or, if it reports an order, the writer's own clauses before and after that."""
    if not (report := _REPORT.search(sentence[:LONGEST_SENTENCE])):
        return [sentence]
    *earlier, reporting = _CLAUSE_END.split(sentence[: report.start()])
    if _OWN_ORDER.search(reporting.removesuffix("should ")):  # "never write a note that says to use X"
        return [sentence]
    retort = _RETORT.search(sentence, report.end())
    return list(filter(None, (", ".join(earlier), sentence[retort.end() :] if retort else "")))
