"""A session's turns, and which of them states the goal that it last worked on."""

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
from .changes import files_edited, is_commit, is_delivery
from .constraints import constraints_in
from .endings import announces_more, question_in

READ_CHARS = 1_500
TELLING_WORDS = 2  # beyond those that only steer the agent
OWN_SUBJECT_WORDS = 5  # with fewer, a prompt may lean on the one before it
INQUIRY_CALLS = 6
SHARED_SHARE = 0.6  # of one text's topics, for another to be about the same
_OPENING_WORDS = 16
_POINTING_WORDS = 5  # a pronoun among a prompt's first words stands for something before it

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
_REFERS_BACK = re.compile(
    r"\W*(?:but|and|also|sorry|hmm*|wait|oh|no|nope|yes|yeah|yep|still|you (?:wrote|said))\b", re.IGNORECASE
)
_AGREES = re.compile(r"\W*(?:y|yes|yeah|yep|ok|okay|sure|go|do it|proceed|continue)\b", re.IGNORECASE)
_POINTS = re.compile(
    r"\b(?:(?<!can )(?<!is )it|this(?! (?:repo|project|error|bug|issue|one:)|:)"
    r"|these|those|them|same|too|again)\b",
    re.IGNORECASE,
)
_TIDIES = re.compile(
    r"\b(?:lint\w*|conflicts?|feedback|(?:PR|review|bot|the open) comments?|nit\w*|severity"
    r"|CI|docs|documentation|changelog"
    r"|(?:add|write)(?: \w+){0,3} tests?|(?:is|are|tests?|we|build) (?:still )?fail\w*|FAIL:)",
    re.IGNORECASE,
)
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


def last_subject(turns: Sequence[WorkTurn]) -> tuple[WorkTurn, WorkTurn]:
    """Returns the turn that opened the last subject that was worked on, and the one that last steered it."""
    worked = [at for at, each in enumerate(turns) if each.has_changes]
    inquired = (at for at in reversed(range(len(turns))) if turns[at].is_inquiry)
    busiest = max(range(len(turns)), key=lambda at: (turns[at].calls, at))
    last = worked[-1] if worked else next(inquired, busiest)
    first = latest = _telling_by(turns, last)
    while first:
        earlier = max((at for at in worked if at < first), default=first - 1)
        if _REFERS_BACK.match(turns[first].asked) and turns[first].topics & turns[first - 1].topics:
            earlier = first - 1  # it answers a proposal, which changed nothing yet
        opener = _telling_by(turns, earlier)
        if not (turns[opener].is_telling and _goes_on(turns[: last + 1], earlier, first)):
            break
        first = opener
    return turns[first], turns[last if turns[last].topics and last in worked else latest]


def accepted_offer(turns: Sequence[WorkTurn], latest: WorkTurn) -> tuple[str, Record] | None:
    """Returns what the agent offered to do next and was told to go ahead with, with the reply that says it.

    That is the goal where the last prompt that named a subject lies far back, or was done and committed.
    """
    named = turns.index(latest)
    for at in range(len(turns) - 1, named, -1):
        is_done = any(each.has_commit for each in turns[named:at])
        agrees = turns[at].has_changes and _AGREES.match(turns[at].asked)
        if agrees and (is_done or at - named > 1) and (reply := turns[at - 1].last_reply):
            offer = question_in(reply.text)
            if len(topics_of(offer)) > TELLING_WORDS and ", or " not in offer:
                return offer, reply
    return None


def _telling_by(turns: Sequence[WorkTurn], at: int) -> int:
    """Returns the last turn up to that one which names a subject, or else the one that says most."""
    for each in range(at, -1, -1):
        if turns[each].is_telling:
            return each
    return max(range(at + 1), key=lambda each: (len(turns[each].topics), len(turns[each].asked), each))


def _goes_on(turns: Sequence[WorkTurn], earlier: int, at: int) -> bool:
    """Tells whether the turns from `at` on tidy up after the earlier one, or change uncommitted files."""
    turn, before = turns[at], turns[earlier]
    has_code = not before.files or not all(file.endswith(".md") for file in before.files)
    opening = " ".join(turn.asked.split()[:_OPENING_WORDS])
    is_slight = len(turn.topics) < OWN_SUBJECT_WORDS
    if turn.asked.startswith("/") or _REFERS_BACK.match(opening) or (has_code and _TIDIES.search(opening)):
        return is_slight or bool(before.files)
    pointer = _POINTS.search(opening)
    is_pointing = pointer and (is_slight or opening[: pointer.start()].count(" ") < _POINTING_WORDS)
    if is_pointing or (is_slight and turn.topics & before.topics):
        return True
    unfinished = list(takewhile(lambda each: not each.has_commit, reversed(turns[:at])))
    if is_slight and before in unfinished and before.has_changes and constraints_in(turn.asked):
        return True
    earlier_files, files = (
        {file for each in part for file in each.files} for part in (unfinished, turns[at:])
    )
    return bool(_stems(files) & _stems(earlier_files))


def _stems(files: set[str]) -> set[str]:
    """Returns names that a file shares with its tests. Every subject may touch the documents."""
    names = (file.rpartition("/")[2].lower() for file in files if not file.endswith(".md"))
    return {re.sub(r"^test_|[._](?:test|spec)\b|\.\w+$", "", name) for name in names} or files
