"""What a merge does for a commit, beside what it does for any record."""

from collections import defaultdict
from collections.abc import Iterable

from ..memory.commits.makers import tie_to_sessions
from ..memory.commits.reverts import resolve_reverts
from ..memory.commits.storing import is_same_commit
from ..memory.commits.traces import traces_of
from ..model import limits
from ..protocol.entries import CommitEntry, RecordEntry
from ..protocol.merging import MergeResult
from ..store import commits
from ..store.commit_links import set_reverted_by
from ..store.commits import CommitRow
from ..store.database import Database
from ..store.identities import gone_among
from .arrival import Arrival


def obstacle_to_commit(
    db: Database, project: int, entry: RecordEntry, commit: CommitEntry
) -> MergeResult | None:
    """Tells whether the store has the commit under another id, or has forgotten it."""
    row, hashes = _row(entry, commit), [commit.hash, *(each.hash for each in commit.hashes)]
    if commits.records_with_hashes(db, project, hashes):
        return MergeResult.KNOWN
    if any(is_same_commit(each, row) for each in commits.commits_like(db, project, [row], [])):
        return MergeResult.KNOWN
    return MergeResult.FORGOTTEN if gone_among(db, traces_of(hashes, row.time, row.text)) else None


def add_commit(db: Database, entry: RecordEntry, commit: CommitEntry) -> None:
    """Stores the rows of a commit whose record has just been stored."""
    commits.describe_record(db, _row(entry, commit))
    for each in commit.hashes:
        commits.note_hashes(db, each.clone, [(each.hash, entry.id, each.committed_at)])
    if commit.reverted_by:
        set_reverted_by(db, {entry.id: commit.reverted_by})


def link_commits(arrival: Arrival, stored: Iterable[RecordEntry]) -> None:
    """Works out the sessions and the reverts of commits, as far as these new records bear on them."""
    times: defaultdict[int, list[float]] = defaultdict(list)
    with_reverts = set()
    for entry in stored:
        if entry.time is not None and (entry.commit or "commit" in (entry.command or "")):
            times[arrival.project(entry.project)].append(entry.time)
        if entry.commit:
            with_reverts.add(arrival.project(entry.project))
    for project, moments in times.items():
        tie_to_sessions(arrival.db, project, min(moments), max(moments))
    for project in with_reverts:
        resolve_reverts(arrival.db, project)


def _row(entry: RecordEntry, commit: CommitEntry) -> CommitRow:
    return CommitRow(
        id=entry.id,
        hash=commit.hash,
        time=entry.time or 0,
        committed_at=max((each.committed_at for each in commit.hashes), default=0),
        title=entry.title or "",
        text=entry.text,
        reason=commit.reason,
        is_revert=commit.is_revert,
        changed=commit.changed,
        paths={each.path: each.earlier_path for each in commit.files[: limits.COMMIT_PATHS]},
    )
