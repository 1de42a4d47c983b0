"""How a teammate's memory stands to the user's own, which it never replaces."""

import json
import sqlite3

from ..learning.novelty import Relation, relate, topic_words
from ..memory.reconciling import COMPARED_CHARS, RIVALS
from ..model.memory_types import STATEMENT_TYPES
from ..model.records import Origin
from ..protocol.entries import RecordEntry
from ..store.audit import history_of
from ..store.database import Database, scalar
from ..store.projects import GENERAL_ID

CAUSE = "shared by a teammate"  # in the audit trail
# Counted as said before anything else, it loses to whatever the user says, whenever they said it.
STATED_AT = 0.0
OWN_CHANGES = "action IN ('edited', 'triggers set', 'made a guard')"


def is_offered(entry: RecordEntry) -> bool:
    """From the shared file, and not from an export of a home that took it in."""
    return entry.origin == Origin.SHARED and not entry.audit


def differs(entry: RecordEntry, ours: sqlite3.Row) -> bool:
    stored = (ours["text"], json.loads(ours["triggers"]), bool(ours["guard"]), ours["expires_at"])
    return (entry.text, entry.triggers, entry.guard, entry.expires_at) != stored


def last_own_change(db: Database, record_id: str) -> float | None:
    """Returns when a memory's words or triggers were last changed in this home, if they ever were."""
    changes = history_of(db, record_id, "edited", "triggers set", "made a guard")
    return max((each.time for each in changes), default=None)


def may_update(db: Database, project: int | None, ours: sqlite3.Row) -> bool:
    changed = scalar(db, f"SELECT count(*) FROM audit WHERE record = ? AND {OWN_CHANGES}", ours["id"])
    return ours["origin"] == Origin.SHARED and ours["project"] == project and not changed


def restated_by(db: Database, project: int | None, entry: RecordEntry) -> bool:
    """Whether the user has it already. One with triggers adds something."""
    return not entry.triggers and Relation.RESTATES in _relations(db, project, entry).values()


def contradicted_by(db: Database, project: int | None, entry: RecordEntry) -> list[str]:
    """The ids of the user's own memories that it may reverse."""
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
