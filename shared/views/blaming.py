"""A file's story: the commits, tasks, decisions and fixes behind it, and behind one of its lines."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from ..model.history import FileStory, LineChange, LineState, LineStory, SessionTask
from ..model.memory_types import FIX, WORKFLOW
from ..model.records import Hit
from ..protocol.history import Blame, BlamedLine
from ..serving.namesakes import FileIdentity
from ..store.projects import GENERAL_ID
from ..store.reading import history
from ..store.reading.commits import Commit, commit_with_hash
from ..store.reading.stretches import stretches_of_session
from ..store.reading.tracked import TrackedRecord
from ..store.records import get_record
from ..text.paths import line_digest
from .backgrounds import Annotator
from .context import ReadContext
from .tasks import MOST_READ, SubjectRecords, TaskTeller, subjects_in

EDITS_COMPARED = 300  # with a line's text: the latest before its commit
LEAST_SHARE = 0.1  # of a stretch's attention; with less, what it settled was about other files
LINE_DECISIONS = 3
MEMORIES_READ = 100  # the latest that name the file, unless the limit asks for more
_ROUNDING_SECONDS = 0.001  # a record's time is rounded as it is read
_CLOCK_SECONDS = 2  # a commit's date has no fraction


def blame(context: ReadContext, request: Blame) -> FileStory:
    return _Biographer(context, request.path).story(request.line, request.limit)


class _Biographer:
    def __init__(self, context: ReadContext, path: str) -> None:
        self._db, self._path = context.db, path
        # A path in a general memory is no path of this project.
        self._scopes = [each for each in context.scopes if each != GENERAL_ID]
        self._teller, self._annotator = TaskTeller(context), Annotator(context)
        self._file = FileIdentity(self._db, self._scopes, path)
        self._shares = self._file.stretches(self._db, self._scopes)
        self._subjects: dict[int, list[SubjectRecords]] = {}

    def story(self, line: BlamedLine | None, limit: int) -> FileStory:
        memories = self._memories(max(MEMORIES_READ, 3 * limit))
        fixes = self._annotator.hits([each for each in memories if each.type == FIX])
        weights = {
            each: each.settled * share**0.5 for each, share in self._shares.items() if share >= LEAST_SHARE
        }
        decisions = self._annotator.decisions(weights, (each for each in memories if each.type != FIX))
        weightiest = {each.id for each in sorted(decisions, key=lambda each: -(each.score or 0))[:limit]}
        commits = self._file.commits(self._db, self._scopes)
        tasks, untold = self._tasks(limit)
        left_out = Counter(
            decisions=len(decisions[limit:]),
            fixes=len(fixes[limit:]),
            commits=len(commits[limit:]),
            sessions=untold,
        )
        return FileStory(
            path=self._path,
            earlier_paths=list(self._file.paths)[1:],
            line=self._line_story(line) if line else None,
            decisions=[each for each in decisions if each.id in weightiest],
            fixes=fixes[:limit],
            commits=self._annotator.hits([each.record for each in _most_telling(commits, limit)]),
            tasks=tasks,
            left_out=dict(+left_out),
        )

    def _memories(self, most: int) -> list[TrackedRecord]:
        found = history.memories_naming(self._db, self._scopes, self._file.names, limit=most)
        return [each for each in found if each.type != WORKFLOW and self._file.is_named_in(self._db, each)]

    def _tasks(self, limit: int) -> tuple[list[SessionTask], int]:
        """Returns the latest tasks in which the file was edited, and how many sessions have earlier ones."""
        tasks: dict[str, SessionTask] = {}
        for at, edit in enumerate(self._file.edits):
            read = sum(len(each.records) for subjects in self._subjects.values() for each in subjects)
            may_read = edit.session in self._subjects or (len(tasks) < limit and read < MOST_READ)
            subject = self._subject_at(edit.session, edit.time) if may_read else None
            if subject and subject.records[0].id in tasks:
                continue
            if not subject or len(tasks) == limit:
                return list(tasks.values()), len({each.session for each in self._file.edits[at:]})
            tasks[subject.records[0].id] = self._teller.task(subject)
        return list(tasks.values()), 0

    def _subject_at(self, session: int, when: float) -> SubjectRecords | None:
        if session not in self._subjects:
            self._subjects[session] = subjects_in(
                self._db, session, history.observations_before(self._db, session, math.inf)
            )
        return next(
            (each for each in self._subjects[session] if each.since <= when + _ROUNDING_SECONDS), None
        )

    def _line_story(self, line: BlamedLine) -> LineStory:
        commits = [commit_with_hash(self._db, each.hash, self._scopes) for each in line.changes]
        stored = {hit.id: hit for hit in self._annotator.hits([each.record for each in commits if each])}
        changes = [
            LineChange(
                hash=each.hash,
                time=datetime.fromtimestamp(each.time, UTC),
                commit=stored[commit.record.id] if commit else None,
            )
            for each, commit in zip(line.changes, commits, strict=True)
        ]
        written = self._written_in(line, commits[0] if commits else None)
        subject = self._subject_at(*written) if written else None
        return LineStory(
            number=line.number,
            state=LineState.COMMITTED if changes else LineState.UNCOMMITTED,
            changes=changes,
            task=self._teller.task(subject) if subject else None,
            decisions=self._decided_in(subject, written[1]) if subject and written else [],
        )

    def _written_in(self, line: BlamedLine, commit: Commit | None) -> tuple[int, float] | None:
        """Returns the session and the time of the edit that wrote the line, or else of its commit."""
        until = line.changes[0].time + _CLOCK_SECONDS if line.changes else math.inf
        edits = [each for each in self._file.edits if each.time <= until]
        for edit in edits[:EDITS_COMPARED] if line.digest else ():
            if line.digest in _added_lines(get_record(self._db, edit.record).text):
                return edit.session, edit.time
        if not (commit and commit.session):
            return None
        return commit.session, next((each.time for each in edits if each.session == commit.session), until)

    def _decided_in(self, subject: SubjectRecords, written_at: float) -> list[Hit]:
        """Returns the outcome of the stretch in which a line was written, and the memories of its task."""
        db, since, until = self._db, subject.since - _ROUNDING_SECONDS, subject.until + _ROUNDING_SECONDS
        begun = [each for each in stretches_of_session(db, subject.session) if each.since <= written_at]
        bearing = [
            each for each in begun if each is begun[-1] or (each in self._shares and each.until >= since)
        ]
        memories = history.statements_between(db, self._scopes, since, until)
        return self._annotator.decisions(
            {each: each.settled for each in bearing[-LINE_DECISIONS:]},
            [each for each in memories if each.session_id == subject.session][:LINE_DECISIONS],
        )


def _most_telling(commits: Sequence[Commit], limit: int) -> list[Commit]:
    """Returns the latest commits and those of the others that best say why, newest first."""
    latest, others = commits[: (limit + 1) // 2], commits[(limit + 1) // 2 :]
    best = {each.seq for each in sorted(others, key=lambda each: -each.reason)[: limit - len(latest)]}
    return [*latest, *(each for each in others if each.seq in best)]


def _added_lines(edit: str) -> set[str | None]:
    """Returns the digests of the lines that an edit added. Its text is a diff, or else a whole new file."""
    lines = edit.splitlines()[1:]
    if added := [line[1:] for line in lines if line.startswith("+")]:
        return set(map(line_digest, added))
    is_removal = all(line.startswith(("-", " ", "@@")) for line in lines if line)
    return set() if is_removal else set(map(line_digest, lines))
