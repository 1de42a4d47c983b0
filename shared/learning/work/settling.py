"""Taking off some work's open ends what has been settled since."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...model.records import Record
from .changes import is_commit, last_commit_in
from .checks import FailingCheck, is_settled_by
from .summing_up import Work
from .turns import is_among, is_asked_by_person, topics_of

_MENDS = re.compile(r"\b(?:fix|repair|mend|resolve|pass|green|correct)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Sequel:
    """What happened on the same branch after some work had ended."""

    records: Sequence[Record] = ()  # of later sessions
    subjects: Sequence[str] = ()  # of later commits
    committed: frozenset[str] = frozenset()  # the files that those changed
    has_work_elsewhere: bool = False  # the same folder went on to real work on another branch


def still_open(work: Work, sequel: Sequel) -> Work:
    """Returns the work without the to-dos, checks, questions and files that its sequel has dealt with."""
    commits = [each for each in sequel.records if is_commit(each)]
    made = [last_commit_in([each]) for each in commits]
    asked = [each.text for each in sequel.records if is_asked_by_person(each)]
    told = [topics_of(each) for each in (*sequel.subjects, *made)]
    has_moved_on = bool(commits or sequel.committed.intersection(work.files))
    talked_of = [*told, *map(topics_of, asked)]
    # What finished work says comes next is what the next work began with.
    is_taken_up = sequel.has_work_elsewhere and not (work.listed or work.failing or work.uncommitted)
    is_answered = has_moved_on or is_taken_up or is_among(work.question or work.unanswered, talked_of)
    return replace(
        work,
        listed=tuple(each for each in work.listed if not is_among(each, told)),
        left=() if is_taken_up else tuple(each for each in work.left if not is_among(each, told)),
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


def _is_mended(check: FailingCheck, work: Work, sequel: Sequel) -> bool:
    """Tells whether a commit speaks of the failure, or says that it fixes one of the files concerned."""
    named = (file for file in sequel.committed if file.rpartition("/")[2] in check.record.text)
    is_concerned = any(named) or not sequel.committed.isdisjoint(work.files)
    failure = topics_of(f"{check.command} {check.error}")
    return any(
        _MENDS.search(each) and (is_concerned or topics_of(each) & failure) for each in sequel.subjects
    )
