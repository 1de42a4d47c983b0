"""Summing up some work: its goal, its result and what is open."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from ...model.events import ObservationType
from ...model.records import Record
from ...text.todos import list_after
from ..fixes import is_edit
from .changes import files_edited, is_commit, last_commit_in, uncommitted_in
from .checks import FailingCheck, failing_in
from .endings import left_in, question_in, result_of
from .goals import goal_of
from .subjects import subjects_of
from .turns import INQUIRY_CALLS, WorkTurn, is_among, is_todo_call, topics_of, turns_of

DISCUSSION_TURNS = 3
TURNS_WITHOUT_LIST = 1  # with edits, after which a to-do list counts as given up

_OF_COMMITTING = re.compile(r"\bcommit", re.IGNORECASE)


class Effort(IntEnum):
    """How much of a piece of work a session is."""

    UNATTENDED = 0  # no person asked for anything
    ASIDE = 1  # a passing question, or a chore such as a commit
    INQUIRY = 2  # a review, an investigation or a discussion
    CHANGE = 3  # files were edited, or a to-do list was kept


@dataclass(frozen=True, kw_only=True)
class Work:
    """What a session, or a part of one, did and left open. Its texts are quotations, and not shortened."""

    effort: Effort
    opening: str = ""  # the first prompt, if it is the goal or led to it with no commit between
    goal: str = ""  # what opened the last subject that was worked on
    has_subject: bool = False  # which a greeting or a bare chore has not
    follow_up: str = ""  # the last prompt that steered that subject, if that is another
    committed: str = ""  # the subject of its last commit
    is_goal_doubtful: bool = False  # nothing ties it to that commit, so it may be a remark on the way
    result: str = ""
    ends_with_result: bool = False  # nothing was said after it
    listed: tuple[str, ...] = ()  # the open to-dos of the agent's own list
    left: tuple[str, ...] = ()  # what its last report says is left
    failing: tuple[FailingCheck, ...] = ()
    question: str = ""  # the agent's, which nobody answered
    unanswered: str = ""  # the person's last prompt, if its turn never ended
    uncommitted: tuple[str, ...] = ()  # as far as the observations show: nobody sees a commit by hand
    files: tuple[str, ...] = ()  # all that were edited, the latest first
    is_cut_off: bool = False  # the agent was still at it
    sources: tuple[Record, ...] = ()  # what the texts are quoted from, the goal first

    @property
    def todos(self) -> tuple[str, ...]:
        return (*self.listed, *self.left)

    @property
    def is_real(self) -> bool:
        return self.effort >= Effort.INQUIRY

    @property
    def is_open(self) -> bool:
        return bool(self.todos or self.failing or self.question or self.uncommitted or self.is_cut_off)

    def closed(self) -> "Work":
        """Returns the work with nothing said of what is open."""
        return replace(
            self, listed=(), left=(), failing=(), question="", unanswered="", uncommitted=(), is_cut_off=False
        )


def work_in(records: Sequence[Record]) -> Work:
    """Sums up the observations of one session, or of a part of it, in the order that they happened."""
    turns = turns_of(records)
    return work_on(subjects_of(turns)) if turns else Work(effort=Effort.UNATTENDED)


def work_as_one(records: Sequence[Record]) -> Work:
    """Sums up observations as one subject, which spares dividing them."""
    return work_on([turns]) if (turns := turns_of(records)) else Work(effort=Effort.UNATTENDED)


def work_on(subjects: Sequence[Sequence[WorkTurn]]) -> Work:
    """Sums up turns that are already parted by their subjects."""
    turns = [turn for subject in subjects for turn in subject]
    records = [record for turn in turns for record in turn.observations]
    uncommitted = uncommitted_in(records)
    goal = goal_of(subjects, is_committed=not uncommitted)
    # A passing question after the work does not take the place of its report.
    closing = next((each for each in reversed(turns) if _is_at_work(each)), turns[-1])
    report, ending = closing.last_reply, turns[-1].last_reply
    listed, lists = _open_todos(turns)
    told = [topics_of(each) for each in listed]
    failing = failing_in(records)
    # Some clients report no replies, and then a turn without one tells nothing.
    shows_replies = len(turns) == 1 or any(each.type == ObservationType.REPLY for each in records)
    is_cut_off = shows_replies and turns[-1].is_cut_off
    quoted = [*goal.sources, report, ending or turns[-1].prompt, *lists]
    return Work(
        effort=_effort(turns, has_failed=bool(failing)),
        opening=goal.opening,
        goal=goal.words,
        has_subject=goal.has_subject,
        follow_up=goal.follow_up,
        committed=goal.committed,
        is_goal_doubtful=goal.is_doubtful,
        result=result_of(report.text) if report else "",
        ends_with_result=not any(each.records for each in turns[turns.index(closing) + 1 :]),
        listed=tuple(listed),
        left=tuple(each for each in left_in(report.text) if not is_among(each, told)) if report else (),
        failing=tuple(failing),
        question=question_in(ending.text) if ending else "",
        unanswered=turns[-1].asked if is_cut_off else "",
        uncommitted=tuple(uncommitted),
        files=tuple(files_edited(records)),
        is_cut_off=is_cut_off,
        sources=tuple({each.id: each for each in quoted if each}.values()),
    )


def _is_at_work(turn: WorkTurn) -> bool:
    has_run = any(each.type == ObservationType.COMMAND for each in turn.records)
    return turn.has_changes or turn.calls >= INQUIRY_CALLS or has_run


def _effort(turns: Sequence[WorkTurn], *, has_failed: bool) -> Effort:
    if not any(each.prompt for each in turns):
        return Effort.UNATTENDED
    if any(each.has_changes for each in turns):
        return Effort.CHANGE
    telling = [each for each in turns if each.is_telling]
    calls = sum(each.calls for each in turns)
    is_inquiry = len(telling) >= DISCUSSION_TURNS or (telling and calls >= INQUIRY_CALLS)
    was_stopped = telling and calls and turns[-1].is_cut_off
    return Effort.INQUIRY if is_inquiry or was_stopped or has_failed else Effort.ASIDE


def _open_todos(turns: Sequence[WorkTurn]) -> tuple[list[str], list[Record]]:
    """Returns the open to-dos and their records. A list that the agent stopped keeping tells nothing."""
    records = [each for turn in turns for each in turn.records]
    calls = [each for each in records if is_todo_call(each)]
    todos = [each.words for each in list_after(call.text for call in calls) if each.is_open]
    if not todos:
        return [], []
    since = [each for each in records if each.time > calls[-1].time]
    first_edit = next((at for at, each in enumerate(since) if is_edit(each)), len(since))
    later_turns = sum(
        bool(each.files and each.prompt and each.prompt.time > calls[-1].time) for each in turns
    )
    if later_turns > TURNS_WITHOUT_LIST or any(map(is_commit, since[first_edit:])):
        return [], []
    if any(map(is_commit, since)):  # a list's last step is seldom ticked off
        told = [topics_of(last_commit_in(since))]
        todos = [each for each in todos if not (_OF_COMMITTING.search(each) or is_among(each, told))]
    return todos, [each for each in calls if any(todo in each.text for todo in todos)][-len(todos) :]
