"""Moving sessions and records to another project, with all that hangs on them."""

import json
import time

from ..model.records import STATEMENT_TYPES, Kind, State
from ..store.authors import personal_scope
from ..store.database import Database, scalar
from ..store.memories import BY_USER, audit, change_state
from ..store.projects import GENERAL_ID, first_name_of, longer_name
from ..store.queues import queue_for_embedding, queue_for_index
from ..store.records import delete_record

_LISTED = "IN (SELECT value FROM json_each(?))"


def move_sessions(db: Database, sessions: list[int], target: int) -> list[str]:
    """Returns the records that `move_records` must now move. What they saved to `general` stays there."""
    moved = []
    for session in sessions:
        source = scalar(db, "SELECT project FROM sessions WHERE id = ?", session)
        if source == target:
            continue
        rows = db.execute(
            """SELECT id FROM records WHERE session = ?
            AND +project IN (SELECT id FROM scopes WHERE project = ?)""",
            (session, source),
        )
        ids = [record_id for (record_id,) in rows]
        moved += ids
        _move_session(db, session, source, target)
    return moved


def move_records(db: Database, ids: list[str], target: int) -> int:
    """Moves these records, which keep their ids and vectors. Returns how many were not there already."""
    rows = db.execute(
        f"""SELECT r.id, seq, kind, state, session, p.project, p.owner FROM records r
        JOIN scopes p ON p.id = r.project WHERE r.id {_LISTED} AND p.project != ? ORDER BY seq""",
        (json.dumps(ids), target),
    ).fetchall()
    learned_to = dict(db.execute("SELECT id, learned_to FROM sessions").fetchall())
    for row in rows:
        scope = personal_scope(db, target, row["owner"]) if row["owner"] else target
        seq = _renumber(db, row["seq"], scope, indexed=row["state"] == State.CURRENT)
        if row["kind"] == Kind.MEMORY:
            audit(db, row["id"], "moved", BY_USER)
        elif row["kind"] == Kind.OBSERVATION and row["seq"] <= learned_to.get(row["session"], 0):
            db.execute("UPDATE sessions SET learned_to = ? WHERE id = ?", (seq, row["session"]))
    moved, sources = json.dumps([row["id"] for row in rows]), {row["project"] for row in rows}
    _move_identities(db, moved)
    _cut_links(db, moved)
    _count_activity(db, [target, *sources])
    # It may restate or contradict what the project has.
    db.execute(
        f"""UPDATE records SET unweighed = 1
        WHERE id {_LISTED} AND kind = 'memory' AND state = 'current' AND type {_LISTED}""",
        (moved, json.dumps(STATEMENT_TYPES)),
    )
    return len(rows)


def _move_session(db: Database, session: int, source: int, target: int) -> None:
    row = db.execute("SELECT * FROM sessions WHERE id = ?", (session,)).fetchone()
    first_project, name = row["first_project"] or first_name_of(db, source), row["name"]
    namesake = "SELECT id FROM sessions WHERE (name, agent, project) = (?, ?, ?)"
    if twin := scalar(db, namesake, name, row["agent"], target):
        if row["agent"] != "conversation":
            return _fold_session(db, session, twin)
        name = longer_name(first_project, name)  # a conversation's name is its own only within a project
    db.execute(
        "UPDATE sessions SET project = ?, name = ?, first_project = ? WHERE id = ?",
        (target, name, first_project, session),
    )
    db.execute("UPDATE habits SET project = ? WHERE session = ?", (target, session))
    return None


def _fold_session(db: Database, session: int, twin: int) -> None:
    """Joins two copies of one session, which was imported into both projects. No event stays twice."""
    doubles = db.execute(
        """SELECT DISTINCT ours.record, theirs.record FROM identities ours JOIN identities theirs USING (key)
        WHERE ours.record IN (SELECT id FROM records WHERE session = ? AND kind = 'observation')
        AND +theirs.record IN (SELECT id FROM records WHERE session = ?)""",
        (session, twin),
    )
    episodes = db.execute(
        """SELECT ours.id, theirs.id FROM records ours, records theirs
        WHERE ours.id = (SELECT episode FROM sessions WHERE id = ?)
        AND theirs.id = (SELECT episode FROM sessions WHERE id = ?)""",
        (session, twin),
    )
    kept_for = dict(doubles.fetchall() + episodes.fetchall())
    db.executemany(
        "UPDATE OR IGNORE sources SET source = ? WHERE source = ?",
        zip(kept_for.values(), kept_for, strict=True),
    )
    for double in kept_for:
        delete_record(db, double)
    # Left there, they would pass for the tombstones of events that are still stored.
    db.execute(f"DELETE FROM identities WHERE record {_LISTED}", (json.dumps(list(kept_for)),))
    for table in ("records", "transcripts", "injections", "ratings", "repeats"):
        db.execute(f"UPDATE {table} SET session = ? WHERE session = ?", (twin, session))
    db.execute("DELETE FROM habits WHERE session = ?", (session,))
    db.execute(
        """UPDATE sessions SET unlearned = sessions.unlearned + 1,
        episode = coalesce(sessions.episode, other.episode),
        active_at = nullif(max(coalesce(sessions.active_at, 0), coalesce(other.active_at, 0)), 0),
        forgotten_at = nullif(max(coalesce(sessions.forgotten_at, 0), coalesce(other.forgotten_at, 0)), 0)
        FROM (SELECT * FROM sessions WHERE id = ?) other WHERE sessions.id = ?""",
        (session, twin),
    )
    db.execute("DELETE FROM sessions WHERE id = ?", (session,))


def _renumber(db: Database, old: int, scope: int, *, indexed: bool) -> int:
    """Gives the record a new `seq` in that scope, since both indexes only ever add and remove."""
    embeddings = db.execute("DELETE FROM pieces WHERE seq = ? RETURNING embedding", (old,)).fetchall()
    db.execute("DELETE FROM embed_queue WHERE seq = ?", (old,))
    seq = scalar(db, "UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'records' RETURNING seq")
    db.execute("UPDATE records SET seq = ?, project = ? WHERE seq = ?", (seq, scope, old))
    if indexed:
        db.execute("INSERT INTO removals (seq) VALUES (?)", (old,))
        queue_for_index(db, old, urgent=False)
        queue_for_index(db, seq, urgent=False)
        db.executemany(
            "INSERT INTO pieces (project, seq, embedding) VALUES (?, ?, ?)",
            [(scope, seq, embedding) for (embedding,) in embeddings],
        )
        if not embeddings:
            queue_for_embedding(db, seq, urgent=False)
    return seq


def _move_identities(db: Database, moved: str) -> None:
    """Moves the records' identities. A memory's stay in its old project too, or that would learn it anew."""
    db.execute(
        f"""INSERT OR IGNORE INTO identities SELECT key, r.project, record FROM identities
        JOIN records r ON r.id = record WHERE record {_LISTED}""",
        (moved,),
    )
    db.execute(
        f"""DELETE FROM identities WHERE record {_LISTED} AND EXISTS (SELECT 1 FROM records r
        WHERE r.id = record AND r.kind != 'memory' AND r.project != identities.project)""",
        (moved,),
    )


def move_tombstones(db: Database, source: int, target: int) -> None:
    """Hands all that one project has seen and forgotten to the project that it is merged into."""
    for scope, owner in db.execute("SELECT id, owner FROM scopes WHERE project = ?", (source,)).fetchall():
        heir = personal_scope(db, target, owner) if owner else target
        db.execute("UPDATE OR IGNORE identities SET project = ? WHERE project = ?", (heir, scope))


def release_moved_memories(db: Database, project: int) -> None:
    """Before a project is forgotten, parts it from the memories that the user has moved out of it."""
    db.execute(
        f"""DELETE FROM sources WHERE record IN (SELECT r.id FROM records r JOIN scopes p ON p.id = r.project
        WHERE r.kind = 'memory' AND p.project NOT IN (:project, {GENERAL_ID}))
        AND (SELECT project FROM records WHERE id = source) = :project""",
        {"project": project},
    )


def _cut_links(db: Database, moved: str) -> None:
    """Parts what now lies in two projects. A memory that gave way to one in the other holds again."""
    apart = f"""(a.id {_LISTED}) != (b.id {_LISTED})
        AND (SELECT project FROM scopes WHERE id = a.project) NOT IN
        ({GENERAL_ID}, (SELECT project FROM scopes WHERE id = b.project))"""
    displaced = db.execute(
        f"SELECT a.id FROM records a JOIN records b ON b.id = a.replaced_by WHERE {apart} ORDER BY a.seq",
        (moved, moved),
    )
    for (record_id,) in displaced.fetchall():
        change_state(db, record_id, State.CURRENT, "what replaced it is in another project", time.time())
        db.execute("UPDATE records SET unweighed = 1 WHERE id = ?", (record_id,))
    # A founding source stays one, so that forgetting it still reaches the memory that quotes it.
    for table, other, only in (("conflicts", "other", "1"), ("sources", "source", "NOT founding")):
        db.execute(
            f"""DELETE FROM {table} WHERE {only} AND EXISTS (SELECT 1 FROM records a, records b
            WHERE a.id = {table}.record AND b.id = {table}.{other} AND {apart})""",
            (moved, moved),
        )


def _count_activity(db: Database, projects: list[int]) -> None:
    db.execute(f"DELETE FROM activity WHERE project {_LISTED}", (json.dumps(projects),))
    db.execute(
        f"""INSERT INTO activity SELECT project, CAST(time / 3600 AS INTEGER) AS hour, count(*) FROM records
        WHERE kind = 'observation' AND project {_LISTED} GROUP BY project, hour""",
        (json.dumps(projects),),
    )
