"""The statements that move sessions and records to another project, with all that hangs on them."""

import json

from .columns import StoredRecord
from .database import IN_LIST, Database, first_column
from .habits import delete_habits
from .projects import GENERAL_ID
from .records import delete_record, stored_where

# The records `a` and `b` lie in two projects since one of them moved. It takes the moved ids twice.
_APART = f"""(a.id {IN_LIST}) != (b.id {IN_LIST}) AND (SELECT project FROM scopes WHERE id = a.project)
    NOT IN ({GENERAL_ID}, (SELECT project FROM scopes WHERE id = b.project))"""


def records_of_session(db: Database, session: int, project: int) -> list[str]:
    """Returns the ids of the session's records that lie in that project."""
    query = (
        "SELECT id FROM records WHERE session = ? AND +project IN (SELECT id FROM scopes WHERE project = ?)"
    )
    return first_column(db, query, session, project)


def records_outside(db: Database, ids: list[str], project: int) -> list[StoredRecord]:
    """Returns those of the records that do not lie in that project, oldest first."""
    condition = f"id {IN_LIST} AND project NOT IN (SELECT id FROM scopes WHERE project = ?) ORDER BY seq"
    return stored_where(db, condition, json.dumps(ids), project)


def records_of_project(db: Database, project: int) -> list[str]:
    query = "SELECT id FROM records WHERE project IN (SELECT id FROM scopes WHERE project = ?)"
    return first_column(db, query, project)


def absorb_project(db: Database, source: int, target: int) -> None:
    """Hands over what is left of an emptied project: its names, folders, pauses and documents."""
    for table in ("checkouts", "pauses", "documents"):
        db.execute(f"UPDATE {table} SET project = ? WHERE project = ?", (target, source))
    db.execute("UPDATE projects SET within = ? WHERE ? IN (id, within)", (target, source))
    # Its personal scopes are empty now, and each author must have only one within the target.
    disown = "UPDATE projects SET owner = NULL, name = char(9) || id WHERE name GLOB ? || char(9) || '*'"
    db.execute(disown, (source,))


def split_off(db: Database, checkouts: list[int], source: int, target: int) -> None:
    """Gives a new project some checkouts, and a copy of the pauses of the project that it is split from."""
    db.execute(f"UPDATE checkouts SET project = ? WHERE id {IN_LIST}", (target, json.dumps(checkouts)))
    copy = "INSERT INTO pauses SELECT ?, what, since, until, author FROM pauses WHERE project = ?"
    db.execute(copy, (target, source))


def reassign_session(db: Database, session: int, project: int, *, name: str, first_project: str) -> None:
    db.execute(
        "UPDATE sessions SET project = ?, name = ?, first_project = ? WHERE id = ?",
        (project, name, first_project, session),
    )
    db.execute("UPDATE habits SET project = ? WHERE session = ?", (project, session))


def fold_session(db: Database, session: int, twin: int) -> None:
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
    for table, column in (("sources", "source"), ("serves", "record"), ("ratings", "record")):
        db.executemany(
            f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?",
            zip(kept_for.values(), kept_for, strict=True),
        )
    for double in kept_for:
        delete_record(db, double)
    # Left there, they would pass for the tombstones of events that are still stored.
    db.execute(f"DELETE FROM identities WHERE record {IN_LIST}", (json.dumps(list(kept_for)),))
    for table in ("records", "transcripts", "injections", "ratings", "repeats"):
        db.execute(f"UPDATE {table} SET session = ? WHERE session = ?", (twin, session))
    db.execute("UPDATE commits SET made_in = ? WHERE made_in = ?", (twin, session))
    db.execute("INSERT OR IGNORE INTO undivided VALUES (?)", (twin,))
    db.execute("DELETE FROM undivided WHERE session = ?", (session,))
    delete_habits(db, session)
    db.execute(
        """UPDATE sessions SET unlearned = sessions.unlearned + 1,
        episode = coalesce(sessions.episode, other.episode), branch = coalesce(sessions.branch, other.branch),
        active_at = nullif(max(coalesce(sessions.active_at, 0), coalesce(other.active_at, 0)), 0)
        FROM (SELECT * FROM sessions WHERE id = ?) other WHERE sessions.id = ?""",
        (session, twin),
    )
    # Any write to this column counts as a forget, and deletes the session's injections and ratings.
    db.execute(
        """UPDATE sessions SET forgotten_at = other.forgotten_at
        FROM (SELECT * FROM sessions WHERE id = ?) other
        WHERE sessions.id = ? AND other.forgotten_at > coalesce(sessions.forgotten_at, 0)""",
        (session, twin),
    )
    db.execute("DELETE FROM sessions WHERE id = ?", (session,))


def move_identities(db: Database, ids: list[str]) -> None:
    """Moves the records' identities. A memory's stay in its old project too, or that would learn it anew."""
    db.execute(
        f"""INSERT OR IGNORE INTO identities SELECT key, r.project, record FROM identities
        JOIN records r ON r.id = record WHERE record {IN_LIST}""",
        (json.dumps(ids),),
    )
    db.execute(
        f"""DELETE FROM identities WHERE record {IN_LIST} AND EXISTS (SELECT 1 FROM records r
        WHERE r.id = record AND r.kind != 'memory' AND r.project != identities.project)""",
        (json.dumps(ids),),
    )


def hand_over_identities(db: Database, scope: int, heir: int) -> None:
    db.execute("UPDATE OR IGNORE identities SET project = ? WHERE project = ?", (heir, scope))


def release_moved_memories(db: Database, project: int) -> None:
    """Parts a project that is about to be forgotten from the memories that the user moved out of it."""
    db.execute(
        f"""DELETE FROM sources WHERE record IN (SELECT r.id FROM records r JOIN scopes p ON p.id = r.project
        WHERE r.kind = 'memory' AND p.project NOT IN (:project, {GENERAL_ID}))
        AND (SELECT project FROM records WHERE id = source) = :project""",
        {"project": project},
    )


def replaced_from_afar(db: Database, moved: list[str]) -> list[str]:
    """Returns the ids of the memories that the move has parted from what replaced them."""
    query = f"""SELECT a.id FROM records a JOIN records b ON b.id = a.replaced_by WHERE {_APART}
        AND (SELECT project FROM scopes WHERE id = b.project) != {GENERAL_ID} ORDER BY a.seq"""
    return first_column(db, query, json.dumps(moved), json.dumps(moved))


def cut_links(db: Database, moved: list[str]) -> None:
    """Deletes the conflicts and the sources that the move has left across two projects."""
    # A founding source stays one, so that forgetting it still reaches the memory that quotes it.
    for table, other, only in (("conflicts", "other", "1"), ("sources", "source", "NOT founding")):
        db.execute(
            f"""DELETE FROM {table} WHERE {only} AND EXISTS (SELECT 1 FROM records a, records b
            WHERE a.id = {table}.record AND b.id = {table}.{other} AND {_APART})""",
            (json.dumps(moved), json.dumps(moved)),
        )


def recount_activity(db: Database, projects: list[int]) -> None:
    db.execute(f"DELETE FROM activity WHERE project {IN_LIST}", (json.dumps(projects),))
    db.execute(
        f"""INSERT INTO activity SELECT project, CAST(time / 3600 AS INTEGER) AS hour, count(*) FROM records
        WHERE kind = 'observation' AND type != 'commit' AND project {IN_LIST} GROUP BY project, hour""",
        (json.dumps(projects),),
    )


def scopes_of(db: Database, project: int) -> dict[int, str | None]:
    """Returns the project's own scope and the personal ones within it, each with its owner."""
    return dict(db.execute("SELECT id, owner FROM scopes WHERE project = ?", (project,)).fetchall())
