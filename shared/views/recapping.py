"""A recap: what was done, decided and left open on each day of a period."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice
from typing import TypeVar

from ..learning.work import Sequel, still_open, work_as_one
from ..model.history import OpenWork, RecapDay, SessionTask
from ..model.records import Hit
from ..protocol.history import RecapDays, RecappedDays
from ..store.projects import GENERAL_ID
from ..store.reading import history
from ..store.reading.commits import Commit, commits_between
from ..store.reading.latest_work import files_of_commits
from ..store.reading.tracked import TrackedRecord
from .backgrounds import Annotator
from .context import ReadContext
from .held import own_work
from .tasks import MOST_READ, SubjectRecords, TaskTeller, is_worth_telling, subjects_in

Listed = TypeVar("Listed", SessionTask, Hit)

MOST_DAYS = 31
TASKS_A_DAY, COMMITS_A_DAY, DECISIONS_A_DAY = 40, 40, 15
SEQUEL_RECORDS, SEQUEL_COMMITS = 600, 40  # in which it is seen whether what was left open got settled


def recap(context: ReadContext, request: RecapDays) -> RecappedDays:
    bounds, diary = request.bounds, _Diary(context, request.bounds[-1])
    days: list[RecapDay] = []
    since, before, is_cut = bounds[0], bounds[-1], False
    awaits_work = bool(request.latest_days)
    while (moment := history.last_activity(context.db, diary.scopes, before)) and moment >= since:
        if is_cut := len(days) == MOST_DAYS or diary.has_read_enough:
            break
        at = bisect_right(bounds, moment) - 1
        before = bounds[at]
        if day := diary.day(request.first_day + timedelta(days=at), bounds[at], bounds[at + 1]):
            days.append(day)
            if awaits_work and _has_real_work(day):
                since, awaits_work = bounds[max(0, at + 1 - request.latest_days)], False
    if awaits_work:
        since = min(before, bounds[max(0, len(bounds) - 1 - request.latest_days)])
    return RecappedDays(days=days, since=since, is_cut=is_cut, omits_own=diary.omits_own)


def _has_real_work(day: RecapDay) -> bool:
    by_hand = any(each.commit and not each.commit.is_routine for each in day.commits)
    return by_hand or any(not each.is_aside for each in day.tasks)


class _Diary:
    """Tells the days of one request, the newest first."""

    def __init__(self, context: ReadContext, until: float) -> None:
        self._db, self._until = context.db, until
        self._teller, self._annotator = TaskTeller(context), Annotator(context)
        self._own = own_work(context)
        self._records: dict[int, list[TrackedRecord]] = {}  # by session, up to the period's end
        self._commits: list[Commit] = []  # newest first
        # What is in the general scope may have been said in any project.
        self.scopes = [each for each in context.scopes if each != GENERAL_ID]
        self.omits_own = False

    @property
    def has_read_enough(self) -> bool:
        return sum(map(len, self._records.values())) >= MOST_READ

    def day(self, day: date, since: float, until: float) -> RecapDay | None:
        """Returns the day, unless nothing of it is worth telling."""
        db, scopes, left_out = self._db, self.scopes, Counter[str]()
        self._commits += (commits := commits_between(db, scopes, since, until))
        tasks = [self._teller.of_episode(e) for e in history.episodes_without_turns(db, scopes, since, until)]
        left_open: list[OpenWork] = []
        for session in history.sessions_between(db, scopes, since, until):
            if session not in self._records and self.has_read_enough:
                left_out["sessions"] += 1
                continue
            its_tasks, its_open = self._work_of(session, since, until)
            tasks += its_tasks
            left_open += filter(None, [its_open])
        made = [Hit(**vars(each.record)) for each in commits if each.record.id not in self._own]
        decisions = [
            e for e in self._annotator.decisions_between(scopes, since, until) if e.id not in self._own
        ]
        if not (tasks or made or decisions or left_open):
            return None
        left_out.update(
            tasks=len(tasks[TASKS_A_DAY:]),
            commits=len(made[COMMITS_A_DAY:]),
            decisions=len(decisions[DECISIONS_A_DAY:]),
        )
        return RecapDay(
            date=day,
            tasks=_weightiest(tasks, TASKS_A_DAY, lambda each: each.weight),
            commits=self._annotator.hits(_weightiest(made, COMMITS_A_DAY, lambda each: each.importance)),
            decisions=_weightiest(decisions, DECISIONS_A_DAY, lambda each: each.score or 0),
            left_open=left_open,
            left_out=dict(+left_out),
        )

    def _work_of(self, session: int, since: float, until: float) -> tuple[list[SessionTask], OpenWork | None]:
        """Returns a session's tasks of one day and, if that is its last day, what it left open."""
        if session not in self._records:
            self._records[session] = history.observations_before(self._db, session, self._until)
        whole = self._records[session]
        records = [each for each in whole if each.seconds < until and each.id not in self._own]
        subjects = [each for each in subjects_in(self._db, session, records) if each.until >= since]
        if own := [each for each in whole if each.id in self._own and since <= each.seconds < until]:
            self.omits_own |= work_as_one(own).is_real
        told = [_from(each, since) for each in subjects if is_worth_telling(each)]
        tasks = [self._teller.task(each) for each in told]
        done = [task for task, subject in zip(tasks, told, strict=True) if subject.has_come_to_something]
        if not (tasks and records[-1] is whole[-1]):
            return done, None
        if not ((work := work_as_one(records)).is_real or work.unanswered):
            return done, None
        if work.is_open:
            work = still_open(work, self._sequel_of(session, whole[-1].seconds))
        return done, self._teller.open_work(tasks[0], work)

    def _sequel_of(self, session: int, ended: float) -> Sequel:
        """Returns what came first after a session, up to the period's end. All of that is read by now."""
        branch = history.facts_of_session(self._db, session).branch
        records = [
            each
            for other, its_records in self._records.items()
            if its_records and its_records[-1].seconds > ended
            if not branch or history.facts_of_session(self._db, other).branch in (None, branch)
            for each in its_records
            if each.seconds > ended and (each.command or not each.tool)
        ]
        # A commit's date is in whole seconds.
        later = (each for each in reversed(self._commits) if each.record.time.timestamp() >= int(ended))
        commits = list(islice((each.record for each in later if each.session != session), SEQUEL_COMMITS))
        return Sequel(
            records=sorted(records, key=lambda each: each.seconds)[:SEQUEL_RECORDS],
            subjects=[each.title for each in commits],
            committed=frozenset(files_of_commits(self._db, [each.id for each in commits])),
        )


def _weightiest(found: Sequence[Listed], limit: int, weight: Callable[[Listed], float]) -> list[Listed]:
    """Returns the `limit` that weigh most, newest first."""
    chosen = {each.id for each in sorted(found, key=weight, reverse=True)[:limit]}
    return sorted((each for each in found if each.id in chosen), key=lambda each: each.time, reverse=True)


def _from(subject: SubjectRecords, since: float) -> SubjectRecords:
    """Returns a subject that began on an earlier day with only its goal, and what was done since then."""
    goal, *rest = subject.records
    later = [each for each in rest if each.time.timestamp() >= since]
    return subject if len(later) == len(rest) else replace(subject, records=[goal, *later])
