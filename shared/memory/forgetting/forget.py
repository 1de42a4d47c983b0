"""Forgetting on request: a record, a session or a project, with what was derived from it."""

import json
import time
from dataclasses import replace

from ...model.errors import InvalidInput, NotFound
from ...model.location import named
from ...model.records import Brief, Forgotten, Kind, unknown_id
from ...protocol.changes import Forget
from ...protocol.replies import failure
from ...store import imports, tombstones
from ...store.authors import own_scopes
from ...store.commits import note_forgotten
from ...store.database import Database, savepoint, set_meta
from ...store.forgetting import erasing, finding
from ...store.moving import release_moved_memories
from ...store.projects import Project, erase_identity
from ...store.queues import PURGE_KEY
from ...store.records import brief_of, is_stored
from ...store.sessions import get_session, sessions_named
from ..context import RequestContext
from ..projects.recognising import find_project
from .cascade import Cascade
from .purged_copies import note_purge
from .quotations import erase_purged_words, purged_statements, recover_fingerprints
from .remains import left_of_memories, left_of_project, left_of_sessions, left_outside


def forget(context: RequestContext, request: Forget) -> Forgotten:
    """Forgets, and tells what that did. A dry run does it all, and takes it back."""
    if context.caller.is_agent and (request.purge or not request.id):
        raise InvalidInput("Only the user can purge, or forget a session or a project.")
    if request.dry_run:
        with savepoint(context.db, undo=True):
            return replace(_forget(context, request), dry_run=True)
    done = _forget(context, request)
    if not request.purge:
        return done
    # The reply is stored until it is sent, so it must hold none of the purged text.
    return replace(done, memories=[Brief(id=each.id, type=each.type) for each in done.memories])


def reports_a_purge(receipt: str) -> bool:
    """Tells whether a stored receipt answers a purge, and so must wait until the bytes are erased."""
    reply = json.loads(receipt).get("reply")
    return isinstance(reply, dict) and bool(reply.get("out_of_reach") and not reply.get("dry_run"))


def _forget(context: RequestContext, request: Forget) -> Forgotten:
    db = context.db
    imports.count_sessions_as_earlier(db)  # one of them may lose its opening, which a fork would bring back
    project = find_project(db, named(request.project)) if request.project else None
    if request.project and not project:
        raise NotFound("No project has that name. `afterword projects` lists them.")
    whole_project = None if request.session else project
    scopes = own_scopes(db, whole_project.id, context.caller.author) if whole_project else []
    sessions = _sessions_meant(db, request, project)
    ids = request.ids or finding.records_in(db, scopes, [] if scopes else sessions)

    if request.purge:
        note_purge(db, request.ids, sessions, whole_project)
    outside = left_outside(db, sessions) if request.purge else []
    erased_before = purged_statements(db).keys() - request.ids if request.purge else set()
    recover_fingerprints(db)
    if whole_project:
        release_moved_memories(db, whole_project.id)
        note_forgotten(db, whole_project.id)
    cascade = Cascade(db=db, context=context, purge=request.purge, wholesale=not request.id)
    cascade.run(ids)
    if not request.id:
        erasing.close_sessions(db, sessions, time.time())
    if not request.purge:
        return _account(cascade, request.ids, [])

    # What an earlier, plain forget took from the same place is purged now too.
    if whole_project:
        tombstones.mark_all_purged(db, scopes)
        erase_identity(db, whole_project.id)
    elif not request.id:
        for session in sessions:
            tombstones.mark_followers_purged(db, tombstones.session_leader(db, session))
    for record_id in request.ids:
        if (scope := tombstones.buried_in(db, record_id)) is not None:
            tombstones.mark_purged(db, record_id, scope)
    cascade.revisit_spared()
    cascade.cut += erase_purged_words(db, skipped=[*erased_before, *cascade.gone])
    _order_erasing(db)

    if whole_project:
        inside = left_of_project(db, whole_project)
    else:
        inside = left_of_memories(cascade) if request.id else left_of_sessions(cascade, sessions)
    return _account(cascade, request.ids, inside + outside)


def _sessions_meant(db: Database, request: Forget, project: Project | None) -> list[int]:
    """Returns the sessions that a request names, or that its records came from."""
    if request.id:
        # What is already gone can still be purged.
        gone = [each for each in request.ids if not is_stored(db, each)]
        if unknown := [each for each in gone if not (request.purge and finding.was_ever_stored(db, each))]:
            raise NotFound(("Nothing was done. " if request.more_ids else "") + unknown_id(*unknown))
        behind = (session for each in request.ids for session in finding.sessions_behind(db, each))
        return list(dict.fromkeys(behind))
    searched = [project.id] if project else finding.project_ids(db)
    if not request.session:
        return finding.sessions_in(db, searched)
    if not (sessions := sessions_named(db, request.session, searched)):
        raise NotFound("No session has that id. `afterword show ID` gives a record's session.")
    if len({get_session(db, each).project.id for each in sessions}) > 1:
        raise InvalidInput("Several projects have a session of that name. Name the project too.")
    return sessions


def _account(cascade: Cascade, asked_for: list[str], out_of_reach: list[str]) -> Forgotten:
    """Tells what the cascade did. Of other authors' personal memories it gives only the number."""
    hidden = {memory.id for memory in cascade.memories if cascade.is_anothers(memory)}
    counts = {kind.value: cascade.counts[kind] for kind in Kind}
    counts[Kind.MEMORY] -= len(hidden)

    def briefs(ids: list[str]) -> list[Brief]:
        return [brief_of(memory) for memory in cascade.visible(ids) if not memory.replaced_by]

    return Forgotten(
        ids=sorted(
            (each for each in cascade.gone if each not in hidden), key=lambda each: each not in asked_for
        ),
        out_of_reach=out_of_reach,
        counts={kind: count for kind, count in counts.items() if count},
        memories=[brief_of(memory) for memory in reversed(cascade.memories) if memory.id not in hidden],
        restored=briefs(cascade.restored),
        spared=briefs(cascade.spared),
        inherited=briefs(cascade.heirs),
        cut=[record.id for record in cascade.visible(cascade.cut)],
        others_personal=len(hidden),
    )


def _order_erasing(db: Database) -> None:
    """Drops the rows that may still hold the text, and leaves the files to the index worker."""
    voided = failure(NotFound("The record was purged before this write was confirmed."))
    erasing.replace_stale_receipts(db, json.dumps(voided))
    erasing.drop_leftovers(db)
    erasing.drop_segments(db)
    set_meta(db, PURGE_KEY, str(time.time()))
