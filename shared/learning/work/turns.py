"""A session's turns, with what each asked for and did."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import takewhile

from ...model.events import AUTOMATED, ObservationType
from ...model.records import Record
from ...text.analysis import query_words
from ...text.excerpt import FORGOTTEN_MARK
from ...text.todos import CHANGE, WHOLE_LIST
from ...text.turns import parts_of
from ..fixes import is_edit
from ..judge.typed import typed_paragraphs
from .changes import files_edited, is_commit, is_delivery
from .endings import announces_more

READ_CHARS = 1_500
TELLING_WORDS = 2  # beyond those that only steer the agent
INQUIRY_CALLS = 6
SHARED_SHARE = 0.6  # of one text's topics, for another to be about the same

# How clients begin the turn in which they hand over a plan that a person has accepted.
HANDED_PLANS = (
    "Implement the following plan:",
    "PLEASE IMPLEMENT THIS PLAN:",
    "A previous agent produced the plan",
)

_HEADING = re.compile(r"^#+ +(?:Plan: *)?(.+)", re.MULTILINE)
_DIALOG = re.compile(r"> [^\n]*\?\n")
_SCRATCH = re.compile(
    r"^[/~].*/\.\w+/(?:plans|projects|memories|tmp)/|^(?:/private)?/(?:tmp|var)/[^/]*$|^/.*/scratch"
)
_NUMBER = re.compile(r"https?://\S+|[#$]?\b\d+\b")
_STEERING = """hi hello hey yes yeah yep no nope ok okay sure great nice good cool perfect thanks thank
    please pls lets let go ahead proceed continue resume start begin stop pause wait try again now next
    first last then also all both one two three option approach way sounds looks look fine right correct
    do done it implement apply make fix address add update change changes check double run rerun see
    follow through recommendation recommendations suggestion suggestions plan pick up left off commit
    commits message push pushed pull pr prs merge merged squash rebase branch draft open create ci green
    passed passes complete completes once review code today here working work keep going use need want
    think thing things stuff still just new main watch sync pickup remote upstream latest accordingly back
    good morning tomorrow"""


@dataclass(eq=False)
class WorkTurn:
    """A prompt, with all that the agent did and said before the next one."""

    prompt: Record | None  # None for what came before the first
    records: list[Record] = field(default_factory=list)

    @property
    def observations(self) -> list[Record]:
        return [self.prompt, *self.records] if self.prompt else self.records

    @property
    def is_plan(self) -> bool:
        return self.prompt is not None and self.prompt.text.startswith(HANDED_PLANS)

    @cached_property
    def worded(self) -> str:
        """Returns the prompt in the person's own words, without what they pasted into it."""
        text = self.prompt.text if self.prompt else ""
        if self.is_plan or "\n" not in text.strip():
            return self.asked
        return " ".join(each for paragraph in typed_paragraphs(text[:READ_CHARS]) for each in paragraph)

    @cached_property
    def asked(self) -> str:
        """Returns what was typed or, of a plan that a person accepted, its title."""
        text = self.prompt.text if self.prompt else ""
        if self.is_plan:
            plan = text[:READ_CHARS].partition("\n")[2].strip()
            title = _HEADING.search(plan)
            return f"Implement the plan: {title[1] if title else plan}"
        return parts_of(text).typed_first[:READ_CHARS]

    @cached_property
    def topics(self) -> set[str]:
        return topics_of(self.asked)

    @property
    def is_telling(self) -> bool:
        """Tells whether the prompt names or links a subject. A dialog's answer names none."""
        is_named = len(self.topics) >= TELLING_WORDS or "://" in self.asked
        return is_named and not _DIALOG.match(self.asked)

    @property
    def is_inquiry(self) -> bool:
        return self.calls >= INQUIRY_CALLS and self.is_telling

    @cached_property
    def files(self) -> set[str]:
        return set(files_edited(self.records))

    @cached_property
    def has_commit(self) -> bool:
        return any(map(is_commit, self.records))

    @cached_property
    def calls(self) -> int:
        return sum(each.tool is not None for each in self.records)

    @cached_property
    def has_changes(self) -> bool:
        """Tells whether a to-do list was kept, or a file edited that is no plan, note or scratch file."""
        edited = (file for each in self.records if is_edit(each) for file in each.files)
        return any(not _SCRATCH.search(file) for file in edited) or any(map(is_todo_call, self.records))

    @property
    def last_reply(self) -> Record | None:
        """Returns the reply that ended the turn. One that calls followed was only a remark on the way."""
        for record in reversed(self.records):
            if record.type == ObservationType.REPLY:
                return None if announces_more(record.text) else record
            if record.tool and not (is_todo_call(record) or record.metadata):  # a subagent may work on
                break
        return None

    @property
    def is_cut_off(self) -> bool:
        """Tells whether it stopped short. A lone word asks for nothing, and a commit needs no reply."""
        if self.last_reply:
            return False
        since = list(takewhile(lambda each: not is_delivery(each), reversed(self.records)))
        is_asked = bool(self.topics) and " " in self.asked and len(since) == len(self.records)
        return is_asked or any(map(is_edit, since))


def topics_of(text: str) -> set[str]:
    """Returns the words that name a subject, which "yes, commit and push" has none of."""
    return query_words(_NUMBER.sub(" ", text[:300].replace(FORGOTTEN_MARK, ""))).keys() - _steering()


@cache
def _steering() -> frozenset[str]:
    """Returns the terms of those words. Stemming loads a library, which not every importer of this needs."""
    return frozenset(query_words(_STEERING))


def is_among(words: str, others: Sequence[set[str]]) -> bool:
    """Tells whether one of the sets of topics is about the same. Any will do for a chore, which has none."""
    topics = topics_of(words) if others else set()
    for each in others:
        shared = len(topics & each)
        if shared >= SHARED_SHARE * len(topics) or (shared > 1 and shared >= SHARED_SHARE * len(each)):
            return True
    return False


def is_todo_call(record: Record) -> bool:
    return record.tool is not None and record.text.startswith((WHOLE_LIST, CHANGE))


def is_asked_by_person(record: Record) -> bool:
    """Tells whether a person typed the record, or accepted the plan that their client hands over in it."""
    is_plan = AUTOMATED in record.metadata and record.text.startswith(HANDED_PLANS)
    return is_plan or record.type == ObservationType.PROMPT


def turns_of(records: Sequence[Record]) -> list[WorkTurn]:
    turns = [WorkTurn(None)]
    for record in records:
        if is_asked_by_person(record):
            turns.append(WorkTurn(record))
        else:
            turns[-1].records.append(record)
    return [each for each in turns if each.prompt or each.records]
