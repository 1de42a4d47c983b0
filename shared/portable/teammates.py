"""Comparing a teammate's memory with the user's own, which it never replaces."""

import json

from ..learning.novelty import Relation, relate, topic_words
from ..memory.reconciling import COMPARED_CHARS, RIVALS
from ..model.memory_types import STATEMENT_TYPES
from ..model.records import Origin
from ..protocol.entries import RecordEntry
from ..store.audit import history_of
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.projects import GENERAL_ID

CAUSE = "shared by a teammate"  # in the audit trail
# Counted as said before anything else, it loses to whatever the user says, whenever they said it.
STATED_AT = 0.0


def is_offered(entry: RecordEntry) -> bool:
    """Tells whether the entry is from the shared file, and not from an export of a home that took it in."""
    return entry.origin == Origin.SHARED and not entry.audit


def differs(entry: RecordEntry, ours: StoredRecord) -> bool:
    return any(
        getattr(entry, name) != getattr(ours, name) for name in ("text", "triggers", "guard", "expires_at")
    )


def last_own_change(db: Database, record_id: str) -> float | None:
    """Returns when a memory's words or triggers were last changed in this home, if they ever were."""
    changes = history_of(db, record_id, "edited", "triggers set", "made a guard")
    return max((each.time for each in changes), default=None)


def may_update(db: Database, project: int | None, ours: StoredRecord) -> bool:
    """Tells whether the shared file may change a memory: it came from there, and nobody changed it here."""
    return ours.origin == Origin.SHARED and ours.project == project and last_own_change(db, ours.id) is None


def restated_by(db: Database, project: int | None, entry: RecordEntry) -> bool:
    """Tells whether the user has the memory already. One with triggers always adds something."""
    return not entry.triggers and Relation.RESTATES in _relations(db, project, entry).values()


def contradicted_by(db: Database, project: int | None, entry: RecordEntry) -> list[str]:
    """Returns the ids of the user's own memories that the entry may reverse."""
    found = _relations(db, project, entry).items()
    return [own for own, relation in found if relation in (Relation.SUPERSEDES, Relation.UNSURE)]


def _relations(db: Database, project: int | None, entry: RecordEntry) -> dict[str, Relation]:
    rows = db.execute(
        f"""SELECT id, text FROM (SELECT id, text, text = :text AS same,
        (SELECT count(*) FROM json_each(:words) WHERE instr(lower(text), value)) AS words FROM records
        WHERE kind = 'memory' AND project IN (:project, {GENERAL_ID}) AND state = 'current' AND id != :id
        AND origin IS NOT :shared AND type IN (SELECT value FROM json_each(:types)))
        WHERE same OR words ORDER BY same DESC, words DESC LIMIT {2 * RIVALS}""",
        {
            "id": entry.id,
            "text": entry.text,
            "words": json.dumps(topic_words(entry.text[:COMPARED_CHARS])[:24]),
            "project": project,
            "shared": Origin.SHARED,
            "types": json.dumps(STATEMENT_TYPES),
        },
    )
    return {own: relate(entry.text, text, None) for own, text in rows}
