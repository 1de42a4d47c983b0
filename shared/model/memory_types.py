"""The types of memory, in the one table from which every list of them is derived."""

from dataclasses import dataclass
from enum import Enum, auto

NOTE = "note"  # the type of a memory that was saved explicitly
RULE = "rule"
PREFERENCE, LESSON, FIX, WORKFLOW = "preference", "lesson", "fix", "workflow"
CONFIGURATION = "configuration"


class IsRule(Enum):
    """When a memory of a type is a standing rule. `stance.is_standing_rule` has the whole definition."""

    ALWAYS = auto()
    IF_WORDED = auto()  # if its words tell the agent to do or to avoid something
    NEVER = auto()


@dataclass(frozen=True, kw_only=True)
class MemoryType:
    heading: str  # in a Markdown export
    place: int  # of that heading among the others
    salience: str = "fact"  # it fades according to the setting `salience_NAME`
    is_rule: IsRule = IsRule.NEVER
    of_setup: bool = False  # it may be a fact about the set-up; see `stance.is_setup_fact`
    judged: bool = False  # the judge gives this type to sentences
    in_replies: bool = False  # it is learned from an agent's replies, and not only from a person's words
    personal: bool = False  # in a team only its author sees it, and it is shared only when asked for
    procedural: bool = False  # it is derived from commands, so statements neither restate nor supersede it


# The judged types are in the order of the judge's weights, which must be fitted anew for a new one.
TYPES = {
    NOTE: MemoryType(heading="Notes", place=4, is_rule=IsRule.IF_WORDED, of_setup=True),
    PREFERENCE: MemoryType(
        heading="Preferences",
        place=3,
        salience="preference",
        is_rule=IsRule.ALWAYS,
        judged=True,
        personal=True,
    ),
    "fact": MemoryType(heading="Facts", place=5, judged=True, of_setup=True),
    RULE: MemoryType(heading="Rules", place=1, salience="pattern", is_rule=IsRule.ALWAYS, judged=True),
    "decision": MemoryType(
        heading="Decisions",
        place=2,
        salience="architecture",
        is_rule=IsRule.IF_WORDED,
        judged=True,
        in_replies=True,
        of_setup=True,
    ),
    LESSON: MemoryType(heading="Lessons", place=7, salience="bug", judged=True, in_replies=True),
    CONFIGURATION: MemoryType(heading="Configuration", place=6, judged=True, of_setup=True),
    FIX: MemoryType(heading="Fixes", place=8, salience="bug", procedural=True),
    WORKFLOW: MemoryType(heading="Workflows", place=9, salience="workflow", procedural=True),
}
_UNKNOWN = MemoryType(heading="Other memories", place=len(TYPES) + 1)

MEMORY_TYPES = tuple(TYPES)
STATEMENT_TYPES = tuple(name for name, each in TYPES.items() if not each.procedural)
JUDGED_TYPES = tuple(name for name, each in TYPES.items() if each.judged)
RULE_TYPES = tuple(name for name, each in TYPES.items() if each.is_rule is IsRule.ALWAYS)
SETUP_TYPES = tuple(name for name, each in TYPES.items() if each.of_setup)
OPENING_TYPES = (*RULE_TYPES, *SETUP_TYPES)


def memory_type(name: str | None) -> MemoryType:
    """Returns a type's row. An import may bring a type that has none, and that gets the defaults."""
    return TYPES.get(name or "", _UNKNOWN)
