"""Storing commits: each once, however often it is rebased, and what was forgotten kept out."""

from collections import Counter, defaultdict
from dataclasses import replace

from ...model import identity, limits
from ...model.injections import CAPTURE
from ...protocol.commits import LoggedCommit, PausedSpan, StoreCommits
from ...store import commits
from ...store.commits import CommitRow
from ...store.database import Database
from ...store.identities import gone_among
from ...store.pauses import spans_of
from ...store.projects import first_name_of
from ...store.records import stored_among
from ...text.commit_messages import revert_in
from ...text.compress import TITLE_CHARS
from ...text.excerpt import excerpt, one_line
from ..context import RequestContext
from ..observations import EventResult
from .makers import tie_to_sessions
from .traces import traces_of

_NO_MESSAGE = "(no message)"


def store_commits(context: RequestContext, request: StoreCommits) -> dict[str, int]:
    db, project = context.db, context.ensure_project()
    pauses = pauses_for(context, project)
    admitted = [each for each in request.commits if not any(pause.holds(each.time) for pause in pauses)]
    first_name = first_name_of(db, project)
    rows = [_row(each, first_name) for each in reversed(admitted)]
    results = store_rows(db, project, request.clone, rows)
    results[EventResult.PAUSED] = len(request.commits) - len(admitted)
    return dict(+results)


def pauses_for(context: RequestContext, project: int | None) -> list[PausedSpan]:
    spans = spans_of(context.db, project, CAPTURE, context.caller.author)
    return [PausedSpan(since=since, until=until) for since, until in spans]


def store_rows(db: Database, project: int, clone: str | None, rows: list[CommitRow]) -> Counter[str]:
    """Stores commits, which come oldest first, and counts what became of them."""
    known = commits.records_with_hashes(db, project, (row.hash for row in rows))
    stored: defaultdict[float, dict[str, CommitRow]] = defaultdict(dict)  # by the author's date, then by id
    for each in commits.commits_written_at(db, project, (row.time for row in rows)):
        stored[each.time][each.id] = each
    traces = {row.hash: traces_of([row.hash], row.time, row.text) for row in rows if row.hash not in known}
    gone = gone_among(db, (key for keys in traces.values() for key in keys))
    taken = stored_among(db, (row.id for row in rows))

    results, hashes = Counter[str](), []
    new: dict[str, CommitRow] = {}
    for row in rows:
        peers = stored[row.time]
        same = peers.get(known.get(row.hash, "")) or next(
            (p for p in peers.values() if _is_same(p, row)), None
        )
        if same and same.id in new:
            peers[same.id] = new[same.id] = _later_form(same, row)
        elif same and (later := _later_form(same, row)) != same:
            commits.update_commit(db, same, later)
            peers[same.id] = later
        elif not same and gone.intersection(traces.get(row.hash, ())):
            results[EventResult.FORGOTTEN] += 1
            continue
        elif not same:
            # Its id may be that of a commit which has since been reworded, or moved to another project.
            is_taken = row.id in taken or row.id in new
            fresh = replace(row, id=identity.record_id(row.id, row.hash, project)) if is_taken else row
            peers[fresh.id] = new[fresh.id] = fresh
        results[EventResult.KNOWN if same else EventResult.STORED] += 1
        hashes.append((row.hash, same.id if same else fresh.id, row.committed_at))
    commits.insert_commits(db, project, list(new.values()))
    commits.note_hashes(db, clone, hashes)
    if times := [row.time for row in new.values()]:
        tie_to_sessions(db, project, min(times), max(times))
    return results


def _row(commit: LoggedCommit, first_name: str) -> CommitRow:
    text = excerpt(commit.message, limits.COMMIT_CHARS, keep_errors=False) or _NO_MESSAGE
    wording = identity.digest(text)
    return CommitRow(
        id=identity.record_id("commit", first_name, commit.time, wording.hex()),
        hash=commit.hash,
        time=commit.time,
        committed_at=commit.committed_at,
        title=one_line(text.partition("\n")[0], TITLE_CHARS),
        text=text,
        wording=wording,
        reason=commit.reason,
        is_revert=revert_in(text) is not None,
        changed=commit.changed,
        paths={path: commit.earlier_paths.get(path) for path in commit.files[: limits.COMMIT_PATHS]},
    )


def _is_same(one: CommitRow, other: CommitRow) -> bool:
    """Tells whether two commits with one author's date are one, before and after a rebase or an amend.

    A script can make several in a second, but it also commits them in that second.
    """
    shares_a_file = not (one.paths and other.paths) or not one.paths.keys().isdisjoint(other.paths)
    if one.committed_at == other.committed_at:
        return one.wording == other.wording and one.paths == other.paths and one.time != one.committed_at
    return shares_a_file and (one.wording == other.wording or one.title == other.title)


def _later_form(stored: CommitRow, arriving: CommitRow) -> CommitRow:
    """Returns the commit as it was last committed, with its files from whichever form knows them."""
    is_later = arriving.hash == stored.hash or arriving.committed_at >= stored.committed_at
    later, earlier = (arriving, stored) if is_later else (stored, arriving)
    if not later.paths:
        later = replace(later, paths=earlier.paths, changed=earlier.changed)
    # Words that were cut out of the stored message since, by a forget or a rescrub, stay out.
    if later.wording == stored.wording:
        later = replace(later, title=stored.title, text=stored.text, wording=stored.wording)
    return replace(later, id=stored.id)
