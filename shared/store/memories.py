"""The life of a memory. Every change here leaves an audit entry, which holds ids and never text."""

import json
import time
from collections.abc import Iterable
from typing import Any

from ..learning.checkout import anchors_of
from ..model import identity
from ..model.memory_types import STATEMENT_TYPES
from ..model.records import Kind, Record, State
from .anchors import replace_anchors
from .audit import history_of
from .columns import StoredRecord
from .database import IN_LIST, Database, first_column
from .identities import sightings_of
from .records import find_stored, get_stored, insert_record, is_stored, set_state, stored_where, update_record

DAY = 86_400
IMPORTANCE = 0.9
BY_USER, BY_AGENT = "by the user", "by the agent"  # a cause in the audit trail


def audit(db: Database, record_id: str, action: str, cause: str, other: str | None = None) -> None:
    db.execute(
        "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?)", (time.time(), record_id, action, cause, other)
    )


def claim(db: Database, key: bytes, project: int, record_id: str) -> bool:
    """Notes what a key stands for in a project. Returns False if the project has seen that key before."""
    insert = "INSERT OR IGNORE INTO identities VALUES (?, ?, ?)"
    return db.execute(insert, (key, project, record_id)).rowcount > 0


def claim_derived(db: Database, record_id: str, project: int, sources: Iterable[Record]) -> bool:
    """Claims the id of a memory to be derived. Returns False if it was derived before, or a source is gone.

    A claim outlives its memory, so what was forgotten stays so. It holds in every scope, since a session
    may be moved, and a store that gains authors moves its preferences.
    """
    key = identity.digest(record_id)
    is_new = not sightings_of(db, key) and all(is_stored(db, each.id) for each in sources)
    return is_new and claim(db, key, project, record_id)


def add_memory(db: Database, record_id: str, cause: str, sources: list[Record], **columns: Any) -> None:
    """Stores a new memory. A derived one carries its first source's session, ref, time and author."""
    inherited: dict[str, Any] = {"time": time.time()}
    if sources:
        first = sources[0]
        inherited = {"ref": first.ref, "time": first.time.timestamp(), "author": first.author}
        inherited["session"] = get_stored(db, first.id).session
    # A source's wrong clock must not let it outrank all that is said from now on.
    inherited["stated_at"] = min(inherited["time"], time.time())
    insert_record(
        db, urgent=True, id=record_id, kind=Kind.MEMORY, importance=IMPORTANCE, **inherited | columns
    )
    add_sources(db, record_id, sources, founding=True)
    set_anchors(db, record_id, columns["text"], columns.get("files", []))
    audit(db, record_id, "created", cause, sources[0].id if sources else None)


def add_sources(db: Database, record_id: str, sources: Iterable[Record], *, founding: bool) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO sources VALUES (?, ?, ?, ?)",
        [(record_id, source.id, founding, source.time.timestamp()) for source in sources],
    )


def set_anchors(db: Database, record_id: str, text: str, files: Iterable[str]) -> None:
    """Ties a memory to the files and symbols that its new wording names, which ends its being stale."""
    replace_anchors(db, record_id, anchors_of(text, files))
    update_record(db, record_id, stale=False)


def reinforce(
    db: Database, record_id: str, cause: str, other: str | None, now: float, *, lasting: bool
) -> None:
    """Counts that a memory was said or seen again, in the record `other` if there is one."""
    memory, evidence = get_stored(db, record_id), find_stored(db, other)
    said_at = min(evidence.time, time.time()) if evidence and evidence.time else time.time()
    stated_at, lasting = max(memory.stated_at, said_at), memory.lasting or lasting
    update_record(db, record_id, count=memory.count + 1, lasting=lasting, stated_at=stated_at)
    note_recall(db, record_id, now)
    audit(db, record_id, "reinforced", cause, other)


def change_state(
    db: Database, record_id: str, state: State, cause: str, now: float, other: str | None = None
) -> None:
    """Changes a memory's state, which takes it out of the review. `other` is what supersedes it."""
    if set_state(db, record_id, state, now):
        update_record(db, record_id, replaced_by=other if state is State.SUPERSEDED else None)
        settle_reviews(db, record_id)
        audit(db, record_id, "restored" if state is State.CURRENT else state.value, cause, other)


def has_faded(db: Database, record_id: str) -> bool:
    """Tells whether a memory is archived, and not by the user."""
    memory, archivings = find_stored(db, record_id), history_of(db, record_id, "archived")
    return bool(memory and memory.state is State.ARCHIVED and archivings and archivings[-1].cause != BY_USER)


def flag_pair(db: Database, record_id: str, other: str) -> bool:
    """Puts two memories up for review. Returns False if these wordings were, so a settled pair stays so."""
    pair = (record_id, other)
    entries = [entry for each in pair for entry in history_of(db, each, "edited", "restored", "flagged")]
    relevant = [entry for entry in entries if entry.action != "flagged" or entry.other in pair]
    if relevant and max(relevant, key=lambda entry: entry.id).action == "flagged":
        return False
    add_conflict(db, record_id, other)
    audit(db, record_id, "flagged", "it may contradict another memory", other)
    return True


def note_recall(db: Database, record_id: str, when: float) -> None:
    """Notes that a record was of use, which counts at most once a day."""
    if db.execute("UPDATE records SET used_at = max(used_at, ?) WHERE id = ?", (when, record_id)).rowcount:
        db.execute("INSERT OR IGNORE INTO recalls VALUES (?, ?)", (record_id, int(when // DAY)))


def recall_days(db: Database, record_id: str) -> list[int]:
    return first_column(db, "SELECT day FROM recalls WHERE record = ?", record_id)


def add_conflict(db: Database, record_id: str, other: str) -> None:
    db.execute("INSERT OR IGNORE INTO conflicts VALUES (?, ?)", (record_id, other))


def settle_reviews(db: Database, record_id: str) -> None:
    db.execute("DELETE FROM conflicts WHERE ? IN (record, other)", (record_id,))


def set_triggers(db: Database, record_id: str, triggers: Iterable[str]) -> None:
    db.execute("UPDATE records SET triggers = ? WHERE id = ?", (json.dumps(list(triggers)), record_id))


def add_version(db: Database, record_id: str, text: str) -> None:
    """Keeps the wording that a record is about to lose."""
    db.execute("INSERT INTO versions VALUES (?, ?, ?)", (record_id, text, time.time()))


def versions_of(db: Database, record_id: str) -> list[str]:
    return first_column(db, "SELECT text FROM versions WHERE record = ? ORDER BY rowid", record_id)


def add_signatures(db: Database, fix: str, signatures: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO signatures VALUES (?, ?)", [(each, fix) for each in signatures])


def fixes_for(db: Database, signatures: list[str], projects: list[int]) -> list[tuple[str, str]]:
    """Returns the ids and states of the fixes for an error.

    The most specific signature comes first, then the fix that worked most often, then the latest.
    """
    rows = db.execute(
        f"""SELECT r.id, r.state FROM json_each(?) wanted JOIN signatures s ON s.signature = wanted.value
        JOIN records r ON r.id = s.record WHERE r.project {IN_LIST}
        GROUP BY r.id ORDER BY r.stale, min(wanted.key), count(*) DESC, r.count DESC, r.time DESC""",
        (json.dumps(signatures), json.dumps(projects)),
    )
    return [(record_id, state) for record_id, state in rows]


def rivals_of(
    db: Database, new: StoredRecord, words: list[str], limit: int, others: list[str]
) -> list[StoredRecord]:
    """Returns up to `limit` statements that share the most of these words with it, and those of `others`.

    All are in its scope, by its speaker, and not superseded.
    """
    comparable = """kind = 'memory' AND project = :project AND state != 'superseded' AND id != :id
        AND speaker IS :speaker AND type IN (SELECT value FROM json_each(:types))"""
    common = vars(new) | {"types": json.dumps(STATEMENT_TYPES)}
    by_words = db.execute(
        f"""SELECT id FROM (SELECT id, seq, text = :text AS same,
        (SELECT count(*) FROM json_each(:words) WHERE instr(lower(text), value)) AS shared
        FROM records WHERE {comparable})
        WHERE same OR shared ORDER BY same DESC, shared DESC, seq DESC LIMIT :limit""",
        common | {"words": json.dumps(words), "limit": limit},
    )
    ids = json.dumps([record_id for (record_id,) in by_words] + others)
    return stored_where(db, f"id IN (SELECT value FROM json_each(:ids)) AND +{comparable}", ids=ids, **common)


def unweighed_memories(db: Database, limit: int) -> list[StoredRecord]:
    """Returns the oldest memories that have not been compared by meaning with the others."""
    return stored_where(db, "unweighed ORDER BY seq LIMIT ?", limit)


def mark_weighed(db: Database, seq: int) -> bool:
    """Takes a wording off that list. Returns False if it was edited, forgotten or weighed meanwhile."""
    return db.execute("UPDATE records SET unweighed = 0 WHERE seq = ? AND unweighed", (seq,)).rowcount > 0


def marked_memories(db: Database) -> list[StoredRecord]:
    """Returns the current memories that are pinned or have triggers."""
    return stored_where(db, "kind = 'memory' AND state = 'current' AND (pinned OR triggers != '[]')")


def lines_from_files(db: Database, project: int, *, stored_after: float) -> list[StoredRecord]:
    """Returns the current memories that were imported since then from agents' own instruction files."""
    condition = """kind = 'memory' AND project = ? AND state = 'current'
        AND json_type(metadata, '$.in_files') = 'array' AND stored_at > ?"""
    return stored_where(db, condition, project, stored_after)
