"""A session's turns, and which of them states the goal that it last worked on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...model.events import AUTOMATED, ObservationType
from ...model.records import Record
from ...text.analysis import query_words
from ...text.excerpt import FORGOTTEN_MARK
from ...text.todos import HEADINGS
from ...text.turns import parts_of
from .changes import files_edited, is_commit
from .endings import announces_more

READ_CHARS = 1_500
TELLING_WORDS = 2  # beyond those that only steer the agent
INQUIRY_CALLS = 6

# How clients begin the turn in which they hand over a plan that a person has accepted.
HANDED_PLANS = (
    "Implement the following plan:",
    "PLEASE IMPLEMENT THIS PLAN:",
    "A previous agent produced the plan",
)

_HEADING = re.compile(r"^#+ +(?:Plan: *)?(.+)", re.MULTILINE)
_NUMBER = re.compile(r"https?://\S+|[#$]?\b\d+\b")
_STEERING = frozenset(
    query_words(
        """hi hello hey yes yeah yep no nope ok okay sure great nice good cool perfect thanks thank please
        pls lets let go ahead proceed continue resume start begin stop pause wait try again now next first
        last then also all both one two three option approach way sounds looks look fine right correct do
        done it implement apply make fix address add update change changes check double run rerun see
        follow through recommendation recommendations suggestion suggestions plan pick up left off commit
        commits message push pushed pull pr prs merge merged squash rebase branch draft open create ci green
        passed passes complete completes once review code today here working work keep going use need want
        think thing things stuff still just new main"""
    )
)


@dataclass
class WorkTurn:
    """A prompt, with all that the agent did and said before the next one."""

    prompt: Record | None  # None for what came before the first
    records: list[Record] = field(default_factory=list)

    @cached_property
    def asked(self) -> str:
        """Returns what was typed or, of a plan that a person accepted, its title."""
        text = self.prompt.text if self.prompt else ""
        if text.startswith(HANDED_PLANS):
            plan = text[:READ_CHARS].partition("\n")[2].strip()
            title = _HEADING.search(plan)
            return f"Implement the plan: {title[1] if title else plan}"
        return parts_of(text).typed_first[:READ_CHARS]

    @cached_property
    def topics(self) -> set[str]:
        return topics_of(self.asked)

    @property
    def is_telling(self) -> bool:
        return len(self.topics) >= TELLING_WORDS

    @cached_property
    def files(self) -> set[str]:
        return set(files_edited(self.records))

    @cached_property
    def calls(self) -> int:
        return sum(each.tool is not None for each in self.records)

    @property
    def has_changes(self) -> bool:
        return bool(self.files) or any(map(is_todo_call, self.records))

    @property
    def last_reply(self) -> Record | None:
        """Returns the reply that ended the turn. One that calls followed was only a remark on the way."""
        for record in reversed(self.records):
            if record.type == ObservationType.REPLY:
                return None if announces_more(record.text) else record
            if record.tool and not (is_todo_call(record) or record.metadata):  # a subagent may work on
                break
        return None


def topics_of(text: str) -> set[str]:
    """Returns the words that name a subject, which "yes, commit and push" has none of."""
    return query_words(_NUMBER.sub(" ", text[:300].replace(FORGOTTEN_MARK, ""))).keys() - _STEERING


def is_todo_call(record: Record) -> bool:
    return record.tool is not None and record.text.partition("\n")[0] in HEADINGS.values()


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


def last_subject(turns: Sequence[WorkTurn]) -> tuple[WorkTurn, WorkTurn]:
    """Returns the turn that opened the last subject that was worked on, and the one that last steered it.

    A turn goes on with the subject before it if it names none itself, or if it changes the same files and no
    commit lies between.
    """
    worked = [at for at, each in enumerate(turns) if each.has_changes]
    inquired = [at for at, each in enumerate(turns) if each.calls >= INQUIRY_CALLS and each.is_telling]
    last = worked[-1] if worked else inquired[-1] if inquired else len(turns) - 1
    first = latest = _telling_by(turns, last)
    files = {file for each in turns[first : last + 1] for file in each.files}
    while earlier := [at for at in worked if at < first and turns[at].files]:
        between = (record for each in turns[earlier[-1] : first] for record in each.records)
        if not _goes_on(turns[first], files, turns[earlier[-1]]) or any(map(is_commit, between)):
            break
        files |= turns[earlier[-1]].files
        if not turns[opener := _telling_by(turns, earlier[-1])].is_telling:
            break
        first = opener
    return turns[first], turns[latest]


def _telling_by(turns: Sequence[WorkTurn], at: int) -> int:
    """Returns the last turn up to that one which names a subject, or else the nearest that says most."""
    if telling := next((each for each in range(at, -1, -1) if turns[each].is_telling), None):
        return telling
    if turns[0].is_telling:
        return 0
    return max(range(at + 1), key=lambda each: (len(turns[each].topics), len(turns[each].asked), each))


def _goes_on(turn: WorkTurn, files: set[str], earlier: WorkTurn) -> bool:
    if _stems(files) & _stems(earlier.files):
        return True
    return len(turn.topics) <= TELLING_WORDS and bool(turn.topics & earlier.topics)


def _stems(files: set[str]) -> set[str]:
    """Returns names that a file shares with its tests. Every subject may touch the documents."""
    names = (file.rpartition("/")[2].lower() for file in files if not file.endswith(".md"))
    return {re.sub(r"^test_|[._](?:test|spec)\b|\.\w+$", "", name) for name in names} or files
