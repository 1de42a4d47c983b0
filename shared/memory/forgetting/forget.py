"""Forgetting on request: a record, a session or a project, with what was derived from it."""

import json
import time
from dataclasses import replace

from ...model.errors import InvalidInput, NotFound
from ...model.location import named
from ...model.records import Brief, Forgotten, Kind
from ...protocol.changes import Forget
from ...protocol.replies import failure
from ...store.authors import own_scopes
from ...store.context import RequestContext
from ...store.database import Database, savepoint, scalar, set_meta
from ...store.memories import BY_AGENT, BY_USER
from ...store.projects import Project, erase_identity, find_project, sessions_named
from ...store.records import brief_of, seq_of
from ...store.tombstones import (
    buried_in,
    bury,
    is_buried,
    is_purged,
    mark_all_purged,
    mark_followers_purged,
    mark_purged,
    session_leader,
)
from ..moving import release_moved_memories
from .cascade import Cascade
from .purged_copies import note_purge
from .quotations import erase_purged_words, purged_statements, recover_fingerprints
from .remains import files_and_machines, left_in_the_store

__all__ = [
    "PURGE_KEY",
    "bury",
    "close_sessions",
    "forget",
    "is_buried",
    "is_purged",
    "reports_a_purge",
]

PURGE_KEY = "purge_due"  # in `meta`, until the index worker has erased the bytes


def forget(context: RequestContext, request: Forget) -> Forgotten:
    """Forgets, and tells what that did. A dry run does it all, and takes it back."""
    if request.dry_run:
        with savepoint(context.db):
            done = _forget(context, request)
            context.db.execute("ROLLBACK TO step")
        return replace(done, dry_run=True)
    done = _forget(context, request)
    if not request.purge:
        return done
    # The reply is stored until it is sent, so it must hold none of the purged text.
    return replace(done, memories=[Brief(id=each.id, type=each.type) for each in done.memories])


def reports_a_purge(receipt: str) -> bool:
    reply = json.loads(receipt).get("reply")
    return isinstance(reply, dict) and bool(reply.get("out_of_reach") and not reply.get("dry_run"))


def close_sessions(db: Database, sessions: list[int], until: float) -> None:
    """Keeps the sessions' events up to that time out of the store."""
    listed = json.dumps(sessions)
    db.execute(
        "UPDATE sessions SET forgotten_at = ? WHERE id IN (SELECT value FROM json_each(?))", (until, listed)
    )
    for table in ("transcripts", "habits"):
        db.execute(f"DELETE FROM {table} WHERE session IN (SELECT value FROM json_each(?))", (listed,))


def _forget(context: RequestContext, request: Forget) -> Forgotten:
    db, purge, author, record_id = context.db, request.purge, context.caller.author, request.id
    if context.caller.is_agent and (purge or not record_id):
        raise InvalidInput("Only the user can purge, or forget a session or a project.")
    project = _project_of(db, request.project)
    sessions, ids = _one(db, record_id, purge) if record_id else _whole(db, project, request.session, author)
    elsewhere = note_purge(db, vars(request), sessions) + files_and_machines(db, sessions) if purge else []
    erased = [each for each in purged_statements(db) if each != record_id] if purge else []
    recover_fingerprints(db)
    by = BY_AGENT if context.caller.is_agent else BY_USER
    cascade = Cascade(db=db, purge=purge, by=by, author=author, wholesale=not record_id)
    if project and not (record_id or request.session):
        release_moved_memories(db, project.id)
    cascade.run(ids)
    if not record_id:
        close_sessions(db, sessions, time.time())
    if not purge:
        return _account(cascade, record_id, [])
    whole_project = None if request.session else project
    if whole_project:
        mark_all_purged(db, own_scopes(db, whole_project.id, author))
        erase_identity(db, whole_project.id)
    elif not record_id:
        for session in sessions:
            mark_followers_purged(db, session_leader(db, session))
    elif (scope := buried_in(db, record_id)) is not None:
        mark_purged(db, record_id, scope)
    cascade.revisit_spared()
    cascade.cut += erase_purged_words(db, erased + cascade.gone)
    _order_erasing(db)
    here = left_in_the_store(cascade, [] if record_id else sessions, whole_project)
    return _account(cascade, record_id, here + elsewhere)


def _account(cascade: Cascade, asked_for: str | None, out_of_reach: list[str]) -> Forgotten:
    """Tells what the cascade did. Of other authors' personal memories it gives only the number."""
    hidden = {row["id"] for row in cascade.memories if cascade.is_anothers(row)}
    counts = {kind.value: cascade.counts[kind] for kind in Kind}
    counts[Kind.MEMORY] -= len(hidden)

    def briefs(ids: list[str]) -> list[Brief]:
        return [brief_of(row) for row in cascade.rows(ids) if not row["replaced_by"]]

    return Forgotten(
        ids=sorted((each for each in cascade.gone if each not in hidden), key=lambda each: each != asked_for),
        out_of_reach=out_of_reach,
        counts={kind: count for kind, count in counts.items() if count},
        memories=[brief_of(row) for row in reversed(cascade.memories) if row["id"] not in hidden],
        restored=briefs(cascade.restored),
        spared=briefs(cascade.spared),
        inherited=briefs(cascade.heirs),
        cut=[row["id"] for row in cascade.rows(cascade.cut)],
        others_personal=len(hidden),
    )


def _order_erasing(db: Database) -> None:
    """Drops what may still hold the text, and leaves the files to the index worker."""
    _void_receipts(db)
    db.execute("DELETE FROM set_aside")  # unreadable, so any of them may hold the same text
    db.execute("DELETE FROM embeddings WHERE id NOT IN (SELECT embedding FROM pieces)")
    db.execute("DELETE FROM segments")
    set_meta(db, PURGE_KEY, str(time.time()))


def _void_receipts(db: Database) -> None:
    """An unsent receipt may quote records, and would carry their text past the erasing."""
    db.execute(
        """UPDATE index_queue SET reply = ? WHERE reply IS NOT NULL AND EXISTS
        (SELECT 1 FROM json_tree(reply) node WHERE node.key = 'text' AND node.atom != ''
        AND NOT instr(node.path, 'metadata') AND NOT EXISTS
        (SELECT 1 FROM records r WHERE r.id = json_extract(reply, node.path || '.id')
        AND (r.text = node.atom OR node.atom IN (SELECT text FROM versions WHERE record = r.id))))""",
        (json.dumps(failure(NotFound("The record was purged before this write was confirmed."))),),
    )


def _project_of(db: Database, name: str | None) -> Project | None:
    if not name:
        return None
    if not (project := find_project(db, named(name))):
        raise NotFound("No project has that name. `afterword projects` lists them.")
    return project


def _one(db: Database, record_id: str, purge: bool) -> tuple[list[int], list[str]]:
    """Gives the sessions that a record came from, and its id. What is already gone can still be purged."""
    if not (purge and scalar(db, "SELECT count(*) FROM identities WHERE record = ?", record_id)):
        seq_of(db, record_id)
    rows = db.execute(
        """SELECT DISTINCT session FROM records WHERE session
        AND id IN (SELECT :id UNION SELECT source FROM sources WHERE record = :id)""",
        {"id": record_id},
    )
    return [session for (session,) in rows], [record_id]


def _whole(
    db: Database, project: Project | None, name: str | None, author: str | None
) -> tuple[list[int], list[str]]:
    """Gives the sessions that are meant, and the ids of their records or of the project's."""
    if project and not name:
        sessions = [
            session for (session,) in db.execute("SELECT id FROM sessions WHERE project = ?", (project.id,))
        ]
        rows = db.execute(
            "SELECT id FROM records WHERE project IN (SELECT value FROM json_each(?))",
            (json.dumps(own_scopes(db, project.id, author)),),
        )
        return sessions, [record_id for (record_id,) in rows]
    searched = [project.id] if project else [each for (each,) in db.execute("SELECT id FROM projects")]
    if not (sessions := sessions_named(db, name or "", searched)):
        raise NotFound("No session has that id. `afterword show ID` gives a record's session.")
    listed = json.dumps(sessions)
    if (
        scalar(
            db,
            "SELECT count(DISTINCT project) FROM sessions WHERE id IN (SELECT value FROM json_each(?))",
            listed,
        )
        > 1
    ):
        raise InvalidInput("Several projects have a session of that name. Name the project too.")
    rows = db.execute(
        "SELECT id FROM records WHERE kind != 'memory' AND session IN (SELECT value FROM json_each(?))",
        (listed,),
    )
    return sessions, [record_id for (record_id,) in rows]
