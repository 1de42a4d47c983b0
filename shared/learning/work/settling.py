"""Taking off some work's open ends what has been settled since."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...model.records import Record
from .changes import is_commit
from .checks import FailingCheck, is_settled_by
from .summing_up import Work
from .turns import is_asked_by_person, topics_of

SHARED_SHARE = 0.6  # of a to-do's words, or of a commit's subject's

_MENDS = re.compile(r"\b(?:fix|repair|mend|resolve|pass|green|correct)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Sequel:
    """What happened on the same branch after some work had ended."""

    records: Sequence[Record] = ()  # of later sessions
    subjects: Sequence[str] = ()  # of later commits
    committed: frozenset[str] = frozenset()  # the files that those changed


def still_open(work: Work, sequel: Sequel) -> Work:
    """Returns the work without the to-dos, checks, questions and files that its sequel has dealt with."""
    commits = [each.command or "" for each in sequel.records if is_commit(each)]
    asked = [each.text for each in sequel.records if is_asked_by_person(each)]
    told = [topics_of(each) for each in (*sequel.subjects, *commits)]
    has_moved_on = bool(commits or sequel.committed.intersection(work.files))
    talked_of = [*told, *map(topics_of, asked)]
    is_answered = has_moved_on or _is_among(work.question or work.unanswered, talked_of)
    return replace(
        work,
        todos=tuple(each for each in work.todos if not _is_among(each, told)),
        failing=tuple(
            replace(each, is_edited_since=each.is_edited_since or has_moved_on)
            for each in work.failing
            if not (is_settled_by(each, sequel.records) or _is_mended(each, work, sequel))
        ),
        question="" if is_answered else work.question,
        unanswered="" if is_answered else work.unanswered,
        is_cut_off=work.is_cut_off and not is_answered,
        uncommitted=tuple(each for each in work.uncommitted if not (commits or each in sequel.committed)),
    )


def _is_among(words: str, later: list[set[str]]) -> bool:
    """Tells whether one of the later texts is about the same. Any will do for a chore, which has no topic."""
    topics = topics_of(words)
    for each in later:
        shared = len(topics & each)
        if shared >= SHARED_SHARE * len(topics) or (shared > 1 and shared >= SHARED_SHARE * len(each)):
            return True
    return False


def _is_mended(check: FailingCheck, work: Work, sequel: Sequel) -> bool:
    """Tells whether a commit speaks of the failure, or says that it fixes one of the files concerned."""
    named = (file for file in sequel.committed if file.rpartition("/")[2] in check.record.text)
    is_concerned = any(named) or not sequel.committed.isdisjoint(work.files)
    failure = topics_of(f"{check.command} {check.error}")
    return any(
        _MENDS.search(each) and (is_concerned or topics_of(each) & failure) for each in sequel.subjects
    )
