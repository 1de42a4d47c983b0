"""Storing commits: each once, however often it is rebased, and what was forgotten kept out."""

from collections import Counter, defaultdict, deque
from dataclasses import replace

from ...model import identity, limits
from ...model.injections import CAPTURE
from ...protocol.commits import LoggedCommit, PausedSpan, StoreCommits
from ...store import commits
from ...store.audit import history_of
from ...store.commits import CommitRow
from ...store.database import Database
from ...store.identities import claim, gone_among
from ...store.memories import versions_of
from ...store.pauses import spans_of
from ...store.projects import Project, first_name_of
from ...store.records import stored_among
from ...text.commit_messages import revert_in, subject_of
from ...text.excerpt import excerpt
from ..context import RequestContext
from ..forgetting.quotations import CUT
from ..observations import EventResult
from ..projects.recognising import find_project
from .makers import tie_to_sessions
from .traces import has_traces, traces_of

_NO_MESSAGE = "(no message)"
_NAMESAKES = 20  # how many commits with its date and its subject a commit is compared with


def store_commits(context: RequestContext, request: StoreCommits) -> dict[str, int]:
    if forgotten := forgotten_meanwhile(context, request.begun_at):
        _keep_out(context.db, forgotten, request.commits)
        return {EventResult.FORGOTTEN: len(request.commits)}
    db, project = context.db, context.ensure_project()
    pauses, first_name = pauses_for(context, project), first_name_of(db, project)
    admitted = [each for each in request.commits if not any(pause.holds(each.time) for pause in pauses)]
    rows = [_row(each, first_name) for each in reversed(admitted)]
    batch = _Batch(db, project, rows, rewords=request.rewords)
    results: Counter[str] = Counter(map(batch.place, rows))
    batch.save(request.clone)
    results[EventResult.PAUSED] = len(request.commits) - len(admitted)
    return dict(+results)


def forgotten_meanwhile(context: RequestContext, begun_at: float) -> Project | None:
    """Returns the caller's project, if it was forgotten after the reading began."""
    project = find_project(context.db, context.caller.place)
    return project if project and commits.is_forgotten_since(context.db, project.id, begun_at) else None


def _keep_out(db: Database, project: Project, logged: list[LoggedCommit]) -> None:
    """Leaves of each commit what its forget would have left, so that no later reading brings it."""
    first_name = first_name_of(db, project.id)
    for row in (_row(each, first_name) for each in logged):
        for key in traces_of([row.hash], row.time, row.text):
            claim(db, key, project.id, row.id)


def pauses_for(context: RequestContext, project: int | None) -> list[PausedSpan]:
    spans = spans_of(context.db, project, CAPTURE, context.caller.author)
    return [PausedSpan(since=since, until=until) for since, until in spans]


def is_same_commit(one: CommitRow, other: CommitRow) -> bool:
    """Tells whether two commits with one author's date and one subject are two forms of one.

    A script can write several such in a second, but it also commits them in that second.
    """
    if one.committed_at == other.committed_at:
        return one.text == other.text and one.paths == other.paths
    return not (one.paths and other.paths) or not one.paths.keys().isdisjoint(other.paths)


class _Batch:
    """Commits on their way into a project. All that bears on them is read at once, and written at once."""

    def __init__(self, db: Database, project: int, rows: list[CommitRow], *, rewords: bool) -> None:
        self._db, self._project, self._rewords = db, project, rewords
        self._known = commits.records_with_hashes(db, project, (row.hash for row in rows))
        unknown = [row for row in rows if row.hash not in self._known]
        self._stored = {
            each.id: each for each in commits.commits_like(db, project, unknown, self._known.values())
        }
        self._forms = dict(self._stored)  # each commit as it is to be, by its id
        self._namesakes: defaultdict[tuple[float, str], deque[str]] = defaultdict(
            lambda: deque(maxlen=_NAMESAKES)
        )
        for each in self._stored.values():
            self._namesakes[each.time, each.title].append(each.id)
        self._taken = stored_among(db, (row.id for row in unknown))
        self._has_traces = has_traces(db)
        self._hashes: list[tuple[str, str, float]] = []

    def place(self, row: CommitRow) -> EventResult:
        """Decides what becomes of a commit. They must come oldest first."""
        namesakes = self._namesakes[row.time, row.title]
        twins = (each for each in namesakes if is_same_commit(self._forms[each], row))
        if record_id := self._known.get(row.hash) or next(twins, None):
            self._forms[record_id] = self._later_form(self._forms[record_id], row)
            self._hashes.append((row.hash, record_id, row.committed_at))
            return EventResult.KNOWN
        if self._has_traces and gone_among(self._db, traces_of([row.hash], row.time, row.text)):
            return EventResult.FORGOTTEN
        if row.id in self._taken:  # by its record that was moved to another project, or that was amended
            row = replace(row, id=identity.record_id(row.id, self._project, commits.last_seq(self._db)))
        self._forms[row.id] = row
        namesakes.append(row.id)
        self._known[row.hash] = row.id
        self._hashes.append((row.hash, row.id, row.committed_at))
        return EventResult.STORED

    def save(self, clone: str) -> None:
        db = self._db
        for before in self._stored.values():
            if (now := self._forms[before.id]) != before:
                # What the user has edited out of a message, or a forget has cut, stays out.
                if now.text != before.text and (versions_of(db, now.id) or history_of(db, now.id, CUT)):
                    now = replace(now, title=before.title, text=before.text)
                commits.update_commit(db, before, now)
        new = [each for each in self._forms.values() if each.id not in self._stored]
        commits.insert_commits(db, self._project, new)
        commits.note_hashes(db, clone, self._hashes)
        if times := [each.time for each in new]:
            tie_to_sessions(db, self._project, min(times), max(times))

    def _later_form(self, stored: CommitRow, arriving: CommitRow) -> CommitRow:
        """Returns the commit as it was last committed, with its files from whichever form knows them."""
        if arriving.hash == stored.hash and not self._rewords:  # what was cut or scrubbed out since stays out
            arriving = replace(arriving, title=stored.title, text=stored.text)
        is_news = arriving.hash not in self._known and arriving.committed_at >= stored.committed_at
        later, earlier = (arriving, stored) if is_news or arriving.hash == stored.hash else (stored, arriving)
        files = later if later.paths else earlier
        return replace(later, id=stored.id, paths=files.paths, changed=files.changed)


def _row(commit: LoggedCommit, first_name: str) -> CommitRow:
    text = excerpt(commit.message, limits.COMMIT_CHARS, keep_errors=False) or _NO_MESSAGE
    return CommitRow(
        id=identity.record_id("commit", first_name, commit.hash),
        hash=commit.hash,
        time=commit.time,
        committed_at=commit.committed_at,
        title=subject_of(text),
        text=text,
        reason=commit.reason,
        is_revert=revert_in(text) is not None,
        changed=commit.changed,
        paths={path: commit.earlier_paths.get(path) for path in commit.files[: limits.COMMIT_PATHS]},
    )
