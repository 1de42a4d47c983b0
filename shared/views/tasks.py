"""A session's observations as the tasks that it worked on, and what it left open."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..learning.work import Effort, Work, work_as_one
from ..learning.work.subjects import subjects_of
from ..learning.work.turns import turns_of
from ..memory.forgetting.forgotten_words import ForgottenWords
from ..model.history import OpenWork, SessionTask
from ..model.records import Record, Standing
from ..store.database import Database
from ..store.episodes import observations_in
from ..store.reading.history import facts_of_session
from ..store.reading.stretches import stretches_of_session
from ..store.records import get_stored
from ..text.analysis import query_words
from ..text.episodes import ends_of
from ..text.excerpt import one_line
from .backgrounds import Annotator
from .context import ReadContext

MOST_READ = 15_000  # observations, after which a request reads no further session
QUOTED_CHARS = 600
READ_CHARS = 8 * QUOTED_CHARS
_ROUNDING_SECONDS = 0.001  # of a record's time, as it is read


@dataclass(frozen=True)
class SubjectRecords:
    """The observations of a session that serve one subject."""

    session: int
    records: list[Record]

    @cached_property
    def work(self) -> Work:
        return work_as_one(self.records)

    @property
    def has_come_to_something(self) -> bool:
        """Tells whether the agent answered or changed anything, before its turn was cut off."""
        work = self.work
        return bool(work.result or work.files or work.committed or not work.is_cut_off)

    @property
    def since(self) -> float:
        return self.records[0].time.timestamp()

    @property
    def until(self) -> float:
        return self.records[-1].time.timestamp()


def subjects_in(db: Database, session: int, records: Sequence[Record]) -> list[SubjectRecords]:
    """Parts a session's observations by the subjects that were worked on, the last first."""
    turns, stretches = turns_of(records), stretches_of_session(db, session)
    asked_at = max((each.prompt.time.timestamp() for each in turns if each.prompt), default=0)
    is_divided = any(each.until + _ROUNDING_SECONDS >= asked_at for each in stretches)
    openers = {each.id for each in stretches} if is_divided else ()
    return [
        SubjectRecords(session, [record for turn in subject for record in turn.observations])
        for subject in reversed(subjects_of(turns, openers))
    ]


class TaskTeller:
    """Words tasks for one request, without what was forgotten."""

    def __init__(self, context: ReadContext) -> None:
        self._db, self._forgotten = context.db, ForgottenWords(context.db, context.scopes)
        self._annotator = Annotator(context)

    def task(self, subject: SubjectRecords) -> SessionTask:
        work, first = subject.work, subject.records[0]
        standing = self._annotator.of_report(each.id for each in work.sources).standing
        return SessionTask(
            id=first.id,
            project=first.project,
            time=subject.records[-1].time,
            session=first.session,
            agent=first.agent,
            author=first.author,
            branch=facts_of_session(self._db, subject.session).branch,
            goal=self._quoted(work.goal),
            result="" if standing is Standing.REFUSED else self._quoted(work.result),
            files=list(work.files),
            committed=self._quoted(work.committed),
            is_amended=standing is Standing.AMENDED,
            is_aside=not work.is_real,
        )

    def of_episode(self, episode: Record) -> SessionTask:
        ends = ends_of(episode)
        return SessionTask(
            id=episode.id,
            project=episode.project,
            time=episode.time,
            session=episode.session,
            agent=episode.agent,
            author=episode.author,
            branch=None,
            goal=self._quoted(ends.goal),
            result=self._quoted(ends.result),
            files=episode.files,
        )

    def open_work(self, task: SessionTask, work: Work) -> OpenWork | None:
        """Returns what is open in the work, whose last task is given. No to-do is shortened."""
        if not work.is_open:
            return None
        return OpenWork(
            task=task,
            todos=[self._forgotten.hidden(each) for each in work.todos],
            failing=[self._quoted(each.command) for each in work.failing],
            question=self._quoted(work.question),
            unanswered=self._quoted(work.unanswered),
            uncommitted=list(work.uncommitted),
        )

    def _quoted(self, text: str) -> str:
        return one_line(self._forgotten.hidden(text[:READ_CHARS]), QUOTED_CHARS)


def left_open_by(context: ReadContext, episode: Record) -> OpenWork | None:
    """Returns what was open when an episode ended."""
    teller = TaskTeller(context)
    if not get_stored(context.db, episode.id).session:
        return None
    return teller.open_work(teller.of_episode(episode), work_as_one(observations_in(context.db, episode.id)))


def is_worth_telling(subject: SubjectRecords) -> bool:
    """Tells whether a person asked for something there, which a greeting or a script's run is not."""
    work = subject.work
    return work.is_real or (work.effort is Effort.ASIDE and len(query_words(work.goal[:300])) > 1)
