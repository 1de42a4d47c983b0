"""What a memory asks of the agent: to do something, to avoid something, or only to know it."""

import re
from enum import StrEnum

from .events import Outcome
from .records import FIX, NOTE, WORKFLOW, Kind, Record

_LEAD_IN = r"(?:^|[.;:!] |\n)\W{0,3}(?:(?:please|also|and|we|you|i|should|must|from now on,?) ){0,3}"
_PROHIBITS = re.compile(
    _LEAD_IN + r"(?:never|don['’]?t|do not|avoid|stop \w+ing|no more|(?<=should )not|(?<=must )not)\b"
    r"|\b(?:must|should)(?: not| never|n['’]t)\b|\b(?:is|are) (?:banned|forbidden|not allowed)\b",
    re.IGNORECASE,
)
_INSTRUCTS = re.compile(
    _LEAD_IN + r"(?:add|ask|call|check|commit|follow|format|keep|make sure|name|only|put|rebase|remember to"
    r"|run|use|write)\b(?! (?:is|are|was|of)\b)"
    r"|\b(?:always|never|must|should|prefers?|required|ha(?:s|ve) to|instead of)\b",
    re.IGNORECASE,
)
_READ_CHARS = 500
_RULES = ("rule", "preference")


class Stance(StrEnum):
    DO = "do"
    AVOID = "avoid"
    CONTEXT = "context"


def stance_of(record: Record) -> Stance:
    if record.kind is not Kind.MEMORY:
        return Stance.CONTEXT
    if record.type in (FIX, WORKFLOW) or record.outcome is Outcome.SUCCESS:
        return Stance.DO
    text = record.text[:_READ_CHARS]
    if record.outcome is Outcome.FAILURE or _PROHIBITS.search(text):
        return Stance.AVOID
    return Stance.DO if record.type in _RULES or _INSTRUCTS.search(text) else Stance.CONTEXT


def is_standing(record: Record) -> bool:
    """Whether it holds whatever the task. One with triggers waits for them."""
    worded_as_rule = record.type in (NOTE, "decision") and stance_of(record) is not Stance.CONTEXT
    return record.pinned or (not record.triggers and (record.type in _RULES or worded_as_rule))
