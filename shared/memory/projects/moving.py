"""Moving sessions and records to another project."""

import time

from ...model.memory_types import STATEMENT_TYPES
from ...model.records import Kind, State
from ...store import moving
from ...store.audit import audit
from ...store.authors import personal_scope
from ...store.database import Database
from ...store.records import move_record, update_record
from ...store.sessions import Session, longer_name, mark_learned, session_with_id, sessions_called
from ..commits.regrouped import link_again
from ..lifecycle import BY_USER, change_state


def move_sessions(db: Database, sessions: list[Session], target: int) -> list[str]:
    """Moves sessions, and returns the records that `move_records` must now move after them.

    What they saved to `general` stays there.
    """
    moved = []
    for session in sessions:
        if session.project.id != target:
            moved += moving.records_of_session(db, session.id, session.project.id)
            _move_session(db, session, target)
    return moved


def move_records(
    db: Database, ids: list[str], target: int, *, owner: str | None = None, cause: str = BY_USER
) -> int:
    """Moves these records, which keep their ids and vectors. Returns how many were not there already.

    What is personal stays so, and with an `owner` the rest becomes theirs.
    """
    records = moving.records_outside(db, ids, target)
    sessions = {each: session_with_id(db, each) for each in {record.session for record in records}}
    for record in records:
        whose = record.owner or owner
        seq = move_record(db, record, personal_scope(db, target, whose) if whose else target)
        session = sessions[record.session]
        if record.kind is Kind.MEMORY:
            audit(db, record.id, "moved", cause)
            if record.state is State.CURRENT and record.type in STATEMENT_TYPES:
                update_record(db, record.id, unweighed=True)  # it may restate or contradict what is there
        elif record.kind is Kind.OBSERVATION and session and record.seq <= session.learned_to:
            mark_learned(db, session.id, changes=0, up_to=seq)
    moved = [record.id for record in records]
    moving.move_identities(db, moved)
    for record_id in moving.replaced_from_afar(db, moved):
        change_state(db, record_id, State.CURRENT, "what replaced it is in another project", time.time())
        update_record(db, record_id, unweighed=True)
    moving.cut_links(db, moved)
    link_again(db, records, target)
    moving.recount_activity(db, [target, *{record.project for record in records}])
    return len(records)


def move_tombstones(db: Database, source: int, target: int) -> None:
    """Hands all that one project has seen and forgotten to the project that it is merged into."""
    for scope, owner in moving.scopes_of(db, source).items():
        moving.hand_over_identities(db, scope, personal_scope(db, target, owner) if owner else target)


def _move_session(db: Database, session: Session, target: int) -> None:
    twins = [each for each in sessions_called(db, session.agent, session.name) if each.project.id == target]
    if twins and session.agent != "conversation":
        moving.fold_session(db, session.id, twins[0].id)
    else:
        # A conversation's name is its own only within a project.
        name = longer_name(session.first_project, session.name) if twins else session.name
        moving.reassign_session(db, session.id, target, name=name, first_project=session.first_project)
