"""Finding what a forget takes with it, and what a purge leaves."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from ...model.memory_types import STATEMENT_TYPES
from ..audit import AuditEntry
from ..columns import StoredRecord
from ..database import IN_LIST, Database, first_column, scalar
from ..records import stored_where


@dataclass(frozen=True, kw_only=True)
class ProjectRemains:
    """The parts of a purged project that the store still holds."""

    records: int  # in any of its scopes
    documents: list[str]  # their paths
    has_pauses: bool


def records_in(db: Database, scopes: list[int], sessions: list[int]) -> list[str]:
    """Returns the ids of all records in the scopes, and of all but the memories in the sessions."""
    query = f"SELECT id FROM records WHERE project {IN_LIST} OR (session {IN_LIST} AND kind != 'memory')"
    return first_column(db, query, json.dumps(scopes), json.dumps(sessions))


def memories_in_sessions(db: Database, sessions: list[int]) -> list[str]:
    query = f"SELECT id FROM records WHERE kind = 'memory' AND session {IN_LIST}"
    return first_column(db, query, json.dumps(sessions))


def all_texts(db: Database) -> Iterator[tuple[str, str]]:
    """Yields the id and the text of every record."""
    return db.execute("SELECT id, text FROM records")


def project_ids(db: Database) -> list[int]:
    return first_column(db, "SELECT id FROM projects")


def sessions_in(db: Database, projects: list[int]) -> list[int]:
    return first_column(db, f"SELECT id FROM sessions WHERE project {IN_LIST}", json.dumps(projects))


def sessions_behind(db: Database, record_id: str) -> list[int]:
    """Returns the sessions of a record and of its sources."""
    query = """SELECT DISTINCT session FROM records WHERE session
        AND id IN (SELECT ? UNION SELECT source FROM sources WHERE record = ?)"""
    return first_column(db, query, record_id, record_id)


def was_ever_stored(db: Database, record_id: str) -> bool:
    return bool(scalar(db, "SELECT count(*) FROM identities WHERE record = ?", record_id))


def session_episode(db: Database, session: int | None) -> StoredRecord | None:
    return next(iter(stored_where(db, "id = (SELECT episode FROM sessions WHERE id = ?)", session)), None)


def memories_derived_from(db: Database, source: str) -> dict[str, bool]:
    """Tells for each memory that has this source, by its id, whether it is a founding one."""
    query = """SELECT record, founding FROM sources JOIN records r ON r.id = record
        WHERE source = ? AND +r.kind = 'memory'"""
    return {memory: bool(founding) for memory, founding in db.execute(query, (source,))}


def statements_beside(db: Database, memory: StoredRecord) -> list[StoredRecord]:
    """Returns the statements, in any state, that have the memory's scope and its metadata."""
    condition = f"kind = 'memory' AND project = ? AND type {IN_LIST} AND metadata = ?"
    metadata = json.dumps(memory.metadata, ensure_ascii=False)
    return stored_where(db, condition, memory.project, json.dumps(STATEMENT_TYPES), metadata)


def current_statements(db: Database, scopes: list[int]) -> list[str]:
    """Returns the texts of the current statements in these scopes."""
    query = f"""SELECT text FROM records WHERE kind = 'memory' AND state = 'current'
        AND project {IN_LIST} AND type {IN_LIST}"""
    return first_column(db, query, json.dumps(scopes), json.dumps(STATEMENT_TYPES))


def entries_with(db: Database, *actions: str) -> list[AuditEntry]:
    """Returns all records' audit entries that have one of these actions, oldest first."""
    rows = db.execute(f"SELECT * FROM audit WHERE action {IN_LIST} ORDER BY id", (json.dumps(actions),))
    return [AuditEntry(**row) for row in rows]


def transcript_paths(db: Database, sessions: list[int]) -> list[str]:
    return first_column(db, f"SELECT path FROM transcripts WHERE session {IN_LIST}", json.dumps(sessions))


def has_other_machines(db: Database) -> bool:
    return bool(scalar(db, "SELECT EXISTS (SELECT 1 FROM sessions WHERE machine IS NOT NULL)"))


def remains_of(db: Database, project: int) -> ProjectRemains:
    records = "SELECT count(*) FROM records WHERE project IN (SELECT id FROM scopes WHERE project = ?)"
    return ProjectRemains(
        records=scalar(db, records, project),
        documents=first_column(db, "SELECT path FROM documents WHERE project = ?", project),
        has_pauses=bool(scalar(db, "SELECT count(*) FROM pauses WHERE project = ?", project)),
    )
