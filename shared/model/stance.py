"""What a memory asks of the agent: to do something, to avoid something, or only to know it."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from .events import Outcome
from .memory_types import CONFIGURATION, RULE_TYPES, SETUP_TYPES, IsRule, memory_type
from .records import Kind, Origin, Record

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
READ_CHARS = 500


class Stance(StrEnum):
    DO = "do"
    AVOID = "avoid"
    CONTEXT = "context"


class Gist(NamedTuple):
    """What the functions here read of a record. It is much quicker to load than the record."""

    kind: Kind
    type: str
    text: str
    outcome: str | None
    origin: str | None
    pinned: bool
    triggers: list[str]


def stance_of(record: Record | Gist) -> Stance:
    if record.kind is not Kind.MEMORY:
        return Stance.CONTEXT
    if memory_type(record.type).procedural or record.outcome == Outcome.SUCCESS:
        return Stance.DO
    worded = _stance_of_words(record.text[:READ_CHARS])
    if record.outcome == Outcome.FAILURE or worded is Stance.AVOID:
        return Stance.AVOID
    return Stance.DO if record.type in RULE_TYPES else worded


@lru_cache(maxsize=1024)  # every start reads the same memories
def _stance_of_words(text: str) -> Stance:
    if _PROHIBITS.search(text):
        return Stance.AVOID
    return Stance.DO if _INSTRUCTS.search(text) else Stance.CONTEXT


def is_standing_rule(record: Record | Gist) -> bool:
    """Tells whether a memory holds whatever the task. One with triggers waits for them, unless pinned."""
    if record.pinned or record.triggers:
        return record.pinned
    when = memory_type(record.type).is_rule
    return when is IsRule.ALWAYS or (when is IsRule.IF_WORDED and stance_of(record) is not Stance.CONTEXT)


def is_setup_fact(record: Record | Gist) -> bool:
    """Tells whether a memory is about the set-up, and so is given at a start that has room for it."""
    if record.triggers or record.type not in SETUP_TYPES:
        return False
    return record.origin == Origin.STATED or (record.type == CONFIGURATION and record.origin != Origin.AGENT)
