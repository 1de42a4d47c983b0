"""Which prompt states the goal that a session last worked on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from ...model.records import Record
from ...text.sentences import sentences_in
from .changes import last_commit_in
from .endings import question_in
from .subjects import opener_of
from .turns import TELLING_WORDS, WorkTurn, topics_of

AGREED = "Go ahead with: "  # before a goal that the agent offered
# Of the topics of a commit's subject, how many the prompt that asked for it names: if it is the session's
# first, and if it is a later one, which is far likelier to be a remark on the way.
FIRST_SHARE, LATER_SHARE = 0.25, 0.5
SHORT_TURNS = 10  # with more, what passes for one subject has usually wandered

_LABELS = re.compile(r"^\S+: | \(\S+\)$")  # as in "fix(cart): " and " (#12)"
_AGREES = re.compile(r"\W*(?:y|yes|yeah|yep|ok|okay|sure|go|do it|proceed|continue)\b", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class WorkGoal:
    """What some work was for. `Work` explains the fields."""

    words: str
    opening: str
    follow_up: str
    committed: str
    has_subject: bool
    is_doubtful: bool
    sources: list[Record | None]


def goal_of(subjects: Sequence[Sequence[WorkTurn]], *, is_committed: bool) -> WorkGoal:
    turns = [turn for subject in subjects for turn in subject]
    worked = _last_worked(turns)
    opener = opener_of(next(each for each in subjects if worked in each))
    own = turns[turns.index(opener) :]
    steering = reversed(turns[turns.index(opener) : turns.index(worked) + 1])
    latest = next((each for each in steering if each.is_telling or (each is worked and each.topics)), opener)
    # A squash or an answer to a review is told by the commit that it went into.
    is_folded = is_committed and any(each.has_commit for each in own)
    commit = last_commit_in([record for each in (turns if is_folded else own) for record in each.records])
    first = next((each for each in turns if each.prompt), opener)
    asker = _asker_of(commit, subjects) if commit and is_committed else opener
    opener = asker or opener
    offer, offered_in = _accepted_offer(turns, latest) or ("", None)
    leads_to_goal = first is opener or (
        (first.is_telling or first.asked.startswith("/"))
        and not any(each.has_commit for each in turns[: turns.index(opener)])
    )
    words = _to_the_point(opener, commit) if is_committed and opener is not first else opener.asked
    is_tied = topics_of(offer) & _topics_of_commit(commit) if offer and commit and is_committed else asker
    return WorkGoal(
        words=AGREED + offer if offer else words,
        opening=first.asked if leads_to_goal else "",
        follow_up="" if offer or latest is opener else latest.asked,
        committed=commit,
        has_subject=bool(opener.topics) or opener.is_telling,
        is_doubtful=not is_tied,
        sources=[opener.prompt, first.prompt, latest.prompt, offered_in],
    )


def _asker_of(commit: str, subjects: Sequence[Sequence[WorkTurn]]) -> WorkTurn | None:
    """Returns the turn that asked for what was committed, if anything shows which one did."""
    turns = [turn for subject in subjects for turn in subject]
    topics = _topics_of_commit(commit)
    made = [last_commit_in(each.records) for each in turns]
    until = max(at for at, each in enumerate(made) if each == commit)
    # What came before another commit was asked for that one, unless it opened the subject.
    since = max((at + 1 for at in range(until) if made[at] not in ("", commit)), default=0)
    own = opener_of(next(each for each in subjects if turns[until] in each))
    # A later prompt that echoes the commit is a remark on the work.
    opening = {*map(opener_of, subjects), *islice((each for each in turns[since:] if each.is_telling), 1)}
    first = next((each for each in turns if each.prompt), own)
    for turn in (each for each in (*turns[since : until + 1], own) if each in opening and topics):
        share = len(topics_of(turn.worded) & topics) / len(topics)
        if share >= (FIRST_SHARE if turn is first else LATER_SHARE):
            return turn
    return own if len(subjects) == 1 and (own is first or len(turns) <= SHORT_TURNS) else None


def _topics_of_commit(subject: str) -> set[str]:
    return topics_of(_LABELS.sub("", subject))


def _to_the_point(turn: WorkTurn, commit: str) -> str:
    """Returns the prompt from the first sentence on that speaks of what was committed."""
    topics = _topics_of_commit(commit)
    telling = (each for each in sentences_in(turn.asked) if topics_of(each) & topics)
    start = turn.asked.find(next(telling, "")) if topics else 0
    return f"…{turn.asked[start:]}" if start > 0 else turn.asked


def _last_worked(turns: Sequence[WorkTurn]) -> WorkTurn:
    """Returns the last turn that changed something, or else looked into something, or else the busiest."""
    latest = turns[::-1]
    worked = [each for each in latest if each.has_changes] or [each for each in latest if each.is_inquiry]
    return worked[0] if worked else max(latest, key=lambda each: each.calls)


def _accepted_offer(turns: Sequence[WorkTurn], latest: WorkTurn) -> tuple[str, Record] | None:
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
